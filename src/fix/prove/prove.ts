import type { FileChange } from '../../workspace/file-change.js';
import type { Texts } from '../codebase.js';
import { symbolOf } from '../missing/missing.js';
import type { Problem } from '../problem.js';
import type { Note, Origin, Proposal } from '../result.js';
import { isUnproved } from '../review-text.js';
import { confirm, type Confirmation } from './confirm.js';
import type { Judge } from './judge.js';
import { minimise } from './minimise.js';
import { blame } from './steadiness.js';
import { dropStrays } from './strays.js';
import { asksForTests, type Verdict } from './verdict.js';

/** A candidate that the guard has let through, as the whole difference from the snapshot. */
export interface Patch {
  texts: Texts;
  changes: FileChange[];
  origin: Origin;
}

export type Proving = Confirmation | { kind: 'fell'; verdict: Verdict };

const notMinimised: Note = {
  kind: 'not-minimised',
  message: 'The time limit ended the minimising, so the tests may pass without some of this patch.',
};
const fullPatch: Note = {
  kind: 'full-patch',
  message: 'This is the patch before it was minimised. The tests pass without some of it.',
};

/**
 * Takes a patch that has passed its targets the rest of the way: the suite, the repeats against luck, and minimising.
 * That comes last, so that the time limit costs a proved patch nothing else.
 */
export async function prove(problem: Problem, patch: Patch, targets?: Verdict): Promise<Proving> {
  const { limit } = problem.repair;
  const proving = await limit.ifInTime(() => proveInTime(problem, patch, targets));
  const message = `The ${limit.name} ran out during the proof of attempt ${patch.origin.attempt}, so it is not offered.`;
  return proving ?? { kind: 'unproven', message };
}

async function proveInTime(problem: Problem, given: Patch, givenTargets?: Verdict): Promise<Proving> {
  const { repair, judge } = problem;
  const { origin } = given;
  // A patch that was read off the error mends every site, and the tests may reach only one.
  const isWhole = origin.why !== undefined;
  const { patch, targets } = (isWhole ? undefined : await tidied(problem, given)) ?? {
    patch: given,
    targets: givenTargets,
  };

  repair.phase('verify', `Attempt ${origin.attempt}: running the whole suite`);
  const suite = await judge.suite(patch.changes, targets);
  if (suite.result === 'still-red' && !suite.newTargets?.length) return explainRelapse(judge, patch, suite);
  if (suite.result !== 'passed') return { kind: 'fell', verdict: suite };

  repair.phase('confirm', `Attempt ${origin.attempt}: repeating the tests to rule out luck`);
  const full = await confirm(problem, patch.changes, suite, origin);
  // Each site of a type error needs its own edit, and to learn that would cost a run of the checkers for each.
  if (isWhole || !asksForTests(judge.baseline) || full.kind === 'flaky-test') return full;

  repair.phase('minimise', `Attempt ${origin.attempt}: dropping what the tests do not need`);
  const minimised = await repair.limit.ifInTime(() => withSmaller(problem, patch, full));
  if (minimised || full.kind !== 'proved') return minimised ?? full;
  return { kind: 'proved', proposals: [noting(full.proposals[0], notMinimised)] };
}

/** The patch without its strays, if it has any and its targets do not need them. */
async function tidied(
  { judge, codebase }: Problem,
  patch: Patch,
): Promise<{ patch: Patch; targets: Verdict } | undefined> {
  let passed: { patch: Patch; targets: Verdict } | undefined;
  await dropStrays(codebase, patch.texts, async (texts) => {
    const changes = await codebase.changes(texts);
    const targets = await judge.targets(changes);
    if (targets.result === 'passed') passed = { patch: { ...patch, texts, changes }, targets };
    return targets.result === 'passed';
  });
  return passed;
}

/** Nothing, where a smaller patch could not be proved in time. */
async function withSmaller(problem: Problem, patch: Patch, full: Confirmation): Promise<Confirmation | undefined> {
  const smaller = await findSmaller(problem, patch);
  if (!smaller) return full;
  const first = await confirm(problem, smaller.changes, smaller.suite, patch.origin);
  if (first.kind === 'flaky-test') return first;
  // The part that was dropped may be what gave the tests something to check, or kept them steady.
  if (first.kind !== 'proved') return full;
  if (full.kind !== 'proved') return first;
  const [[least], [whole]] = [first.proposals, full.proposals];
  // The time limit may have left room for one run of the suite, and not for two.
  if (isUnproved(least.proof) && !isUnproved(whole.proof)) return undefined;
  if (whole.isRisky) return first;
  const alternative = { ...noting(whole, fullPatch), rank: Math.max(whole.rank, least.rank + 1) };
  return { kind: 'proved', proposals: [least, alternative] };
}

/** Green alone and red among the others is a failure like any other, unless the targets flip by themselves. */
async function explainRelapse(judge: Judge, { changes }: Patch, suite: Verdict): Promise<Proving> {
  const flakiness = await blame(judge);
  if (flakiness.kind === 'flaky-test') return flakiness;
  const again = await judge.targets(changes);
  return again.result === 'passed' ? { kind: 'fell', verdict: suite } : flakiness;
}

/** The least of the patch that passes the whole suite, if that is less than all of it. */
async function findSmaller(
  { judge, codebase, cause }: Problem,
  patch: Patch,
): Promise<{ changes: FileChange[]; suite: Verdict } | undefined> {
  const wanted = (cause.missing ?? []).filter(({ isSure }) => isSure).map(symbolOf);
  // The targets alone mostly find it, and the suite then runs once. Otherwise each step is screened.
  for (const isScreened of [false, true]) {
    let passed: Verdict | undefined;
    const passes = async (smaller: Texts): Promise<boolean> => {
      const changes = await codebase.changes(smaller);
      const quick = await judge.firstTrial(changes);
      const verdict = isScreened && quick.result === 'passed' ? await judge.screen(changes, quick) : quick;
      if (verdict.result === 'passed') passed = verdict;
      return verdict.result === 'passed';
    };
    const texts = await minimise(codebase, patch.texts, passes, wanted);
    if (!passed) return undefined;
    const changes = await codebase.changes(texts);
    const suite = await judge.suite(changes, passed);
    if (suite.result === 'passed') return { changes, suite };
  }
  return undefined;
}

function noting(proposal: Proposal, note: Note): Proposal {
  return { ...proposal, notes: [...proposal.notes, note] };
}
