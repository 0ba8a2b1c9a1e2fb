import { codeLines, type CodeLine, type Token } from '../../patch/code-lines.js';
import { codeOf, hasCode, sizeOf } from '../../patch/line-edit.js';
import type { Hunk } from '../../patch/line-hunks.js';
import { listSome } from '../../workspace/wording.js';
import type { Failure } from '../failure.js';
import type { History } from '../locate/history.js';
import type { Note } from '../result.js';
import type { PatchedFile } from './patched-file.js';

/** Signs, read with no model, that a green patch only fits the tests. Any of them sends the search on for a better one. */
export async function findRisks(
  files: readonly PatchedFile[],
  failures: readonly Failure[],
  history: History,
): Promise<Note[]> {
  const literals = await literalsOfTests(failures);
  const notes: Note[] = [];
  for (const file of files) {
    const isTest = failures.some(
      ({ test }) =>
        test?.file.path === file.path &&
        file.edit.removed.some(({ row }) => row >= test.startRow && row <= test.endRow),
    );
    const found = isTest ? [] : [fitted(file, literals), swallows(file), deletes(file), await undoes(file, history)];
    notes.push(...found.filter((note) => note !== undefined));
  }
  return notes;
}

function fitted({ path, edit }: PatchedFile, ofTests: Set<string>): Note | undefined {
  const old = new Set(literalsIn(edit.removed));
  const echoes = (lines: CodeLine[]): string[] =>
    [...new Set(literalsIn(lines))].filter((literal) => ofTests.has(literal) && !old.has(literal));
  const isTelling = (literal: string): boolean => !/^([012]|0\.0|1\.0|"[^\w]?")$/.test(literal);
  const compares = edit.added.filter((line) =>
    /(^| )(===?|!==?|in|is|case|=>)( |$)|\.(includes|has|equals|startsWith|startswith)\(/.test(
      codeOf([line], { strings: false }),
    ),
  );
  const all = echoes(edit.added);
  const results = resultsIn(edit.added).filter((literal) => ofTests.has(literal));
  const isMapping = results.some((result) => echoes(compares).some((input) => input !== result));
  const addsCase =
    echoes(compares).length > 0 && (all.some(isTelling) || isMapping) && sizeOf(edit.added) > sizeOf(edit.removed);
  const hardCodes =
    resultsIn(edit.removed).length === 0 && results.some((result) => isTelling(result) && !old.has(result));
  if (/\b__eq__\(/.test(codeOf(edit.added)) && /\b(return|:) True\b/.test(codeOf(edit.added))) {
    return { kind: 'fitted', message: `It looks fitted to the test: ${path} now has a value that equals anything.` };
  }
  const isFitted = addsCase || hardCodes || all.filter(isTelling).length >= 2;
  if (!isFitted) return undefined;
  return {
    kind: 'fitted',
    message: `It looks fitted to the test: ${path} now repeats the test's own ${listSome(all, 4)}.`,
  };
}

function swallows({ path, edit }: PatchedFile): Note | undefined {
  const catches = (lines: CodeLine[]): number =>
    codeOf(lines, { strings: false }).match(/\b(except|catch|recover|suppress|unwrap_or_default)\b/g)?.length ?? 0;
  if (
    catches(edit.added) <= catches(edit.removed) ||
    /\b(raise|throw|panic)\b/.test(codeOf(edit.added, { strings: false }))
  )
    return undefined;
  return { kind: 'swallows-error', message: `It catches an error in ${path} and does not pass it on.` };
}

function deletes({ path, edit }: PatchedFile): Note | undefined {
  const moved = new Set(edit.added.map((line) => codeOf([line])));
  const isStatement = (line: CodeLine): boolean =>
    line.tokens.some((token) => token.kind !== 'sign' && token.text !== 'pass');
  const raises = (lines: CodeLine[]): boolean =>
    /\b(raise|throw|panic|assert)\b/.test(codeOf(lines, { strings: false }));
  const guts = ({ start, end, newStart, newEnd }: Hunk): boolean => {
    const removed = edit.before.slice(start, end).filter((line) => isStatement(line) && !moved.has(codeOf([line])));
    const added = edit.after.slice(newStart, newEnd).filter(isStatement);
    return removed.length > added.length && sizeOf(added) < sizeOf(removed) / 4;
  };
  const shrinks = sizeOf(edit.added) < sizeOf(edit.removed);
  if (!(shrinks && edit.hunks.some(guts)) && !(raises(edit.removed) && !raises(edit.added))) return undefined;
  const message = `It removes code from ${path} that no test seems to need: check that nothing else does.`;
  return { kind: 'deletes-behaviour', message };
}

async function undoes({ path, before, after, edit }: PatchedFile, history: History): Promise<Note | undefined> {
  const committed = await history.textAt('HEAD', path);
  if (committed === undefined || committed === before.text) return undefined;
  const held = new Set(committed.split('\n').map((line) => line.trim()));
  const isHeld = (line: CodeLine): boolean => held.has(line.text.trim());
  const goesBack =
    edit.added.filter(hasCode).every(isHeld) && edit.removed.some((line) => hasCode(line) && !isHeld(line));
  if (committed !== after.text && !goesBack) return undefined;
  return {
    kind: 'undoes-your-work',
    message: `It only undoes your uncommitted change to ${path}. If you meant that change, the test may be what is out of date.`,
  };
}

async function literalsOfTests(failures: readonly Failure[]): Promise<Set<string>> {
  const lines = await Promise.all(
    failures.flatMap(({ test }) => (test ? codeLines(test.file.path, test.file.text, test.startRow, test.endRow) : [])),
  );
  // Where the test's code was not found, its failure still shows the values.
  const printed = failures.flatMap(({ test, text }) =>
    test ? [] : (text.slice(0, 2000).match(/(?<![\w:./])\d+(?![\w:])/g) ?? []),
  );
  return new Set([...literalsIn(lines.flat()), ...printed]);
}

function literalsIn(lines: readonly CodeLine[]): string[] {
  const isLiteral = (token: Token): boolean => token.kind === 'number' || token.kind === 'string';
  return lines
    .flatMap((line) => line.tokens)
    .filter(isLiteral)
    .map((token) => token.text.trim().replace(/^['`](.*)['`]$/, '"$1"'));
}

/** The literals that stand alone as a result: after `return`, `=>` or `?`, or as a line's only token. */
function resultsIn(lines: readonly CodeLine[]): string[] {
  const isResult = (_: Token, index: number, tokens: Token[]): boolean => {
    const before = tokens.slice(0, index).findLast((token) => token.text !== '-');
    return (
      /^(return|=>|\?|\{|)$/.test(before?.text ?? '') &&
      /^(;|\}|if|)$/.test(tokens[index + 1]?.text.replace(before?.text === '?' ? ':' : '', '') ?? '')
    );
  };
  return literalsIn(lines.map((line) => ({ ...line, tokens: line.tokens.filter(isResult) })));
}
