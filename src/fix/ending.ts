import type { ModelFault } from '../model/model.js';
import { count, listSome } from '../workspace/wording.js';
import { sentences, whatMightHelp, whatToWrite } from './advice.js';
import { withBehaviour } from './behaviour/behaviour.js';
import { tellMended } from './diagnose/describe.js';
import { addNote, type Ending, type Repair } from './repair.js';
import type { Problem } from './problem.js';
import { withProjectChecks } from './prove/project-checks.js';
import { prove } from './prove/prove.js';
import { unsteadyMessage } from './prove/steadiness.js';
import type { AttemptResult, Proof, Proposal } from './result.js';
import { headlineOf, isUnproved } from './review-text.js';
import { withNewTargets, type Attempt, type PartialPatch } from './search/attempt.js';
import { offerablePartial, proposalsOf, unloadedFiles, whyFlaky } from './search/progress.js';
import type { Search } from './search/search.js';
import { raiseTimeLimit } from './time-limit.js';

const resultWords: Record<AttemptResult, string> = {
  passed: 'passed',
  partial: 'got part of the way',
  'still-red': 'left the tests red',
  'broke-tests': 'broke other tests',
  'timed-out': 'timed out',
  flaky: 'passed only at times',
  unproven: 'passed without proving anything',
  'no-code': 'held no usable code',
  'cut-short': 'broke off',
  unchanged: 'changed nothing',
  repeat: 'repeated an earlier one',
  'syntax-error': 'did not parse',
  refused: 'got refused',
};

/** What the user is told, and offered, at the end of a search. */
export async function conclude(problem: Problem, search: Search, modelFault?: ModelFault): Promise<Ending> {
  const { repair } = problem;
  const { attempts } = search;
  repair.front.cancel.throwIfAborted();
  const unloaded = unloadedFiles(attempts);
  if (unloaded.length > 0) {
    const message = `The target tests never load ${listSome(unloaded)}, so no edit there can change them.`;
    addNote(repair, { kind: 'not-loaded', message });
  }
  const flaky = whyFlaky(attempts);
  if (flaky) return { outcome: 'flaky', message: flaky };

  const proposals = proposalsOf(attempts);
  const partial = offerablePartial(attempts);
  const found =
    proposals.length > 0
      ? await offer(repair, await withBehaviour(problem, search.context?.cause ?? problem.cause, proposals), true)
      : await offerPartial(withNewTargets(search.context?.problem ?? problem, attempts), partial);
  if (found?.proposals && search.context) tellMended(problem, search.context.cause, found.proposals);
  if (found?.proposals && modelFault) {
    const used = repair.record.model.outputTokens > 0 ? 'The model dropped out partway' : 'The model was not used';
    addNote(repair, { kind: 'model-not-used', message: `${used}. ${modelFault.message}` });
    return { ...found, errorCode: modelFault.code };
  }
  if (found) return found;
  // Tests that have never been seen to pass may be red only for running apart.
  if (!search.context?.cause.wasGreen) await repair.limit.ifInTime(() => problem.judge.regressions.confirmFirstLook());
  if (attempts.some(({ flakiness }) => flakiness)) return { outcome: 'flaky', message: unsteadyMessage };
  if (modelFault) {
    const message = sentences([whatToWrite(search), modelFault.message]);
    return { outcome: 'error', message, remedies: modelFault.remedies, errorCode: modelFault.code };
  }
  const { message, remedies } = await whatMightHelp(problem, search);
  return { outcome: 'not-fixed', message: sentences([whatWasTried(repair, attempts), message]), remedies };
}

/** `mendsAll` says that every target passes. That is a fix only where nothing is missing from the proof. */
export async function offer(repair: Repair, proposals: Proposal[], mendsAll: boolean): Promise<Ending> {
  const proved = proposals.filter(({ proof }) => !isUnproved(proof));
  const isFixed = mendsAll && proved.length > 0;
  const checked = await withProjectChecks(repair, isFixed ? proved : proposals);
  const [{ proof }] = checked as [Proposal];
  const weaker = proof.evidence === 'exit-code' && 'That is weaker evidence than a result for each test.';
  return {
    outcome: isFixed ? 'fixed' : 'partial',
    message: sentences([headlineOf(proof, !isFixed), ...whatTurned(proof), weaker, proof.gap?.message]),
    remedies: proof.gap?.remedies,
    proposals: checked,
  };
}

function whatTurned({ fixed, fixedTypeErrors: errors = 0 }: Proof): (string | false)[] {
  const tests = fixed.length - errors;
  if (fixed.length === 0) return ['The test command exits with 0.'];
  return [
    tests > 0 && `${count(tests, 'test')} went from red to green.`,
    errors > 0 && `${count(errors, 'type error')} ${errors === 1 ? 'is' : 'are'} gone.`,
  ];
}

/** The search only screened it, so it is proved now, on the targets that it turns green. */
async function offerPartial(problem: Problem, partial: PartialPatch | undefined): Promise<Ending | undefined> {
  if (!partial) return undefined;
  const { repair } = problem;
  const proving = await prove({ ...problem, judge: problem.judge.narrowedTo(partial.verdict.green) }, partial);
  if (proving.kind === 'flaky-test') return { outcome: 'flaky', message: proving.message };
  if (proving.kind !== 'proved') {
    const message = `Attempt ${partial.origin.attempt} turned some of the targets green, but the ${repair.limit.name} ran out during its proof.`;
    return repair.limit.signal.aborted ? { outcome: 'not-fixed', message, remedies: [raiseTimeLimit] } : undefined;
  }
  const unseen = proving.proposals.filter(({ patch }) => !repair.request.seenPatches?.includes(patch));
  return unseen.length > 0 ? offer(repair, unseen, false) : undefined;
}

function whatWasTried({ record }: Repair, all: readonly Attempt[]): string {
  const attempts = all.filter(({ number }) => number);
  if (attempts.length === 0) return 'No fix was found, and no patch was tried.';
  const tally = new Map<string, number>();
  for (const { result, targets } of attempts) {
    const words = targets?.stopped ? 'got stopped' : resultWords[result];
    tally.set(words, (tally.get(words) ?? 0) + 1);
  }
  const results = [...tally].sort((a, b) => b[1] - a[1]).map(([words, amount]) => `${amount} ${words}`);
  const suspects = listSome(record.suspects.map(({ symbol }) => symbol));
  const unproven = attempts.findLast(({ result }) => result === 'unproven');
  return sentences([
    `No fix was found in ${count(attempts.length, 'attempt')}${suspects && ` on ${suspects}`}: ${results.join(', ')}.`,
    unproven && `${unproven.detail}.`,
  ]);
}
