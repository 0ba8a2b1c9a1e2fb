import type { TestResult, TestRun } from '../../runners/test-run.js';
import type { Codebase } from '../codebase.js';
import type { Cause, TriedMend } from '../diagnose/cause.js';
import type { Failure } from '../failure.js';
import type { Protection } from '../guard/protected-paths.js';
import type { Pointers, Suspect } from '../locate/suspect.js';
import type { Missing } from '../missing/missing.js';
import type { Problem } from '../problem.js';
import type { Policy } from '../propose/policy.js';
import type { Attempt } from './attempt.js';
import type { Budget } from './budget.js';

/** Where the search stands, and what proposers work from. It is never changed: `advance` makes the next one. */
export interface Context {
  /** With the partial patch that the search has kept. Every candidate is an edit to this, never to another candidate. */
  codebase: Codebase;
  /** Of `codebase`: its run, the tests that are red in it, and why. */
  run: TestRun;
  red: readonly TestResult[];
  failures: Failure[];
  /** What their errors give away. */
  mend?: TriedMend;
  /** What they need, and nobody has written yet. */
  missing: readonly Missing[];
  /** What turned the targets red. */
  cause: Cause;
  /** Best first. */
  suspects: readonly Suspect[];
  /** Files that a failing test was seen to run. */
  executed: ReadonlySet<string>;
  /** Where the user says that the fault is. */
  pointers: Pointers;
  protection: Protection;
  /** In the order of their turns. */
  proposers: readonly Policy[];
  /** Those of them that have no more candidates for these suspects. */
  exhausted: readonly Policy[];
  problem: Problem;
  budget: Budget;
}

/** The attempts that were edits to the context's code, and not to that of an earlier one. */
export function attemptsOn({ codebase }: Context, attempts: readonly Attempt[]): Attempt[] {
  return attempts.filter(({ base }) => base === codebase);
}

/** The proposers that may have more candidates. */
export function activeProposers({ proposers, exhausted }: Context): Policy[] {
  return proposers.filter((proposer) => !exhausted.includes(proposer));
}
