import { whyCutShort } from '../../runners/execute/cut-short.js';
import { hasHung, type LoadError, type TestResult, type TestRun } from '../../runners/test-run.js';
import type { FileChange } from '../../workspace/file-change.js';
import type { Repair } from '../repair.js';
import { Losses, mostRepeats } from './losses.js';
import { allBut, isSlowAndUnrelated } from './slow-red.js';
import type { MeasuredPlan } from './suites.js';
import { withTypesOf } from './type-checks.js';

/** The tests of a plan that run, where not all do. */
export type Part = { scope: 'package'; packagesOf: TestResult[] } | { scope: 'files' | 'nearest'; only: TestResult[] };

/** A patched run, held against the unpatched one. */
export interface Comparison {
  run: TestRun;
  /** What passes or loads without the patch, and does not with it. */
  broken: TestResult[];
  loadErrors: LoadError[];
  /** Red tests that the unpatched run did not reach. */
  reached: TestResult[];
  /** Those of them that cannot be run without the patch either. */
  unknown: TestResult[];
}

interface Opening {
  /** Absent, every red test is one. */
  targets?: readonly TestResult[];
  unpatched?: TestRun;
  part?: Part;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Red tests of which it is known that they lack nothing in the sandbox. */
  examined?: readonly TestResult[];
}

/** Few patches get this far, so a generous limit costs little, and one that is cut off by mistake is lost. */
const leastTimeoutMs = 60_000;
const slowdown = 5;
/** Each takes a run of its own, since one file that does not load can keep the others from running. */
const mostReachedFiles = 10;

/** Tests that guard a patch, and what they did without one. */
export class Suite {
  private readonly losses: Losses;

  private constructor(
    private readonly repair: Repair,
    readonly measured: MeasuredPlan,
    readonly unpatched: TestRun,
    private readonly spared: readonly TestResult[],
    readonly part?: Part,
  ) {
    this.losses = new Losses(measured.plan.command, (changes, only) => this.runOn(changes, { only }));
  }

  static async open(repair: Repair, measured: MeasuredPlan, opening: Opening): Promise<Suite> {
    const { plan } = measured;
    const { targets, part, timeoutMs, signal, examined = [] } = opening;
    const isSpared = (test: TestResult): boolean => targets !== undefined && isSlowAndUnrelated(test, targets);
    const known = new Set(examined.map(({ id }) => id));
    const isTakenAsRed = (test: TestResult): boolean => known.has(test.id) || isSpared(test);
    const unpatched = opening.unpatched ?? (await repair.test({ plan, ...part, timeoutMs, signal, isTakenAsRed }));
    const mayHideTests = whyCutShort(unpatched, unpatched, plan, repair.sandbox.files) !== undefined;
    return new Suite(repair, measured, unpatched, mayHideTests ? [] : unpatched.tests.filter(isSpared), part);
  }

  /** The ids of the tests that were not held against a patch. */
  get flaky(): string[] {
    return [...this.losses.flaky];
  }

  /** Runs all that could stand against a patch. */
  async guard(changes: FileChange[], targetsMs?: number, signal?: AbortSignal): Promise<TestRun> {
    const only = allBut(this.spared, this.unpatched, this.measured.plan);
    const run = await this.withTypes(changes, await this.runOn(changes, { only, targetsMs, signal }), signal);
    const lost = this.losses.between(this.unpatched, run);
    if (!only || lost.length === 0 || run.ending !== 'exited') return run;
    // A test may pass only after one that was left out.
    const { tests } = await this.runOn([], { only: lost });
    const standAlone = lost.every(({ id }) => tests.some((test) => test.id === id && test.status === 'passed'));
    return standAlone ? run : this.withTypes(changes, await this.runOn(changes, { targetsMs, signal }), signal);
  }

  /** A run of its tests on `changes`, with what its checkers say of them. */
  async withTypes(changes: FileChange[], run: TestRun, signal?: AbortSignal): Promise<TestRun> {
    const { plan } = this.measured;
    if (run.types || run.ending !== 'exited' || !plan.typeSteps.length) return run;
    this.repair.phase('verify', 'Checking the types');
    return withTypesOf(await this.repair.test({ plan, changes, signal, types: 'alone' }), run);
  }

  /** The slow red tests that a run was spared. */
  leftOutOf(run: TestRun): TestResult[] {
    return this.spared.filter(({ id }) => !run.tests.some((test) => test.id === id && test.status !== 'skipped'));
  }

  private runOn(
    changes: FileChange[],
    { only, targetsMs = 0, signal }: { only?: TestResult[]; targetsMs?: number; signal?: AbortSignal },
  ): Promise<TestRun> {
    const { durationMs, loadErrors } = this.unpatched;
    const isUntimed = loadErrors.length > 0 || hasHung(this.unpatched);
    const timeoutMs = isUntimed ? undefined : Math.max(leastTimeoutMs, slowdown * (durationMs + targetsMs));
    return this.repair.test({ plan: this.measured.plan, ...(only ? { only } : this.part), changes, timeoutMs, signal });
  }

  /** Runs only the tests that earlier patches broke, which spares a slow suite most wrong ones. */
  async breaksAgain(changes: FileChange[]): Promise<Comparison | undefined> {
    const only = [...this.losses.broken.values()].filter((test) => test.rerun);
    if (only.length === 0) return undefined;
    const run = await this.runOn(changes, { only });
    const broken = run.tests.filter(({ id, status }) => status === 'failed' && this.losses.broken.has(id));
    return broken.length > 0 ? { run, broken, loadErrors: [], reached: [], unknown: [] } : undefined;
  }

  /** A flaky test still has to pass once among the others, so `run` may give way to a later one. */
  async compare(changes: FileChange[], run: TestRun): Promise<Comparison> {
    const { unpatched, losses } = this;
    let owed = losses.between(unpatched, run);
    for (let repeats = 0; ; repeats++) {
      const lost = losses.between(unpatched, run);
      const loadErrors = run.loadErrors.filter((error) => hasLoaded(error, unpatched));
      const found = { run, loadErrors, reached: [], unknown: [] };
      if (run.ending !== 'exited' || loadErrors.length > 0) return { ...found, broken: lost };
      if (run.types?.added?.length) return { ...found, broken: run.types.added };
      const broken = await losses.blame(changes, repeats === 0 ? lost : lost.filter(({ id }) => !losses.flaky.has(id)));
      if (broken.length > 0) return { ...found, broken };
      owed = lost.filter(({ id }) => owed.some((test) => test.id === id));
      if (owed.length === 0) return { ...found, ...(await this.compareHeldBack(run)) };
      if (repeats === mostRepeats) return { ...found, broken: owed };
      run = await this.guard(changes);
    }
  }

  /** The targets that fail in `run` and pass alone. One that fails alone too needs its own command's settings. */
  async failsAmongOthers(changes: FileChange[], run: TestRun, targets: readonly TestResult[]): Promise<TestResult[]> {
    const only = run.tests.filter(({ id, status }) => status === 'failed' && targets.some((test) => test.id === id));
    if (only.length === 0) return [];
    const { tests } = await this.runOn(changes, { only });
    return only.filter(({ id }) => tests.some((test) => test.id === id && test.status === 'passed'));
  }

  /** A crash, a panic or a stop at the first failure hides what later tests did unpatched, so they run by themselves. */
  private async compareHeldBack(run: TestRun): Promise<Pick<Comparison, 'broken' | 'reached' | 'unknown'>> {
    const before = new Map(this.unpatched.tests.map(({ id, status }) => [id, status]));
    const wasHeldBack = ({ id, status, file }: TestResult): boolean =>
      status !== 'passed' &&
      (!before.has(id) || (before.get(id) === 'skipped' && status === 'failed')) &&
      !this.unpatched.loadErrors.some((error) => file && error.file === file);
    const heldBack = run.tests.filter(wasHeldBack);
    const runnable = heldBack.filter((test) => test.rerun);
    const failedFirst = runnable.toSorted((a, b) => a.status.localeCompare(b.status));

    const alone = new Map<string, TestResult['status']>();
    for (const file of [...new Set(failedFirst.map((test) => test.file))].slice(0, mostReachedFiles)) {
      const only = runnable.filter((test) => test.file === file);
      const { tests, loadErrors } = await this.runOn([], { only });
      if (loadErrors.length > 0) for (const { id } of only) alone.set(id, 'failed');
      for (const { id, status } of tests) alone.set(id, status);
    }
    const reached = heldBack.filter(({ status }) => status === 'failed');
    return {
      broken: heldBack.filter(({ id }) => alone.get(id) === 'passed'),
      reached,
      unknown: reached.filter(({ id }) => alone.get(id) !== 'failed'),
    };
  }
}

/** Whether what has this error did load in `run`. An earlier error may have kept the runner from coming to it. */
function hasLoaded({ file }: LoadError, { loadErrors, tests }: TestRun): boolean {
  if (loadErrors.some((old) => old.file === file)) return false;
  if (loadErrors.length > 0 && tests.length === 0) return false;
  return loadErrors.every((old) => old.file) || tests.some((test) => test.file === file);
}
