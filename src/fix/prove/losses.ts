import { testsPass, type TestResult, type TestRun } from '../../runners/test-run.js';
import type { FileChange } from '../../workspace/file-change.js';
import { UserError } from '../../workspace/user-error.js';
import { listSome } from '../../workspace/wording.js';

/** Runs these tests alone or, without any, the whole suite. */
type RunAgain = (changes: FileChange[], only?: TestResult[]) => Promise<TestRun>;

/** A coin toss gives this many failures in a row once in 256 times. */
export const mostRepeats = 8;
/** For a test that has only ever passed without a patch. */
const steadyRepeats = 2;
/** Their names go on a command line. */
const mostExamined = 20;

/** Tells why tests that had passed did not with a patch: the patch, their own flakiness, or state outside the copy. */
export class Losses {
  /** Tests that a patch broke, and that pass steadily without one. */
  readonly broken = new Map<string, TestResult>();
  /** Tests that were seen to fail and then pass, with no patch in between. */
  readonly flaky = new Set<string>();

  constructor(
    private readonly command: string,
    private readonly rerun: RunAgain,
  ) {}

  /** The tests of `before` that passed, and do not in `run`. A command that only has an exit code is one test. */
  between(before: TestRun, run: TestRun): TestResult[] {
    if (before.evidence === 'exit-code') {
      const test: TestResult = { id: this.command, name: this.command, status: 'failed', failure: run.output };
      return testsPass(before) && !testsPass(run) ? [test] : [];
    }
    const now = new Map(run.tests.map((test) => [test.id, test]));
    const failure = 'The test passed before, and now does not run.';
    return before.tests
      .filter((test) => test.status === 'passed' && now.get(test.id)?.status !== 'passed')
      .map((test): TestResult => ({ ...test, status: 'failed', failure, ...now.get(test.id) }));
  }

  /** Those of `lost` that the patch has to answer for. Each of the others flips unpatched, and can pass with the patch. */
  async blame(changes: FileChange[], lost: TestResult[]): Promise<TestResult[]> {
    const unexcused = (): TestResult[] => lost.filter(({ id }) => !this.flaky.has(id));
    if (lost.length === 0 || lost.some(({ id }) => this.broken.has(id))) return unexcused();
    const tests = lost.slice(0, mostExamined);
    const { only, isSteady } = await this.requirePassing(tests);

    const patched = await this.repeat(changes, only, (runs) => tests.every(hasPassed(runs)), isSteady);
    const neverPassed = tests.filter((test) => !hasPassed(patched)(test));
    if (neverPassed.length > 0) {
      if (isSteady) for (const test of neverPassed) this.broken.set(test.id, test);
      return lost.filter((test) => neverPassed.includes(test) || !this.flaky.has(test.id));
    }

    const open = tests.filter(({ id }) => !this.flaky.has(id));
    const unpatched = await this.repeat([], only, (runs) => open.every(hasFlipped(runs)));
    for (const { id } of open.filter(hasFlipped(unpatched))) this.flaky.add(id);
    return unexcused();
  }

  /** Sees the tests pass unpatched again: alone, which is quicker, or else among the others. */
  private async requirePassing(tests: TestResult[]): Promise<{ only?: TestResult[]; isSteady: boolean }> {
    let failing = tests;
    for (const only of tests.every((test) => test.rerun) ? [tests, undefined] : [undefined]) {
      const runs = await this.repeat([], only, (sofar) => tests.every(hasPassed(sofar)));
      failing = tests.filter((test) => !hasPassed(runs)(test));
      if (failing.length === 0)
        return { only, isSteady: runs.length === 1 && !tests.some(({ id }) => this.flaky.has(id)) };
    }
    throw new UserError(
      `${listSome(failing.map(({ id }) => id))} passed at first, and now fails every time even without a patch, so no patch can be proved. A run has changed something outside the temp copy, such as a database or a folder that the tests may use. Restore it, then try again.`,
      'state-spoilt',
    );
  }

  /** The ids that passed in each run. */
  private async repeat(
    changes: FileChange[],
    only: TestResult[] | undefined,
    isEnough: (runs: Set<string>[]) => boolean,
    isSteady = false,
  ): Promise<Set<string>[]> {
    const runs: Set<string>[] = [];
    while (!isEnough(runs) && runs.length < (isSteady ? steadyRepeats : mostRepeats)) {
      const run = await this.rerun(changes, only);
      const passed = run.tests.filter(({ status }) => status === 'passed').map(({ id }) => id);
      runs.push(new Set(testsPass(run) ? [...passed, this.command] : passed));
    }
    return runs;
  }
}

function hasPassed(runs: Set<string>[]): (test: TestResult) => boolean {
  return ({ id }) => runs.some((passed) => passed.has(id));
}

/** The first run follows a patched one, and may fail for what that left behind. */
function hasFlipped(runs: Set<string>[]): (test: TestResult) => boolean {
  return ({ id }) => runs.some((passed, index) => index > 0 && !passed.has(id) && runs[index + 1]?.has(id));
}
