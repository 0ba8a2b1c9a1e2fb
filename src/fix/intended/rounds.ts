import { isTypeError } from '../../runners/test-run.js';
import { count } from '../../workspace/wording.js';
import type { Codebase } from '../codebase.js';
import type { Problem } from '../problem.js';
import type { AttemptResult } from '../result.js';
import type { Budget } from '../search/budget.js';
import type { MeantChange } from './change.js';
import { Probes } from './probes.js';
import { keyOf, type Sources, type Step } from './sources.js';
import { planFor, standingAfter, type Standing } from './standing.js';
import { rowAfter, updated, type Symptom, type Update } from './update.js';
import { mismatchesIn, rowLabelIn } from './values/mismatches.js';
import { readPrinted } from './values/printed.js';

/** The name under which its attempts are listed. */
export const updater = 'update';

/** A test stops at its first failing assertion, so it takes a round for each. Beyond this, the rounds go in a circle. */
const mostRounds = 80;
/** Against the tests' time before the change. An update does not make them slower. */
const patience = { leastMs: 30_000, slowdown: 5 };

/** Updates the red tests, runs them, keeps what helped, and goes on from there. */
export class Rounds {
  /** Absent until the first has been read. */
  standing: Standing | undefined;
  /** False where the time or the rounds ran out first. */
  hasNoMore = false;
  private readonly kept: Update[] = [];
  /** Several updates together have stopped the tests from loading, so each now gets a run of its own. */
  private isCareful = false;
  /** How things stood before each round, how many updates had been kept, and the tests that got tentative ones. */
  private readonly history: { from: Standing; kept: number; ids: string[] }[] = [];
  /** The tests that stayed red after tentative updates, each with what stopped it. They stay as written. */
  readonly abandoned = new Map<string, Symptom>();
  private readonly probes = new Probes();
  private readonly plan;

  constructor(
    private readonly problem: Problem,
    private readonly change: MeantChange,
    private readonly sources: Sources,
    private readonly budget: Budget,
  ) {
    this.plan = planFor(problem.repair.plan, 'values');
  }

  /** What may be offered: no tentative update of a test that is still red. */
  get settled(): Standing | undefined {
    return this.history[this.firstUnsettled()]?.from ?? this.standing;
  }

  /** The updates that `settled` holds. */
  get settledUpdates(): Update[] {
    return this.kept.slice(0, this.history[this.firstUnsettled()]?.kept);
  }

  async run(): Promise<void> {
    const { problem, change, sources } = this;
    const { run } = problem.judge.baseline;
    let standing = await standingAfter(run, problem.codebase, change.outdated, { problem, change });
    for (let round = 0; standing.symptoms.length > 0 && round < mostRounds; round++) {
      this.standing = standing;
      if (standing.loads && (await this.probes.widen(standing.symptoms, standing.codebase)))
        standing = await this.probed(standing);
      const open = { ...standing, symptoms: standing.symptoms.filter(({ id }) => !this.abandoned.has(id)) };
      const read = await sources.read(open, this.isCareful);
      // The baseline cuts long values short.
      if (read.length === 0 && standing.run === run && standing.loads)
        standing = await this.test(standing.codebase, standing);
      else {
        const steps = read.length > 0 ? read : await sources.ask(open, (why) => void this.report('refused', why));
        const next = steps.length > 0 ? await this.take(steps, standing) : this.takeBack(standing);
        this.hasNoMore = !next;
        if (!next) return;
        standing = next;
      }
      this.standing = standing;
    }
  }

  private firstUnsettled(): number {
    return this.history.findIndex(({ ids }) => this.standing?.symptoms.some(({ id }) => ids.includes(id)));
  }

  /** Goes back to before the first update that cannot be offered, so that the other tests get theirs without it. */
  private takeBack({ symptoms }: Standing): Standing | undefined {
    const index = this.firstUnsettled();
    const undone = index < 0 ? [] : this.history.splice(index);
    const [first] = undone;
    if (!first) return undefined;
    for (const symptom of symptoms.toReversed())
      if (undone.some(({ ids }) => ids.includes(symptom.id))) this.abandoned.set(symptom.id, symptom);
    this.kept.length = first.kept;
    this.sources.forget();
    this.probes.forget();
    return first.from;
  }

  private async probed(from: Standing): Promise<Standing> {
    this.problem.repair.phase('diagnose', 'Running the red tests to learn the values that they get');
    const next = await this.test(from.codebase, from);
    if (next.loads && next.red.length === from.red.length) return next;
    this.probes.turnOff();
    return this.test(from.codebase, from);
  }

  private async take(steps: Step[], from: Standing): Promise<Standing> {
    const updates = steps.map(({ update }) => update);
    this.problem.repair.phase(
      'verify',
      `Attempt ${this.problem.repair.record.attempts.length + 1}: running the updated tests`,
    );
    const next = await this.test(await updated(from.codebase, updates), from);
    const isWorse = (from.loads && !next.loads) || next.run.ending !== 'exited';
    if (isWorse && steps.length > 1) {
      this.isCareful = true;
      return from;
    }

    const helpful: Update[] = [];
    for (const step of steps) {
      const ended = await Promise.all(step.symptoms.map((one) => hasEnded(one, step.update, updates, from, next)));
      this.sources.note(step, !isWorse && ended.includes(true));
      if (!isWorse && ended.includes(true)) helpful.push(step.update);
    }
    const result = next.symptoms.length === 0 && next.loads ? 'passed' : helpful.length > 0 ? 'partial' : 'still-red';
    const left = next.loads ? `${count(next.red.length, 'test')} to go` : 'The tests do not load';
    await this.report(result, result === 'passed' ? 'The updated tests pass' : left, next);
    if (helpful.length === 0) return from;
    const standing =
      helpful.length === steps.length ? next : await this.test(await updated(from.codebase, helpful), from);
    const tentative = steps.filter(({ update }) => helpful.includes(update) && update.isTentative);
    const ids = tentative.flatMap(({ symptoms }) => symptoms.map(({ id }) => id));
    this.history.push({ from, kept: this.kept.length, ids });
    this.kept.push(...helpful);
    return standing;
  }

  private async test(codebase: Codebase, { red, loads }: Standing): Promise<Standing> {
    const {
      problem,
      change,
      plan,
      budget: { signal },
    } = this;
    const { needsSuite, run: baseline } = problem.judge.baseline;
    const only = loads && !needsSuite && red.length > 0 && red.every(({ rerun }) => rerun) ? red : undefined;
    const timeoutMs = Math.max(
      patience.leastMs,
      patience.slowdown * Math.max(baseline.durationMs, change.before.durationMs),
    );
    const changes = await codebase.changes(await this.probes.texts(codebase));
    const types = change.outdated.some(isTypeError) ? 'too' : undefined;
    const run = await problem.repair.test({ changes, only, plan, types, signal, timeoutMs, isTakenAsRed: () => true });
    signal.throwIfAborted();
    return standingAfter(run, codebase, only ?? change.outdated, { problem, change });
  }

  private async report(result: AttemptResult, detail: string, tried?: Standing): Promise<void> {
    const { record, front } = this.problem.repair;
    const attempt = { number: record.attempts.length + 1, proposer: updater, result, detail, usedFeedback: false };
    record.attempts.push(attempt);
    const changes = tried ? await tried.codebase.changes(tried.codebase.kept) : [];
    front.report({ kind: 'attempt', attempt, changes, output: tried?.run.output ?? '' });
  }
}

/** `all` are the updates that were tried together, which move each other's rows. */
async function hasEnded(
  symptom: Symptom,
  update: Update,
  all: Update[],
  from: Standing,
  next: Standing,
): Promise<boolean> {
  const [frame] = symptom.frames;
  const label = rowLabelIn(symptom.text);
  const isOfRow = (text: string): boolean => label === undefined || (rowLabelIn(text) ?? label) === label;
  const own = next.symptoms.filter(
    ({ id, frames, text }) => id === symptom.id && frames[0]?.path === frame?.path && isOfRow(text),
  );
  const row = frame && (await rowAfter(frame, from.codebase, all));
  const here = own.filter(({ frames }) => frames[0]?.row === row);
  const expecting = (symptoms: Symptom[]): number =>
    symptoms.filter(({ text }) =>
      mismatchesIn(text).some(({ sides }) => sides.some((side) => readPrinted(side).source === update.outdates)),
    ).length;
  const earlier = from.symptoms.filter(({ id, frames }) => id === symptom.id && frames[0]?.row === frame?.row);
  // A test that now fails before it gets to the assertion has had an input spoilt.
  const isAbove = ({ frames }: Symptom, limit = 0): boolean => (frames[0]?.row ?? limit) < limit;
  const wereAbove = from.symptoms.filter((one) => one.id === symptom.id && isAbove(one, frame?.row));
  if (update.outdates !== undefined && own.filter((one) => isAbove(one, row)).length > wereAbove.length) return false;
  if (update.outdates !== undefined && here.length > 0 && expecting(here) >= expecting(earlier)) return false;
  if (!update.isAtCheck) return !here.some((one) => keyOf(one) === keyOf(symptom));
  // A value that two assertions share may have put an earlier one wrong.
  const isOnly = from.symptoms.filter(({ id }) => id === symptom.id).length === 1;
  return here.length === 0 && !(isOnly && own.some(({ frames }) => (frames[0]?.row ?? 0) < (row ?? 0)));
}
