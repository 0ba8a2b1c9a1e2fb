import { isCode, languageOf } from '../../patch/languages.js';
import { hunksBetween } from '../../patch/line-hunks.js';
import { definitionAt, type Definition } from '../../patch/outline.js';
import type { IsTest } from '../../runners/test-files/test-files.js';
import { escapeRegExp } from '../../workspace/text.js';
import type { Codebase } from '../codebase.js';
import type { BlastRadius } from '../result.js';
import { squeeze } from '../words.js';
import { definitionsTouched, type PatchedFile } from './patched-file.js';

type Callers = BlastRadius['callers'];

/** Nobody reads a longer list. */
const mostCallers = 30;
/** For each changed definition. It bounds the wait for a proposal in a very large project. */
const mostFilesRead = 3000;
const commentOrExport = /^\s*(#|\/\/|\*|>>>|export [{*])/;

export async function measureBlastRadius(
  codebase: Codebase,
  files: readonly PatchedFile[],
  isTest: IsTest,
): Promise<BlastRadius> {
  const radius: BlastRadius = { linesAdded: 0, linesRemoved: 0, symbols: [], signatures: [], callers: [] };
  for (const file of files) {
    const { path, before, after } = file;
    for (const hunk of hunksBetween(before.text.split('\n'), after.text.split('\n'))) {
      radius.linesAdded += hunk.newEnd - hunk.newStart;
      radius.linesRemoved += hunk.end - hunk.start;
    }
    for (const [symbol, name] of new Map(definitionsTouched(file).map((one) => [one.symbol, one.name]))) {
      const isNew = name !== '' && !before.definitions.some((one) => one.symbol === symbol);
      radius.symbols.push({ path, symbol, ...(isNew && { isNew }) });
      const [old, now] = [signatureIn(before, symbol), signatureIn(after, symbol)];
      if (old && now && squeeze(old) !== squeeze(now))
        radius.signatures.push({ path, symbol, before: old, after: now });
      if (/^[\w$]+$/.test(name)) radius.callers.push(...(await usesOf(codebase, { path, name, symbol }, isTest)));
    }
  }
  const callers = new Map(radius.callers.map((caller) => [`${caller.path}\0${caller.symbol}`, caller]));
  return { ...radius, callers: [...callers.values()].slice(0, mostCallers) };
}

function signatureIn({ text, definitions }: PatchedFile['before'], symbol: string): string | undefined {
  const found = definitions.find((definition) => definition.symbol === symbol && definition.kind === 'function');
  if (!found) return undefined;
  const header = text.slice(found.coreStart, found.bodyStart).replace(/:\s*(#.*\s*)*$/, '');
  return header.replace(/\s+/g, ' ').trim();
}

/** By name alone, so a namesake counts too. */
async function usesOf(
  codebase: Codebase,
  used: Record<'path' | 'name' | 'symbol', string>,
  isTest: IsTest,
): Promise<Callers> {
  const family = languageOf(used.path)?.family;
  const mention = new RegExp(`(?<![\\w$])${escapeRegExp(used.name)}(?![\\w$])`);
  const isUse = ({ kind, name, isTest: isInlineTest }: Definition): boolean =>
    kind !== 'import' &&
    kind !== 'class' &&
    !isInlineTest &&
    name !== used.name &&
    !/^(module\.exports|exports\..*|__all__)$/.test(name);
  const others = codebase.snapshot.files.filter(
    (path) => path !== used.path && isCode(path) && !isTest(path) && languageOf(path)?.family === family,
  );
  const uses: Callers = [];
  for (const path of [used.path, ...others.slice(0, mostFilesRead)]) {
    if (uses.length >= mostCallers) break;
    const file = (await codebase.snapshot.read(path))?.includes(used.name) ? await codebase.file(path) : undefined;
    const seen = new Set([used.symbol]);
    file?.lines.forEach((line, row) => {
      const user = mention.test(line) && !commentOrExport.test(line) && definitionAt(file.definitions, row);
      if (!user || seen.has(user.symbol)) return;
      seen.add(user.symbol);
      if (isUse(user)) uses.push({ path, line: row + 1, symbol: user.symbol });
    });
  }
  return uses;
}
