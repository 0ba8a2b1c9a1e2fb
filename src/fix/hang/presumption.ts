import { describeSpin, isEndless, Spins } from './spins.js';
import { keyOf, stillRunning, type StackFrame, type Stall } from '../../runners/stall.js';
import type { Codebase } from '../codebase.js';
import { changedRows, type Work } from '../diagnose/work.js';
import type { Scene } from './scene.js';

/** Why a stall is taken for a hang, and where. */
export interface Presumed {
  seen: string;
  frames: StackFrame[];
}

/** What is not seen to spin gets so many times as long. */
const timesIfUnseen = 2;

/** Judges the stalls of one run that no earlier version explains: a new test's, or one that hung there too. */
export class Presumption {
  private readonly spins: Spins;
  /** The stack that each stall was last seen with, and how old the stall was as that began. */
  private readonly stacks = new Map<string, { stack: string; sinceMs: number }>();

  /** `running` is the codebase with the run's patch, and `work` all that is uncommitted. */
  constructor(
    running: Codebase,
    codebase: Codebase,
    private readonly work: Work,
    private readonly afterMs: number,
  ) {
    this.spins = new Spins({
      text: (path) => running.text(path),
      committedText: async (path) => {
        const changed = work.find((one) => one.path === path);
        return changed ? changed.old : codebase.text(path);
      },
    });
  }

  /** It has to be shown every look at the stall. `wasSlow` says that the test stalls on an earlier version too. */
  async of(stall: Stall, { doing, frames }: Scene, wasSlow = false): Promise<Presumed | undefined> {
    const spin = await this.spins.look(stall);
    if (spin && isEndless(spin, stall, this.afterMs)) return { seen: describeSpin(spin, stall), frames: spin.frames };

    const [place, stillMs] = [frames[0], this.stillMs(stall)];
    if (!place || wasSlow || stillMs < Math.max(timesIfUnseen * this.afterMs, stall.beforeMs)) return undefined;
    if (!changedRows(this.work, place.file).has(place.line - 1)) return undefined;
    if (stall.frames.length === 0 && doing === 'spins') {
      const loop = `Your change has a loop with no set end, at ${place.file}:${place.line}.`;
      return { seen: `${stillRunning(stall)} ${loop}`, frames: [] };
    }
    const isBlocked = doing === 'waits' && !spin && !stall.isStackOld && stall.frames.length > 0;
    return isBlocked ? { seen: stillRunning(stall, place), frames } : undefined;
  }

  /** For how long neither its stack nor a variable on it has changed. */
  private stillMs(stall: Stall): number {
    const [last, stack] = [this.stacks.get(keyOf(stall)), JSON.stringify(stall.frames)];
    const sinceMs = last?.stack === stack ? Math.min(last.sinceMs, stall.forMs) : stall.forMs;
    this.stacks.set(keyOf(stall), { stack, sinceMs });
    return stall.forMs - sinceMs;
  }
}
