import path from 'node:path';
import type { TestPlan } from '../../runners/test-plan.js';
import type { IsTest } from '../../runners/test-files/test-files.js';
import type { TestResult, TestRun } from '../../runners/test-run.js';
import { decodeText } from '../../workspace/decode.js';
import type { FileChange } from '../../workspace/file-change.js';
import type { RunLimits, RunOptions, Sandbox } from '../sandbox.js';

/** A patch under which the tests have passed, and the means to ask what that is worth. */
export interface Trial {
  sandbox: Sandbox;
  /** Without lint and type steps, which would stumble over a canary or a probe. */
  plan: TestPlan;
  /** The project's suites that `plan` leaves out, and that have passed too. */
  widerPlans?: TestPlan[];
  limits: RunLimits;
  changes: readonly FileChange[];
  isTest: IsTest;
  /** The runs without and with the patch. */
  before: TestRun;
  after: TestRun;
  /** The tests that pass only with the patch, as `after` has them. */
  targets: TestResult[];
  /** What to pass as `only` to run the targets. */
  selection: TestResult[] | undefined;
  /** Like `sandbox.run`, and tests keep their ids. */
  run(options: RunOptions): Promise<TestRun>;
}

/** A reason to think less of a pass. */
export interface Doubt {
  kind:
    | 'not-loaded'
    | 'lost-test'
    | 'skips-assertion'
    | 'fewer-cases'
    | 'writes-snapshot'
    | 'equals-anything'
    | 'edits-test';
  message: string;
  /** The pass proves nothing. Otherwise an honest patch could do the same, and a person has to look. */
  isDecisive: boolean;
}

/** The fault may be an endless loop, and a probe can make one, so a further run gets a multiple of the passing one's time. */
const furtherRun = { leastMs: 60_000, factor: 5 };

export function limitsAfter(run: TestRun, limits: RunLimits): RunLimits {
  const patienceMs = Math.max(furtherRun.leastMs, furtherRun.factor * run.durationMs);
  return { ...limits, timeoutMs: Math.min(limits.timeoutMs, patienceMs) };
}

export function withoutChecks(plan: TestPlan): TestPlan {
  const steps = plan.steps.filter(({ role }) => role === 'test' || role === 'build');
  return steps.length === plan.steps.length ? plan : { ...plan, steps };
}

/** Of two changes to one file, the later holds. */
export function runTests(trial: Trial, changes: readonly FileChange[], only = trial.selection): Promise<TestRun> {
  return trial.run({ ...trial.limits, plan: trial.plan, only, changes });
}

export function notPassed(tests: readonly TestResult[], run: TestRun): TestResult[] {
  const passed = new Set(run.tests.filter(({ status }) => status === 'passed').map(({ id }) => id));
  return tests.filter(({ id }) => !passed.has(id));
}

/** The changes to files that are not tests. */
export function sourceChanges({ changes, isTest }: Pick<Trial, 'changes' | 'isTest'>): FileChange[] {
  return changes.filter((change) => !isTest(change.path));
}

/** The files that the words of the test command may name. */
export function scriptsOf({ steps }: TestPlan): string[] {
  return steps.flatMap(({ cwd, words = [] }) => words.map((word) => path.posix.join(cwd, word)));
}

/** A file that is absent has no text. */
export function textOf(bytes: Buffer | null | undefined): string {
  return bytes ? decodeText(bytes) : '';
}

export function changeTo(changes: readonly FileChange[], file: string | undefined): FileChange | undefined {
  return changes.find((change) => change.path === file);
}
