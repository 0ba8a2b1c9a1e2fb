import { once } from 'node:events';
import { ModelFault, type Model } from '../../model/model.js';
import type { Candidate } from '../candidate.js';
import type { Repair } from '../repair.js';
import { MeteredModel } from '../propose/metered-model.js';
import type { Proposer, TakeTurn } from '../propose/proposer.js';
import { nextNumber, ranOutOfTime, type Attempt, type TimedCandidate } from './attempt.js';
import { attemptsOn, type Context } from './context.js';
import { joinedWithPartial } from './partials.js';
import type { Turn } from './schedule.js';

/** With the model out of reach the user is waiting to hear of it, so the search goes on only this much longer. */
const withoutModelMs = 15_000;

/** Runs the proposers, and holds what they keep between turns: their own plans, and the model. */
export class Turns {
  /** Why the model could not be had, or dropped out. Proposers that need it then have no more candidates. */
  modelFault: ModelFault | undefined;
  private givesUpAt = Infinity;
  private model: MeteredModel | undefined;
  private readonly retried = new Set<Attempt>();
  private readonly started = new Map<Proposer, { suspects: Context['suspects']; takeTurn: TakeTurn }>();

  constructor(
    private readonly repair: Repair,
    readonly proposers: readonly Proposer[],
    /** The model, which may still be loading. */
    private readonly loading?: Promise<Model>,
  ) {}

  /**
   * The candidates of one turn: the proposer's own, and after any that mends other targets than the best partial patch,
   * the two joined. The caller adds each one's attempt to `attempts`, from where the proposer is given it.
   */
  async *take(turn: Turn, context: Context, attempts: readonly Attempt[]): AsyncGenerator<TimedCandidate> {
    if (turn.retry) return yield { ...turn.retry, proposeMs: 0 };
    try {
      const takeTurn = await this.start(turn, context);
      if (takeTurn) yield* this.candidatesOf(takeTurn, turn, context, attempts);
    } catch (error) {
      if (!(error instanceof ModelFault)) throw error;
      this.modelFault = error;
      this.givesUpAt = Date.now() + withoutModelMs;
    }
  }

  private async *candidatesOf(
    takeTurn: TakeTurn,
    turn: Turn,
    context: Context,
    attempts: readonly Attempt[],
  ): AsyncGenerator<TimedCandidate> {
    const { record, phase } = this.repair;
    const deadline = Math.min(Date.now() + turn.ms, this.givesUpAt);
    const lastCall = record.model.calls + turn.calls;
    const isOver = (): boolean => Date.now() > deadline || record.model.calls >= lastCall;
    const candidates = takeTurn(isOver);
    let last: { candidate: Candidate; attempt: Attempt } | undefined;
    for (;;) {
      if (!last?.candidate.isMinor) phase('propose', `Attempt ${nextNumber(attempts)}: ${turn.proposer.activity}`);
      const askedAt = Date.now();
      const next = await context.budget.stoppable(() => (last ? candidates.next(last.attempt) : candidates.next()));
      if (next.done) return yield* this.putOff(turn, attemptsOn(context, attempts), isOver);
      yield { ...next.value, proposeMs: Date.now() - askedAt };
      last = { candidate: next.value, attempt: attempts.at(-1) as Attempt };

      const joined = await joinedWithPartial(context, attempts);
      if (joined) yield { texts: joined, isMinor: true, proposeMs: 0 };
    }
  }

  /** Once a proposer has no others, those that the filter did not wait for get all the time of an ordinary run. */
  private *putOff(turn: Turn, attempts: readonly Attempt[], isOver: () => boolean): Generator<TimedCandidate> {
    for (const attempt of attempts) {
      const { proposer, patienceMs, texts } = attempt;
      const wasPutOff = proposer === turn.proposer.name && ranOutOfTime(attempt) && patienceMs < turn.patienceMs;
      if (!wasPutOff || !texts || this.retried.has(attempt) || isOver()) continue;
      this.retried.add(attempt);
      yield { texts, proposeMs: 0 };
    }
  }

  private async start({ proposer: policy }: Turn, context: Context): Promise<TakeTurn | undefined> {
    const proposer = this.proposers.find((one) => one === policy);
    if (!proposer || (proposer.calls && this.modelFault) || Date.now() > this.givesUpAt) return undefined;
    const earlier = this.started.get(proposer);
    if (earlier?.suspects === context.suspects) return earlier.takeTurn;
    const takeTurn = proposer.calls ? proposer.start(context, await this.awaitModel(context)) : proposer.start(context);
    this.started.set(proposer, { suspects: context.suspects, takeTurn });
    return takeTurn;
  }

  private async awaitModel({ budget, codebase }: Context): Promise<MeteredModel> {
    if (this.model) return this.model;
    const { front, sandbox, phase } = this.repair;
    phase('propose', 'Waiting for the model');
    budget.signal.throwIfAborted();
    const model = await Promise.race([this.loading, once(budget.signal, 'abort').then(() => undefined)]);
    if (!model) throw budget.signal.reason;
    this.model = new MeteredModel(model, budget, front.report, codebase.secrets.besides(sandbox.mask));
    return this.model;
  }
}
