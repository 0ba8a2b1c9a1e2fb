import type { FixRequest } from '../fix/request.js';
import { skipped, type SetupCheck } from './check.js';
import { checkModel } from './model-checks.js';
import { checkProject, type DoctorFront } from './project-checks.js';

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

/** Checks all that a fix needs. An editor window may have no folder. A fault is a failed check, so this rejects only when it is cancelled. */
export async function runDoctor(request: Partial<FixRequest>, front: DoctorFront): Promise<SetupCheck[]> {
  const { folder } = request;
  const [[git, ...project], model] = await Promise.all([
    folder === undefined ? withoutFolder : checkProject({ ...request, folder }, front),
    checkModel({ ...request, signal: front.cancel }),
  ]);
  front.cancel.throwIfAborted();
  return [git, ...model, ...project];
}
