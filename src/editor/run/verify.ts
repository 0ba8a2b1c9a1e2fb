import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import { isTypeError } from '../../runners/test-run.js';
import type { VerifyResult } from '../../sandbox/verify.js';
import { unsavedBuffers } from '../buffers.js';
import { chooseFolder } from '../folders.js';
import { failure, fixAgainButton } from '../next-steps.js';
import { info, showLog, warning, type Notification } from '../notification.js';
import { withCommands } from '../remedies.js';
import { runJob } from '../run-job.js';
import { requestFor } from '../settings.js';
import type { Workbench } from '../workbench.js';

export async function verify(workbench: Workbench, resource?: unknown): Promise<Notification | undefined> {
  const folder = await chooseFolder(resource);
  return folder ? verifyIn(workbench, folder) : undefined;
}

export async function verifyPatch(workbench: Workbench, resource?: unknown): Promise<Notification | undefined> {
  const folder = await chooseFolder(resource);
  if (!folder) return undefined;
  const [file] = resource instanceof vscode.Uri ? [resource] : ((await askForPatch(folder)) ?? []);
  return file && verifyIn(workbench, folder, await readFile(file.fsPath));
}

async function verifyIn({ runs }: Workbench, folder: string, patch?: Buffer): Promise<Notification | undefined> {
  const request = { ...(await requestFor(folder)), patch, unsaved: await unsavedBuffers() };
  const { result } = await runs.run({ folder }, async (front) => {
    const verified = await runJob('verify', request, front);
    const ended = { ...verified, message: withCommands(verified) };
    if (front.cancel.aborted) return { status: 'Cancelled.' };
    if (ended.command) front.report({ kind: 'command', command: ended.command });
    front.report({ kind: 'targets', tests: ended.failed });
    front.report({ kind: 'log', topic: 'tests', text: ended.output });
    return { result: ended, status: ended.message, confinement: ended.confinement };
  });
  return result && runs.withNextSteps(notificationOf(result));
}

function notificationOf({ outcome, errorCode, patchedFiles, ...result }: VerifyResult): Notification {
  if (outcome === 'error') return failure(result.message, errorCode);
  const message = [result.message, result.confinement].filter(Boolean).join(' ');
  if (outcome === 'green') return info(message);
  const isFixable = outcome === 'red' && !patchedFiles && (!result.failedStep || result.failed.some(isTypeError));
  return warning(message, ...(isFixable ? [fixAgainButton] : []), showLog);
}

function askForPatch(folder: string): Thenable<vscode.Uri[] | undefined> {
  return vscode.window.showOpenDialog({
    title: 'Try a patch file in a sandbox',
    defaultUri: vscode.Uri.file(folder),
    filters: { Patches: ['patch', 'diff'], 'All files': ['*'] },
  });
}
