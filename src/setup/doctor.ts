import { skipped, type Diagnosis } from './diagnosis.js';
import { diagnoseModel } from './model-diagnosis.js';
import { diagnoseProject, type ProjectOptions } from './project-diagnosis.js';

export type { Diagnosis };

export interface DoctorOptions extends Omit<ProjectOptions, 'folder'> {
  /** Absent in an editor window that has none open. */
  folder?: string;
  host?: string;
  model?: string;
}

const withoutFolder: [Diagnosis, ...Diagnosis[]] = [
  {
    name: 'git',
    status: 'warn',
    message: 'No folder is open.',
    next: "Open your project's folder, or try the sample.",
    code: 'no-folder',
  },
  skipped('test command', 'an open folder'),
  skipped('sandbox', 'an open folder'),
];

/** Checks all that a fix needs. A fault is a diagnosis, so this rejects only when it is cancelled. */
export async function runDoctor(options: DoctorOptions): Promise<Diagnosis[]> {
  const { folder } = options;
  const [[git, ...project], model] = await Promise.all([
    folder === undefined ? withoutFolder : diagnoseProject({ ...options, folder }),
    diagnoseModel(options),
  ]);
  options.signal?.throwIfAborted();
  return [git, ...model, ...project];
}
