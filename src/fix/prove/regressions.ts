import type { LoadError, TestResult, TestRun } from '../../runners/test-run.js';
import type { FileChange } from '../../workspace/file-change.js';
import { UserError } from '../../workspace/user-error.js';
import { listSome } from '../../workspace/wording.js';
import type { Proof } from '../result.js';
import type { Run } from '../run.js';
import type { Baseline } from './baseline.js';

const leastTimeoutMs = 60_000;

/** The regression run: which tests it holds, and which of them a patch breaks. */
export class Regressions {
  scope: Proof['scope'] = 'suite';
  private reference: Promise<TestRun> | undefined;
  /** Whether a test that a patch seemed to break passed again without one, by id. */
  private readonly steady = new Map<string, boolean>();

  constructor(
    private readonly run: Run,
    private readonly baseline: Baseline,
    /** A suite that takes longer gives way to the targets' package. */
    private readonly slowSuiteMs = 60_000,
  ) {}

  async runOn(changes: FileChange[], targetsMs: number): Promise<TestRun> {
    const reference = await this.unpatched();
    const timeoutMs =
      reference.loadErrors.length > 0 ? undefined : Math.max(leastTimeoutMs, 5 * (reference.durationMs + targetsMs));
    return this.runScope(changes, timeoutMs);
  }

  /** What passed or loaded without the patch, and does not in this run. */
  async in(patched: TestRun): Promise<{ tests: TestResult[]; loadErrors: LoadError[] }> {
    const reference = await this.unpatched();
    const now = new Map(patched.tests.map((test) => [test.id, test]));
    const lost = reference.tests
      .filter((test) => test.status === 'passed' && now.get(test.id)?.status !== 'passed')
      .map((test): TestResult => ({
        ...test,
        status: 'failed',
        failure: 'The test passed before, and now does not run.',
        ...now.get(test.id),
      }));
    const loadErrors = patched.loadErrors.filter(
      (error) => !reference.loadErrors.some((old) => old.file === error.file),
    );
    if (lost.some((test) => !this.steady.has(test.id)) && !lost.some((test) => this.steady.get(test.id)))
      await this.recheck(reference);
    return { tests: lost.filter((test) => this.steady.get(test.id)), loadErrors };
  }

  /** The whole scope runs again, since a test may pass only among the others. */
  private async recheck(reference: TestRun): Promise<void> {
    const again = await this.runScope([]);
    const passed = new Set(again.tests.filter((test) => test.status === 'passed').map((test) => test.id));
    const before = reference.tests.filter((test) => test.status === 'passed');
    for (const { id } of before) this.steady.set(id, again.ending !== 'exited' || passed.has(id));
    const flaky = before.map((test) => test.id).filter((id) => !this.steady.get(id));
    if (flaky.length > 0) {
      this.run.record.notes.push({
        kind: 'flaky-test',
        message: `Not held against the patch, as it also fails at times without one: ${listSome(flaky)}.`,
      });
    }
  }

  private unpatched(): Promise<TestRun> {
    return (this.reference ??= this.takeReference());
  }

  private async takeReference(): Promise<TestRun> {
    const { run, isWhole, targets, unloaded } = this.baseline;
    const canNarrow = this.run.plan.runner !== undefined && targets.length > 0 && unloaded.length === 0;
    const whole = isWhole ? run : await this.runScope([], canNarrow ? this.slowSuiteMs : undefined);
    const isSlow =
      whole.ending === 'timed-out' || (whole.durationMs > this.slowSuiteMs && targets.length < whole.tests.length);
    if (isSlow && canNarrow && this.slowSuiteMs !== Infinity) this.scope = 'package';
    const reference = this.scope === 'package' ? await this.runScope([]) : whole;
    if (whole.ending === 'exited' && reference.tests.length >= whole.tests.length) this.scope = 'suite';
    if (reference.ending === 'exited') return reference;
    throw new UserError(
      `A patch passes its targets, but the other tests time out after ${this.run.testTimeoutMs / 1000} s even without it, so it cannot be proved. Raise the test timeout, or give a narrower test command.`,
      'timed-out',
    );
  }

  private runScope(changes: FileChange[], timeoutMs?: number): Promise<TestRun> {
    return this.run.test({
      changes,
      timeoutMs,
      packagesOf: this.scope === 'package' ? this.baseline.targets : undefined,
    });
  }
}
