import { piecesOf } from './edits.js';

/** Longer runs of pieces hardly ever come again, other than in the line's old text. */
const runLengths = [2, 3, 4, 6];

/** How much a line looks like others. Pieces count as they are, and again with every name and number alike. */
export class Familiarity {
  private readonly seen: ReadonlySet<string>;

  constructor(
    lines: readonly string[],
    private readonly keywords: readonly string[],
  ) {
    this.seen = new Set(lines.flatMap((line) => this.runsOf(line)));
  }

  /** From -1 to 1: the share of known runs among those that an edit makes, less that among those which it ends. */
  gain(old: readonly string[], edited: readonly string[]): number {
    const before = old.filter((line) => !edited.includes(line)).flatMap((line) => this.runsOf(line));
    const after = edited.filter((line) => !old.includes(line)).flatMap((line) => this.runsOf(line));
    const shareKnown = (runs: string[], others: string[]): number => {
      const own = runs.filter((run) => !others.includes(run));
      return own.filter((run) => this.seen.has(run)).length / (own.length || 1);
    };
    return shareKnown(after, before) - shareKnown(before, after);
  }

  private runsOf(line: string): string[] {
    const pieces = ['\n', ...piecesOf(line.trim()), '\n'];
    const shapes = pieces.map((piece) => (/^\w/.test(piece) && !this.keywords.includes(piece) ? '\0' : piece));
    return [pieces, shapes].flatMap((parts) =>
      runLengths.flatMap((length) => parts.slice(length - 1).map((_, at) => parts.slice(at, at + length).join(''))),
    );
  }
}
