import { likelyCause } from '../sandbox/doubts/bypasses.js';
import { count, listSome } from '../workspace/wording.js';
import { defaults } from './defaults.js';
import { unsteadyMessage, type Findings } from './search/progress.js';
import type { Problem } from './problem.js';
import { withProjectChecks } from './prove/project-checks.js';
import { prove } from './prove/prove.js';
import type { AttemptResult, Proposal } from './result.js';
import { headlineOf, isUnproved } from './review-text.js';
import type { Ending, Run } from './job.js';

const fallWords: Record<AttemptResult, string> = {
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
export async function conclude(problem: Problem, findings: Findings): Promise<Ending> {
  const { run } = problem;
  const { modelFault, unloaded } = findings;
  run.front.cancel.throwIfAborted();
  if (unloaded.length > 0)
    run.record.notes.push({
      kind: 'not-loaded',
      message: `The target tests never load ${listSome(unloaded)}, so no edit there can change them.`,
    });
  if (findings.flaky) return { outcome: 'flaky', message: findings.flaky };

  const proposals = findings.proposals.length > 0 ? findings.proposals : await provePartial(problem, findings);
  if (proposals.length > 0) {
    const used = run.record.model.outputTokens > 0 ? 'The model dropped out partway' : 'The model was not used';
    if (modelFault) run.record.notes.push({ kind: 'model-not-used', message: `${used}. ${modelFault.message}` });
    return { ...(await offer(run, proposals, findings.proposals.length > 0)), errorCode: modelFault?.code };
  }
  if (findings.flaky ?? run.record.attempts.some(({ result }) => result === 'flaky'))
    return { outcome: 'flaky', message: findings.flaky ?? unsteadyMessage };
  if (modelFault) return { outcome: 'error', message: modelFault.message, errorCode: modelFault.code };
  return {
    outcome: 'not-fixed',
    message: [whatWasTried(run, findings), ...(await whatMightHelp(problem, findings))].join(' '),
  };
}

/** `mendsAll` says that every target passes. That is a fix only where nothing is missing from the proof. */
export async function offer(run: Run, proposals: Proposal[], mendsAll: boolean): Promise<Ending> {
  const proved = proposals.filter(({ proof }) => !isUnproved(proof));
  const isFixed = mendsAll && proved.length > 0;
  const checked = await withProjectChecks(run, isFixed ? proved : proposals);
  const [{ proof }] = checked as [Proposal];
  const turned =
    proof.evidence === 'exit-code' || proof.fixed.length === 0
      ? 'The test command exits with 0.'
      : `${count(proof.fixed.length, 'test')} went from red to green.`;
  const weaker = proof.evidence === 'exit-code' && 'That is weaker evidence than a result for each test.';
  return {
    outcome: isFixed ? 'fixed' : 'partial',
    message: [headlineOf(proof, !isFixed), turned, weaker, proof.gap?.message].filter(Boolean).join(' '),
    proposals: checked,
  };
}

async function provePartial(problem: Problem, findings: Findings): Promise<Proposal[]> {
  if (!findings.partial) return [];
  const { candidate, verdict, origin } = findings.partial;
  const proving = await prove({ ...problem, judge: problem.judge.narrowedTo(verdict.green) }, candidate, origin);
  if (proving.kind === 'flaky-test') findings.noteFlaky(proving);
  return proving.kind === 'proved'
    ? proving.proposals.map(({ proposal }) => proposal).filter(({ patch }) => !findings.wasSeen(patch))
    : [];
}

function whatWasTried({ record: { attempts, suspects } }: Run, { stopped }: Findings): string {
  if (attempts.length === 0) return 'No fix was found, and no patch was tried.';
  const tally = new Map<AttemptResult, number>();
  for (const { result } of attempts) tally.set(result, (tally.get(result) ?? 0) + 1);
  const words = stopped ? { ...fallWords, 'timed-out': 'got stopped' } : fallWords;
  const falls = [...tally].sort((a, b) => b[1] - a[1]).map(([result, amount]) => `${amount} ${words[result]}`);
  const unproven = attempts.find(({ result }) => result === 'unproven');
  return `No fix was found in ${count(attempts.length, 'attempt')} on ${listSome(suspects.map(({ symbol }) => symbol))}: ${falls.join(', ')}.${unproven ? ` ${unproven.detail}.` : ''}`;
}

async function whatMightHelp(
  { run, codebase }: Problem,
  { withheld, unloaded, hasSuspects, stopped }: Findings,
): Promise<string[]> {
  const { request, record, front } = run;
  const unreadable = [...codebase.unreadable.values()];
  const neverLoaded =
    unloaded[0] && `The tests never load ${listSome(unloaded)}. ${await likelyCause(run, unloaded[0])}`;
  if (!hasSuspects && neverLoaded) return [neverLoaded];
  if (!hasSuspects)
    return unreadable.length > 0
      ? unreadable
      : ['No source that may be patched was found. Select the faulty code, or name its file with --file.'];
  const outOfCalls = record.model.calls >= (request.maxCalls ?? defaults.maxCalls);
  const budget = outOfCalls ? 'more model calls' : 'a longer time limit';
  return [
    front.stopSearch?.aborted ? 'You stopped the search.' : '',
    ...unreadable,
    neverLoaded ?? '',
    stopped ? `${stopped.message}.` : '',
    stopped?.kind === 'unconfined' ? 'To let a patch do that, allow unconfined runs (--allow-unconfined).' : '',
    withheld.has('allowTestEdits')
      ? 'A reply edited a test: if the test is what is wrong, allow test edits for one run (--allow-test-edits).'
      : '',
    withheld.has('allowRiskyCalls')
      ? 'A reply added a process, network or file-deleting call: to let it run, allow risky calls (--allow-risky-calls).'
      : '',
    `It may help to point at the faulty code, give a hint, allow ${budget}, or use a larger model.`,
  ].filter(Boolean);
}
