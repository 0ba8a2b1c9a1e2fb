import { once } from 'node:events';
import { ModelFault, type Model } from '../../model/model.js';
import { stoppable } from '../../workspace/pause.js';
import { UserError } from '../../workspace/user-error.js';
import { Attempts } from './evaluate.js';
import { prepareBrief, type Footing } from './context.js';
import { Clock } from './clock.js';
import { defaults } from '../defaults.js';
import { readFailures } from '../failure.js';
import { Findings } from './progress.js';
import type { Problem } from '../problem.js';
import { MeteredModel } from '../propose/metered-model.js';
import type { Batch, Brief, Draft, Fate, Turn } from '../propose/proposer.js';
import { proposers } from '../propose/proposers.js';
import { unmasked } from '../propose/unmask.js';
import type { ProposerName } from '../request.js';
import { Schedule } from './schedule.js';

/** Once a patch has passed that may only fit the tests, the search goes on this much longer. */
const secondLook = { batches: 4, ms: 45_000 };
/** With the model out of reach the user is waiting to hear of it, so `rules` goes on only this much longer. */
const withoutModelMs = 15_000;

/** Tries drafts until one is proved or the budget ends. `model` settles once the model is loaded, or cannot be had. */
export async function search(problem: Problem, model: Promise<Model | UserError> | undefined): Promise<Findings> {
  const { run, judge, codebase, failures } = problem;
  const findings = new Findings(run.request.seenPatches ?? []);
  const searching = new Search(problem, findings, model);
  let footing: Footing | undefined = { codebase, run: judge.baseline.run, red: judge.baseline.targets, failures };
  try {
    while (footing) footing = await searching.from(footing);
  } catch (error) {
    if (!searching.wasStoppedBy(error)) throw error;
  } finally {
    searching.clock?.stop();
  }
  return findings;
}

class Search {
  clock: Clock | undefined;
  private readonly schedule: Schedule;
  private metered: MeteredModel | undefined;
  /** `rewrite` alone can make a larger change, so no patch ends the search before its first turn. */
  private owesRewrite: boolean;
  private closing: { batches: number; deadline: number } | undefined;

  constructor(
    private readonly problem: Problem,
    private readonly findings: Findings,
    private readonly model: Promise<Model | UserError> | undefined,
  ) {
    this.schedule = new Schedule(() => this.metered?.callsLeft ?? this.maxCalls, this.timeLimitMs);
    this.owesRewrite = this.chosen.some(([name]) => name === 'rewrite');
  }

  /** Gives the next footing where a partial patch is worth building on. */
  async from(footing: Footing): Promise<Footing | undefined> {
    const { findings, problem, schedule } = this;
    const briefing = await prepareBrief(problem, footing, () => this.startClock().signal);
    const attempts = new Attempts(problem, footing, briefing, findings, this.startClock());
    const kept = findings.partial;
    const batches = new Map(this.chosen.map(([name]) => [name, this.batchesOf(name, briefing.brief)]));

    schedule.open([...batches.keys()]);
    for (let next = schedule.take(); next && !this.isOver(briefing.brief); next = schedule.take()) {
      const { name, turn } = next;
      if (await this.work(name, await batches.get(name)?.(turn), attempts, briefing.brief)) schedule.requeue(name);
      if (name === 'rewrite') this.owesRewrite = false;
      // The model gets its turn on the untouched code first: a partial patch from a template may be luck.
      if (findings.partial !== kept && !this.owesRewrite && findings.proposals.length === 0) break;
    }
    if (findings.proposals.length === 0 && findings.partial === kept) await attempts.retrySlow();
    findings.unloaded.push(...attempts.blindSpots.unloaded);
    findings.hasSuspects = briefing.brief.suspects.length > 0;
    return findings.partial === kept || findings.proposals.length > 0 || this.isOver(briefing.brief)
      ? undefined
      : this.footingOnPartial();
  }

  /** Whether the error is only the end of the budget, met in the middle of planning. */
  wasStoppedBy(error: unknown): boolean {
    const signal = this.clock?.signal;
    return signal?.aborted === true && error === signal.reason && !this.problem.run.front.cancel.aborted;
  }

  /** Tries one batch, and says whether it held any draft. */
  private async work(name: ProposerName, batch: Batch | undefined, attempts: Attempts, brief: Brief): Promise<boolean> {
    const announce = (): void =>
      this.problem.run.phase('propose', `Attempt ${attempts.nextNumber}: ${activities[name]}`);
    const next = async (fate?: Fate): Promise<IteratorResult<Draft, void> | undefined> =>
      batch && stoppable(this.startClock().signal, () => (fate ? batch.next(fate) : batch.next()));
    let drafts = 0;
    try {
      if (batch) announce();
      let askedAt = Date.now();
      for (let step = await next(); step && !step.done; drafts++) {
        const draftedAt = Date.now();
        const draft = await unmasked(step.value, brief.codebase, this.problem.run.sandbox.mask);
        const fate = await attempts.make(name, draft);
        this.schedule.charge(name, { draftMs: draftedAt - askedAt, testMs: Date.now() - draftedAt }, fate);
        askedAt = Date.now();
        if (!fate || this.mustStop(brief) || this.findings.hasSoundFix) return true;
        if (name === 'retype' && !step.value.minor) announce();
        step = await next(fate);
      }
    } catch (error) {
      if (!(error instanceof ModelFault)) throw error;
      this.loseModel(error);
    } finally {
      if (this.closing) this.closing.batches--;
    }
    return drafts > 0;
  }

  private isOver(brief: Brief): boolean {
    if (this.findings.proposals.length > 0)
      this.closing ??= { batches: secondLook.batches, deadline: Date.now() + secondLook.ms };
    const isSettled = this.findings.hasSoundFix || (this.closing !== undefined && this.closing.batches <= 0);
    return this.mustStop(brief) || (isSettled && !this.owesRewrite);
  }

  private mustStop({ suspects }: Brief): boolean {
    const lookedEnough = !this.owesRewrite && Date.now() > (this.closing?.deadline ?? Infinity);
    return (
      this.startClock().signal.aborted || this.findings.flaky !== undefined || suspects.length === 0 || lookedEnough
    );
  }

  private batchesOf(name: ProposerName, brief: Brief): (turn: Turn) => Promise<Batch | undefined> {
    const proposer = this.chosen.find(([other]) => other === name)?.[1];
    let next = proposer?.needsModel === false ? proposer.start(brief) : undefined;
    return async (turn) => {
      if (!proposer?.needsModel) return next?.(turn);
      const model = await this.awaitModel();
      return model && (next ??= proposer.start(brief, model))(turn);
    };
  }

  private async awaitModel(): Promise<MeteredModel | undefined> {
    const { request, front, phase, sandbox } = this.problem.run;
    if (this.metered || this.findings.modelFault) return this.findings.modelFault ? undefined : this.metered;
    const clock = this.startClock();
    phase('propose', 'Waiting for the model');
    const stopped = clock.signal.aborted ? undefined : once(clock.signal, 'abort').then(() => undefined);
    const model = await Promise.race([this.model, stopped]);
    if (model instanceof UserError) this.loseModel(model);
    else if (model) {
      const allowance = {
        signal: clock.signal,
        get deadline(): number {
          return clock.deadline;
        },
        maxCalls: this.maxCalls,
        seed: request.seed ?? defaults.seed,
      };
      this.metered = new MeteredModel(model, allowance, (event) => front.report(event), sandbox.mask);
    }
    return this.metered;
  }

  private loseModel(fault: UserError): void {
    this.findings.modelFault = fault;
    this.owesRewrite = false;
    this.closing = { batches: Infinity, deadline: Date.now() + withoutModelMs };
  }

  /** The time limit bounds the search alone, so it starts after the baseline and the runs that sample coverage. */
  private startClock(): Clock {
    const { cancel, stopSearch } = this.problem.run.front;
    return (this.clock ??= new Clock(this.timeLimitMs, stopSearch ? [cancel, stopSearch] : [cancel]));
  }

  private async footingOnPartial(): Promise<Footing | undefined> {
    if (!this.findings.partial) return undefined;
    const { candidate, verdict } = this.findings.partial;
    const codebase = this.problem.codebase.keeping(candidate.texts);
    const failures = await readFailures(codebase, verdict.run, verdict.red, this.problem.protection.isTest);
    return { codebase, run: verdict.run, red: verdict.red, failures };
  }

  private get timeLimitMs(): number {
    return Math.min(this.problem.run.request.timeLimitMs ?? defaults.timeLimitMs, 2 ** 31 - 1);
  }

  private get maxCalls(): number {
    return this.problem.run.request.maxCalls ?? defaults.maxCalls;
  }

  private get chosen(): typeof proposers {
    return proposers.filter(([name]) => this.problem.run.request.proposers?.includes(name) ?? true);
  }
}

const activities: Record<ProposerName, string> = {
  rules: 'trying one-line repairs',
  rewrite: 'the model is rewriting the code',
  retype: 'the model is retyping a line',
};
