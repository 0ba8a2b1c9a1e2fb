import type { TestResult } from '../../runners/test-run.js';
import type { Cause } from './cause.js';
import { cuts, hunksOf, takenBack, type Part } from './parts.js';
import { suspicionOf } from './suspicion.js';
import { helps, type Trials } from './trials.js';

/** The user waits for it, and the search can do the rest. */
const stepMs = 3_000;

/**
 * The least of the work without which a target passes: one file, then one definition, then one hunk, the most suspect
 * first. Hunks depend on each other, so a cut that helps nowhere leaves the part as it was for the next, finer one.
 * `witness` stands for all the targets.
 */
export async function narrow(
  { work, rows, wasGreen }: Cause,
  trials: Trials,
  witness?: TestResult,
): Promise<Part | undefined> {
  const whole = hunksOf(work);
  if (!wasGreen || whole.length === 0) return undefined;
  const deadline = Date.now() + stepMs;
  const tried = new Set<string>();
  let part: Part = whole;
  for (const cut of cuts) {
    const pieces = part;
    const groups = [...new Set(pieces.map(cut))].map((key) => pieces.filter((piece) => cut(piece) === key));
    for (const group of groups.sort((a, b) => suspicionOf(b, rows) - suspicionOf(a, rows))) {
      const key = group.map((piece) => whole.indexOf(piece)).join();
      if (group.length === pieces.length || tried.has(key) || Date.now() > deadline) continue;
      tried.add(key);
      if (!helps(await trials.version(takenBack(group), witness))) continue;
      part = group;
      break;
    }
  }
  return part;
}
