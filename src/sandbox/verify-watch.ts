import { keyOf, stillRunning, type Stall, type Watch } from '../runners/stall.js';
import type { TestRun } from '../runners/test-run.js';

/** Few tests take this long, and the user can then cancel. */
const tellAfterMs = 20_000;

/** Names the test that a run of `verify` is stuck in. It stops none: a verdict must not fail a test for being slow. */
export class VerifyWatch implements Watch {
  readonly isClose = false;
  private readonly told = new Set<string>();
  private longest: Stall | undefined;

  constructor(private readonly onNotice: (message: string) => void) {}

  async judge(stall: Stall): Promise<undefined> {
    if (stall.forMs > (this.longest?.forMs ?? 0)) this.longest = stall;
    if (stall.forMs < tellAfterMs || this.told.has(keyOf(stall))) return;
    this.told.add(keyOf(stall));
    this.onNotice(stillRunning(stall, stall.frames[0]));
  }

  onStop(): void {}

  /** Where a run that timed out spent most of its time, if that was in one test. */
  explain({ ending, durationMs }: TestRun): string | undefined {
    const { longest } = this;
    if (ending !== 'timed-out' || !longest || longest.forMs < durationMs / 2) return undefined;
    return stillRunning(longest, longest.frames[0]);
  }
}
