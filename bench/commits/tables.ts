import { median } from '../fix-rate/table.js';

export type Columns<Row> = Record<string, (row: Row) => string>;

/** Two Markdown tables: a line for each task, without the columns that are empty, and their sums. */
export function tables<Row>(rows: Row[], columns: Columns<Row>, sums: string[][]): string {
  const filled = Object.entries(columns).filter(([, cell]) => rows.some(cell));
  const tasks = rows.map((row) => filled.map(([, cell]) => cell(row)));
  return `${markdown([filled.map(([name]) => name), ...tasks])}\n${markdown([['Measure', 'Result'], ...sums])}`;
}

export function medianOf(seconds: number[]): string {
  return seconds.length > 0 ? `${median(seconds).toFixed(1)} s` : '';
}

function markdown([header, ...lines]: string[][]): string {
  return [header, header.map(() => '---'), ...lines].map((line) => `| ${line.join(' | ')} |\n`).join('');
}
