import type { Row } from './measure.js';

const riskNotes = ['fitted', 'swallows-error', 'deletes-behaviour', 'unexecuted'];

export function summarise(all: Row[]): string {
  const rows = all.filter((row) => row.outcome !== 'left-out');
  const fixed = rows.filter((row) => row.outcome === 'fixed');
  const compared = fixed.filter((row) => row.differs !== undefined);
  const differing = compared.filter((row) => row.differs);
  const ranked = rows.filter((row) => row.faultRank !== undefined);
  const total = (read: (row: Row) => number) =>
    Math.round(rows.reduce((sum, row) => sum + read(row), 0)).toLocaleString('en');

  const figures = {
    Fixed: share(fixed, rows),
    'The patch on offer came from': ['rules', 'rewrite', 'retype']
      .map((name) => `${name} ${fixed.filter((row) => row.proposer === name).length}`)
      .join(', '),
    'Fixes by a rewrite that was fed a failure': fixed.filter((row) => row.byFeedback).length,
    'Median fix': `${Math.round(median(fixed.map((row) => row.seconds)))} s`,
    'Seconds in all': total((row) => row.seconds),
    'Prompt tokens, cached ones too': total((row) => row.promptTokens),
    'Tokens written': total((row) => row.outputTokens),
    'Differ from the canonical solution on unseen inputs':
      compared.length > 0 && `${share(differing, compared)}; notes flagged ${differing.filter(isFlagged).length}`,
    'A faulty symbol among the first five suspects':
      ranked.length > 0 &&
      share(
        ranked.filter(({ faultRank = 0 }) => faultRank > 0 && faultRank <= 5),
        rows,
      ),
    'Left out':
      all
        .filter((row) => row.outcome === 'left-out')
        .map((row) => `${row.id} (${row.message})`)
        .join(', ') || 'none',
  };
  const lines = Object.entries(figures)
    .filter(([, value]) => value !== false)
    .map(([name, value]) => `| ${name} | ${value} |`);
  return ['| Figure | Result |', '| --- | --- |', ...lines].join('\n');
}

export function isFlagged({ notes }: Pick<Row, 'notes'>): boolean {
  return notes.some((kind) => riskNotes.includes(kind));
}

function share(some: Row[], all: Row[]): string {
  return `${some.length} of ${all.length} (${Math.round((100 * some.length) / (all.length || 1))}%)`;
}

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[Math.floor((sorted.length - 1) / 2)] ?? 0) + (sorted[Math.floor(sorted.length / 2)] ?? 0)) / 2;
}
