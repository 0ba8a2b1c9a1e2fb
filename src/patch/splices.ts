/** `text` in the place of what lies between two offsets. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** All offsets are those of `whole`. Insertions at one offset keep their order. */
export function spliced(whole: string, splices: readonly Splice[]): string {
  return splices
    .toSorted((a, b) => a.start - b.start || a.end - b.end)
    .reduceRight((result, { start, end, text }) => result.slice(0, start) + text + result.slice(end), whole);
}

export function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

export function offsetOfRow(lines: readonly string[], row: number): number {
  return lines.slice(0, row).reduce((offset, line) => offset + line.length + 1, 0);
}
