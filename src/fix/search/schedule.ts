import type { Fate, Turn } from '../propose/proposer.js';
import type { ProposerName } from '../request.js';

const turnMs: Record<ProposerName, number> = { rules: 10_000, rewrite: Infinity, retype: 20_000 };
const callsPerTurn = 40;
/** Where calls are few, they are kept for `rewrite`, which alone can make a large change, unless it only copies. */
const callsKeptForRewrite = 9;

/** A model that rewrites in less than this is quick enough to have every turn. */
const quickRewriteMs = 8_000;

/**
 * Whose turn it is. Proposers go round in their order, and one that has had more than its share sits a round out:
 * `rules` while a quick model has had little time, and a slow `rewrite` until `retype` has caught up.
 */
export class Schedule {
  private readonly spentMs: Record<ProposerName, number> = { rules: 0, rewrite: 0, retype: 0 };
  private waiting: ProposerName[] = [];
  private rewrites = 0;
  private isCopying = false;
  private owesRetype = true;
  private copiesInARow = 0;
  private rewriteTestMs = 0;

  constructor(
    private readonly callsLeft: () => number,
    private readonly timeLimitMs = Infinity,
  ) {}

  /** Starts a round with these proposers. What they have spent so far still counts. */
  open(names: readonly ProposerName[]): void {
    this.waiting = [...names];
    this.owesRetype = true;
  }

  /** The proposer has no further turn unless it is given to `requeue`. */
  take(): { name: ProposerName; turn: Turn } | undefined {
    const name = this.waiting.find((one) => !this.sitsOut(one)) ?? this.waiting[0];
    if (!name) return undefined;
    const index = this.waiting.indexOf(name);
    this.waiting = [...this.waiting.slice(index + 1), ...this.waiting.slice(0, index)];
    // Under a short limit, one turn must not take all of the time.
    const deadline = Date.now() + Math.min(turnMs[name], this.timeLimitMs / 4);
    const lastCall =
      this.callsLeft() - Math.min(callsPerTurn, Math.max(Math.ceil(this.callsLeft() / 6), this.spareCalls));
    if (name === 'retype') this.owesRetype = false;
    return {
      name,
      turn: { isOver: () => Date.now() > deadline || (name === 'retype' && this.callsLeft() <= lastCall) },
    };
  }

  requeue(name: ProposerName): void {
    this.waiting.push(name);
  }

  /** A rewrite's tests are not held against it: they are slow where it came close. */
  charge(name: ProposerName, { draftMs, testMs }: { draftMs: number; testMs: number }, fate?: Fate): void {
    this.spentMs[name] += draftMs + (name === 'rewrite' ? 0 : testMs);
    if (name !== 'rewrite') return;
    this.rewrites++;
    this.rewriteTestMs += testMs;
    this.copiesInARow = fate?.result === 'unchanged' ? this.copiesInARow + 1 : 0;
    this.owesRetype ||= this.copiesInARow > 1;
    this.isCopying = fate?.isInert === true || fate?.result === 'unchanged' || fate?.result === 'repeat';
  }

  private sitsOut(name: ProposerName): boolean {
    const { rules, rewrite, retype } = this.spentMs;
    if (name === 'rules') return rules > turnMs.rules / 2 + 0.6 * (rewrite + this.rewriteTestMs + retype);
    if (name === 'retype') return !this.owesRetype && this.spareCalls <= 0;
    const isSlow = rewrite > this.rewrites * quickRewriteMs;
    const hasRival = this.waiting.includes('retype') && !this.sitsOut('retype');
    return isSlow && hasRival && rewrite * (this.isCopying ? 5 : 1.5) > retype;
  }

  private get spareCalls(): number {
    return this.callsLeft() - (this.waiting.includes('rewrite') ? callsKeptForRewrite : 0);
  }
}
