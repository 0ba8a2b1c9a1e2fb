import fs from 'node:fs';
import path from 'node:path';
import type { TestPlan } from '../../runners/test-plan.js';
import { isGreen, type RunProblem, type TestRun } from '../../runners/test-run.js';
import type { ProcessResult } from '../../workspace/process.js';
import { megabyte } from '../limits.js';
import type { Prepared } from '../prepare.js';
import type { RawRun, Scene, Stage } from '../stage.js';
import { type Examination, Lacks } from './lacks.js';

/** Each round supplies or allows something more. Tests that still want more after these are taken as red. */
const mostRounds = 12;
/** What a run wrote is kept while the copy is used for trials. Callers want snapshots and tests, which are small. */
const mostKept = { files: 2000, bytesOfFile: megabyte };

/** Gives runs whose red can be believed: what is red only in the sandbox is mended, or becomes the run's problem. */
export class Vetting {
  private readonly lacks: Lacks;
  /** How examining each plan's whole suite ended. A part of a suite is examined only until one has been. */
  private readonly examined = new Map<TestPlan, { isWhole: boolean; problem?: RunProblem }>();
  /** Whether the tests are known to run here: unpatched, or to a green end. */
  private isKnownToRun = false;
  private readonly triedUnpatched = new Set<string>();
  private kept: Map<string, Buffer> | undefined;

  constructor(
    private readonly prepared: Prepared,
    private readonly stage: Stage,
  ) {
    this.lacks = new Lacks(prepared, stage);
  }

  async test(scene: Scene): Promise<TestRun> {
    for (let round = 1; ; round++) {
      this.kept = undefined;
      const outcome = await this.stage.test(scene);
      const { run } = outcome;
      if (isGreen(run) || !outcome.isPatched) this.isKnownToRun = true;
      if ((isGreen(run) && outcome.isPatched) || run.ending === 'cancelled' || round === mostRounds) return run;
      let examination: Examination;
      try {
        examination = outcome.isPatched ? await this.vetPatched(scene, outcome) : await this.vet(scene, run);
      } catch (error) {
        if (scene.signal?.aborted) return { ...run, ending: 'cancelled' };
        throw error;
      }
      if (examination.kind === 'stop') return { ...run, problem: examination.problem };
      if (examination.kind === 'believed') return run;
    }
  }

  /** With no wall, a patched command may start only the programs that it started unpatched. */
  async command({ command, cwd }: { command: string; cwd: string }, scene: Scene): Promise<ProcessResult> {
    this.kept = undefined;
    const isUnknown = !this.prepared.confinement.wall && !this.triedUnpatched.has(command);
    if (isUnknown && scene.changes?.length) await this.stage.command(command, cwd, { ...scene, changes: [] });
    this.triedUnpatched.add(command);
    return this.stage.command(command, cwd, scene);
  }

  readWritten(isWanted: (file: string) => boolean): Map<string, Buffer> {
    if (this.kept) return new Map([...this.kept].filter(([file]) => isWanted(file)));
    const inCopy = (file: string): string => path.join(this.prepared.copy.copyRoot, file);
    const files = this.stage
      .written()
      .filter((file) => isWanted(file) && fs.statSync(inCopy(file)).size <= mostKept.bytesOfFile);
    return new Map(files.slice(0, mostKept.files).map((file) => [file, fs.readFileSync(inCopy(file))]));
  }

  private async vet(scene: Scene, run: TestRun): Promise<Examination> {
    const plan = scene.plan ?? this.prepared.plan;
    const isWhole = !scene.only && !scene.packagesOf && run.ending === 'exited';
    if (isGreen(run) && run.tests.every(({ status }) => status === 'passed')) return { kind: 'believed' };
    const earlier = this.examined.get(plan);
    if (earlier && (earlier.isWhole || !isWhole)) {
      return earlier.problem && isWhole ? { kind: 'stop', problem: earlier.problem } : { kind: 'believed' };
    }
    this.keepWritten();
    const examination = await this.lacks.examine(scene, run);
    const problem = examination.kind === 'stop' ? examination.problem : undefined;
    if (examination.kind !== 'mended') this.examined.set(plan, { isWhole, problem });
    return examination;
  }

  private async vetPatched(scene: Scene, outcome: RawRun): Promise<Examination> {
    const { stopped, ending } = outcome.run;
    if (!this.isKnownToRun && (ending === 'exited' || stopped)) {
      // The unpatched tests show what they need, and set the bounds. So the patch gets a second run after them.
      this.keepWritten();
      const { kept } = this;
      const refits = this.lacks.refits;
      const { problem } = await this.test({ ...scene, changes: [], edit: undefined });
      if (problem && this.examined.get(scene.plan ?? this.prepared.plan)?.problem) return { kind: 'stop', problem };
      if (stopped || this.lacks.refits > refits) return { kind: 'mended' };
      this.kept = kept;
    }
    if (stopped?.kind === 'unconfined') return this.lacks.examineUnconfined(stopped);
    if (ending !== 'exited') return { kind: 'believed' };
    return this.lacks.examinePatched(scene, outcome, () => this.keepWritten());
  }

  private keepWritten(): void {
    this.kept = this.readWritten(() => true);
  }
}
