import { existsSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { escapeRegExp } from '../../workspace/text.js';
import { bounded } from '../bounded-text.js';
import { isDependency, relativeTo } from '../folder.js';
import type { SourceMaps } from './source-maps.js';

/**
 * A failure as a model should read it, and the same in every run: frames of the project alone, each as a
 * root-relative source path and line, and no colours or addresses. Relative paths in `text` start from `base`.
 */
export function cleanFailure(text: string, base: string, maps: SourceMaps): string {
  const { root } = maps;
  const rootUrl = new RegExp(`${escapeRegExp(pathToFileURL(root).href)}/[^\\s:)'"?]+(\\?[^\\s:)]*)?`, 'g');
  const plain = stripVTControlCharacters(bounded(text, 4 * longestFailure))
    .replaceAll('\r\n', '\n')
    .replace(rootUrl, (url) => fileURLToPath(url))
    .replace(/ at 0x[\da-f]{6,}/gi, '');
  const location = new RegExp(
    `((?:${escapeRegExp(root + path.sep)}[^:\\n]*?|[^\\s:()'"]+)\\.\\w+):(\\d+)(?::(\\d+))?`,
    'g',
  );
  const lines = dropForeignFrames(plain.split('\n'), base, root).map((line) =>
    line.length > longestLine
      ? bounded(line, longestLine).replace('\n[…]\n', ' […] ')
      : line.replace(location, (whole, file: string, row: string, column?: string) => {
          const absolute = path.resolve(base, file);
          const relative = relativeTo(root, absolute);
          if (!relative || !existsSync(absolute)) return whole;
          const source = maps.original(relative, Number(row), Number(column ?? 1));
          return `${source.file}:${source.line}${column && source.file === relative ? `:${column}` : ''}`;
        }),
  );
  const joined = lines
    .join('\n')
    .replaceAll(root + path.sep, '')
    .replace(/\n\s*\n(\s*\n)+/g, '\n\n');
  return bounded(joined.trim(), longestFailure);
}

const longestFailure = 6000;
const longestLine = 1000;

/** Each finds a frame's file. `source` matches the lines under the frame that belong to it. */
const frames: { file: RegExp; source?: RegExp }[] = [
  { file: /^\s+at (?:.*? \()?(?:async )?(.+?):\d+:\d+\)?(?: \{)?$/ },
  { file: /^\s+at .*\((<anonymous>|native|index \d+)\)$/ },
  { file: /^\s*File "(.+)", line \d+/, source: /^ {4}/ },
  { file: /^(\S.*?):\d+: in \S+$/, source: /^ {4}/ },
];

function dropForeignFrames(lines: string[], base: string, root: string): string[] {
  let dropping: RegExp | undefined;
  return lines.filter((line) => {
    if (dropping?.test(line) && !/^\s*File "/.test(line)) return false;
    dropping = undefined;
    if (line.length > longestLine) return true;
    for (const frame of frames) {
      const file = frame.file.exec(line)?.[1];
      if (file === undefined) continue;
      if (
        !/^(node:|file:|<|native$|index )/.test(file) &&
        !isDependency(file) &&
        relativeTo(root, path.resolve(base, file))
      )
        return true;
      dropping = frame.source;
      return false;
    }
    return true;
  });
}
