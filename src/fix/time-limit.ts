import { longestTimerMs } from '../workspace/process.js';
import type { Remedy } from '../workspace/remedy.js';

/** For what lies outside the clock: starting the program, and removing the sandbox. */
const windDown = { mostMs: 500, share: 1 / 20 };
/** A slow copy must not cost a short limit its search. */
const mostRemovalShare = 1 / 10;
/** A first run may include a cold build, so what it foretells of a proof must not take all of the search's time. */
const mostReservedShare = 1 / 2;

/** How often a cut-off looks whether the clock runs again. */
const recheckMs = 200;

export const raiseTimeLimit: Remedy = { goal: 'To allow more time', control: 'time-limit' };

/** The limit that a user gives, on the whole of a repair. Its clock runs from its making. Without one, it never ends. */
export class TimeLimit {
  private readonly ending = new AbortController();
  readonly signal = this.ending.signal;
  private deadline = Infinity;
  private reservedMs = 0;
  private isStopped = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(readonly givenMs?: number) {
    if (givenMs !== undefined) this.endIn(givenMs - Math.min(windDown.mostMs, windDown.share * givenMs));
  }

  /** The subject of a sentence, without its article. */
  get name(): string {
    return `time limit of ${(this.givenMs ?? Infinity) / 1000} s`;
  }

  get leftMs(): number {
    return Math.max(0, this.deadline - Date.now());
  }

  /** What is left before a search has to stop, so that what it has found can still be proved. */
  get searchMs(): number {
    return Math.max(0, this.leftMs - this.reservedMs);
  }

  /** None is kept for the suite: a patch that comes too late for it is still offered, as unproved. */
  reserveForProof(proofMs: number): void {
    this.reservedMs = Math.min(proofMs, mostReservedShare * this.leftMs);
  }

  /** A sandbox takes about as long to remove as it took to make, and that comes after the limit's signal. */
  async makingSandbox<T>(make: () => Promise<T>): Promise<T> {
    const { leftMs, givenMs } = this;
    const made = await make();
    if (givenMs !== undefined) this.endIn(this.leftMs - Math.min(leftMs - this.leftMs, mostRemovalShare * givenMs));
    return made;
  }

  /** For a run that must leave `reservedMs`, and may take `share` of the rest. Nothing, where there is no limit. */
  cutOff(reservedMs: number, share = 1): AbortSignal | undefined {
    if (this.givenMs === undefined) return undefined;
    const cutting = new AbortController();
    const leftAtCut = this.leftMs - share * (this.leftMs - reservedMs);
    const check = (): void => {
      const waitMs = this.isStopped ? recheckMs : this.leftMs - leftAtCut;
      if (waitMs > 0) setTimeout(check, Math.min(waitMs, longestTimerMs)).unref();
      else cutting.abort();
    };
    check();
    return cutting.signal;
  }

  /** Whether `error` is how the limit broke some work off. */
  threw(error: unknown): boolean {
    return this.signal.aborted && error === this.signal.reason;
  }

  /** Nothing, where the limit breaks `work` off or has passed already. */
  async ifInTime<T>(work: () => Promise<T>): Promise<T | undefined> {
    try {
      this.signal.throwIfAborted();
      return await work();
    } catch (error) {
      if (this.threw(error)) return undefined;
      throw error;
    }
  }

  /** The clock stands still while a person is asked. */
  async waitingFor<T>(answer: Promise<T>): Promise<T> {
    const { leftMs } = this;
    this.dispose();
    this.isStopped = true;
    try {
      return await answer;
    } finally {
      this.isStopped = false;
      if (this.givenMs !== undefined) this.endIn(leftMs);
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
  }

  private endIn(ms: number): void {
    clearTimeout(this.timer);
    this.deadline = Date.now() + ms;
    this.timer = setTimeout(() => this.ending.abort(), Math.min(ms, longestTimerMs)).unref();
  }
}
