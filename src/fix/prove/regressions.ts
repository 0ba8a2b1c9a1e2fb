import { wholeFilesOf } from '../../runners/execute/identities.js';
import { hasHung, isGreen, type TestResult, type TestRun } from '../../runners/test-run.js';
import { UserError } from '../../workspace/user-error.js';
import type { Repair } from '../repair.js';
import type { Baseline } from './baseline.js';
import { Misled } from './first-look.js';
import { Suite } from './suite.js';
import { findSuites } from './suites.js';

interface Suites {
  /** All that the repair's own command runs. */
  own: Suite;
  /** The project's suites that it leaves out. */
  wider: Suite[];
}

/** A suite that takes longer runs only on the bytes on offer: minimising a patch can take sixteen runs. */
const defaultSlowSuiteMs = 60_000;

/** Each is named to the runner, and the rest of the proof needs time too. */
const nearest = { most: 300, shareOfTime: 1 / 5 };

/** The suites that guard a patch. Each runs unpatched once, when it is first needed. */
export class Regressions {
  private found: ReturnType<typeof findSuites> | undefined;
  private suites: Promise<Suites> | undefined;
  private unwanted: Promise<TestResult[]> | undefined;
  private part: Promise<Suite> | undefined;

  constructor(
    private readonly repair: Repair,
    private readonly baseline: Baseline,
    private readonly slowSuiteMs = defaultSlowSuiteMs,
  ) {}

  plans(): ReturnType<typeof findSuites> {
    const { repair, baseline } = this;
    const files = [...baseline.targets, ...baseline.unloaded].flatMap(({ file }) => file ?? []);
    return (this.found ??= findSuites(repair.plan, repair.planRequest, files));
  }

  /** Under a time limit, a suite is `cancelled` once a second run of it would not leave `reservedMs`. */
  prepare(reservedMs?: number): Promise<Suites> {
    return (this.suites ??= this.open(reservedMs));
  }

  /** Runs the suite, if only the tests near the work have run. It throws `Misled` where the two disagree. */
  async confirmFirstLook(): Promise<void> {
    if (this.baseline.scope) await this.prepare();
  }

  /** Of `red` tests that only the whole suite has shown, those that are to be fixed too. A person is asked once. */
  async wantedAmong(red: TestResult[]): Promise<TestResult[]> {
    const { chooseTargets } = this.repair.front;
    if (red.length === 0 || !chooseTargets) return red;
    this.unwanted ??= chooseTargets(red).then((chosen) => red.filter(({ id }) => !chosen?.includes(id)));
    const unwanted = await this.unwanted;
    return red.filter(({ id }) => !unwanted.some((test) => test.id === id));
  }

  isSlow({ unpatched }: Suite): boolean {
    return unpatched.durationMs > this.slowSuiteMs;
  }

  /** What stands in for the repair's own suite where that is slow: the targets' package, or else their files. */
  partOf(own: Suite, needsSuite = false): Promise<Suite> {
    return (this.part ??= this.openPart(own, needsSuite));
  }

  /** What stands in for it where the time limit leaves no room: the `wanted` tests, and the quickest of their files. */
  nearestOf({ measured, unpatched }: Suite, wanted: readonly TestResult[]): Promise<Suite> {
    const { run } = this.baseline;
    const finished = [...unpatched.tests.filter(({ isUnfinished }) => !isUnfinished), ...run.tests];
    const known = [...new Map(finished.map((test) => [test.id, test])).values()];
    const beside = known
      .filter(({ status, rerun, file }) => status === 'passed' && rerun && wanted.some((test) => test.file === file))
      .sort((a, b) => (a.durationMs ?? 0) - (b.durationMs ?? 0))
      .slice(0, nearest.most);
    let leftMs = nearest.shareOfTime * this.repair.limit.leftMs;
    const only = [...wanted, ...beside.filter(({ durationMs = 0 }) => (leftMs -= durationMs) > 0)];
    const part = { scope: 'nearest', only } as const;
    // A wanted test may have been red only with a patch.
    const ids = new Set(only.map(({ id }) => id));
    return Suite.open(this.repair, measured, {
      part,
      unpatched: { ...run, tests: known.filter(({ id }) => ids.has(id)) },
    });
  }

  private async open(reservedMs?: number): Promise<Suites> {
    const { repair, baseline } = this;
    const [first, ...others] = await this.plans();
    const { targets, isWhole, isOpen, scope, run } = baseline;
    const cutOff = (): AbortSignal | undefined =>
      reservedMs === undefined ? undefined : repair.limit.cutOff(reservedMs, 1 / 2);
    const opening = { targets: isOpen ? undefined : targets, unpatched: isWhole ? run : undefined, signal: cutOff() };
    const own = await Suite.open(repair, first, { ...opening, examined: scope && targets });
    if (scope && contradicts(own.unpatched, targets)) throw new Misled();
    const wider: Suite[] = [];
    for (const other of others) {
      if ((wider.at(-1) ?? own).unpatched.ending !== 'exited') break;
      wider.push(await Suite.open(repair, other, { targets, signal: cutOff() }));
    }
    return { own, wider };
  }

  private async openPart(own: Suite, needsSuite: boolean): Promise<Suite> {
    const { repair, baseline, slowSuiteMs } = this;
    const { targets, unloaded } = baseline;
    const only = wholeFilesOf(targets);
    if (only?.length && unloaded.length === 0 && !needsSuite) {
      const part = { scope: 'package', packagesOf: targets } as const;
      const packages = await Suite.open(repair, own.measured, { targets, part, timeoutMs: slowSuiteMs });
      if (packages.unpatched.ending === 'exited') return packages;
      const files = await Suite.open(repair, own.measured, { targets, part: { scope: 'files', only } });
      if (files.unpatched.ending === 'exited') return files;
    }
    if (own.unpatched.ending === 'exited') return own;
    throw new UserError(
      `A patch passes its targets, but the other tests time out after ${repair.testTimeoutMs / 1000} s even without it, so it cannot be proved.`,
      'timed-out',
      [{ goal: 'To give them longer', control: 'test-timeout' }],
    );
  }
}

/** Whether the targets are not red in the user's own run of the suite, which is all that we patch. */
function contradicts(suite: TestRun, targets: readonly TestResult[]): boolean {
  const statuses = new Map(suite.tests.map(({ id, status }) => [id, status]));
  const isComplete = suite.ending === 'exited' && suite.loadErrors.length === 0 && !hasHung(suite);
  const areForeign = isComplete && targets.length > 0 && targets.every(({ id }) => !statuses.has(id));
  return isGreen(suite) || areForeign || targets.some(({ id }) => statuses.get(id) === 'passed');
}
