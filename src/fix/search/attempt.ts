import type { TestRun } from '../../runners/test-run.js';
import type { Candidate, UntestedAttempt } from '../candidate.js';
import type { Codebase, Texts } from '../codebase.js';
import type { Failure } from '../failure.js';
import type { Problem } from '../problem.js';
import type { Patch } from '../prove/prove.js';
import type { Flakiness } from '../prove/steadiness.js';
import type { Verdict } from '../prove/verdict.js';
import type { Proposal } from '../result.js';

export type TimedCandidate = Candidate & { proposeMs: number };

/** What came of any candidate. Each optional part is there if the candidate got that far. */
export interface Evaluation extends UntestedAttempt {
  /** Equal for candidates that change the same code in the same way. */
  key?: string;
  /** As the guard let it through: tidied, and with the edits that the search has kept. */
  texts?: Texts;
  /** Of its first run, which is of the targets alone. The run itself is too large to keep for hundreds of attempts. */
  targets?: Pick<Verdict, 'result' | 'green'> & Pick<TestRun, 'durationMs' | 'stopped'>;
  /** Red tests that it brought to light. Every later candidate has to turn them green too. */
  newTargets?: Verdict['newTargets'];
  /** The first of the run that decided. */
  failures?: Failure[];
  /** The tests fail just as they do without it. */
  isInert?: boolean;
  /** New ones, the smallest first. */
  proposals?: Proposal[];
  /** Set where it gets further than any attempt before it, and breaks nothing. */
  partial?: PartialPatch;
  flakiness?: Flakiness;
  /** Whether the tests load each file that this attempt gave reason to doubt. */
  loads?: ReadonlyMap<string, boolean>;
}

/** A candidate and what came of it. The attempts so far are all that the search remembers. */
export interface Attempt extends Evaluation {
  /** From 1. A minor candidate that the guard refuses has none. */
  number?: number;
  proposer: string;
  /** The proposer's. */
  rank: number;
  usedFeedback: boolean;
  /** The number of the turn, from 1. */
  turn: number;
  /** What it was an edit to. */
  base: Codebase;
  /** The least time that its targets were allowed. */
  patienceMs: number;
  proposeMs: number;
  evaluateMs: number;
  /** In milliseconds since the epoch. */
  endedAt: number;
  /** By all proposers, up to this candidate. */
  callsUsed: number;
}

/** A patch that turns some of the targets green, or gets more of the tests to load. */
export interface PartialPatch extends Patch {
  verdict: Verdict;
  /** Whether the targets that stay red have another cause. If not, it is only ever built on. */
  endsItsCause: boolean;
  /** Whether the search goes on from it at once. If not, it may be luck, and every proposer first gets a turn without it. */
  isSure: boolean;
}

export function nextNumber(attempts: readonly Attempt[]): number {
  return attempts.filter(({ number }) => number !== undefined).length + 1;
}

/** Not for a run that the sandbox stopped at one of its bounds, which more time would not help. */
export function ranOutOfTime({ targets }: Attempt): boolean {
  return targets?.result === 'timed-out' && !targets.stopped;
}

export function withNewTargets(problem: Problem, attempts: readonly Attempt[]): Problem {
  return { ...problem, judge: problem.judge.adding(attempts.flatMap(({ newTargets = [] }) => newTargets)) };
}

export function timeSpentMs(attempts: readonly Attempt[]): number {
  return attempts.reduce((sum, { proposeMs, evaluateMs }) => sum + proposeMs + evaluateMs, 0);
}
