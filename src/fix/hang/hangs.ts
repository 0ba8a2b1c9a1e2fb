import os from 'node:os';
import { decodeSource } from '../../patch/source-text.js';
import { spinHangsAfterMs } from './spins.js';
import { keyOf, stillRunning, type Stall, type Watch } from '../../runners/stall.js';
import { isTestPath } from '../../runners/test-paths.js';
import type { TestRun } from '../../runners/test-run.js';
import { megabyte } from '../../sandbox/limits.js';
import { defaultTestTimeoutMs } from '../../sandbox/verify.js';
import type { Remedy } from '../../workspace/remedy.js';
import type { Codebase } from '../codebase.js';
import { workIn } from '../diagnose/work.js';
import type { TestOptions } from '../prove/type-checks.js';
import { addNote, type Repair } from '../repair.js';
import type { Note } from '../result.js';
import { Earlier, isAlike, type Project, type Timing } from './earlier.js';
import { Presumption } from './presumption.js';
import { sceneOf, type Doing, type Scene } from './scene.js';
import { withHangTold } from './wording.js';

/** Where the user sets a test timeout, no test is taken for a hang by its looks. */
const ifOnlySlow: Remedy = { goal: 'If it is only slow, to give it the time', control: 'test-timeout' };

/** What is known of a test that has stalled, or of a stall that names none. */
interface Case {
  stall: Stall;
  /** Its longest pass, on an earlier version or with a patch. */
  usualMs?: number;
  state: 'suspected' | 'unexplained' | 'hangs';
  /** It stalls on an earlier version too. */
  wasSlow?: boolean;
  /** The stack that came with a second stop was of another place. */
  movesOn?: boolean;
  /** It hangs by what was seen of it alone. Its frames are then of the loop that it never left. */
  isPresumed?: boolean;
}

/** What a watch saw of one run. */
interface Seen {
  longest?: Stall;
  stopped?: Stall;
  /** Absent where the user has set a test timeout, and so has said how long a test may take. */
  presumption?: Presumption;
}

/** How long a test runs before it is held against an earlier version. The more it looks like ending, the longer. */
export const suspectAfterMs: Record<Doing, number> = { spins: 10_000, waits: 15_000, works: 60_000, sleeps: Infinity };
/** A test hangs once it has taken so many times its usual time. After that is shown, its later runs get less. */
const timesUsual = { toShow: 10, onceShown: 5 };
/** For a test that hangs: without a patch, with one, and at most for a candidate that is worth waiting for. */
const patienceMs = { unpatched: 700, patched: 1_200, most: 10_000 };
/** The rest of a candidate's patience is for starting and building. */
const testsShareOfPatience = 1 / 4;
/** Another test in the loop that one hangs in. */
const sameLoopMs = 2_000;
/** A loop that fills memory cannot be waited for. */
const mostGrowth = { spinning: 1024 * megabyte, any: Math.min(2048 * megabyte, os.totalmem() / 4) };
/** A look at an earlier version costs the run so far, so the stall must be this share of it, and few may be in vain. */
const restarts = { leastShare: 1 / 3, mostInVain: 3 };

const stoppedAsHang: Note = {
  kind: 'stopped-as-hang',
  message: `A test was stopped as a hang. If you meant it to take that much longer, set the test timeout to ${defaultTestTimeoutMs / suspectAfterMs.spins} times what it takes.`,
};

/** The repair, in whose runs a hang is a failure: a red test, or an error in loading. */
export function withHangsFailing(project: Project, afterMs = suspectAfterMs): Repair {
  const hangs = new Hangs(project, afterMs);
  return { ...project.repair, test: (options) => hangs.test(options) };
}

/**
 * Tells a hang from a slow test. A run that stalls is stopped, and the test is timed on an earlier version of the source.
 * If it passes quickly there, it hangs, and gets little time from then on. If not, it gets all of the test timeout,
 * unless what it is seen to do is reason enough to presume a hang.
 */
class Hangs {
  private readonly cases = new Map<string, Case>();
  private readonly earlier: Earlier;

  constructor(
    private readonly project: Project,
    private readonly afterMs: Record<Doing, number>,
  ) {
    this.earlier = new Earlier(project);
  }

  async test(options: TestOptions): Promise<TestRun> {
    const { repair } = this.project;
    // Until the user's own code is seen to hang, a run with a time limit of its own needs no more than that.
    const isWatched = (!options.changes?.length && options.timeoutMs === undefined) || this.known.length > 0;
    if (!isWatched) return repair.test(options);
    for (;;) {
      const seen: Seen = { presumption: this.presumptionFor(options) };
      const run = await repair.test({ ...options, watch: this.watchFor(options, seen) });
      const { stopped, longest } = seen;
      if (run.ending === 'exited') return this.told(run, stopped, options);
      if (options.signal?.aborted) return run;
      if (run.ending === 'cancelled' && stopped)
        this.cases.set(keyOf(stopped), await this.examine(stopped, options, seen));
      else if (!longest || !this.isLastResort(run, longest, options)) return run;
      else if (!(await this.hangsAtTimeout(longest, options))) return run;
    }
  }

  private get known(): Case[] {
    return [...this.cases.values()].filter(({ state }) => state === 'hangs');
  }

  private presumptionFor(options: TestOptions): Presumption | undefined {
    const { repair, codebase, work } = this.project;
    if (repair.request.testTimeoutMs !== undefined) return undefined;
    const afterMs = (spinHangsAfterMs * this.afterMs.spins) / suspectAfterMs.spins;
    return new Presumption(patchedBy(options, codebase), codebase, work, afterMs);
  }

  private watchFor(options: TestOptions, seen: Seen): Watch {
    return {
      isClose: this.known.length > 0,
      valuesAfterMs: seen.presumption && this.afterMs.spins,
      judge: async (stall) => {
        if (stall.forMs > (seen.longest?.forMs ?? 0)) seen.longest = stall;
        const hang = this.hangOf(stall);
        if (!hang) return (await this.isSuspect(stall, options, seen)) ? 'suspect' : undefined;
        // With no time known for them, any of the tests that stalled together may be merely slow.
        const mayBeOther = stall.test && !hang.stall.test && hang.usualMs === undefined;
        const waitMs = Math.max(patienceFor(hang, options), mayBeOther ? this.afterMs.spins : 0);
        const isOver = stall.forMs >= waitMs || stall.grownBytes > mostGrowth.any;
        return isOver ? 'hung' : undefined;
      },
      onStop: (stall) => (seen.stopped = stall),
    };
  }

  private hangOf(stall: Stall): Case | undefined {
    return this.known.find((one) =>
      one.stall.test ? one.stall.test.id === stall.test?.id : isAlike(stall, one.stall),
    );
  }

  private async isSuspect(stall: Stall, options: TestOptions, { presumption }: Seen): Promise<boolean> {
    const earlier = this.cases.get(keyOf(stall));
    const isGreedy = stall.grownBytes > Math.min(mostGrowth.spinning, mostGrowth.any);
    if (stall.forMs < Math.min(sameLoopMs, this.afterMs.spins) && !isGreedy) return false;
    const frames = stall.frames.length > 0 ? stall.frames : (earlier?.stall.frames ?? []);
    const scene = await this.sceneOf({ ...stall, frames }, options);
    if (earlier?.state === 'unexplained') {
      if (scene.doing === 'spins' && fillsMachine(stall)) return true;
      return !earlier.movesOn && (await presumption?.of({ ...stall, frames }, scene, earlier.wasSlow)) !== undefined;
    }
    if (isEating(stall, scene)) return true;
    const inVain = [...this.cases.values()].filter(({ state }) => state === 'unexplained').length;
    const isWorthRestart = stall.forMs >= restarts.leastShare * (stall.beforeMs + stall.forMs);
    if (!isWorthRestart || inVain >= restarts.mostInVain) return false;
    return stall.forMs >= (await this.dueMs(stall, scene, options, earlier?.usualMs));
  }

  /** When a stall is long enough to be a hang, if an earlier version passes in `usualMs`. */
  private async dueMs(stall: Stall, { doing, frames }: Scene, { changes }: TestOptions, usualMs = 0): Promise<number> {
    const work = await this.earlier.work();
    const runsWork = frames.some(({ file }) => work.some(({ path }) => path === file));
    if (frames.length === 0 || (doing === 'works' && !runsWork)) return Infinity;
    const isSameLoop = async (other: Case): Promise<boolean> => {
      const [own, known] = [frames[0], (await this.sceneOf(other.stall, {})).frames[0]];
      return own?.file === known?.file && own?.line === known?.line;
    };
    const mayShare = doing === 'spins' && stall.frames.length > 0 && !changes?.length;
    const isShared = mayShare && (await Promise.all(this.known.map(isSameLoop))).includes(true);
    // Whoever raises the test timeout has slow tests.
    const scale = this.earlier.patience * Math.max(1, this.project.repair.testTimeoutMs / defaultTestTimeoutMs);
    const leastMs = isShared ? Math.min(sameLoopMs, this.afterMs.spins) : scale * this.afterMs[doing];
    return Math.max(leastMs, timesUsual.toShow * usualMs);
  }

  /** What a stall that was stopped is, or what its next run has to show. */
  private async examine(stall: Stall, options: TestOptions, { presumption }: Seen): Promise<Case> {
    const { repair } = this.project;
    const earlier = this.cases.get(keyOf(stall));
    const scene = await this.sceneOf(stall, options);
    if (earlier?.state === 'unexplained' && !fillsMachine(stall)) {
      const presumed = await presumption?.of(stall, scene, earlier.wasSlow);
      if (!presumed) return { ...earlier, movesOn: true };
      const message = `${presumed.seen} It has not been seen to pass, so that is taken for a hang.`;
      repair.front.report({ kind: 'notice', message, remedies: [ifOnlySlow] });
      if (!options.changes?.length) addNote(repair, { kind: 'presumed-hang', message });
      return { stall: { ...stall, frames: presumed.frames }, state: 'hangs', isPresumed: !options.changes?.length };
    }
    if (earlier && (earlier.state !== 'suspected' || earlier.usualMs !== undefined))
      return { ...earlier, stall, state: 'hangs' };
    const isDue = async (usualMs?: number): Promise<boolean> =>
      isEating(stall, scene) || stall.forMs >= (await this.dueMs(stall, scene, options, usualMs));
    // The stack that came with the stop may show that it only takes its time.
    if (!earlier && !(await isDue())) return { stall, state: 'suspected' };

    const { usualMs, hasStalled } = await this.timing(stall, scene, options);
    if (usualMs !== undefined) return { stall, usualMs, state: (await isDue(usualMs)) ? 'hangs' : 'suspected' };
    const wait = `No earlier code shows how long it should take, so it runs again, for up to ${repair.testTimeoutMs / 1000} s.`;
    const remedies = presumption ? [] : [{ goal: 'If it hangs, to wait less', control: 'test-timeout' } as const];
    repair.front.report({ kind: 'notice', message: `${stillRunning(stall, scene.frames[0])} ${wait}`, remedies });
    return { stall, state: 'unexplained', wasSlow: hasStalled };
  }

  /** Whether the user's own code has used up the test timeout, and one stall most of that. */
  private isLastResort({ ending, stopped }: TestRun, stall: Stall, { changes, timeoutMs }: TestOptions): boolean {
    const { testTimeoutMs } = this.project.repair;
    const hadAllTime = ending === 'timed-out' && !stopped && (timeoutMs ?? Infinity) >= testTimeoutMs;
    return hadAllTime && !changes?.length && stall.forMs >= stall.beforeMs && !this.hangOf(stall);
  }

  /** With nothing to hold it against, a test hangs only if it spins or waits in the source. */
  private async hangsAtTimeout(stall: Stall, options: TestOptions): Promise<boolean> {
    const earlier = this.cases.get(keyOf(stall));
    const seen = { ...stall, frames: stall.frames.length > 0 ? stall.frames : (earlier?.stall.frames ?? []) };
    const scene = await this.sceneOf(seen, options);
    const mayCompare = scene.doing !== 'sleeps' && scene.frames.length > 0 && earlier?.state !== 'unexplained';
    const usualMs = earlier?.usualMs ?? (mayCompare ? (await this.timing(seen, scene, options)).usualMs : undefined);
    const isEndless = /spins|waits/.test(scene.doing) && seen.frames.some(({ file }) => !isTestPath(file));
    const hangs = usualMs === undefined ? isEndless : stall.forMs >= timesUsual.toShow * usualMs;
    if (hangs) this.cases.set(keyOf(stall), { stall: seen, usualMs, state: 'hangs' });
    else this.project.repair.front.report({ kind: 'notice', message: stillRunning(seen, scene.frames[0]) });
    return hangs;
  }

  private async timing(stall: Stall, scene: Scene, options: TestOptions): Promise<Timing> {
    const { repair } = this.project;
    const phase = options.changes?.length ? 'verify' : 'baseline';
    repair.phase(phase, `${stillRunning(stall, scene.frames[0])} Timing it on earlier code`);
    const timing = await this.earlier.timing(stall, options);
    repair.phase(phase, 'Running the tests again');
    return timing;
  }

  private async told(run: TestRun, stopped: Stall | undefined, options: TestOptions): Promise<TestRun> {
    for (const { id, status, durationMs = 0 } of options.coverage ? [] : run.tests) {
      const hang = status === 'passed' ? this.cases.get(id) : undefined;
      if (hang?.state === 'hangs') hang.usualMs = Math.max(hang.usualMs ?? 0, durationMs);
    }
    const hang = stopped && this.hangOf(stopped);
    if (!stopped || !hang) return run;
    if (!options.changes?.length && !hang.isPresumed) addNote(this.project.repair, stoppedAsHang);
    // A closer watch has named the test, and its neighbours need no longer share its short time.
    if (stopped.test && !hang.stall.test) {
      this.cases.delete(keyOf(hang.stall));
      this.cases.set(keyOf(stopped), { ...hang, stall: stopped });
    }
    const isKnownBetter = !options.changes?.length && (hang.isPresumed || stopped.frames.length === 0);
    const stall = isKnownBetter ? { ...stopped, frames: hang.stall.frames } : stopped;
    return withHangTold(run, stall, await this.sceneOf(stall, options));
  }

  private async sceneOf({ frames }: Stall, options: TestOptions): Promise<Scene> {
    const [{ codebase }, work] = [this.project, await this.earlier.work()];
    const patched = patchedBy(options, codebase);
    return sceneOf(frames, patched === codebase ? work : await workIn(patched, work), patched);
  }
}

function patchedBy({ changes = [] }: TestOptions, codebase: Codebase): Codebase {
  if (changes.length === 0) return codebase;
  return codebase.keeping(new Map(changes.map(({ path, after }) => [path, after && decodeSource(path, after).text])));
}

function patienceFor({ usualMs = 0 }: Case, { changes, patienceMs: given = 0, coverage }: TestOptions): number {
  if (!changes?.length) return Math.max(patienceMs.unpatched, timesUsual.onceShown * usualMs);
  // A traced run is of a patch that has passed, and is many times slower.
  const ofCandidate = Math.min(patienceMs.most, coverage ? Infinity : testsShareOfPatience * given);
  return Math.max(patienceMs.patched, ofCandidate, timesUsual.onceShown * usualMs);
}

function isEating({ grownBytes }: Stall, { doing, frames }: Scene): boolean {
  return frames.length > 0 && grownBytes > Math.min(mostGrowth.any, doing === 'spins' ? mostGrowth.spinning : Infinity);
}

/** To wait for the test timeout would take the machine down. */
function fillsMachine({ grownBytes }: Stall): boolean {
  return grownBytes > os.totalmem() / 2;
}
