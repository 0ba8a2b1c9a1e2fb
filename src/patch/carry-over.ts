import type { FileChange } from '../workspace/file-change.js';
import { applyHunks, hunksBetween, splitKeepingEnds, type Hunk } from './line-hunks.js';

/** The same edit on newer bytes, or nothing where the lines that it changes have changed too. */
export function carryOver(change: FileChange, current: Buffer | null): FileChange | undefined {
  if (sameBytes(change.before, current)) return change;
  if (!change.before || !change.after || !current) return undefined;
  const [base, ours, theirs] = [linesOf(change.before), linesOf(change.after), linesOf(current)];
  const theirHunks = hunksBetween(base, theirs);
  const moved: Hunk[] = [];
  for (const hunk of hunksBetween(base, ours)) {
    if (theirHunks.some((other) => collide(hunk, other))) return undefined;
    const earlier = theirHunks.findLast((other) => other.end <= hunk.start);
    const shift = earlier ? earlier.newEnd - earlier.end : 0;
    moved.push({ ...hunk, start: hunk.start + shift, end: hunk.end + shift });
  }
  return { path: change.path, before: current, after: Buffer.from(applyHunks(theirs, ours, moved).join(''), 'latin1') };
}

export function reversed(change: FileChange): FileChange {
  return { path: change.path, before: change.after, after: change.before };
}

export function sameBytes(one: Buffer | null, other: Buffer | null): boolean {
  return one && other ? one.equals(other) : one === other;
}

/** How many lines must be removed and added to turn one text into the other. */
export function linesApart(one: Buffer, other: Buffer): number {
  const hunks = hunksBetween(linesOf(one), linesOf(other));
  return hunks.reduce((sum, { start, end, newStart, newEnd }) => sum + (end - start) + (newEnd - newStart), 0);
}

function linesOf(bytes: Buffer): string[] {
  return splitKeepingEnds(bytes.toString('latin1'));
}

/** Two insertions at one place collide, as nothing says which comes first. */
function collide(one: Hunk, other: Hunk): boolean {
  return (one.start < other.end && other.start < one.end) || (one.start === other.start && one.end === other.end);
}
