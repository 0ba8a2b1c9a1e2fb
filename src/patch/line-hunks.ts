import { diffArrays } from 'diff';

/** Items `start` up to `end` of the old list give way to items `newStart` up to `newEnd` of the new one. */
export interface Hunk {
  start: number;
  end: number;
  newStart: number;
  newEnd: number;
}

export function hunksBetween(before: readonly string[], after: readonly string[]): Hunk[] {
  const hunks: Hunk[] = [];
  let [index, newIndex] = [0, 0];
  for (const part of diffArrays([...before], [...after])) {
    const [start, newStart] = [index, newIndex];
    if (!part.added) index += part.count;
    if (!part.removed) newIndex += part.count;
    if (!part.added && !part.removed) continue;
    const last = hunks.at(-1);
    if (last?.end === start && last.newEnd === newStart) Object.assign(last, { end: index, newEnd: newIndex });
    else hunks.push({ start, end: index, newStart, newEnd: newIndex });
  }
  return hunks;
}

/** `before` with only the given hunks, which are in order, taken from `after`. */
export function applyHunks<T>(before: readonly T[], after: readonly T[], hunks: readonly Hunk[]): T[] {
  let from = 0;
  const pieces = hunks.flatMap((hunk) => {
    const kept = before.slice(from, hunk.start);
    from = hunk.end;
    return [kept, after.slice(hunk.newStart, hunk.newEnd)];
  });
  return [...pieces, before.slice(from)].flat() as T[];
}

/** Lines with their line ends, so that joining them gives the text back. */
export function splitKeepingEnds(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}
