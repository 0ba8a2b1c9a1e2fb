import type { Splice } from '../../patch/splices.js';
import type { SourceFile } from '../codebase.js';
import { tokensOf } from '../words.js';

/** On the scale of a template's cost. A slip is often a familiar line in the wrong place, so to end one costs little. */
const costs = { makesFamiliar: -0.5, endsFamiliar: 0.1 };
const runLength = 3;
/** A longer line is data. */
const longestLine = 300;

/** How a file is usually written. Code repeats itself, and a slip is where it does not. */
export class Habits {
  private readonly counts = new Map<string, number>();

  constructor(private readonly file: SourceFile) {
    for (const run of file.lines.flatMap(runsOf)) this.counts.set(run, (this.counts.get(run) ?? 0) + 1);
  }

  /** Below 0 where the edit makes its line more like the others. Whole lines that come or go say nothing. */
  costOf({ start, end, text }: Splice): number {
    const whole = this.file.text;
    const [from, to] = [whole.lastIndexOf('\n', start - 1) + 1, `${whole}\n`.indexOf('\n', end)];
    const [old, edited] = [whole.slice(from, to), whole.slice(from, start) + text + whole.slice(end, to)];
    if (old.includes('\n') || edited.includes('\n')) return 0;
    const [before, after] = [runsOf(old), runsOf(edited)];
    const shareKnown = (runs: string[], others: string[], own: number): number => {
      const differing = runs.filter((run) => !others.includes(run));
      return differing.filter((run) => (this.counts.get(run) ?? 0) > own).length / (differing.length || 1);
    };
    return costs.endsFamiliar * shareKnown(before, after, 1) + costs.makesFamiliar * shareKnown(after, before, 0);
  }
}

function runsOf(line: string): string[] {
  const tokens = line.length > longestLine ? [] : tokensOf(line);
  return tokens.slice(runLength - 1).map((_, at) => tokens.slice(at, at + runLength).join(' '));
}
