import type { TestResult } from '../../runners/test-run.js';
import type { Codebase } from '../codebase.js';
import { cuts, takenBack, type Part, type Piece } from './parts.js';
import { helps, type Trials } from './trials.js';

/** The user waits for each of the two steps, and the search can do the rest. */
const stepMs = 3_000;

/** The first of `pieces` without which all the targets pass, and those that there was no time to try. */
export async function findSlip(
  pieces: readonly Piece[],
  trials: Trials,
  codebase: Codebase,
): Promise<{ slip?: Piece; untried: Piece[] }> {
  const deadline = Date.now() + stepMs;
  const untried = [...pieces];
  while (Date.now() < deadline) {
    const piece = untried.shift();
    if (!piece) break;
    const tried = await trials.edit({ texts: takenBack([piece]) }, codebase);
    if (tried?.verdict.result === 'passed') return { slip: piece, untried };
  }
  return { untried };
}

/**
 * The least of `whole` without which `witness` passes: one file, then one definition, then one hunk, the most suspect
 * first. Hunks depend on each other, so a cut that helps nowhere leaves the part as it was for the next, finer one.
 */
export async function narrow(
  whole: Part,
  suspicionOf: (part: Part) => number,
  trials: Trials,
  witness: TestResult | undefined,
): Promise<Part> {
  const deadline = Date.now() + stepMs;
  const tried = new Set<string>();
  let part = whole;
  for (const cut of cuts) {
    const pieces = part;
    const groups = [...new Set(pieces.map(cut))].map((key) => pieces.filter((piece) => cut(piece) === key));
    for (const group of groups.sort((a, b) => suspicionOf(b) - suspicionOf(a))) {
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
