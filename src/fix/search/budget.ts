import { stoppable } from '../../workspace/pause.js';
import { longestTimerMs } from '../../workspace/process.js';
import { defaults } from '../defaults.js';
import type { Repair } from '../repair.js';
import type { TimeLimit } from '../time-limit.js';

/** Runs `work` on a repair's budget. Work that the end of the budget breaks off has simply ended. */
export async function withBudget(repair: Repair, work: (budget: Budget) => Promise<void>): Promise<void> {
  const budget = new Budget(repair);
  try {
    await work(budget);
  } catch (error) {
    const isOwn = budget.signal.aborted && error === budget.signal.reason;
    if (!isOwn && !repair.limit.threw(error)) throw error;
  } finally {
    budget.end();
  }
}

/**
 * The time and the model calls that a search may use. Under a user's limit, it has what the proof leaves of that.
 * Otherwise it has the default, from its making.
 */
export class Budget {
  readonly timeLimitMs: number;
  readonly maxCalls: number;
  readonly seed: number;
  /** The time limit, a stop or a cancel. It also ends a reply that is still being written. */
  readonly signal: AbortSignal;
  private deadline = 0;
  private timer: NodeJS.Timeout | undefined;
  private readonly ending = new AbortController();
  private readonly limit: TimeLimit;

  constructor({ request, limit, signal, front: { stopSearch } }: Repair) {
    this.limit = limit;
    this.timeLimitMs = limit.givenMs === undefined ? defaults.timeLimitMs : Math.min(limit.searchMs, longestTimerMs);
    this.maxCalls = request.maxCalls ?? defaults.maxCalls;
    this.seed = request.seed ?? defaults.seed;
    this.signal = AbortSignal.any([signal, this.ending.signal, ...(stopSearch ? [stopSearch] : [])]);
    this.endIn(this.timeLimitMs);
  }

  get leftMs(): number {
    return Math.max(0, this.deadline - Date.now());
  }

  /** For work that computes: each `pause` in it throws once the budget is spent. */
  stoppable<T>(work: () => Promise<T>): Promise<T> {
    return stoppable(this.signal, work);
  }

  /** Only a user's limit breaks `work` off. Without one, it costs at most `share` of the time that was left. */
  async charging<T>(share: number, work: () => Promise<T>): Promise<T> {
    const leastLeftMs = this.leftMs * (1 - share);
    clearTimeout(this.timer);
    try {
      return await work();
    } finally {
      this.endIn(Math.min(Math.max(this.leftMs, leastLeftMs), this.limit.searchMs));
    }
  }

  end(): void {
    clearTimeout(this.timer);
    this.ending.abort();
  }

  private endIn(ms: number): void {
    clearTimeout(this.timer);
    this.deadline = Date.now() + ms;
    this.timer = setTimeout(() => this.end(), ms).unref();
  }
}
