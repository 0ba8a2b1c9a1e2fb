import type { JobFront } from './messages.js';

type Job<Input, Output> = (input: Input, front: JobFront) => Promise<Output>;

/** All that the editor does off the extension host. A job loads only its own code. */
export const jobs = {
  fix: lazy(async () => (await import('./fix-jobs.js')).fix),
  retest: lazy(async () => (await import('./fix-jobs.js')).retest),
  retestEdited: lazy(async () => (await import('./fix-jobs.js')).retestEdited),
  opinion: lazy(async () => (await import('../fix/opinion/opinion.js')).askOpinion),
  root: lazy(async () => (await import('../workspace/git.js')).findRoot),
  carryOver: lazy(async () => (await import('./patch-jobs.js')).carryAllOver),
  takeBack: lazy(async () => (await import('./patch-jobs.js')).takeAllBack),
  followRenames: lazy(async () => (await import('./patch-jobs.js')).renamed),
  editedPatch: lazy(async () => (await import('./patch-jobs.js')).editedPatch),
  editFault: lazy(async () => (await import('./edit-fault.js')).findEditFault),
  texts: lazy(async () => (await import('./patch-jobs.js')).texts),
  recordApply: lazy(async () => (await import('../fix/record-apply.js')).recordApply),
  fingerprint: lazy(async () => (await import('./receipt-jobs.js')).fingerprint),
  recordTerminalRun: lazy(async () => (await import('./receipt-jobs.js')).recordTerminalRun),
  testCommand: lazy(async () => (await import('./test-command-job.js')).testCommand),
  verify: lazy(async () => (await import('./sandbox-jobs.js')).verifyFolder),
  sweep: lazy(async () => (await import('./sandbox-jobs.js')).sweep),
  forgetEnvAnswers: lazy(async () => (await import('./sandbox-jobs.js')).forgetAnswers),
  checkSession: lazy(async () => (await import('./session-jobs.js')).checkSession),
  draftJournalEntry: lazy(async () => (await import('./session-jobs.js')).draftJournalEntry),
  installHook: lazy(async () => (await import('./hook-jobs.js')).install),
  removeHook: lazy(async () => (await import('./hook-jobs.js')).remove),
  refreshLauncher: lazy(async () => (await import('./hook-jobs.js')).refreshLauncher),
  doctor: lazy(async () => (await import('./setup-jobs.js')).doctor),
  models: lazy(async () => (await import('./setup-jobs.js')).models),
  pull: lazy(async () => (await import('./setup-jobs.js')).pull),
  findOllama: lazy(async () => (await import('./setup-jobs.js')).findOllama),
  copySample: lazy(async () => (await import('./setup-jobs.js')).copySample),
};

function lazy<Input, Output>(load: () => Promise<Job<Input, Output>>): Job<Input, Output> {
  return async (input, front) => (await load())(input, front);
}
