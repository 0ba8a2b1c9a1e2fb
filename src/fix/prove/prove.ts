import type { FileChange } from '../../workspace/file-change.js';
import type { Texts } from '../codebase.js';
import type { Problem } from '../problem.js';
import type { Origin, Proposal } from '../result.js';
import { makeProposal } from '../review/proposal.js';
import { doubtsAbout } from './doubts.js';
import type { Judge } from './judge.js';
import { minimise } from './minimise.js';
import { blame, checkSteadiness, type Flakiness } from './steadiness.js';
import type { Verdict } from './verdict.js';

/** A candidate that the guard has let through, as the whole difference from the snapshot. */
export interface Patch {
  texts: Texts;
  changes: FileChange[];
  origin: Origin;
}

type Confirmation =
  { kind: 'proved'; proposals: [Proposal, ...Proposal[]] } | { kind: 'unproven'; message: string } | Flakiness;

export type Proving = Confirmation | { kind: 'fell'; verdict: Verdict };

/** Takes a patch that has passed its targets the rest of the way: the suite, minimising, and the repeats against luck. */
export async function prove(problem: Problem, patch: Patch, targets?: Verdict): Promise<Proving> {
  const { repair, judge } = problem;
  const { origin } = patch;
  repair.phase('verify', `Attempt ${origin.attempt}: running the whole suite`);
  const suite = await judge.suite(patch.changes, targets);
  if (suite.result === 'still-red' && !suite.newTargets?.length) return explainRelapse(judge, patch, suite);
  if (suite.result !== 'passed') return { kind: 'fell', verdict: suite };

  repair.phase('minimise', `Attempt ${origin.attempt}: dropping what the tests do not need`);
  const smaller = await findSmaller(problem, patch);

  repair.phase('confirm', `Attempt ${origin.attempt}: repeating the tests to rule out luck`);
  if (!smaller) return confirm(problem, patch.changes, suite, origin);
  const first = await confirm(problem, smaller.changes, smaller.suite, origin);
  if (first.kind === 'flaky-test' || first.kind === 'flaky-patch') return first;
  const full = await confirm(problem, patch.changes, suite, origin);
  // The part that was dropped may be what gave the tests something to check.
  if (first.kind === 'unproven' || full.kind === 'flaky-test') return full;
  if (full.kind !== 'proved' || full.proposals[0].isRisky) return first;
  return { kind: 'proved', proposals: [first.proposals[0], asAlternative(full.proposals[0], first.proposals[0])] };
}

/** The last steps for bytes that have passed the suite. */
export async function confirm(
  problem: Problem,
  changes: FileChange[],
  suite: Verdict,
  origin: Origin,
): Promise<Confirmation> {
  const doubts = await doubtsAbout(problem, changes, suite);
  const decisive = doubts.find(({ isDecisive }) => isDecisive);
  if (decisive) return { kind: 'unproven', message: decisive.message };
  const steadiness = await checkSteadiness(problem.judge, changes);
  if (steadiness.kind !== 'steady') return steadiness;
  const executed = steadiness.last.run.executed?.all;
  return { kind: 'proved', proposals: [await makeProposal(problem, { changes, suite, executed, doubts }, origin)] };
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
  { judge, codebase }: Problem,
  patch: Patch,
): Promise<{ changes: FileChange[]; suite: Verdict } | undefined> {
  let screened: Verdict | undefined;
  const texts = await minimise(codebase, patch.texts, async (smaller) => {
    const changes = await codebase.changes(smaller);
    const quick = await judge.targets(changes);
    const verdict = quick.result === 'passed' ? await judge.screen(changes, quick) : quick;
    if (verdict.result === 'passed') screened = verdict;
    return verdict.result === 'passed';
  });
  if (!screened) return undefined;
  // A slow suite has not met the smaller patch yet.
  const changes = await codebase.changes(texts);
  const suite = await judge.suite(changes, screened);
  return suite.result === 'passed' ? { changes, suite } : undefined;
}

function asAlternative(full: Proposal, smaller: Proposal): Proposal {
  const note = { kind: 'full-patch', message: 'This is all that the model wrote. The tests pass without some of it.' };
  return { ...full, rank: Math.max(full.rank, smaller.rank + 1), notes: [...full.notes, note] };
}
