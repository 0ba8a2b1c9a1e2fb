import type { Candidate } from '../guard/guard.js';
import type { Problem } from '../problem.js';
import type { Origin } from '../result.js';
import { makeProposal, type Ranked } from '../review/proposal.js';
import { doubtsAbout } from './doubts.js';
import type { Verdict } from './judge.js';
import { minimise } from './minimise.js';
import { blame, checkSteadiness, type Steadiness } from './steadiness.js';

export type Proving =
  | { kind: 'proved'; proposals: Ranked[] }
  | { kind: 'fell'; verdict: Verdict }
  | { kind: 'unproven'; message: string }
  | Exclude<Steadiness, { kind: 'steady' }>;

/** Takes a candidate that has passed its targets the rest of the way: the suite, minimising, and the repeats against luck. */
export async function prove(
  problem: Problem,
  candidate: Candidate,
  origin: Origin,
  targets?: Verdict,
): Promise<Proving> {
  const { run, judge, codebase } = problem;
  run.phase('verify', `Attempt ${origin.attempt}: running the whole suite`);
  const known = judge.baseline.targets.length;
  const suite = await judge.suite(candidate.changes, targets);
  const hasNewTargets = judge.baseline.targets.length > known;
  if (suite.result === 'still-red' && !hasNewTargets) {
    const blamed = await blame(judge);
    // Red among the others and green alone is a failure like any other, unless the test does that unpatched too.
    return blamed.kind === 'flaky-test' || (await judge.targets(candidate.changes)).result !== 'passed'
      ? blamed
      : { kind: 'fell', verdict: suite };
  }
  if (suite.result !== 'passed') return { kind: 'fell', verdict: suite };

  run.phase('minimise', `Attempt ${origin.attempt}: dropping what the tests do not need`);
  let smallest = suite;
  const texts = await minimise(codebase, candidate.texts, async (smaller) => {
    const changes = await codebase.changes(smaller);
    const quick = await judge.targets(changes);
    const whole = quick.result === 'passed' ? await judge.screen(changes, quick) : quick;
    if (whole.result === 'passed') smallest = whole;
    return whole.result === 'passed';
  });

  // A slow suite has not met the smaller patch yet.
  smallest = await judge.suite(await codebase.changes(texts), smallest);

  run.phase('confirm', `Attempt ${origin.attempt}: repeating the tests to rule out luck`);
  if (smallest.result !== 'passed') return confirm(problem, candidate.changes, suite, origin);
  const first = await confirm(problem, await codebase.changes(texts), smallest, origin);
  if (texts === candidate.texts || (first.kind !== 'proved' && first.kind !== 'unproven')) return first;
  const full = await confirm(problem, candidate.changes, suite, origin);
  // The part that was dropped may be what gave the tests something to check.
  if (first.kind !== 'proved') return full;
  if (full.kind !== 'proved') return full.kind === 'flaky-test' ? full : first;
  if (full.proposals[0]?.isRisky) return first;
  const note = { kind: 'full-patch', message: 'This is all that the model wrote. The tests pass without some of it.' };
  const after = (first.proposals[0]?.rank ?? 0) + 1;
  const alternatives = full.proposals.map((one) => ({
    ...one,
    rank: Math.max(one.rank, after),
    proposal: { ...one.proposal, notes: [...one.proposal.notes, note] },
  }));
  return { kind: 'proved', proposals: [...first.proposals, ...alternatives] };
}

export async function confirm(
  problem: Problem,
  changes: Candidate['changes'],
  suite: Verdict,
  origin: Origin,
): Promise<Exclude<Proving, { kind: 'fell' }>> {
  const doubts = await doubtsAbout(problem, changes, suite);
  const decisive = doubts.find(({ isDecisive }) => isDecisive);
  if (decisive) return { kind: 'unproven', message: decisive.message };
  const steadiness = await checkSteadiness(problem.judge, changes);
  if (steadiness.kind !== 'steady') return steadiness;
  const executed = steadiness.last.run.executed?.all;
  return { kind: 'proved', proposals: [await makeProposal(problem, { changes, suite, executed, doubts }, origin)] };
}
