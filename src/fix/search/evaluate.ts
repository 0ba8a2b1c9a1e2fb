import { formatPatch } from '../../patch/diff.js';
import { count } from '../../workspace/wording.js';
import type { Candidate } from '../candidate.js';
import { isSameFailure, readFailures } from '../failure.js';
import { admit } from '../guard/guard.js';
import { doubtsAbout } from '../prove/doubts.js';
import type { Verdict } from '../prove/verdict.js';
import { prove, type Patch } from '../prove/prove.js';
import type { Repair } from '../repair.js';
import { readPatchedFile } from '../review/patched-file.js';
import { findRisks } from '../review/risks.js';
import {
  nextNumber,
  ranOutOfTime,
  withNewTargets,
  type Attempt,
  type Evaluation,
  type TimedCandidate,
} from './attempt.js';
import { attemptsOn, type Context } from './context.js';
import { checkLoading } from './loading.js';
import { isGain } from './partials.js';
import type { Turn } from './schedule.js';

/** With the output of the run that decided, which is shown and not kept. */
type Tested = Evaluation & { output?: string };

/** A patch on its way through the tests, and where the search stood when it came. */
interface Entry {
  patch: Patch;
  turn: Turn;
  context: Context;
  attempts: readonly Attempt[];
}

/** A proof costs at most this share of the time that is left, so that one wrong patch in a slow suite is not the last. */
const proofShare = 1 / 2;

const offeredBefore: Evaluation = { result: 'repeat', detail: 'This patch has been offered already' };

/**
 * Takes a candidate as far as it gets, guard → targets → proof, and tells the user. It throws if the budget ends before
 * the targets do.
 */
export async function evaluate(
  candidate: TimedCandidate,
  turn: Turn,
  context: Context,
  attempts: readonly Attempt[],
): Promise<Attempt> {
  const startedAt = Date.now();
  const number = nextNumber(attempts);
  const { name: proposer, method, rank } = turn.proposer;
  const problem = withNewTargets(context.problem, attempts);
  const { root, sandbox, request, record } = problem.repair;
  const tried = triedKeys(turn, attemptsOn(context, attempts));
  const rules = { ...context, root, tried, mask: sandbox.mask, allowRiskyCalls: request.allowRiskyCalls };
  const guarded = await context.budget.stoppable(() => admit(candidate, rules));
  const origin = { proposer, method, attempt: number };
  const isRefused = 'result' in guarded;
  const { output, ...evaluation }: Tested = isRefused
    ? guarded
    : await test({ patch: { ...guarded, origin }, turn, context: { ...context, problem }, attempts });
  const attempt = {
    ...evaluation,
    key: guarded.key,
    number: isRefused && candidate.isMinor ? undefined : number,
    proposer,
    rank,
    usedFeedback: candidate.usedFeedback ?? false,
    turn: turn.number,
    base: context.codebase,
    patienceMs: turn.patienceMs,
    proposeMs: candidate.proposeMs,
    evaluateMs: Date.now() - startedAt,
    endedAt: Date.now(),
    callsUsed: record.model.calls,
  };
  await report(problem.repair, candidate, attempt, output);
  return attempt;
}

async function report({ record, front }: Repair, candidate: Candidate, attempt: Attempt, output = ''): Promise<void> {
  const { number, proposer, result, detail, usedFeedback } = attempt;
  if (number === undefined) return;
  // What the guard refused is shown as it came, if it can be written at all.
  const texts = attempt.texts ?? ('texts' in candidate ? candidate.texts : new Map());
  const changes = await attempt.base.changes(texts).catch(() => []);
  const summary = { number, proposer, result, detail, usedFeedback };
  record.attempts.push(summary);
  front.report({ kind: 'attempt', attempt: summary, changes, output });
}

/** A candidate whose targets ran out of time has not been tried by a turn that would wait longer. */
function triedKeys(turn: Turn, attempts: readonly Attempt[]): Set<string | undefined> {
  const settled = attempts.filter((attempt) => !ranOutOfTime(attempt) || attempt.patienceMs >= turn.patienceMs);
  return new Set(settled.map(({ key }) => key));
}

async function test(entry: Entry): Promise<Tested> {
  const { patch, turn, context, attempts } = entry;
  const { problem, budget } = context;
  if (wasOffered(formatPatch(patch.changes).text, context, attempts)) return { ...offeredBefore, texts: patch.texts };

  problem.repair.phase('verify', `Attempt ${patch.origin.attempt}: running the target tests`);
  const verdict = await problem.judge.targets(patch.changes, { signal: budget.signal, patienceMs: turn.patienceMs });
  if (verdict.run.ending === 'cancelled') throw budget.signal.reason;

  const next = verdict.result === 'passed' ? proveWhole : salvage;
  const evaluation = await budget.charging(proofShare, () => next(entry, verdict));
  const loads = await checkLoading(patch, verdict, context, attempts);
  const { result, green, run } = verdict;
  const targets = { result, green, durationMs: run.durationMs, stopped: run.stopped };
  return { texts: patch.texts, targets, output: run.output, ...evaluation, loads };
}

async function proveWhole(entry: Entry, verdict: Verdict): Promise<Tested> {
  const { patch, context, attempts } = entry;
  const proving = await prove(context.problem, patch, verdict);
  switch (proving.kind) {
    case 'fell':
      return { ...(await salvage(entry, proving.verdict)), newTargets: proving.verdict.newTargets };
    case 'unproven':
      return unproven(proving.message);
    case 'flaky-test':
    case 'flaky-patch':
      return { result: 'flaky', detail: proving.message, flakiness: proving };
    case 'proved': {
      const [smallest] = proving.proposals;
      const proposals = proving.proposals.filter((one) => !wasOffered(one.patch, context, attempts));
      if (proposals.length === 0 || wasOffered(smallest.patch, context, [])) return offeredBefore;
      const detail = smallest.isRisky ? `The tests pass. ${smallest.notes[0]?.message}` : 'The tests pass';
      return { result: 'passed', detail, proposals };
    }
  }
}

/** Keeps a patch that turns more targets green than any before it, and breaks nothing. */
async function salvage({ patch, turn, context, attempts }: Entry, verdict: Verdict): Promise<Tested> {
  const { problem } = context;
  const isWorthKeeping = verdict.result === 'still-red' && isGain(verdict, turn.proposer.rank, context, attempts);
  if (!isWorthKeeping || (await isRisky(patch, context))) return fall(verdict, context);

  const suite = await problem.judge.narrowedTo(verdict.green).screen(patch.changes);
  if (suite.result !== 'passed') return fall(suite.result === 'broke-tests' ? suite : verdict, context);
  // Every later candidate would be built on it.
  const doubt = (await doubtsAbout(problem, patch.changes, suite)).find(({ isDecisive }) => isDecisive);
  if (doubt) return unproven(doubt.message);
  return {
    ...(await fall(verdict, context)),
    result: 'partial',
    detail: `${count(verdict.green.length, 'target')} green. ${verdict.detail}`,
    isInert: false,
    partial: { ...patch, verdict },
  };
}

async function fall({ result, detail, run, red }: Verdict, context: Context): Promise<Tested> {
  if (result === 'timed-out') return { result, detail, output: run.output };
  const failures = await readFailures(context.codebase, run, red.slice(0, 1), context.protection.isTest);
  const isAsBefore = failures.some((failure) => context.failures.some((old) => isSameFailure(old, failure)));
  return { result, detail, output: run.output, failures, isInert: result === 'still-red' && isAsBefore };
}

function unproven(message: string): Evaluation {
  return { result: 'unproven', detail: message.replace(/\.$/, '') };
}

/** Taking back the user's own change is for them to judge, and no sign that the patch only fits the tests. */
async function isRisky({ changes }: Patch, { problem }: Context): Promise<boolean> {
  const risks = await findRisks(await Promise.all(changes.map(readPatchedFile)), problem.failures, problem.history);
  return risks.some(({ kind }) => kind !== 'undoes-your-work');
}

/** In an earlier repair that the user wants another patch instead of, or by one of these attempts. */
function wasOffered(patch: string, { problem }: Context, attempts: readonly Attempt[]): boolean {
  const offered = attempts.flatMap(({ proposals = [] }) => proposals.map((proposal) => proposal.patch));
  return [...(problem.repair.request.seenPatches ?? []), ...offered].includes(patch);
}
