import fs from 'node:fs';
import path from 'node:path';

/** The GitHub repositories and commits behind the figures in docs/benchmarks.md. */
export const realBugsList = path.join(import.meta.dirname, 'real-bugs.tsv');
export const slipsList = path.join(import.meta.dirname, 'slips.tsv');
export const daysList = path.join(import.meta.dirname, 'days.tsv');
export const journalsList = path.join(import.meta.dirname, 'journals.tsv');
export const messagesList = path.join(import.meta.dirname, 'messages.tsv');

/** The rows of a tab-separated file, by the names in its first line. */
export function readList(file: string): Record<string, string>[] {
  const lines = fs.readFileSync(file, 'utf8').trim().split(/\r?\n/);
  const [names, ...rows] = lines.map((line) => line.split('\t'));
  return rows.map((row) => Object.fromEntries(names.map((name, column) => [name, row[column]])));
}
