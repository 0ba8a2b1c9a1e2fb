/** Offsets: `start` up to `end` of the old text gives way to `start` up to `newEnd` of the new one. */
export interface Span {
  start: number;
  end: number;
  newEnd: number;
}

/** To compare slices is many times quicker than to compare their characters. */
const strides = [1024, 1];

/** From the first character that differs to the last. */
export function differingSpan(oldText: string, text: string): Span {
  const shortest = Math.min(oldText.length, text.length);
  const start = sharedLength(shortest, (from, to) => oldText.slice(from, to) === text.slice(from, to));
  const fromEnd = (whole: string, from: number, to: number): string =>
    whole.slice(whole.length - to, whole.length - from);
  const tail = sharedLength(shortest - start, (from, to) => fromEnd(oldText, from, to) === fromEnd(text, from, to));
  return { start, end: oldText.length - tail, newEnd: text.length - tail };
}

function sharedLength(most: number, areEqual: (from: number, to: number) => boolean): number {
  let length = 0;
  for (const stride of strides) while (length + stride <= most && areEqual(length, length + stride)) length += stride;
  return length;
}
