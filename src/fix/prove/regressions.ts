import { wholeFilesOf } from '../../runners/execute/identities.js';
import type { TestResult } from '../../runners/test-run.js';
import { UserError } from '../../workspace/user-error.js';
import type { Repair } from '../repair.js';
import type { Baseline } from './baseline.js';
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

  prepare(): Promise<Suites> {
    return (this.suites ??= this.open());
  }

  isSlow({ unpatched }: Suite): boolean {
    return unpatched.durationMs > this.slowSuiteMs;
  }

  /** What stands in for the repair's own suite where that is slow: the targets' package, or else their files. */
  partOf(own: Suite, needsSuite = false): Promise<Suite> {
    return (this.part ??= this.openPart(own, needsSuite));
  }

  /** What stands in for it where the time limit leaves no room: the targets, and the quickest tests of their files. */
  nearestOf({ measured, unpatched }: Suite, targets: readonly TestResult[]): Promise<Suite> {
    const beside = unpatched.tests
      .filter(({ status, rerun, file }) => status === 'passed' && rerun && targets.some((test) => test.file === file))
      .sort((a, b) => (a.durationMs ?? 0) - (b.durationMs ?? 0))
      .slice(0, nearest.most);
    let leftMs = nearest.shareOfTime * this.repair.limit.leftMs;
    const only = [...targets, ...beside.filter(({ durationMs = 0 }) => (leftMs -= durationMs) > 0)];
    const part = { scope: 'nearest', only } as const;
    return Suite.open(this.repair, measured, { targets, part, unpatched: { ...unpatched, tests: only } });
  }

  private async open(): Promise<Suites> {
    const { repair, baseline } = this;
    const [first, ...others] = await this.plans();
    const { targets } = baseline;
    const own = await Suite.open(repair, first, { targets, unpatched: baseline.isWhole ? baseline.run : undefined });
    const wider: Suite[] = [];
    for (const other of others) {
      if ((wider.at(-1) ?? own).unpatched.ending === 'exited') wider.push(await Suite.open(repair, other, { targets }));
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
