import path from 'node:path';
import { describeSpin, isEndless, Spins, type Source } from '../runners/spins.js';
import { keyOf, stillRunning, type Stall, type Watch } from '../runners/stall.js';
import type { TestResult, TestRun } from '../runners/test-run.js';
import { decodeText } from '../workspace/decode.js';
import { runGit } from '../workspace/git.js';

interface Watched {
  root: string;
  /** The bytes that the tests run on. */
  read(file: string): Promise<Buffer | undefined>;
  /** False where the user has said how long the tests may take. */
  mayStop: boolean;
  onNotice(message: string): void;
}

/** Most tests have ended by then, and no source is read for them. */
const lookAfterMs = 2_000;
/** When the user hears of a test that is in one loop, and of any other. */
const tellAfterMs = { spin: 10_000, stall: 60_000 };

/**
 * Names the test that a run of `verify` is stuck in, and stops one that spins in a loop that is not committed yet.
 * Committed code gets the whole test timeout: a build server must not fail a test for being slow.
 */
export class VerifyWatch implements Watch {
  readonly isClose = false;
  readonly valuesAfterMs = tellAfterMs.spin;
  private readonly spins: Spins;
  private readonly told = new Set<string>();
  private longest: Stall | undefined;
  private hang: { stall: Stall; seen: string } | undefined;

  constructor(private readonly watched: Watched) {
    this.spins = new Spins(sourceOf(watched));
  }

  async judge(stall: Stall): Promise<'suspect' | undefined> {
    if (stall.forMs > (this.longest?.forMs ?? 0)) this.longest = stall;
    const spin = stall.forMs >= lookAfterMs ? await this.spins.look(stall) : undefined;
    const isNews = (spin?.forMs ?? 0) >= tellAfterMs.spin || stall.forMs >= tellAfterMs.stall;
    if (isNews && !this.told.has(keyOf(stall))) {
      this.told.add(keyOf(stall));
      this.watched.onNotice(stillRunning(stall, (spin ?? stall).frames[0]));
    }
    if (!spin?.isNew || !this.watched.mayStop || !isEndless(spin, stall)) return undefined;
    this.hang = { stall, seen: describeSpin(spin, stall) };
    return 'suspect';
  }

  onStop(): void {}

  /** Where a run that did not end was stuck. `isHang` says that this watch stopped it. */
  explain({ ending, durationMs }: TestRun): { message: string; test?: TestResult; isHang: boolean } | undefined {
    const { hang, longest } = this;
    if (ending === 'cancelled' && hang) {
      const test = hang.stall.test && { ...hang.stall.test, status: 'failed' as const };
      return { message: `${hang.seen} That is taken for a hang.`, test, isHang: true };
    }
    if (ending !== 'timed-out' || !longest || longest.forMs < durationMs / 2) return undefined;
    return { message: stillRunning(longest, longest.frames[0]), isHang: false };
  }
}

function sourceOf({ root, read }: Watched): Source {
  return {
    text: async (file) => decodeText((await read(file)) ?? Buffer.alloc(0)),
    async committedText(file) {
      // Asked in the file's own folder, git answers for a submodule too. A patch may have made that folder.
      const { dir, base } = path.parse(path.join(root, file));
      const shown = await runGit(dir, ['cat-file', 'blob', `HEAD:./${base}`]).catch(() => undefined);
      return shown && decodeText(shown.stdout);
    },
  };
}
