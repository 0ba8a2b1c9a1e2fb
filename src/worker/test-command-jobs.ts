import { lstat } from 'node:fs/promises';
import path from 'node:path';
import { measureExtent } from '../runners/plan/extent.js';
import { planTests } from '../runners/plan/plan.js';
import { planRequestOf, type TestRequest } from '../runners/plan/request.js';
import type { TestPlan } from '../runners/test-plan.js';
import { listFiles } from '../workspace/files.js';
import { fingerprintWorkspace } from '../workspace/fingerprint.js';
import { findRoot } from '../workspace/git.js';
import { recordReceipt } from '../workspace/receipts.js';

interface TerminalRun extends TestRequest {
  /** The line that was typed. */
  testCommand: string;
  exitCode: number;
  startedAtMs: number;
  fingerprintAtStart: string;
}

export async function testCommand(setup: TestRequest): Promise<Pick<TestPlan, 'command' | 'fullCommand' | 'source'>> {
  const { command, fullCommand, source } = await planTests(await planRequestOf(setup));
  return { command, fullCommand, source };
}

export async function fingerprint(folder: string): Promise<string> {
  return fingerprintWorkspace(await findRoot(folder));
}

/** Gives why no receipt was recorded, or nothing when one was. */
export async function recordTerminalRun(run: TerminalRun): Promise<string | undefined> {
  const request = await planRequestOf(run);
  const { root } = request;
  const plan = await planTests(request);
  const { extent } = await measureExtent(plan, request);
  // All we see is an exit code, and for a part that does not tell a red test from a mistyped name.
  if (!extent.whole) return 'it is not the whole suite';
  if (run.exitCode !== 0 && [...plan.steps, ...plan.typeSteps].some(({ role }) => role === 'check' || role === 'chore'))
    return 'a step other than the tests may be what failed';
  if (plan.runner === 'pytest' && run.exitCode > 1) return 'pytest was interrupted, or ran no test';
  const isSame = (await fingerprintWorkspace(root)) === run.fingerprintAtStart;
  if (!isSame || (await isWrittenSince(root, run.startedAtMs))) return 'files changed while it ran';
  await recordReceipt(root, {
    source: 'terminal',
    command: run.testCommand,
    extent,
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
