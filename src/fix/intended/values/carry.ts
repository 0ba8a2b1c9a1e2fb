import { hunksBetween, type Hunk } from '../../../patch/line-hunks.js';

/**
 * The change from `from` to `to`, as hunks of `own`, which is `from` as a test spells it: cut up, indented or with
 * more around it. Nothing, if a part of the change has no place there.
 */
export function carried(own: readonly string[], from: readonly string[], changes: readonly Hunk[]): Hunk[] | undefined {
  const places = placesOf(from, own);
  const hunks = changes.map((hunk): Hunk | undefined => {
    const before = places[hunk.start - 1];
    const gap = before === undefined ? (own.length > 0 ? places[hunk.start] : 0) : before + 1;
    const [first, last] =
      hunk.start === hunk.end ? [gap, (gap ?? NaN) - 1] : [places[hunk.start], places[hunk.end - 1]];
    return first === undefined || last === undefined ? undefined : { ...hunk, start: first, end: last + 1 };
  });
  return hunks.length > 0 && hunks.every((hunk) => hunk !== undefined) ? hunks : undefined;
}

/** Words, numbers, runs of spaces and single signs. Joined, they are the text. */
export function piecesOf(text: string): string[] {
  return text.match(/[\p{L}\d_]+| +|[^]/gu) ?? [];
}

/** How many items one list has that the other lacks. */
export function distance(one: readonly string[], other: readonly string[]): number {
  return hunksBetween(one, other).reduce((sum, hunk) => sum + hunk.end - hunk.start + hunk.newEnd - hunk.newStart, 0);
}

/** For each item of `from`, where `own` has it. */
function placesOf(from: readonly string[], own: readonly string[]): (number | undefined)[] {
  const hunks = hunksBetween(from, own);
  return from.map((item, index) => {
    const { end = 0, newEnd = 0 } = hunks.findLast(({ start }) => start <= index) ?? {};
    if (index >= end) return index + newEnd - end;
    // Printers sort the keys of an object, and a test need not.
    const isOnly = own.indexOf(item) === own.lastIndexOf(item) && from.indexOf(item) === from.lastIndexOf(item);
    return isOnly && own.includes(item) && /\w/.test(item) ? own.indexOf(item) : undefined;
  });
}
