import type { TestPlan } from '../../runners/test-plan.js';
import { failureTexts, isGreen, isRed, type TestRun } from '../../runners/test-run.js';
import type { Prepared } from '../prepare.js';
import type { RawRun, Scene, Stage } from '../stage.js';
import { type Examination, Lacks } from './lacks.js';
import { spareBuild } from './needless-builds.js';

/** Each round supplies or allows something more. Tests that still want more after these are taken as red. */
const mostRounds = 12;

/** Gives runs whose red can be believed: what is red only in the sandbox is mended, or becomes the run's problem. */
export class Vetting {
  readonly lacks: Lacks;
  /** How examining each plan's whole suite ended. A part of a suite is examined only until one has been. */
  private readonly examined = new Map<TestPlan, { isWhole: boolean; found: Examination }>();
  /** Whether the tests are known to run here: unpatched, or to a green end. */
  private isKnownToRun = false;

  constructor(
    private readonly prepared: Prepared,
    private readonly stage: Stage,
  ) {
    this.lacks = new Lacks(prepared, stage);
  }

  async test(scene: Scene): Promise<TestRun> {
    for (let round = 1; ; round++) {
      const outcome = await this.stage.test(scene);
      const { run } = outcome;
      if (isGreen(run) || !outcome.isPatched) this.isKnownToRun = true;
      if ((isGreen(run) && outcome.isPatched) || run.ending === 'cancelled' || round === mostRounds) return run;
      const { repeats } = this.lacks;
      let examination: Examination;
      try {
        examination = outcome.isPatched ? await this.vetPatched(scene, outcome) : await this.vet(scene, run);
      } catch (error) {
        if (scene.signal?.aborted) return { ...run, ending: 'cancelled' };
        throw error;
      }
      if (examination === 'believed') return this.lacks.repeats > repeats ? { ...run, wasRepeated: true } : run;
      if (examination !== 'mended') return { ...run, problem: examination };
    }
  }

  private async vet(scene: Scene, run: TestRun): Promise<Examination> {
    const isWhole = !scene.only && !scene.packagesOf && run.ending === 'exited';
    if (isGreen(run) && run.tests.every(({ status }) => status === 'passed')) return 'believed';
    const earlier = this.examined.get(scene.plan);
    if (earlier && (earlier.isWhole || !isWhole)) return isWhole ? earlier.found : 'believed';
    // Where the tests were only guessed at, a run of the whole suite follows, and its skipped tests are examined then.
    const isGuess = scene.only?.some(({ rerun }) => rerun?.isGuess);
    if (isGuess && failureTexts(run).length === 0) return 'believed';
    const tests = run.tests.filter((test) => (isRed(test) ? !scene.isTakenAsRed?.(test) : !isGuess));
    if (tests.length < run.tests.length && !tests.some(isRed) && run.loadErrors.length === 0) return 'believed';
    const found = await this.stage.aside(async () => {
      if (isGuess) await spareBuild(this.prepared, this.stage, scene, { ...run, tests });
      return this.lacks.examine(scene, { ...run, tests });
    });
    if (found !== 'mended') this.examined.set(scene.plan, { isWhole, found });
    return found;
  }

  private async vetPatched(scene: Scene, outcome: RawRun): Promise<Examination> {
    const { stopped, ending } = outcome.run;
    if (!this.isKnownToRun && (ending === 'exited' || stopped)) {
      // The unpatched tests show what they need, and set the bounds. So the patch gets a second run after them.
      const refits = this.lacks.refits;
      const { problem } = await this.stage.aside(() => this.test({ ...scene, changes: [], edit: undefined }));
      const found = this.examined.get(scene.plan)?.found ?? 'believed';
      if (problem && found !== 'believed') return problem;
      if (stopped || this.lacks.refits > refits) return 'mended';
    }
    if (stopped?.kind === 'unconfined') return this.lacks.examineUnconfined(stopped);
    return ending === 'exited' ? this.lacks.examinePatched(scene, outcome) : 'believed';
  }
}
