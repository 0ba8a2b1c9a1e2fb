import { isGreen, type TestResult, type TestRun } from '../../runners/test-run.js';
import type { FileChange } from '../../workspace/file-change.js';
import { listSome } from '../../workspace/wording.js';
import type { Cover } from '../result.js';
import type { Run } from '../job.js';
import type { Baseline } from './baseline.js';
import { type Cleared, describeCover } from './cover.js';
import { Regressions } from './regressions.js';
import type { Comparison, Suite } from './suite.js';

export interface Verdict {
  result: 'passed' | 'still-red' | 'broke-tests' | 'timed-out';
  detail: string;
  run: TestRun;
  /** The targets that were seen to pass. */
  green: TestResult[];
  /** The tests that stand against the patch. */
  red: TestResult[];
  /** Whether `run` was of the run's whole command, and not of some of its tests. */
  isWhole?: boolean;
  /** Only for a patch that has passed all that guards it. */
  cover?: Cover;
}

export interface TrialOptions {
  signal?: AbortSignal;
  /** The least time to allow. A right patch may run far longer than the failure that it mends. */
  patienceMs?: number;
  coverage?: boolean;
}

const defaultPatienceMs = 12_000;
const quickSuiteMs = 2_000;
const interpreted = /\.(py|[cm]?js|rb|php|sh)$/;
const unknownDurationMs = 60_000;

/** Says what the tests make of a patch. */
export class Judge {
  private targetsMs: number | undefined;
  private hasTimedAnEdit = false;

  constructor(
    private readonly run: Run,
    readonly baseline: Baseline,
    readonly regressions = new Regressions(run, baseline),
  ) {}

  /** A judge that asks only for these targets, for a patch that got no further. */
  narrowedTo(green: readonly TestResult[]): Judge {
    const pick = (tests: readonly TestResult[]): TestResult[] =>
      tests.filter((test) => green.some(({ id }) => id === test.id));
    const targets = pick(this.baseline.targets);
    const unloaded = targets.length === green.length ? [] : this.baseline.unloaded;
    const narrowed = new Judge(this.run, { ...this.baseline, targets, unloaded, pick }, this.regressions);
    narrowed.targetsMs = this.targetsMs;
    narrowed.hasTimedAnEdit = this.hasTimedAnEdit;
    return narrowed;
  }

  /** What to pass as `only` to run the targets. Nothing where they need the whole suite, or are not known yet. */
  get selection(): TestResult[] | undefined {
    const { targets, unloaded, isWhole, needsSuite, run } = this.baseline;
    // A quick suite is mostly the runner's start-up, which a narrowed run cuts.
    const isAll =
      isWhole && targets.length === run.tests.length && (run.durationMs > quickSuiteMs || targets.length > 1);
    return needsSuite || unloaded.length > 0 || targets.length === 0 || isAll ? undefined : targets;
  }

  async targets(
    changes: FileChange[],
    { signal, patienceMs = defaultPatienceMs, coverage }: TrialOptions = {},
  ): Promise<Verdict> {
    const expectedMs = this.targetsMs ?? this.baseline.run.durationMs;
    const least = this.baseline.unloaded.length > 0 && this.targetsMs === undefined ? unknownDurationMs : patienceMs;
    // An unpatched run comes from the build cache, so it says nothing of how long an edit takes to compile.
    const isUntimed = !this.hasTimedAnEdit && changes.some(({ path }) => !interpreted.test(path));
    const buildMs = isUntimed ? Math.max(defaultPatienceMs, 2 * this.baseline.run.durationMs) : 0;
    const timeoutMs = Math.max(least, buildMs, 4 * expectedMs) * (coverage ? 4 : 1);
    const only = this.selection;
    const run = await this.run.test({
      changes,
      only,
      timeoutMs,
      coverage,
      signal: signal ?? this.run.front.cancel,
    });
    if (run.ending === 'exited' && run.loadErrors.length === 0 && !coverage) {
      this.targetsMs = Math.max(this.targetsMs ?? 0, run.durationMs);
      this.hasTimedAnEdit ||= isUntimed;
    }
    return { ...this.read(run), isWhole: !only };
  }

  /** The regression run, of all that guards a patch. `earlier` is reused as far as it ran that on these bytes. */
  async suite(changes: FileChange[], earlier?: Verdict): Promise<Verdict> {
    return earlier?.cover ? earlier : this.guard(changes, earlier, () => false);
  }

  /** Like `suite`, for bytes that may never be offered: slow suites are spared, and the verdict then has no cover. */
  screen(changes: FileChange[], earlier?: Verdict): Promise<Verdict> {
    return this.guard(changes, earlier, (suite) => this.regressions.isSlow(suite));
  }

  private async guard(
    changes: FileChange[],
    earlier: Verdict | undefined,
    isSpared: (suite: Suite) => boolean,
  ): Promise<Verdict> {
    const { own, wider } = await this.regressions.prepare();
    const all = [own, ...wider];
    const unfinished = all.find(({ unpatched }) => unpatched.ending !== 'exited');
    for (const suite of all.filter((one) => this.regressions.isSlow(one))) {
      const again = await suite.breaksAgain(changes);
      if (again) return broke(again);
    }

    const first = own === unfinished || isSpared(own) ? await this.regressions.partOf(own) : own;
    const { targetsMs } = this;
    const run = first === own && earlier?.isWhole ? earlier.run : await first.runOn(changes, { targetsMs });
    if (this.read(run).result !== 'passed') return this.read(run);
    const comparison = await first.compare(changes, run);
    this.noteFlaky(first);
    if (isBroken(comparison)) return broke(comparison);
    this.addTargets(comparison.reached);
    const verdict = { ...this.read(comparison.run), isWhole: first === own };
    if (verdict.result !== 'passed') return verdict;

    const cleared: [Cleared, ...Cleared[]] = [{ suite: first, comparison }];
    for (const suite of wider.filter((one) => one !== unfinished && !isSpared(one))) {
      const other = await suite.compare(changes, await suite.runOn(changes, { targetsMs }));
      this.noteFlaky(suite);
      if (isBroken(other)) return broke(other);
      const red = await suite.failsAmongOthers(changes, other.run, verdict.green);
      if (red.length > 0) {
        const detail = `Still red in the whole suite: ${listSome(red.map(({ name }) => name))}`;
        return { result: 'still-red', detail, run: other.run, green: [], red };
      }
      cleared.push({ suite, comparison: other });
    }
    return all.some(isSpared) ? verdict : { ...verdict, cover: describeCover(this.run, cleared, unfinished) };
  }

  private noteFlaky({ flaky }: Suite): void {
    const { notes } = this.run.record;
    for (const id of flaky) {
      const message = `${id} is flaky: it fails at times without a patch. It had to pass once with the patch.`;
      if (!notes.some((note) => note.message === message)) notes.push({ kind: 'flaky-test', message });
    }
  }

  private read(run: TestRun): Verdict {
    if (run.ending !== 'exited') return timedOut(run);
    if (this.baseline.run.evidence === 'exit-code') {
      const result = isGreen(run) ? 'passed' : 'still-red';
      return { result, detail: `The command exits with ${run.exitCode ?? 'a signal'}`, run, green: [], red: [] };
    }
    const { unloaded, run: before } = this.baseline;
    const required = [...this.baseline.targets.map((target) => resultIn(run, target)), ...this.newlyLoaded(run)];
    const green = required.filter((test) => test.status === 'passed');
    const red = required.filter((test) => test.status !== 'passed');
    const isTolerated = (file: string | undefined): boolean =>
      before.loadErrors.some((old) => old.file === file && !unloaded.includes(old));
    const stillUnloaded = run.loadErrors.some(
      (error) => !isTolerated(error.file) && (red.length > 0 || unloaded.length > 0),
    );
    // A command can fail with every test green, as under a coverage threshold: then no test has to change colour.
    const needsGreen = unloaded.some((error) => error.file) || !before.tests.some((test) => test.status === 'passed');
    const fell = (detail: string): Verdict => ({
      result: 'still-red',
      detail,
      run,
      green,
      red: stillUnloaded ? red.filter((test) => run.tests.includes(test)) : red,
    });
    if (stillUnloaded) return fell('The tests do not load, or the command fails');
    if (red.length > 0)
      return fell(
        `${run.tests.includes(red[0] as TestResult) && red[0]?.status === 'failed' ? 'Still red' : 'Did not run'}: ${listSome(
          red.map((test) => test.name),
          2,
        )}`,
      );
    if (green.length === 0 && (needsGreen || !isGreen(run))) return fell('No target test ran');
    return { result: 'passed', detail: 'The tests pass', run, green, red };
  }

  /** Red tests that the baseline did not reach. Where they would have been targets, they become so. */
  private addTargets(reached: readonly TestResult[]): void {
    const { pick, targets, run: before } = this.baseline;
    const isChosen = pick(before.tests).filter((test) => test.status === 'failed').length > targets.length;
    const added = pick(reached).filter(({ id }) => !targets.some((target) => target.id === id));
    if (!isChosen) this.baseline.targets = [...targets, ...added];
  }

  /** The tests of the files that did not load at first. */
  private newlyLoaded(run: TestRun): TestResult[] {
    const { unloaded, run: before } = this.baseline;
    if (unloaded.length === 0) return [];
    const known = new Set(before.tests.map((test) => test.id));
    const fresh = this.baseline.pick(run.tests).filter((test) => !known.has(test.id) && test.status !== 'skipped');
    const files = new Set(unloaded.map((error) => error.file));
    // An error that names a source file, as a compiler's does, holds back every test that was missing.
    return [...files].every((file) => fresh.some((test) => test.file === file))
      ? fresh.filter((test) => files.has(test.file))
      : fresh;
  }
}

function isBroken({ run, broken, loadErrors }: Comparison): boolean {
  return run.ending !== 'exited' || broken.length > 0 || loadErrors.length > 0;
}

function broke({ run, broken, loadErrors }: Comparison): Verdict {
  if (run.ending !== 'exited') return timedOut(run);
  const names = [...broken.map((test) => test.id), ...loadErrors.map((error) => error.file ?? 'the test command')];
  const detail = `It breaks ${listSome(names)}`;
  return { result: 'broke-tests', detail, run: { ...run, loadErrors }, green: [], red: broken };
}

function timedOut(run: TestRun): Verdict {
  const endless = `The tests timed out after ${Math.round(run.durationMs / 1000)} s, as in an endless loop`;
  return { result: 'timed-out', detail: run.stopped?.message ?? endless, run, green: [], red: [] };
}

function resultIn(run: TestRun, test: TestResult): TestResult {
  return run.tests.find(({ id }) => id === test.id) ?? { ...test, status: 'failed', failure: 'The test did not run.' };
}
