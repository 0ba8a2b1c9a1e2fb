import type { ModelOptions } from '../model/ollama.js';
import { skipped, type SetupCheck } from './check.js';
import { checkModel } from './model-checks.js';
import { checkProject, type ProjectOptions } from './project-checks.js';

export interface DoctorOptions extends Omit<ProjectOptions, 'folder'>, ModelOptions {
  /** Absent in an editor window that has none open. */
  folder?: string;
}

const withoutFolder: [SetupCheck, ...SetupCheck[]] = [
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

/** Checks all that a fix needs. A fault is a failed check, so this rejects only when it is cancelled. */
export async function runDoctor(options: DoctorOptions): Promise<SetupCheck[]> {
  const { folder } = options;
  const [[git, ...project], model] = await Promise.all([
    folder === undefined ? withoutFolder : checkProject({ ...options, folder }),
    checkModel(options),
  ]);
  options.signal?.throwIfAborted();
  return [git, ...model, ...project];
}
