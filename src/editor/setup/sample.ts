import type { Ending } from '../ending.js';
import { fix } from '../run/fix.js';
import type { Workbench } from '../workbench.js';
import { runJob } from '../../worker/run-job.js';

/** The sample is fixed in the extension's own storage, so the window and its walkthrough stay as they are. */
export async function trySample(workbench: Workbench): Promise<Ending | undefined> {
  workbench.runs.requireIdle();
  const folder = await runJob('copySample', workbench.context.globalStorageUri.fsPath);
  // The workspace's test command and interpreter are another project's.
  return fix(workbench, { folder, testCommand: undefined, python: undefined });
}
