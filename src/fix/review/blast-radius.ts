import { isCode, languageOf } from '../../patch/languages.js';
import { hunksBetween } from '../../patch/line-hunks.js';
import { definitionAt, type Definition } from '../../patch/outline.js';
import type { Codebase } from '../codebase.js';
import { isTestPath } from '../../runners/test-paths.js';
import type { BlastRadius } from '../result.js';
import type { PatchedFile } from './patched-file.js';

const mostCallers = 30;
const mostFilesRead = 3000;

export async function measureBlastRadius(codebase: Codebase, files: readonly PatchedFile[]): Promise<BlastRadius> {
  const radius: BlastRadius = { linesAdded: 0, linesRemoved: 0, symbols: [], signatures: [], callers: [] };
  for (const { path, before, after, edit } of files) {
    for (const hunk of hunksBetween(before.text.split('\n'), after.text.split('\n'))) {
      radius.linesAdded += hunk.newEnd - hunk.newStart;
      radius.linesRemoved += hunk.end - hunk.start;
    }
    const touched = [
      ...edit.removed.map((line) => definitionAt(before.definitions, line.row)),
      ...edit.added.map((line) => definitionAt(after.definitions, line.row)),
    ];
    const changed = new Map(
      touched.flatMap((definition) => (definition ? [[definition.symbol, definition] as const] : [])),
    );
    for (const [symbol, { name }] of changed) {
      radius.symbols.push({ path, symbol });
      const [old, now] = [before, after].map((side) => signatureIn(side, symbol));
      if (old && now && old.replace(/\s/g, '') !== now.replace(/\s/g, ''))
        radius.signatures.push({ path, symbol, before: old, after: now });
      if (/^[\w$]+$/.test(name)) radius.callers.push(...(await usesOf(codebase, path, name, symbol)));
    }
  }
  const callers = new Map(radius.callers.map((caller) => [`${caller.path}\0${caller.symbol}`, caller]));
  return { ...radius, callers: [...callers.values()].slice(0, mostCallers) };
}

function signatureIn({ text, definitions }: PatchedFile['before'], symbol: string): string | undefined {
  const found = definitions.find((definition) => definition.symbol === symbol && definition.kind === 'function');
  return (
    found &&
    text
      .slice(found.coreStart, found.bodyStart)
      .replace(/:\s*(#.*\s*)*$/, '')
      .replace(/\s+/g, ' ')
      .trim()
  );
}

/** By name alone, so a namesake counts too. */
async function usesOf(codebase: Codebase, home: string, name: string, symbol: string): Promise<BlastRadius['callers']> {
  const family = languageOf(home)?.family;
  const mention = new RegExp(`(?<![\\w$])${name.replaceAll('$', '\\$')}(?![\\w$])`);
  const isUse = (user: Definition): boolean =>
    user.kind !== 'import' &&
    user.kind !== 'class' &&
    !user.isTest &&
    user.name !== name &&
    !/^(module\.exports|exports\..*|__all__)$/.test(user.name);
  const paths = codebase.snapshot.files.filter(
    (path) => path !== home && isCode(path) && !isTestPath(path) && languageOf(path)?.family === family,
  );
  const uses: BlastRadius['callers'] = [];
  for (const path of [home, ...paths.slice(0, mostFilesRead)]) {
    if (uses.length >= mostCallers) break;
    const file = (await codebase.snapshot.read(path))?.includes(name) ? await codebase.file(path) : undefined;
    const seen = new Set([symbol]);
    file?.lines.forEach((line, row) => {
      const user =
        mention.test(line) && !/^\s*(#|\/\/|\*|>>>|export [{*])/.test(line)
          ? definitionAt(file.definitions, row)
          : undefined;
      if (user && isUse(user) && !seen.has(user.symbol)) uses.push({ path, line: row + 1, symbol: user.symbol });
      if (user) seen.add(user.symbol);
    });
  }
  return uses;
}
