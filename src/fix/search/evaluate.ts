import { formatPatch } from '../../patch/diff.js';
import type { Candidate } from '../candidate.js';
import { hastyPatienceMs } from '../filter.js';
import { admit } from '../guard/guard.js';
import type { Verdict } from '../prove/verdict.js';
import { prove } from '../prove/prove.js';
import type { Repair } from '../repair.js';
import {
  nextNumber,
  ranOutOfTime,
  withNewTargets,
  type Attempt,
  type Evaluation,
  type TimedCandidate,
} from './attempt.js';
import { attemptsOn, type Context } from './context.js';
import { hiddenError } from './hidden-error.js';
import { checkLoading } from './loading.js';
import { passingRivals } from './rivals.js';
import { fall, salvage, unproven, type Entry, type Tested } from './salvage.js';
import type { Turn } from './schedule.js';

/** `patienceMs` is there if it had less than its turn's. */
type Tried = Tested & { patienceMs?: number };

/** A proof costs at most this share of the time that is left, so that one wrong patch in a slow suite is not the last. */
const proofShare = 1 / 2;

const offeredBefore: Evaluation = { result: 'repeat', detail: 'This patch has been offered already' };

/**
 * Takes a candidate as far as it gets, guard → filter → targets → proof, and tells the user. It throws if the budget ends before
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
  const origin = { proposer, method, attempt: number, why: candidate.why };
  const isRefused = 'result' in guarded;
  const {
    output,
    patienceMs = turn.patienceMs,
    ...evaluation
  }: Tried = isRefused
    ? guarded
    : await test({ patch: { ...guarded, origin }, turn, context: { ...context, problem }, attempts }, candidate);
  const attempt = {
    ...evaluation,
    key: guarded.key,
    number: isRefused && candidate.isMinor ? undefined : number,
    proposer,
    rank,
    usedFeedback: candidate.usedFeedback ?? false,
    turn: turn.number,
    base: context.codebase,
    patienceMs,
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

async function test(entry: Entry, candidate: Candidate): Promise<Tried> {
  const { isMinor } = candidate;
  const { patch, turn, context, attempts } = entry;
  const { problem, budget } = context;
  const offered = offeredPatches(context, attempts);
  if (offered.length > 0 && offered.includes(formatPatch(patch.changes).text)) {
    return { ...offeredBefore, texts: patch.texts };
  }

  problem.repair.phase('verify', `Attempt ${patch.origin.attempt}: running the target tests`);
  const rejection = isMinor ? await filter(entry) : undefined;
  if (rejection) return rejection;
  const verdict = await problem.judge.firstTrial(patch.changes, {
    signal: budget.signal,
    patienceMs: turn.patienceMs,
    isAimed: !isMinor,
  });
  if (verdict.run.ending === 'cancelled') throw budget.signal.reason;

  const hidden = await hiddenError(patch, verdict, context);
  if (hidden) return { texts: patch.texts, output: verdict.run.output, ...unproven(hidden) };

  const evaluation = await budget.charging(proofShare, () =>
    verdict.result === 'passed' ? proveWhole(entry, verdict, candidate) : salvage(entry, verdict),
  );
  const loads = await checkLoading(patch, verdict, context, attempts);
  return { texts: patch.texts, targets: targetsOf(verdict), output: verdict.run.output, ...evaluation, loads };
}

async function filter({ patch, context, attempts }: Entry): Promise<Tried | undefined> {
  const { problem, budget, codebase, red } = context;
  const options = { signal: budget.signal, patienceMs: hastyPatienceMs, kept: codebase.kept };
  const verdict = await problem.filter.rejects(patch.changes, red, options);
  if (!verdict) return undefined;
  const tried = { texts: patch.texts, targets: targetsOf(verdict), ...(await fall(verdict, context)) };
  if (verdict.result === 'timed-out' && !verdict.run.stopped) {
    return { ...tried, patienceMs: hastyPatienceMs, detail: 'Put off: it runs on, as in an endless loop' };
  }
  const asked = red.filter(({ id }) => verdict.red.some((test) => test.id === id));
  return { ...tried, loads: await checkLoading(patch, verdict, { ...context, red: asked }, attempts) };
}

function targetsOf({ result, green, run }: Verdict): Evaluation['targets'] {
  return { result, green, durationMs: run.durationMs, stopped: run.stopped };
}

async function proveWhole(entry: Entry, verdict: Verdict, candidate: Candidate): Promise<Tested> {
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
      const proposals = proving.proposals.filter((one) => !offeredPatches(context, attempts).includes(one.patch));
      if (proposals.length === 0 || offeredPatches(context, []).includes(smallest.patch)) return offeredBefore;
      const detail = smallest.isRisky ? `The tests pass. ${smallest.notes[0]?.message}` : 'The tests pass';
      const rivals = await passingRivals(patch.texts, candidate, context);
      return { result: 'passed', detail, proposals: proposals.map((one) => ({ ...one, rivals })) };
    }
  }
}

/** In an earlier repair that the user wants another patch instead of, or by one of these attempts. */
function offeredPatches({ problem }: Context, attempts: readonly Attempt[]): string[] {
  const offered = attempts.flatMap(({ proposals = [] }) => proposals.map((proposal) => proposal.patch));
  return [...(problem.repair.request.seenPatches ?? []), ...offered];
}
