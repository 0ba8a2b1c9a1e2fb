import { taskOf, type CommitTask } from '../commits/task.js';
import { readList } from '../lists.js';

/** Text of our own, or the place and length of some text in the same file, at the commit or at its parent. */
type Piece = string | ['commit' | 'parent', line: number, column: number, length: number];

/** One edit to a file of a real commit. Lines and columns count from 1, and all lengths are in UTF-16 units. */
export interface Slip extends CommitTask {
  path: string;
  line: number;
  column: number;
  removed: number;
  inserted: Piece[];
}

export function readSlips(list: string): Slip[] {
  return readList(list).map((row) => ({
    ...taskOf(row),
    path: row.path,
    line: Number(row.line),
    column: Number(row.column),
    removed: Number(row.removed),
    inserted: JSON.parse(row.inserted),
  }));
}

export function withSlip(slip: Slip, versions: { commit: string; parent: string }): string {
  const pieces = slip.inserted.map((piece) => {
    if (typeof piece === 'string') return piece;
    const [version, line, column, length] = piece;
    const from = offsetOf(versions[version], line, column);
    return versions[version].slice(from, from + length);
  });
  const start = offsetOf(versions.commit, slip.line, slip.column);
  return versions.commit.slice(0, start) + pieces.join('') + versions.commit.slice(start + slip.removed);
}

function offsetOf(text: string, line: number, column: number): number {
  return text.split('\n', line - 1).reduce((offset, { length }) => offset + length + 1, column - 1);
}
