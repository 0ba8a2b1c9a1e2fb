import { lstat, realpath } from 'node:fs/promises';
import path from 'node:path';
import { listFiles } from '../../workspace/files.js';
import { fingerprintWorkspace } from '../../workspace/fingerprint.js';
import { findRoot } from '../../workspace/git.js';
import { recordReceipt } from '../../workspace/receipts.js';
import { testCommand, type TestSetup } from './test-command-job.js';

export interface TerminalRun extends TestSetup {
  commandLine: string;
  exitCode: number;
  startedAtMs: number;
  fingerprintAtStart: string;
}

export async function fingerprint(folder: string): Promise<string> {
  return fingerprintWorkspace(await findRoot(folder));
}

/** Gives why no receipt was recorded, or nothing when one was. */
export async function recordTerminalRun(run: TerminalRun): Promise<string | undefined> {
  const { command, fullCommand, cwd } = await testCommand(run);
  const isTestCommand = [command, fullCommand].includes(run.commandLine) && cwd === (await realpath(run.folder));
  if (!isTestCommand) return 'it is not the test command';
  if (run.commandLine === fullCommand && run.exitCode !== 0) return 'a step other than the tests may be what failed';
  const root = await findRoot(run.folder);
  const isSame = (await fingerprintWorkspace(root)) === run.fingerprintAtStart;
  if (!isSame || (await isWrittenSince(root, run.startedAtMs))) return 'files changed while it ran';
  await recordReceipt(root, {
    source: 'terminal',
    command: run.commandLine,
    outcome: run.exitCode === 0 ? 'green' : 'red',
    tests: { passed: 0, failed: 0, skipped: 0 },
    fingerprint: run.fingerprintAtStart,
  });
  return undefined;
}

/** The first fingerprint is taken a moment into the run, and neither sees an edit that was taken back. */
async function isWrittenSince(root: string, timeMs: number): Promise<boolean> {
  const files = await listFiles(root);
  const stats = await Promise.all(files.map((file) => lstat(path.join(root, file)).catch(() => undefined)));
  return stats.some((stat) => stat !== undefined && stat.ctimeMs > timeMs);
}
