import { hunksBetween, type Hunk } from '../../patch/line-hunks.js';
import { mayHoldSecret } from '../../workspace/secret-values.js';
import { shortened } from '../../workspace/wording.js';
import type { Codebase, SourceFile, Texts } from '../codebase.js';

/** A file that differs from a version in which the targets may have been green. */
export interface ChangedFile {
  path: string;
  /** Absent for a file that the work added. */
  old?: string;
  /** Absent for a file that the work removed. */
  file?: SourceFile;
  /** From the lines of `old` to those of `file`. */
  hunks: Hunk[];
}

/** What the user changed: all that is uncommitted, or what one commit did. */
export type Work = readonly ChangedFile[];

/** `olds` holds each file as it was before the work. Those that are the same now, or are not text, are left out. */
export async function workSince(olds: Texts, codebase: Codebase): Promise<Work> {
  const work: ChangedFile[] = [];
  for (const [path, old] of olds) {
    const file = await codebase.file(path);
    const isBinary = [old, file?.text].some((text) => text?.includes('\0'));
    if (old === (file?.text ?? null) || isBinary || codebase.unreadable.has(path)) continue;
    work.push({ path, old: old ?? undefined, file, hunks: hunksBetween(old?.split('\n') ?? [], file?.lines ?? []) });
  }
  return work;
}

/** The files as they were before the work. */
export function oldTextsOf(work: Work): Texts {
  return new Map(work.map(({ path, old }) => [path, old ?? null]));
}

/** The same work, as it stands in patched code. */
export function workIn(codebase: Codebase, work: Work): Promise<Work> {
  return workSince(oldTextsOf(work), codebase);
}

/** The rows that the work wrote in a file. A deletion counts for the rows on either side of it. */
export function changedRows(work: Work, path: string): Set<number> {
  const hunks = work.find((changed) => changed.path === path)?.hunks ?? [];
  return new Set(hunks.flatMap(rowsOf));
}

export function rowsOf({ newStart: start, newEnd: end }: Hunk): number[] {
  return start === end ? [start - 1, start] : Array.from({ length: end - start }, (_, index) => start + index);
}

/** Enough to know the change again, and few enough for a tooltip. */
const shownRows = 6;
const longestShownLine = 160;

/** The hunk that holds a row, as the `-` and `+` lines of a diff. Of a long one, the lines nearest to the row. */
export function changeAround({ old = '', file, hunks }: ChangedFile, row: number): string {
  const hunk = hunks.find((one) => rowsOf(one).includes(row));
  if (!hunk) return '';
  const near = (lines: string[]): string[] => {
    const from = Math.max(0, Math.min(row - hunk.newStart - shownRows / 2, lines.length - shownRows));
    return lines.slice(from, from + shownRows);
  };
  const olds = old.split('\n').slice(hunk.start, hunk.end);
  const removed = near(mayHoldSecret(olds.join('\n')) ? ['(left out, as it may hold a secret)'] : olds).map(
    (line) => `-${line}`,
  );
  const added = near(file?.lines.slice(hunk.newStart, hunk.newEnd) ?? []).map((line) => `+${line}`);
  return [...removed, ...added].map((line) => shortened(line, longestShownLine)).join('\n');
}
