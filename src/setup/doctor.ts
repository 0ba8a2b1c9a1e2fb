import type { Diagnosis } from './diagnosis.js';
import { diagnoseModel } from './model-diagnosis.js';
import { diagnoseProject, type ProjectOptions } from './project-diagnosis.js';

export type { Diagnosis };

export interface DoctorOptions extends ProjectOptions {
  host?: string;
  model?: string;
}

/** Checks all that a fix needs. A fault is a diagnosis, so this rejects only when it is cancelled. */
export async function runDoctor(options: DoctorOptions): Promise<Diagnosis[]> {
  const [[git, ...project], model] = await Promise.all([diagnoseProject(options), diagnoseModel(options)]);
  options.signal?.throwIfAborted();
  return [git, ...model, ...project];
}
