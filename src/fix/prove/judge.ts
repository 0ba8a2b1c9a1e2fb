import { hasHung, isTypeError, type TestResult } from '../../runners/test-run.js';
import { writtenSnapshots } from '../../sandbox/doubts/snapshots.js';
import { toStored, type FileChange } from '../../workspace/file-change.js';
import type { Repair } from '../repair.js';
import type { Baseline } from './baseline.js';
import { Misled } from './first-look.js';
import { Patience } from './patience.js';
import { Regressions } from './regressions.js';
import { runSuites, type Standing } from './run-suites.js';
import { areMostOf, sampleOf } from './sample.js';
import { withTypesOf } from './type-checks.js';
import { asksForTests, asTarget, testVerdictOf, verdictOf, type Verdict } from './verdict.js';

interface TargetOptions {
  signal?: AbortSignal;
  /** The least time to allow. */
  patienceMs?: number;
  coverage?: boolean;
  /** The changes take the tests back too. */
  mayBeAbsent?: boolean;
  /** Runs the baseline's other tests too, where they add little. The verdict is still of the targets. */
  withNeighbours?: boolean;
  /** It is one of a few, and may be meant for the type errors. Others meet the checkers only once the tests pass. */
  isAimed?: boolean;
}

/** A run that is shorter is mostly the runner's start-up, which naming the one target cuts. */
const quickSuiteMs = 2_000;
/** About a runner's start. */
const mostNeighboursMs = 1_000;
/** What stands in for the suite where time is short takes about as long as so many runs of the targets. */
const targetRunsOfProof = 2;

/** Runs the tests on a patch, and says what they make of it. Its targets are fixed: other targets make another judge. */
export class Judge {
  constructor(
    private readonly repair: Repair,
    readonly baseline: Baseline,
    readonly regressions = new Regressions(repair, baseline),
    private readonly patience = new Patience(baseline),
    private readonly passes = new Map<string, Verdict>(),
  ) {}

  with(differences: Partial<Baseline>): Judge {
    return new Judge(this.repair, { ...this.baseline, ...differences }, this.regressions, this.patience, this.passes);
  }

  adding(targets: readonly TestResult[]): Judge {
    return this.with({ targets: [...this.baseline.targets, ...targets] });
  }

  /** A judge that asks only for these targets, for a patch that got no further. */
  narrowedTo(green: readonly TestResult[]): Judge {
    const pick = (tests: readonly TestResult[]): TestResult[] =>
      tests.filter((test) => green.some(({ id }) => id === test.id));
    const known = new Map(this.baseline.targets.map((test) => [test.id, test]));
    const targets = green.map((test) => known.get(test.id) ?? asTarget(test));
    return this.with({ targets, unloaded: [], pick, isOpen: false });
  }

  /** A judge for the repeats, which asks for a few of these tests. This one, where a few would spare nothing. */
  sampling(tests: readonly TestResult[]): Judge {
    const { needsSuite, unloaded } = this.baseline;
    const targets = sampleOf(tests, this.baseline.targets);
    const spares = targets.length < tests.length || unloaded.length > 0;
    const canRunAlone = !needsSuite && targets.length > 0 && targets.every(({ rerun }) => rerun);
    return spares && canRunAlone ? this.with({ targets, unloaded: [], isWhole: false }) : this;
  }

  /** The least time that a patch needs, once it has passed its targets, to be offered at all. */
  get proofMs(): number {
    const { run, unloaded, scope } = this.baseline;
    // Tests that did not load have never been timed, and a first run of a few is mostly a cold start.
    return (
      (run.types?.durationMs ?? 0) +
      targetRunsOfProof * (this.patience.latestMs ?? (unloaded.length > 0 || scope ? quickSuiteMs : run.durationMs))
    );
  }

  /** What to pass as `only` to run the targets. Nothing where they need the whole suite, or are not known yet. */
  get selection(): TestResult[] | undefined {
    if (!asksForTests(this.baseline)) return this.baseline.targets;
    const { unloaded, scope, isWhole, needsSuite, run } = this.baseline;
    const targets = this.baseline.targets.filter((target) => !isTypeError(target));
    if (needsSuite) return undefined;
    if (unloaded.length > 0 || targets.length === 0) return scope && [...scope, ...targets];
    // A run that a hang cut short says nothing of how long the whole takes.
    if (hasHung(run)) return targets;
    const isWorthNaming = targets.length === 1 && run.durationMs <= quickSuiteMs;
    // A whole run that passes is the regression run too.
    return isWhole && areMostOf(run, targets) && !isWorthNaming ? undefined : targets;
  }

  /** What a run of the targets has been seen to take. */
  get targetsMs(): number {
    return this.patience.latestMs ?? this.baseline.run.durationMs;
  }

  /** Like `selection`, with the tests beside the targets where they add little. */
  get neighbourhood(): TestResult[] | undefined {
    const { run, scope, isWhole, targets } = this.baseline;
    if (!asksForTests(this.baseline)) return targets;
    if (hasHung(run)) return this.selection;
    if (isWhole && run.durationMs <= quickSuiteMs) return undefined;
    const files = new Set(targets.map(({ file }) => file));
    const groups = scope?.filter(({ file }) => files.has(file));
    const testsMs = run.tests.reduce((sum, { file, durationMs = 0 }) => sum + (files.has(file) ? durationMs : 0), 0);
    const holdsTargets = targets.every(
      (target) => run.tests.includes(target) && groups?.some(({ file }) => file === target.file),
    );
    return groups?.length && holdsTargets && testsMs <= mostNeighboursMs && this.selection ? groups : this.selection;
  }

  async targets(changes: FileChange[], options: TargetOptions = {}): Promise<Verdict> {
    const { signal, patienceMs, coverage, mayBeAbsent } = options;
    const only = options.withNeighbours ? this.neighbourhood : this.selection;
    const timeoutMs = this.patience.timeoutMs(changes, patienceMs, coverage);
    const run = await this.repair.test({ changes, only, timeoutMs, patienceMs, coverage, signal, mayBeAbsent });
    if (!coverage && asksForTests(this.baseline)) this.patience.learnFrom(changes, run, this.baseline);
    // Guesses that did not load at first may turn out to be helpers, or tests that the suite leaves out.
    const ranNone =
      run.ending === 'exited' && run.loadErrors.length === 0 && run.tests.every(({ status }) => status === 'skipped');
    if (ranNone && !mayBeAbsent && this.baseline.targets.length === 0 && only?.every(({ rerun }) => rerun?.isGuess))
      throw new Misled();
    const hasPassed = testVerdictOf(run, this.baseline).result === 'passed';
    const written = hasPassed ? await writtenSnapshots(this.repair.sandbox, changes) : undefined;
    const errors = this.baseline.targets.filter(isTypeError);
    const isAtErrors = options.isAimed && errors.some(({ file }) => changes.some(({ path }) => path === file));
    const checks = errors.length > 0 && !run.types && run.ending === 'exited' && (hasPassed || isAtErrors);
    const checked = checks && (await this.repair.test({ changes, signal, mayBeAbsent, types: 'alone' }));
    const verdict = verdictOf(checked ? withTypesOf(checked, run) : run, this.baseline);
    return { ...verdict, isWhole: !only, wroteNoSnapshot: written?.size === 0 };
  }

  /** Like `targets`, but a pass on these very bytes is remembered, so what the diagnosis has tried is not run again. */
  async firstTrial(changes: FileChange[], options?: TargetOptions): Promise<Verdict> {
    const key = this.keyOf(changes);
    const verdict = this.passes.get(key) ?? (await this.targets(changes, options));
    if (verdict.result === 'passed') this.passes.set(key, verdict);
    return verdict;
  }

  /** Whether these very bytes have passed the targets. */
  hasPassed(changes: FileChange[]): boolean {
    return this.passes.size > 0 && this.passes.has(this.keyOf(changes));
  }

  private keyOf(changes: FileChange[]): string {
    return JSON.stringify([changes.map(toStored), this.baseline.targets.map(({ id }) => id)]);
  }

  /** The regression run, of all that guards a patch. `earlier` is reused as far as it ran that on these bytes. */
  async suite(changes: FileChange[], earlier?: Verdict): Promise<Verdict> {
    return earlier?.cover ? earlier : runSuites(this.standing, changes, earlier, () => false);
  }

  /** Like `suite`, for bytes that may never be offered: slow suites are spared, and the verdict then has no cover. */
  screen(changes: FileChange[], earlier?: Verdict): Promise<Verdict> {
    return runSuites(this.standing, changes, earlier, (suite) => this.regressions.isSlow(suite));
  }

  private get standing(): Standing {
    const { repair, baseline, regressions, selection, proofMs, patience } = this;
    return { repair, baseline, regressions, selection, proofMs, targetsMs: patience.targetsMs };
  }
}
