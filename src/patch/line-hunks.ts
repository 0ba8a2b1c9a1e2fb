import { diffArrays } from 'diff';

/** Items `start` up to `end` of the old list give way to items `newStart` up to `newEnd` of the new one. */
export interface Hunk {
  start: number;
  end: number;
  newStart: number;
  newEnd: number;
}

/** The work grows with the square of this. Lists that differ in more items are one hunk, from the first to the last. */
const mostDifferences = 1000;

export function hunksBetween(before: readonly string[], after: readonly string[]): Hunk[] {
  const hunks: Hunk[] = [];
  let [index, newIndex] = [0, 0];
  const parts = diffArrays([...before], [...after], { maxEditLength: mostDifferences });
  if (!parts) return [spanningHunk(before, after)];
  for (const part of parts) {
    const [start, newStart] = [index, newIndex];
    if (!part.added) index += part.count;
    if (!part.removed) newIndex += part.count;
    if (!part.added && !part.removed) continue;
    const last = hunks.at(-1);
    if (last?.end === start && last.newEnd === newStart) Object.assign(last, { end: index, newEnd: newIndex });
    else hunks.push({ start, end: index, newStart, newEnd: newIndex });
  }
  return withInsertionsJoined(hunks, after);
}

/** One insertion comes in pieces where it holds lines like those that follow it, such as blank ones and brackets. */
function withInsertionsJoined(hunks: Hunk[], after: readonly string[]): Hunk[] {
  const joined: Hunk[] = [];
  for (const hunk of hunks.toReversed()) {
    const next = joined.at(-1);
    const between =
      next && hunk.start === hunk.end && next.start === next.end && after.slice(hunk.newEnd, next.newStart);
    const canSlide = between && between.every((item, index) => item === after[next.newEnd - between.length + index]);
    if (canSlide) joined[joined.length - 1] = { ...hunk, newEnd: next.newEnd - between.length };
    else joined.push(hunk);
  }
  return joined.reverse();
}

/** From the first item that differs to the last. */
export function spanningHunk(before: readonly string[], after: readonly string[]): Hunk {
  let [start, end, newEnd] = [0, before.length, after.length];
  while (start < Math.min(end, newEnd) && before[start] === after[start]) start++;
  while (start < Math.min(end, newEnd) && before[end - 1] === after[newEnd - 1]) [end, newEnd] = [end - 1, newEnd - 1];
  return { start, end, newStart: start, newEnd };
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
