import { proposerNames } from '../../src/fix/propose/proposers.js';
import type { Row } from './measure.js';

/** One command's results. */
export interface Measurement {
  tasks: string;
  run: string;
  rows: Row[];
}

const columns: Record<string, (rows: Row[], fixed: Row[]) => string> = {
  Fixed: (rows, fixed) => share(fixed, rows),
  'Differ on unseen inputs': (_, fixed) => {
    const compared = fixed.filter((row) => row.differs !== undefined);
    const differing = compared.filter((row) => row.differs);
    return compared.length > 0 ? `${share(differing, compared)}, ${differing.filter(isFlagged).length} flagged` : '';
  },
  'Fault in the first five': (rows) => {
    const found = rows.filter(({ faultRank = 0 }) => faultRank > 0 && faultRank <= 5);
    return rows.some((row) => row.faultRank !== undefined) ? share(found, rows) : '';
  },
  'Fault in the first prompt': (rows) =>
    rows.some((row) => row.showsFault !== undefined)
      ? share(
          rows.filter((row) => row.showsFault),
          rows,
        )
      : '',
  'Median first prompt': (rows) => {
    const sizes = rows.flatMap((row) => row.firstPromptBytes ?? []);
    return sizes.length > 0 ? `${(median(sizes) / 1000).toFixed(1)} KB` : '';
  },
  'Patches from': (_, fixed) =>
    proposerNames
      .map((name) => [name, fixed.filter((row) => row.proposer === name).length])
      .flatMap(([name, amount]) => (amount ? `${name} ${amount}` : []))
      .join(', '),
  'Median fix': (_, fixed) => (fixed.length > 0 ? `${Math.round(median(fixed.map((row) => row.seconds)))} s` : ''),
  'Seconds in all': (rows) => total(rows.map((row) => row.seconds)),
  'Prompt tokens': (rows) => total(rows.map((row) => row.promptTokens)),
  'Tokens written': (rows) => total(rows.map((row) => row.outputTokens)),
};

/** A Markdown table with a line for each measurement, and under it the tasks that were left out. */
export function tabulate(measurements: Measurement[]): string {
  const lines = measurements.map(({ tasks, run, rows: all }) => {
    const rows = all.filter((row) => row.outcome !== 'left-out');
    const fixed = rows.filter((row) => row.outcome === 'fixed');
    return [tasks, run, ...Object.values(columns).map((cell) => cell(rows, fixed))];
  });
  const header = ['Tasks', 'Run', ...Object.keys(columns)];
  const filled = (_: string, index: number) => lines.some((line) => line[index]);
  const table = [header, header.map(() => '---'), ...lines].map((line) => `| ${line.filter(filled).join(' | ')} |`);
  const leftOut = measurements.flatMap(({ rows }) => rows.filter((row) => row.outcome === 'left-out'));
  const reasons = new Set(leftOut.map(({ id, message }) => `${id} (${message})`));
  const footnote = reasons.size > 0 ? ['', `Left out: ${[...reasons].join(', ')}.`] : [];
  return [...table, ...footnote, ''].join('\n');
}

export function isFlagged({ notes }: Pick<Row, 'notes'>): boolean {
  return notes.length > 0;
}

function share(some: Row[], all: Row[]): string {
  return `${some.length} of ${all.length} (${Math.round((100 * some.length) / (all.length || 1))}%)`;
}

function total(values: number[]): string {
  return Math.round(values.reduce((sum, value) => sum + value, 0)).toLocaleString('en');
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[Math.floor((sorted.length - 1) / 2)] ?? 0) + (sorted[Math.floor(sorted.length / 2)] ?? 0)) / 2;
}
