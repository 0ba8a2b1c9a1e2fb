import { existsSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { escapeRegExp } from '../../workspace/text.js';
import { ecosystems } from '../ecosystems.js';
import { isDependency, relativeTo } from '../folder.js';
import type { SourceMaps } from '../source-maps.js';

/** A failure goes into prompts, where a small model's window must also hold the code. */
const longestFailure = 6000;
/** Most of a raw stack is frames that are dropped, so more of it is read than is kept. */
const longestRawFailure = 4 * longestFailure;
/** A longer line is data, and the patterns here are slow on it. */
const longestLine = 1000;

const frames = ecosystems.flatMap(({ faults }) => faults?.frames ?? []);
/** Python adds where a package lies to the error that already names it. */
const installedModule =
  /(?<=cannot import name '\w+' from '[\w.]+') \([^\n]*[\\/](?:(?:site|dist)-packages|python\d[\d.]*|Lib)[\\/][^\n]*\)$/gm;
const builtIn = /^(node:|file:|<|native$|index )/;

/**
 * A failure as a model should read it, and the same in every run: frames of the project alone, each as a
 * root-relative source path and line, and no colours or addresses. Relative paths in `text` start from `base`.
 */
export function cleanFailure(text: string, base: string, maps: SourceMaps): string {
  const { root } = maps;
  const rootUrl = new RegExp(`${escapeRegExp(pathToFileURL(root).href)}/[^\\s:)'"?]+(\\?[^\\s:)]*)?`, 'g');
  const plain = stripVTControlCharacters(bounded(text, longestRawFailure))
    .replaceAll('\r\n', '\n')
    .replace(rootUrl, (url) => fileURLToPath(url))
    .replace(/ at 0x[\da-f]{6,}/gi, '')
    .replace(/^INTERNALERROR> /gm, '')
    .replace(installedModule, '');

  const fileName = `(?:${escapeRegExp(root + path.sep)}[^:\\n]*?|[^\\s:()'"]+)\\.\\w+`;
  const location = new RegExp(`(${fileName}):(\\d+)(?::(\\d+))?`, 'g');
  const toSource = (whole: string, file: string, row: string, column?: string): string => {
    const absolute = path.resolve(base, file);
    const relative = relativeTo(root, absolute);
    if (!relative || !existsSync(absolute)) return whole;
    const source = maps.original(relative, Number(row), Number(column ?? 1));
    return `${source.file}:${source.line}${column && source.file === relative ? `:${column}` : ''}`;
  };
  const cleaned = dropForeignFrames(plain.split('\n'), base, root)
    .map((line) => (line.length > longestLine ? bounded(line, longestLine, ' ') : line.replace(location, toSource)))
    .join('\n')
    .replaceAll(root + path.sep, '')
    .replace(/\n\s*\n(\s*\n)+/g, '\n\n');
  return bounded(cleaned.trim(), longestFailure);
}

/** The start and the end of a long text. */
export function bounded(text: string, limit: number, gap = '\n'): string {
  return text.length > limit ? [text.slice(0, limit / 2), '[…]', text.slice(-limit / 2)].join(gap) : text;
}

function dropForeignFrames(lines: string[], base: string, root: string): string[] {
  const isOwn = (file: string): boolean =>
    !builtIn.test(file) && !isDependency(file) && relativeTo(root, path.resolve(base, file)) !== undefined;
  const kept: string[] = [];
  let droppedSource: RegExp | undefined;
  for (const line of lines) {
    const frame = line.length > longestLine ? undefined : frames.find(({ file }) => file.test(line));
    if (droppedSource?.test(line) && !frame?.source) continue;
    const isForeign = frame !== undefined && !isOwn(frame.file.exec(line)?.[1] ?? '');
    droppedSource = isForeign ? frame.source : undefined;
    if (!isForeign) kept.push(line);
  }
  return kept;
}
