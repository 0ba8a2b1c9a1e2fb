/** The search's time limit. It runs from its making. */
export class Clock {
  /** Ends the search, and with it any reply that is still being written. */
  readonly signal: AbortSignal;
  deadline = 0;
  private readonly ending = new AbortController();
  private timer: NodeJS.Timeout | undefined;

  constructor(limitMs: number, stops: AbortSignal[]) {
    this.signal = AbortSignal.any([...stops, this.ending.signal]);
    this.set(limitMs);
  }

  /** Charges a proof half of the time that is left at most, so that one wrong patch in a slow suite is not the last. */
  async sparing<T>(proof: () => Promise<T>): Promise<T> {
    const leftMs = this.deadline - Date.now();
    clearTimeout(this.timer);
    try {
      return await proof();
    } finally {
      this.set(Math.max(this.deadline - Date.now(), leftMs / 2));
    }
  }

  stop(): void {
    clearTimeout(this.timer);
    this.ending.abort();
  }

  private set(leftMs: number): void {
    this.deadline = Date.now() + leftMs;
    this.timer = setTimeout(() => this.stop(), Math.max(0, leftMs)).unref();
  }
}
