import { indentOf } from '../../patch/code-lines.js';
import { hunksBetween, type Hunk } from '../../patch/line-hunks.js';
import type { SourceFile } from '../codebase.js';
import type { Context } from '../search/context.js';
import { squeeze } from '../words.js';
import type { Edit } from './edits.js';
import { namedFile } from './named-file.js';
import type { Sight } from './sight.js';

export interface EditedFile {
  file: SourceFile;
  text: string;
  /** The rows of code that were changed or removed. */
  lostRows: number[];
}

interface Line {
  text: string;
  /** In the file as it was, unless an edit wrote it. */
  row?: number;
  /** Whether the prompt asked about it, which decides between equal matches. */
  isAsked: boolean;
}

/** Rows `from` up to `to` give way to `texts`. */
interface Change {
  from: number;
  to: number;
  texts: string[];
}

/** The files with all the edits made. Nothing, if one of them has no single place. */
export async function applyEdits(
  edits: readonly Edit[],
  context: Context,
  sight: Sight,
): Promise<EditedFile[] | undefined> {
  const edited = new Map<SourceFile, Line[]>();
  for (const edit of edits) {
    const { path } = await namedFile({ label: edit.label, info: '', code: '' }, context, sight);
    const named = path === undefined ? undefined : await context.codebase.file(path);
    if (path !== undefined && !named && !context.protection.reasonFor(path)) return undefined;
    // Prose may name the test, or nothing.
    const files = new Set([...(named ? [named] : []), ...sight.files]);
    const [found] = [...files].flatMap((file) => {
      const lines = edited.get(file) ?? linesOf(file, sight);
      const result = withLinesChanged(lines, edit) ?? withPartChanged(lines, edit);
      return result ? [{ file, result }] : [];
    });
    if (!found) return undefined;
    edited.set(found.file, found.result);
  }
  return [...edited].map(([file, lines]) => {
    const kept = new Set(lines.map(({ row }) => row));
    const lostRows = file.lines.flatMap((line, row) => (line.trim() && !kept.has(row) ? row : []));
    return { file, text: lines.map(({ text }) => text).join('\n'), lostRows };
  });
}

function linesOf(file: SourceFile, { places }: Sight): Line[] {
  const asked = places.filter((place) => place.file === file).map(({ definition }) => definition);
  return file.lines.map((text, row) => ({
    text,
    row,
    isAsked: asked.some(({ startRow, endRow }) => startRow <= row && row <= endRow),
  }));
}

/** Each change is placed by itself, as a model leaves out lines between them, and misquotes others. */
function withLinesChanged(lines: Line[], edit: Edit): Line[] | undefined {
  const [before = [], after = []] = [edit.before, edit.after].map((side) => side.map((line) => line.trimEnd()));
  const hunks = hunksBetween(before, after).filter(({ start, end, newStart, newEnd }) =>
    [...before.slice(start, end), ...after.slice(newStart, newEnd)].some(Boolean),
  );
  let [result, floor] = [lines, 0];
  for (const hunk of hunks) {
    const change = place(lines, floor, before, after, hunk);
    if (!change) return undefined;
    const added = change.texts.map((text) => ({ text, isAsked: true }));
    result = result.toSpliced(change.from + result.length - lines.length, change.to - change.from, ...added);
    floor = change.to;
  }
  return result;
}

/** Where, from row `floor` on, the hunk's old lines stand with the most of their context. Spacing is no matter. */
function place(lines: Line[], floor: number, before: string[], after: string[], hunk: Hunk): Change | undefined {
  const rows = lines.flatMap(({ text, isAsked }, row) =>
    text.trim() ? { row, text, isAsked, key: squeeze(text) } : [],
  );
  const quoted = (from: number, to?: number): string[] => before.slice(from, to).filter(Boolean);
  const [above, removed, below] = [quoted(0, hunk.start).reverse(), quoted(hunk.start, hunk.end), quoted(hunk.end)];
  const matching = (texts: string[], from: number, step: number): number => {
    const miss = texts.findIndex((text, index) => rows[from + index * step]?.key !== squeeze(text));
    return miss < 0 ? texts.length : miss;
  };

  const spots = Array.from({ length: rows.length + 1 }, (_, at) => at).flatMap((at) => {
    if ((rows[at]?.row ?? lines.length) < floor || matching(removed, at, 1) < removed.length) return [];
    const [up, down] = [matching(above, at - 1, -1), matching(below, at + removed.length, 1)];
    const [anchor, quote] = removed[0] || up === 0 ? [rows[at], removed[0] ?? below[0]] : [rows[at - 1], above[0]];
    if (removed.length + up + down === 0 || !anchor || !quote) return [];
    return [{ at, anchor, quote, score: 2 * (up + down) + Number(anchor.isAsked) }];
  });
  const [best, second] = spots.sort((a, b) => b.score - a.score);
  if (!best || best.score === second?.score) return undefined;

  const { at, anchor, quote } = best;
  const added = after.slice(hunk.newStart, hunk.newEnd);
  const texts = added.map((text) => moved(text, indentOf(quote), indentOf(anchor.text)));
  const last = rows[at + removed.length - 1];
  if (removed.length > 0 && last) return { from: anchor.row, to: last.row + 1, texts };
  const blanksAbove = hunk.start - 1 - before.slice(0, hunk.start).findLastIndex(Boolean);
  const next = rows[at]?.row ?? lines.length;
  const from = anchor === rows[at] ? next : Math.min(anchor.row + 1 + blanksAbove, next);
  return { from, to: from, texts };
}

/** A line that was written beside a quotation at `quoted`, beside the real line at `real`. */
function moved(text: string, quoted: string, real: string): string {
  if (!text) return text;
  if (text.startsWith(quoted)) return real + text.slice(quoted.length);
  return real.slice(0, Math.max(0, real.length - quoted.length + indentOf(text).length)) + text.trimStart();
}

/** An editing tool may be given a part of a line. */
function withPartChanged(lines: Line[], { before, after }: Edit): Line[] | undefined {
  const text = lines.map((line) => line.text).join('\n');
  const old = before.join('\n');
  const rowAt = (offset: number): number => text.slice(0, offset).split('\n').length - 1;
  const offsets: number[] = [];
  for (let at = text.indexOf(old); old.trim() && at >= 0; at = text.indexOf(old, at + 1)) offsets.push(at);
  const [at, another] = offsets.length > 1 ? offsets.filter((offset) => lines[rowAt(offset)]?.isAsked) : offsets;
  if (at === undefined || another !== undefined) return undefined;
  const row = rowAt(at);
  const changed = (text.slice(0, at) + after.join('\n') + text.slice(at + old.length)).split('\n');
  const added = changed.slice(row, row + changed.length - lines.length + before.length);
  return lines.toSpliced(row, before.length, ...added.map((one) => ({ text: one, isAsked: true })));
}
