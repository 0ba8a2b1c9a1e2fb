import { isGreen, type TestResult, type TestRun } from '../../runners/test-run.js';
import type { Prepared } from '../prepare.js';
import type { RawRun, Scene, Stage } from '../stage.js';
import { findCulprits } from './culprits.js';
import { differs, type Signature, signatureOf } from './failures.js';
import type { LeftOut } from './left-out.js';
import { refusalsIn } from './refusals.js';

/** The guards slow a run down, and what is put in may let a test run further. */
const patience = { times: 4, leastMs: 15_000 };
/** A flaky test can imitate a lack, so a culprit has to show this often in a row, and its absence too. */
const confirmations = 2;

/** A run to explain. */
export interface Unexplained {
  scene: Scene;
  run: TestRun;
  /** Of its tests that did not pass, and might in the workspace. A run can go on without what `skipped` ones lack. */
  status: 'failed' | 'skipped';
}

/** Runs one run's tests again, watched, with things that the sandbox left out. */
export class Trials {
  private readonly tests: TestResult[];

  constructor(
    private readonly prepared: Prepared,
    private readonly stage: Stage,
    private readonly subject: Unexplained,
    /** The items that a trial may not have as they are. */
    private readonly standIns: readonly LeftOut[] = [],
  ) {
    this.tests = subject.run.tests.filter(({ status }) => status === subject.status);
  }

  /** Links are quick to make, and only a wall keeps a run from writing through one. */
  async with(
    items: readonly LeftOut[],
    way: 'linkIn' | 'copyIn' = this.prepared.confinement.wall ? 'linkIn' : 'copyIn',
  ): Promise<RawRun> {
    const { tests } = this;
    const { scene, run } = this.subject;
    const only = tests.length > 0 && run.loadErrors.length === 0 && run.ending === 'exited' ? tests : scene.only;
    // A run that timed out may have been waiting for a service, and its first seconds show that.
    const expectedMs = run.ending === 'exited' ? patience.times * run.durationMs : 0;
    const timeoutMs = Math.min(scene.timeoutMs, Math.max(patience.leastMs, expectedMs));
    const putIn = (): void => {
      for (const item of items) item[this.standIns.includes(item) ? 'standIn' : way](this.prepared);
    };
    const outcome = await this.stage.test({ ...scene, only, timeoutMs, putIn, coverage: false, isWatched: true });
    scene.signal?.throwIfAborted();
    // One that does not end says nothing of how the tests fall.
    return outcome.run.ending === 'exited' ? outcome : { ...outcome, run };
  }

  isLikeSubject({ run }: RawRun): boolean {
    return !differs(this.signature(run), this.signature(this.subject.run));
  }

  /** Those of the items that make the difference between `full`, which had them all, and `bare`, which had none. */
  async culprits(items: readonly LeftOut[], full: RawRun, bare: RawRun): Promise<LeftOut[]> {
    const usual = this.signature(bare.run);
    if (!differs(this.signature(full.run), usual)) return [];
    const repeat = this.signature((await this.with([])).run);
    const matters = ({ run }: RawRun): boolean => differs(this.signature(run), usual, repeat);
    if (!matters(full)) return [];
    const found = await findCulprits(items, async (some) => matters(await this.with(some)));

    for (let round = 0; round < confirmations; round++) {
      const outcome = await this.with(found, 'copyIn');
      if (matters(outcome) && !(await this.isOnlyReadOnly(found, outcome))) continue;
      // It was chance, or it was the read-only link that mattered. That may hide something that really does.
      const others = items.filter((item) => !found.includes(item));
      return others.length > 0 && found.length > 0 ? this.culprits(others, await this.with(others), bare) : [];
    }
    for (let round = 0; round < confirmations; round++) if (matters(await this.with([]))) return [];
    return found;
  }

  /** A tool's large cache can only be linked. That the tool then cannot write in it shows no need of it. */
  private async isOnlyReadOnly(items: readonly LeftOut[], outcome: RawRun): Promise<boolean> {
    const outside = items.filter((item) => item.origin !== 'workspace');
    if (outside.length === 0 || isGreen(outcome.run)) return false;
    const writes = (await refusalsIn(this.prepared, outcome)).filter(({ kind }) => kind === 'write');
    return writes.some(({ target }) => !target || outside.some((item) => item.holds(target)));
  }

  private signature(run: TestRun): Signature {
    return signatureOf(run, this.tests);
  }
}
