import { unsteadyMessage } from '../prove/steadiness.js';
import type { Proposal } from '../result.js';
import { leavesOnlyStaleTests } from '../signatures/resigning.js';
import type { Attempt, PartialPatch } from './attempt.js';
import { activeProposers, attemptsOn, type Context } from './context.js';

/** More than a person will compare. */
const mostProposals = 5;

export function isDone(context: Context, attempts: readonly Attempt[]): boolean {
  const hasNoLead = context.suspects.length === 0 && context.missing.length === 0;
  if (context.budget.signal.aborted || hasNoLead || whyFlaky(attempts)) return true;
  const [{ resigning }, partial] = [context.cause, offerablePartial(attempts)];
  // All that is left to try is then to take the user's new signature back.
  if (resigning && partial && leavesOnlyStaleTests(partial.verdict, resigning, context.codebase.files)) return true;
  return attempts.some(isSoundFix);
}

/** Whether the rest of the turn is of no use: the search has its fix, or the suspects are about to change. */
export function endsTurn(attempt: Attempt): boolean {
  return isSoundFix(attempt) || unloadedFiles([attempt]).length > 0;
}

/** Whether each proposer that may have more has had a turn on the context's code. */
export function haveAllTried(context: Context, attempts: readonly Attempt[]): boolean {
  const tried = new Set(attemptsOn(context, attempts).map(({ proposer }) => proposer));
  return activeProposers(context).every(({ name }) => tried.has(name));
}

/** The best first. */
export function proposalsOf(attempts: readonly Attempt[]): Proposal[] {
  return attempts
    .flatMap(({ proposals = [], rank }) => proposals.map((proposal) => ({ proposal, rank: proposal.rank + rank })))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, mostProposals)
    .map(({ proposal }) => proposal);
}

/** The attempt that turns the most targets green, short of all. */
export function bestPartial(attempts: readonly Attempt[]): Attempt | undefined {
  return attempts.findLast(({ partial }) => partial);
}

/** The best one that may be offered: the targets that it leaves red have another cause. */
export function offerablePartial(attempts: readonly Attempt[]): PartialPatch | undefined {
  return attempts.findLast(({ partial }) => partial?.endsItsCause)?.partial;
}

/** Set once the tests cannot be trusted. One unsteady patch may be to blame itself, but two point to the tests. */
export function whyFlaky(attempts: readonly Attempt[]): string | undefined {
  const seen = attempts.flatMap(({ flakiness }) => flakiness ?? []);
  const ofTests = seen.find(({ kind }) => kind === 'flaky-test');
  return ofTests?.message ?? (seen.length > 1 ? unsteadyMessage : undefined);
}

/** Suspects' files that the tests do not load. */
export function unloadedFiles(attempts: readonly Attempt[]): string[] {
  return attempts.flatMap(({ loads = [] }) => [...loads].filter(([, isLoaded]) => !isLoaded).map(([path]) => path));
}

/** It passed, and shows no sign of only fitting the tests, or of breaking one. */
function isSoundFix({ proposals = [] }: Attempt): boolean {
  return proposals.some(({ isRisky, proof }) => !isRisky && proof.gap?.kind !== 'unknown-before');
}
