import type { Candidate } from '../candidate.js';
import type { Policy } from '../propose/policy.js';
import { ranOutOfTime, type Attempt } from './attempt.js';
import { activeProposers, attemptsOn, type Context } from './context.js';
import { proposalsOf } from './progress.js';

export interface Turn {
  /** From 1. A turn without candidates does not count. */
  number: number;
  proposer: Policy;
  /** The time and the model calls after which the proposer is asked to end it. */
  ms: number;
  calls: number;
  patienceMs: number;
  /** An earlier candidate, to be tried again in place of new ones. */
  retry?: Candidate;
}

/** Under a short time limit, one turn must not take all of it. */
const mostOfTimeLimit = 1 / 4;
/** The share of the calls left that a turn may use, even where another proposer has reserved them. */
const borrowedShare = 1 / 6;
/** Once a patch has passed that may only fit the tests, the search looks this much further for a better one. */
const secondLook = { turns: 4, ms: 45_000 };
/** A run that timed out this near to the test timeout has had all the time that it can get. */
const nearTimeout = 0.9;

/**
 * Whose turn it is, or nobody's. It reads only its arguments, and changes nothing. Proposers go round in their order,
 * each with a run of candidates, since alternating their prompts would empty the model server's cache.
 */
export function nextTurn(context: Context, attempts: readonly Attempt[]): Turn | undefined {
  const number = (attempts.at(-1)?.turn ?? 0) + 1;
  const lookMs = secondLookLeftMs(attempts);
  if (lookMs <= 0) return undefined;

  const line = lineOf(context, attempts);
  const proposer = line.find((one) => !sitsOut(one, context, attempts)) ?? line[0];
  if (!proposer) return lastChance(number, context, attempts);
  const ms = Math.min(proposer.turnMs, context.budget.timeLimitMs * mostOfTimeLimit, lookMs);
  return { number, proposer, ms, calls: callsFor(proposer, context, attempts), patienceMs: proposer.patienceMs };
}

function secondLookLeftMs(attempts: readonly Attempt[]): number {
  const [firstPass, last] = [attempts.find(({ proposals }) => proposals), attempts.at(-1)];
  if (!firstPass || !last) return Infinity;
  return last.turn - firstPass.turn >= secondLook.turns ? 0 : secondLook.ms - (last.endedAt - firstPass.endedAt);
}

/** The active proposers, starting after the one that had the last turn. */
function lineOf(context: Context, attempts: readonly Attempt[]): Policy[] {
  const { proposers, exhausted } = context;
  const last = attemptsOn(context, attempts).at(-1);
  const next = proposers.findIndex(({ name }) => name === last?.proposer) + 1;
  return [...proposers.slice(next), ...proposers.slice(0, next)].filter((one) => !exhausted.includes(one));
}

function sitsOut(proposer: Policy, context: Context, attempts: readonly Attempt[]): boolean {
  if (lacksCalls(proposer, context, attempts)) return true;
  const rivals = activeProposers(context).filter(
    (other) => other !== proposer && other.calls && !lacksCalls(other, context, attempts),
  );
  const standing = {
    cause: context.cause,
    own: attemptsBy(proposer, attempts),
    others: attempts.filter((attempt) => attempt.proposer !== proposer.name),
    rivals: rivals.map((rival) => attemptsBy(rival, attempts)),
  };
  return proposer.waits?.(standing) ?? false;
}

/** With only reserved calls left, it may still borrow some: for its first turn, and whenever their holder stalls. */
function lacksCalls(proposer: Policy, context: Context, attempts: readonly Attempt[]): boolean {
  if (!proposer.calls || spareCalls(proposer, context, attempts) > 0) return false;
  const last = attemptsBy(proposer, attemptsOn(context, attempts)).at(-1);
  const holders = holdersBeside(proposer, context);
  return last !== undefined && holders.some((holder) => !hasStalledSince(last, attemptsBy(holder, attempts)));
}

function callsFor(proposer: Policy, context: Context, attempts: readonly Attempt[]): number {
  if (!proposer.calls) return Infinity;
  const borrowed = Math.ceil(callsLeft(context, attempts) * borrowedShare);
  return Math.min(proposer.calls.perTurn, Math.max(borrowed, spareCalls(proposer, context, attempts)));
}

function spareCalls(proposer: Policy, context: Context, attempts: readonly Attempt[]): number {
  const reserved = holdersBeside(proposer, context).reduce((sum, { calls }) => sum + (calls?.reserved ?? 0), 0);
  return callsLeft(context, attempts) - reserved;
}

function holdersBeside(proposer: Policy, context: Context): Policy[] {
  return activeProposers(context).filter((other) => other !== proposer && other.calls?.reserved);
}

function callsLeft({ budget }: Context, attempts: readonly Attempt[]): number {
  return budget.maxCalls - (attempts.at(-1)?.callsUsed ?? 0);
}

/** A test that fails at once can be slow when it passes, so before the search gives up, one that timed out gets longer. */
function lastChance(number: number, context: Context, attempts: readonly Attempt[]): Turn | undefined {
  if (proposalsOf(attempts).length > 0) return undefined;
  const { request, testTimeoutMs } = context.problem.repair;
  const hadLessTime = (attempt: Attempt): boolean =>
    ranOutOfTime(attempt) && (attempt.targets?.durationMs ?? 0) < nearTimeout * testTimeoutMs;
  for (const proposer of context.proposers) {
    if (proposer.lastPatienceMs === undefined) continue;
    const patienceMs = request.testTimeoutMs ?? proposer.lastPatienceMs;
    const own = attemptsBy(proposer, attemptsOn(context, attempts));
    const texts = own.findLast(hadLessTime)?.texts;
    if (texts && own.every((attempt) => attempt.patienceMs < patienceMs)) {
      return { number, proposer, ms: 0, calls: 0, patienceMs, retry: { texts } };
    }
  }
  return undefined;
}

function attemptsBy({ name }: Policy, attempts: readonly Attempt[]): Attempt[] {
  return attempts.filter(({ proposer }) => proposer === name);
}

/** The last two of `attempts` changed nothing. */
function hasStalledSince({ turn }: Attempt, attempts: readonly Attempt[]): boolean {
  const [before, last] = attempts.slice(-2);
  return before?.result === 'unchanged' && last?.result === 'unchanged' && last.turn > turn;
}
