import { ModelFault, type Model } from '../../model/model.js';
import type { Codebase } from '../codebase.js';
import { errorText } from '../diagnose/error.js';
import type { Problem } from '../problem.js';
import { MeteredModel } from '../propose/metered-model.js';
import type { Budget } from '../search/budget.js';
import { differingTokens, identifiersOf } from '../words.js';
import { askForUpdate, resignedIn } from './ask.js';
import { followCalls } from './calls.js';
import { isInTests, type MeantChange } from './change.js';
import { exampleUpdates } from './examples.js';
import { resultUpdates } from './results.js';
import { isOfSnapshot, storeSnapshots } from './snapshots.js';
import type { Standing } from './standing.js';
import { hasLeeway, oversteps } from './strictness.js';
import { swapsFor, swapsIn, swapUpdates, type Swap } from './swaps.js';
import { clash, placesOf, updateFrom, type Symptom, type Update } from './update.js';
import { valueUpdates } from './values/values.js';

/** An update, and the symptoms that it should end. */
export interface Step {
  update: Update;
  symptoms: Symptom[];
  /** Where it is one of several for its symptom: what tells it from the others, wherever its lines move. */
  signature?: string;
}

type UpdatesFor = (symptom: Symptom) => Promise<Update[]>;

/** A model that has missed so often will not get it. */
const mostReplies = 3;
/** Each costs a parse, and the rest follow in the next round. */
const mostAtOnce = 100;

/** Where updates come from, the surest first. It remembers what each symptom has had. */
export class Sources {
  modelFault: ModelFault | undefined;
  /** Those that following the calls took out of the tests. Absent until that has been tried. */
  private outdatedNames: Set<string> | undefined;
  private readonly followed = new Set<string>();
  private swaps: Swap[] | undefined;
  private model: MeteredModel | undefined;
  private readonly stored = new Set<string>();
  private readonly tries = new Map<string, Set<string>>();
  private readonly refusals = new Map<string, string[]>();

  constructor(
    private readonly problem: Problem,
    private readonly change: MeantChange,
    private readonly budget: Budget,
    private readonly loadModel?: () => Promise<Model>,
  ) {}

  /**
   * Those that need no model: as many as can be tried in one run, or with `isCareful` one. Calls go first: an option
   * under its old name is ignored, and what then comes is not the value to expect.
   */
  async read(standing: Standing, isCareful: boolean): Promise<Step[]> {
    const { codebase } = standing;
    const swaps = (this.swaps ??= await swapsIn(this.change.cause.work, this.problem));
    const each = (updatesFor: UpdatesFor): Promise<Step[]> =>
      this.forEach(standing, updatesFor, isCareful ? 1 : mostAtOnce);
    const sources = [
      () => this.calls(standing),
      () =>
        each(async (one) => [...(await swapUpdates(one, swaps, codebase)), ...(await resultUpdates(one, codebase))]),
      () => this.snapshots(standing),
      () => each(async (one) => [...(await valueUpdates(one, codebase)), ...(await exampleUpdates(one, codebase))]),
    ];
    for (const source of sources) {
      const steps = await source();
      if (steps.length > 0) return steps;
    }
    return [];
  }

  /** The model's next reply that keeps to what an update may do. `refuse` hears of each that does not. */
  async ask({ symptoms, codebase }: Standing, refuse: (why: string) => void): Promise<Step[]> {
    const { repair } = this.problem;
    const { work } = this.change.cause;
    const resigned = await resignedIn(work);
    for (const symptom of this.loadModel ? symptoms : []) {
      const leeway = { resigned, swaps: swapsFor(symptom, this.swaps ?? []) };
      const [frame] = symptom.frames;
      const file = frame && (await codebase.file(frame.path));
      if (!file || !(await hasLeeway(file, frame.row, leeway))) continue;
      const refusals = this.refusals.get(keyOf(symptom)) ?? [];
      this.refusals.set(keyOf(symptom), refusals);
      while (refusals.length < mostReplies && this.loadModel && !this.modelFault && this.model?.callsLeft !== 0) {
        repair.phase('propose', 'The model is updating a test');
        const question = { symptom, codebase, work, hint: repair.request.hint, refusals };
        const reply = await this.withModel((model) => askForUpdate(question, model));
        this.budget.signal.throwIfAborted();
        const update = reply && (await updateFrom('model', new Map([[reply.file.path, reply.text]]), codebase));
        const fault = update ? await oversteps(reply.file, reply.text, reply.row, leeway) : 'It changes nothing';
        refusals.push(fault ?? 'The test still failed');
        if (update && !fault) return [{ update, symptoms: [symptom] }];
        if (!this.modelFault) refuse(fault ?? '');
      }
    }
    return [];
  }

  /** The next assertion may fail in the very same words, so one that now holds is forgotten. */
  note({ update, symptoms, signature }: Step, hasHelped: boolean): void {
    // Calls that are followed twice would have their arguments reordered twice.
    if (hasHelped && update.kind === 'call' && !signature) this.outdatedNames?.clear();
    for (const key of signature ? symptoms.map(keyOf) : []) {
      if (hasHelped && update.isAtCheck) this.tries.delete(key);
      else this.tries.set(key, new Set([...(this.tries.get(key) ?? []), signature ?? '']));
    }
  }

  /** For rounds that are taken back. */
  forget(): void {
    this.tries.clear();
    this.stored.clear();
    this.followed.clear();
  }

  /** At first, and again if a name that it would have followed fails only behind another assertion. */
  private async calls(standing: Standing): Promise<Step[]> {
    const { codebase, symptoms } = standing;
    const { outdatedNames: known } = this;
    const isNamed = (one: Symptom): boolean =>
      !this.followed.has(keyOf(one)) && [...identifiersOf(errorText(one.text))].some((name) => known?.has(name));
    if (known && !symptoms.some(isNamed)) return [];
    for (const one of symptoms) this.followed.add(keyOf(one));
    const texts = await followCalls(this.problem, this.change.cause.work, standing);
    this.outdatedNames = new Set();
    for (const [path, text] of texts)
      for (const name of differingTokens((await codebase.text(path)) ?? '', text ?? '').removed)
        this.outdatedNames.add(name);
    const update = await updateFrom('call', texts, codebase);
    return update ? [{ update, symptoms }] : [];
  }

  private async snapshots({ symptoms: all, red, codebase, loads }: Standing): Promise<Step[]> {
    const symptoms: Symptom[] = [];
    for (const one of loads ? all : [])
      if (!this.stored.has(keyOf(one)) && (await isOfSnapshot(one, codebase))) symptoms.push(one);
    if (symptoms.length === 0) return [];
    for (const one of symptoms) this.stored.add(keyOf(one));
    this.problem.repair.phase('propose', 'The test runner is storing its snapshots');
    const tests = red.filter(({ id }) => symptoms.some((one) => one.id === id));
    const update = await updateFrom(
      'snapshot',
      await storeSnapshots(this.problem, this.change, tests, codebase, this.budget.signal),
      codebase,
    );
    return update ? [{ update, symptoms }] : [];
  }

  private async forEach({ symptoms, codebase }: Standing, updatesFor: UpdatesFor, most: number): Promise<Step[]> {
    const chosen: Step[] = [];
    for (const symptom of symptoms) {
      const step = chosen.length < most && (await this.firstUntried(symptom, await updatesFor(symptom), codebase));
      if (step && !chosen.some(({ update }) => clash(update, step.update))) chosen.push(step);
    }
    return chosen;
  }

  private async firstUntried(symptom: Symptom, updates: Update[], codebase: Codebase): Promise<Step | undefined> {
    for (const update of updates) {
      const places = await placesOf(update, codebase);
      const signature = JSON.stringify(places.map(({ path, lead, text }) => [path, lead, text]));
      const areInTests = await Promise.all(places.map((place) => isInTests(this.problem, codebase, place)));
      const isNew = places.length > 0 && !this.tries.get(keyOf(symptom))?.has(signature);
      if (isNew && areInTests.every(Boolean)) return { update, symptoms: [symptom], signature };
    }
    return undefined;
  }

  private async withModel<T>(use: (model: MeteredModel) => Promise<T>): Promise<T | undefined> {
    const { front, sandbox } = this.problem.repair;
    const mask = this.problem.codebase.secrets.besides(sandbox.mask);
    try {
      const loaded = this.model ? undefined : await this.loadModel?.();
      this.model ??= loaded && new MeteredModel(loaded, this.budget, front.report, mask);
      return this.model && (await use(this.model));
    } catch (error) {
      if (!(error instanceof ModelFault)) throw error;
      this.modelFault = error;
      return undefined;
    }
  }
}

/** The same for a complaint that has only moved. */
export function keyOf({ id, text, frames }: Symptom): string {
  return JSON.stringify([
    id,
    frames[0]?.path,
    errorText(text),
    text.match(/^(E\s|\s*[-+] ).*/gm)?.filter((line) => !/ \+ +where /.test(line)),
  ]);
}
