import type { Advice } from '../workspace/remedy.js';
import { count } from '../workspace/wording.js';

export interface TestResult {
  /** Unique within a run. `Identities` keeps it the same where a title changes by itself. */
  id: string;
  /** The test's own name, without its file or suites. */
  name: string;
  /** Relative to the repository's root, with forward slashes. */
  file?: string;
  /** One-based. */
  line?: number;
  status: 'passed' | 'failed' | 'skipped';
  /** The message and the stack. */
  failure?: string;
  /** As its runner timed it, where it does. */
  durationMs?: number;
  /** The process ended, or was stopped, while the test ran. */
  isUnfinished?: boolean;
  /** It was stopped for not ending, and the run with it. */
  isHung?: boolean;
  /** Absent where the test cannot be run by itself. */
  rerun?: Rerun;
  /** Set where it is no test but a type error, which is red until it is gone. `file` may then be source. */
  checker?: string;
}

export interface TypeErrorResult extends TestResult {
  checker: string;
  /** Equal for lines with the same code. */
  codeKey: string;
  /** Other errors may come to light only once it is mended. */
  hidesOthers?: boolean;
}

/** What the checkers of types found. */
export interface TypeReport {
  errors: TypeErrorResult[];
  durationMs: number;
  /** Why one of them has not checked the code. That is no pass. */
  fault?: RunProblem;
  /** Set in a repair: those of the errors that the patch caused, and those that an error which it mended had hidden. */
  added?: TestResult[];
  revealed?: TestResult[];
}

/** How a runner finds a test again. */
export interface Rerun {
  runner: string;
  /** The root-relative file that the runner loads to reach the test, which may be a built one; or a folder. */
  unit: string;
  names: string[];
  /** It was read from the source and not from a run, so the suite may not hold it. A name is then a top-level one. */
  isGuess?: boolean;
}

/** A file or package that did not compile or load, so its tests never ran. */
export interface LoadError {
  file?: string;
  message: string;
  /** It was stopped for not ending, and the run with it. */
  isHung?: boolean;
}

/** Why a run says nothing about the code. The message names the cause and the next step. */
export interface RunProblem extends Advice {
  kind:
    | 'no-tests'
    | 'command-not-found'
    | 'missing-dependency'
    | 'needs-setup'
    | 'checker-failed'
    | 'missing-snapshot'
    | 'workspace-only-path'
    | 'needs-permission';
}

/** One-based lines by root-relative source path. */
export type ExecutedLines = Map<string, Set<number>>;

export type EvidenceKind = 'per-test' | 'exit-code';

/** Why the sandbox ended a patched run early, or did not start it. The message is one line. */
export interface Stop {
  kind: 'memory' | 'processes' | 'disk' | 'unconfined';
  message: string;
}

export interface TestRun {
  ending: 'exited' | 'timed-out' | 'cancelled';
  /** Set where a `timed-out` run hit a bound other than time. */
  stopped?: Stop;
  exitCode: number | null;
  /** The first step that ended with another code than 0, unless it ran tests. */
  failedStep?: string;
  evidence: EvidenceKind;
  tests: TestResult[];
  loadErrors: LoadError[];
  /** Absent where no checker was asked. */
  types?: TypeReport;
  problem?: RunProblem;
  /** Its red tests have run again by themselves, and failed in the same way. */
  wasRepeated?: boolean;
  /** Bounded, and free of terminal escapes. */
  output: string;
  durationMs: number;
  /** Only where it was asked for and the runner can tell: for the whole run, and by test id where that is known. */
  executed?: { all: ExecutedLines; byTest?: Map<string, ExecutedLines> };
}

export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
}

/** The failure of a test that `isUnfinished`. */
export const unfinished = 'The test did not finish: the process ended, or was stopped, while it ran.';

export function isGreen(run: TestRun): boolean {
  return testsPass(run) && !run.types?.fault && !run.types?.errors.length;
}

/** Whatever the checkers say. A command that only checks types has no test to fail. */
export function testsPass(run: TestRun): boolean {
  if (run.ending !== 'exited' || run.exitCode !== 0 || run.problem || run.loadErrors.length > 0) return false;
  const { passed, failed } = countTests(run.tests);
  return run.evidence === 'exit-code' || (failed === 0 && (passed > 0 || (!!run.types && run.tests.length === 0)));
}

export function isTypeError({ checker }: Pick<TestResult, 'checker'>): boolean {
  return checker !== undefined;
}

/** What `run` makes of a type error of another run. Nothing, unless the checkers have had their say. */
export function typeResultIn({ types }: TestRun, error: TestResult): TestResult | undefined {
  if (!types || types.fault) return undefined;
  return types.errors.find(({ id }) => id === error.id) ?? { ...error, status: 'passed', failure: undefined };
}

export function headingOf(red: readonly TestResult[]): string {
  if (!red.some(isTypeError)) return 'Failing tests';
  return red.every(isTypeError) ? 'Type errors' : 'Failing tests and type errors';
}

/** A line for a list of what is red. */
export function titleOf({ id, name, checker, file, line }: TestResult): string {
  return checker ? `${checker}: ${file}:${line}: ${name}` : id || name;
}

/** As in "1 test and 2 type errors". */
export function countOf(results: readonly Pick<TestResult, 'checker'>[]): string {
  const errors = results.filter(isTypeError).length;
  const tests = results.length > errors || errors === 0 ? [count(results.length - errors, 'test')] : [];
  return [...tests, ...(errors > 0 ? [count(errors, 'type error')] : [])].join(' and ');
}

export function isRed({ status }: TestResult): boolean {
  return status === 'failed';
}

export function hasHung({ tests, loadErrors }: TestRun): boolean {
  return [...tests, ...loadErrors].some(({ isHung }) => isHung);
}

export function countTests(tests: readonly TestResult[]): TestCounts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const test of tests) counts[test.status]++;
  return counts;
}

/** The messages of a run's load errors and red tests. */
export function failureTexts({ loadErrors, tests }: TestRun): string[] {
  return [...loadErrors.map(({ message }) => message), ...tests.flatMap(({ failure }) => failure ?? [])];
}

export function addLines(executed: ExecutedLines, file: string, numbers: Iterable<number>): void {
  const lines = executed.get(file) ?? new Set();
  for (const number of numbers) lines.add(number);
  if (lines.size > 0) executed.set(file, lines);
}
