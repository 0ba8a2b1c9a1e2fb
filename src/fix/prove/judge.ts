import { isRed, type TestResult } from '../../runners/test-run.js';
import { writtenSnapshots } from '../../sandbox/doubts/snapshots.js';
import { toStored, type FileChange } from '../../workspace/file-change.js';
import { listSome } from '../../workspace/wording.js';
import { addNote, type Repair } from '../repair.js';
import type { Baseline } from './baseline.js';
import { type Cleared, describeCover } from './cover.js';
import { Patience } from './patience.js';
import { Regressions } from './regressions.js';
import { areMostOf, sampleOf } from './sample.js';
import type { Comparison, Suite } from './suite.js';
import { timedOut, verdictOf, type Verdict } from './verdict.js';

interface TargetOptions {
  signal?: AbortSignal;
  /** The least time to allow. */
  patienceMs?: number;
  coverage?: boolean;
  /** The changes take the tests back too. */
  mayBeAbsent?: boolean;
}

/** A run that is shorter is mostly the runner's start-up, which naming the one target cuts. */
const quickSuiteMs = 2_000;
/** Of a proof: the probes, a repeat without the patch and with it, and what stands in for the suite if time is short. */
const targetRunsOfProof = 4;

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
    const targets = pick(this.baseline.targets);
    const unloaded = targets.length === green.length ? [] : this.baseline.unloaded;
    return this.with({ targets, unloaded, pick });
  }

  /** A judge for the repeats, which asks for a few of these tests. This one, where a few would spare nothing. */
  sampling(tests: readonly TestResult[]): Judge {
    const { needsSuite, unloaded } = this.baseline;
    const targets = sampleOf(tests, this.baseline.targets);
    const spares = targets.length < tests.length || unloaded.length > 0;
    const canRunAlone = !needsSuite && targets.length > 0 && targets.every(({ rerun }) => rerun);
    return spares && canRunAlone ? this.with({ targets, unloaded: [], isWhole: false }) : this;
  }

  /** How long a patch that has passed its targets is likely to take to prove, apart from a run of the suite. */
  get proofMs(): number {
    const { run, unloaded } = this.baseline;
    // Tests that did not load are repeated only a few at a time, and have never been timed.
    return targetRunsOfProof * (this.patience.latestMs ?? (unloaded.length > 0 ? quickSuiteMs : run.durationMs));
  }

  /** What to pass as `only` to run the targets. Nothing where they need the whole suite, or are not known yet. */
  get selection(): TestResult[] | undefined {
    const { targets, unloaded, isWhole, needsSuite, run } = this.baseline;
    if (needsSuite || unloaded.length > 0 || targets.length === 0) return undefined;
    const isWorthNaming = targets.length === 1 && run.durationMs <= quickSuiteMs;
    // A whole run that passes is the regression run too.
    return isWhole && areMostOf(run, targets) && !isWorthNaming ? undefined : targets;
  }

  async targets(changes: FileChange[], options: TargetOptions = {}): Promise<Verdict> {
    const { signal, patienceMs, coverage, mayBeAbsent } = options;
    const only = this.selection;
    const timeoutMs = this.patience.timeoutMs(changes, patienceMs, coverage);
    const run = await this.repair.test({ changes, only, timeoutMs, coverage, signal, mayBeAbsent });
    if (!coverage) this.patience.learnFrom(changes, run, this.baseline);
    const verdict = verdictOf(run, this.baseline);
    const written = verdict.result === 'passed' ? await writtenSnapshots(this.repair.sandbox, changes) : undefined;
    return { ...verdict, isWhole: !only, wroteNoSnapshot: written?.size === 0 };
  }

  /** Like `targets`, but a pass on these very bytes is remembered, so what the diagnosis has tried is not run again. */
  async firstTrial(changes: FileChange[], options?: TargetOptions): Promise<Verdict> {
    const key = JSON.stringify([changes.map(toStored), this.baseline.targets.map(({ id }) => id)]);
    const verdict = this.passes.get(key) ?? (await this.targets(changes, options));
    if (verdict.result === 'passed') this.passes.set(key, verdict);
    return verdict;
  }

  /** The regression run, of all that guards a patch. `earlier` is reused as far as it ran that on these bytes. */
  async suite(changes: FileChange[], earlier?: Verdict): Promise<Verdict> {
    return earlier?.cover ? earlier : this.runSuites(changes, earlier, () => false);
  }

  /** Like `suite`, for bytes that may never be offered: slow suites are spared, and the verdict then has no cover. */
  screen(changes: FileChange[], earlier?: Verdict): Promise<Verdict> {
    return this.runSuites(changes, earlier, (suite) => this.regressions.isSlow(suite));
  }

  private async runSuites(
    changes: FileChange[],
    earlier: Verdict | undefined,
    isSpared: (suite: Suite) => boolean,
  ): Promise<Verdict> {
    const { own, wider } = await this.regressions.prepare();
    const all = [own, ...wider];
    const unfinished = all.find(({ unpatched }) => unpatched.ending !== 'exited');
    // To offer a patch as unproved is better than to lose it with the run.
    const neededMs = own.unpatched.durationMs + this.proofMs;
    const isLate = !unfinished && this.selection !== undefined && neededMs > this.repair.limit.leftMs;
    const canRun = (suite: Suite): boolean => suite !== unfinished && !isSpared(suite) && !isLate;
    for (const suite of all.filter((one) => this.regressions.isSlow(one))) {
      const again = await suite.breaksAgain(changes);
      if (again) return broke(again);
    }

    const first = canRun(own) ? own : await this.standInFor(own, isLate);
    const { targetsMs } = this.patience;
    const run = first === own && earlier?.isWhole ? earlier.run : await first.guard(changes, targetsMs);
    const ofTargets = verdictOf(run, this.baseline);
    if (ofTargets.result !== 'passed') return ofTargets;
    const comparison = await first.compare(changes, run);
    this.noteOn(first, comparison);
    if (isBroken(comparison)) return broke(comparison);
    const newTargets = this.newTargetsAmong(comparison.reached);
    const verdict = {
      ...verdictOf(comparison.run, this.adding(newTargets).baseline),
      isWhole: first === own && own.leftOutOf(comparison.run).length === 0,
      wroteNoSnapshot: earlier?.wroteNoSnapshot,
    };
    if (verdict.result !== 'passed') return { ...verdict, newTargets };

    const cleared: [Cleared, ...Cleared[]] = [{ suite: first, comparison }];
    for (const suite of wider.filter(canRun)) {
      const other = await suite.compare(changes, await suite.guard(changes, targetsMs));
      this.noteOn(suite, other);
      if (isBroken(other)) return broke(other);
      const red = await suite.failsAmongOthers(changes, other.run, verdict.green);
      if (red.length > 0) {
        const detail = `Still red in the whole suite: ${listSome(red.map(({ name }) => name))}`;
        return { result: 'still-red', detail, run: other.run, green: [], red };
      }
      cleared.push({ suite, comparison: other });
    }
    return all.some(isSpared) ? verdict : { ...verdict, cover: describeCover(this.repair, cleared, unfinished) };
  }

  private standInFor(own: Suite, isLate: boolean): Promise<Suite> {
    const { regressions, baseline } = this;
    return isLate ? regressions.nearestOf(own, baseline.targets) : regressions.partOf(own, baseline.needsSuite);
  }

  private noteOn(suite: Suite, { run }: Comparison): void {
    for (const { id } of suite.leftOutOf(run)) {
      const message = `${id} is slow, and red without the patch, so it was not run with it.`;
      addNote(this.repair, { kind: 'not-rerun', message });
    }
    for (const id of suite.flaky) {
      const message = `${id} is flaky: it fails at times without a patch. It had to pass once with the patch.`;
      addNote(this.repair, { kind: 'flaky-test', message });
    }
  }

  /** None where the user chose some of the red tests, and so would not have chosen these. */
  private newTargetsAmong(reached: readonly TestResult[]): TestResult[] {
    const { pick, targets, run } = this.baseline;
    const wereChosen = pick(run.tests).filter(isRed).length > targets.length;
    return wereChosen ? [] : pick(reached).filter(({ id }) => !targets.some((target) => target.id === id));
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
