import { hunksBetween, type Hunk } from '../../patch/line-hunks.js';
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

/** The rows that the work wrote in a file. A deletion counts for the rows on either side of it. */
export function changedRows(work: Work, path: string): Set<number> {
  const hunks = work.find((changed) => changed.path === path)?.hunks ?? [];
  return new Set(hunks.flatMap(rowsOf));
}

export function rowsOf({ newStart: start, newEnd: end }: Hunk): number[] {
  return start === end ? [start - 1, start] : Array.from({ length: end - start }, (_, index) => start + index);
}
