import { wholeFilesOf } from '../../runners/execute/identities.js';
import { UserError } from '../../workspace/user-error.js';
import type { Run } from '../job.js';
import type { Baseline } from './baseline.js';
import { Suite } from './suite.js';
import { findSuites } from './suites.js';

interface Suites {
  /** All that the run's own command runs. */
  own: Suite;
  /** The project's suites that it leaves out. */
  wider: Suite[];
}

/** The suites that guard a patch. Each runs unpatched once, when it is first needed. */
export class Regressions {
  private found: ReturnType<typeof findSuites> | undefined;
  private suites: Promise<Suites> | undefined;
  private part: Promise<Suite> | undefined;

  constructor(
    private readonly run: Run,
    private readonly baseline: Baseline,
    /** A suite that takes longer runs only on the bytes on offer. */
    private readonly slowSuiteMs = 60_000,
  ) {}

  plans(): ReturnType<typeof findSuites> {
    const { run, baseline } = this;
    const files = [...baseline.targets, ...baseline.unloaded].flatMap(({ file }) => file ?? []);
    return (this.found ??= findSuites(run.plan, run.planRequest, files));
  }

  prepare(): Promise<Suites> {
    return (this.suites ??= this.open());
  }

  isSlow({ unpatched }: Suite): boolean {
    return unpatched.durationMs > this.slowSuiteMs;
  }

  /** What stands in for the run's own suite where that is slow: the targets' package, or else their files. */
  partOf(own: Suite): Promise<Suite> {
    return (this.part ??= this.openPart(own));
  }

  private async open(): Promise<Suites> {
    const { run, baseline } = this;
    const [first, ...others] = await this.plans();
    const own = await Suite.open(run, first, { unpatched: baseline.isWhole ? baseline.run : undefined });
    const wider: Suite[] = [];
    for (const other of others) {
      if ((wider.at(-1) ?? own).unpatched.ending === 'exited') wider.push(await Suite.open(run, other));
    }
    return { own, wider };
  }

  private async openPart(own: Suite): Promise<Suite> {
    const { run, baseline, slowSuiteMs } = this;
    const { targets, unloaded, needsSuite } = baseline;
    const only = wholeFilesOf(targets);
    if (only?.length && unloaded.length === 0 && !needsSuite) {
      const part = { scope: 'package', packagesOf: targets } as const;
      const packages = await Suite.open(run, own.measured, { part, timeoutMs: slowSuiteMs });
      if (packages.unpatched.ending === 'exited') return packages;
      const files = await Suite.open(run, own.measured, { part: { scope: 'files', only } });
      if (files.unpatched.ending === 'exited') return files;
    }
    if (own.unpatched.ending === 'exited') return own;
    throw new UserError(
      `A patch passes its targets, but the other tests time out after ${run.testTimeoutMs / 1000} s even without it, so it cannot be proved.`,
      'timed-out',
      [{ goal: 'To give them longer', control: 'test-timeout' }],
    );
  }
}
