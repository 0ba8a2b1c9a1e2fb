import { hunksBetween, type Hunk } from '../../patch/line-hunks.js';
import { definitionAt } from '../../patch/outline.js';
import { offsetOfRow, spliced, type Splice } from '../../patch/splices.js';
import { mayHoldSecret } from '../../workspace/secret-values.js';
import type { Texts } from '../codebase.js';
import { similarity, tokensOf } from '../words.js';
import { rowsOf, type ChangedFile, type Work } from './work.js';

/** A piece of the work, and the splice that takes it back. Offsets are those of the file's text with one more line end. */
export interface Piece {
  changed: ChangedFile;
  splice: Splice;
  rows: number[];
}

/** Pieces that are taken back together. */
export type Part = readonly Piece[];

/** Lines that share fewer of their tokens are not an old and a new version of each other. */
const leastAlike = { inPlace: 0.5, moved: 0.75 };
/** Every new line of a file is compared with every old one. */
const mostPairedRows = 300;
/** A longer line is data or generated. */
const longestLine = 400;

/** The code without this part of the work. */
export function takenBack(part: Part): Texts {
  const files = new Set(part.map(({ changed }) => changed));
  return new Map(
    [...files].map((changed) => {
      const splices = part.filter((piece) => piece.changed === changed).map(({ splice }) => splice);
      const text = spliced(changed.file ? `${changed.file.text}\n` : '', splices);
      return [changed.path, text === '' ? null : text.slice(0, -1)];
    }),
  );
}

/** Whether taking it back would write a secret into the code again. */
export function restoresSecret(part: Part): boolean {
  return part.some(({ splice }) => mayHoldSecret(splice.text));
}

/** One piece a hunk. A test that lives in a source file is left as it is. */
export function hunksOf(work: Work): Piece[] {
  return work.flatMap((changed) => {
    const definitions = changed.file?.definitions ?? [];
    const isInTest = (row: number): boolean => definitionAt(definitions, row)?.isTest ?? false;
    const isBlank = (row: number): boolean => !changed.file?.lines[row]?.trim();
    const isTest = (rows: number[]): boolean =>
      rows.some(isInTest) && rows.every((row) => isInTest(row) || isBlank(row));
    return changed.hunks.filter((hunk) => !isTest(rowsOf(hunk))).map((hunk) => pieceOf(changed, hunk));
  });
}

/** The ways to cut a part, from the coarsest: by file, by definition and by hunk. */
export const cuts: readonly ((piece: Piece) => unknown)[] = [
  ({ changed }) => changed,
  (piece) => definitionAt(piece.changed.file?.definitions ?? [], piece.rows.at(-1) ?? 0) ?? piece,
  (piece) => piece,
];

/**
 * What a slip is the size of: a few tokens of a line, a line, or a line that went missing. A new line is held against
 * the removed one that is most like it, wherever that stood, since work moves and indents code.
 */
export function smallPiecesOf(changed: ChangedFile): Piece[] {
  const [olds, news] = [changed.old?.split('\n') ?? [], changed.file?.lines ?? []];
  const isText = (line = ''): boolean => line.trim() !== '' && line.length <= longestLine && !mayHoldSecret(line);
  const removed = changed.hunks.flatMap(({ start, end }) => range(start, end)).filter((row) => isText(olds[row]));
  const added = changed.hunks.flatMap((hunk) => range(hunk.newStart, hunk.newEnd)).filter((row) => isText(news[row]));
  if (!changed.file || Math.max(removed.length, added.length) > mostPairedRows) return [];

  const tokens = new Map(
    [...removed.map((row) => olds[row]), ...added.map((row) => news[row])].map((line = '') => [line, tokensOf(line)]),
  );
  const wordsOf = (line: string): string[] => tokens.get(line) ?? [];
  const isOneHunk = (old: number, row: number): boolean =>
    changed.hunks.some(
      ({ start, end, newStart, newEnd }) => start <= old && old < end && newStart <= row && row < newEnd,
    );
  const pairs = added.flatMap((row) => {
    const likenesses = removed.map((old) => ({
      old,
      row,
      alike: similarity(olds[old] ?? '', news[row] ?? '', wordsOf),
    }));
    return (
      likenesses
        .filter(({ old, alike }) => alike >= (isOneHunk(old, row) ? leastAlike.inPlace : leastAlike.moved))
        .sort((a, b) => b.alike - a.alike)[0] ?? []
    );
  });
  // Short lines can share little and still stand for each other.
  for (const { start: old, end, newStart: row, newEnd } of changed.hunks) {
    const isFree = !pairs.some((pair) => pair.old === old || pair.row === row);
    if (end === old + 1 && newEnd === row + 1 && isFree && removed.includes(old)) pairs.push({ old, row, alike: 0 });
  }
  const pieces = pairs.flatMap(({ old, row }) =>
    withinLine(olds[old] ?? '', news[row] ?? '', offsetOfRow(news, row)).map((splice) => ({
      changed,
      splice,
      rows: [row],
    })),
  );
  const successors = new Map(pairs.map(({ old, row }) => [old, row]));
  const lost = removed.filter((row) => !successors.has(row));
  return [...pieces, ...lost.flatMap((row) => putBack(changed, olds, row, successors) ?? [])];
}

function pieceOf(changed: ChangedFile, hunk: Hunk): Piece {
  const lines = changed.file?.lines ?? [];
  const olds = changed.old?.split('\n').slice(hunk.start, hunk.end) ?? [];
  const [start, end] = [offsetOfRow(lines, hunk.newStart), offsetOfRow(lines, hunk.newEnd)];
  return { changed, splice: { start, end, text: olds.map((line) => `${line}\n`).join('') }, rows: rowsOf(hunk) };
}

/** Each run of tokens that differs, and then all of them. */
export function withinLine(old: string, line: string, offset: number): Splice[] {
  const [before, after] = [spacedTokens(old), spacedTokens(line)];
  const start = offset + line.length - line.trimStart().length;
  const at = (index: number): number => start + after.slice(0, index).join('').length;
  const splices = hunksBetween(before, after)
    .filter((hunk) =>
      [...before.slice(hunk.start, hunk.end), ...after.slice(hunk.newStart, hunk.newEnd)].join('').trim(),
    )
    .map((hunk) => ({
      start: at(hunk.newStart),
      end: at(hunk.newEnd),
      text: before.slice(hunk.start, hunk.end).join(''),
    }));
  return splices.length > 1 ? [...splices, { start, end: at(after.length), text: old.trim() }] : splices;
}

function spacedTokens(line: string): string[] {
  return line
    .trim()
    .split(/(\s+)/)
    .flatMap((word) => (word.trim() ? tokensOf(word) : [word]));
}

/** After the line that stood before it, and indented as that one now is. */
function putBack(
  changed: ChangedFile,
  olds: string[],
  old: number,
  successors: Map<number, number>,
): Piece | undefined {
  const lines = changed.file?.lines ?? [];
  const hunk = changed.hunks.find(({ start, end }) => start <= old && old < end);
  if (!hunk) return undefined;
  const above = successors.get(old - 1);
  const row = above === undefined ? hunk.newStart : above + 1;
  const indentOf = (line = ''): string => /^\s*/.exec(line)?.[0] ?? '';
  const line = olds[old] ?? '';
  const text = above === undefined ? line : line.replace(indentOf(olds[old - 1]), indentOf(lines[above]));
  const start = offsetOfRow(lines, row);
  return { changed, splice: { start, end: start, text: `${text}\n` }, rows: [row - 1, row] };
}

function range(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, index) => start + index);
}
