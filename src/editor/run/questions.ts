import * as vscode from 'vscode';
import type { TestResult } from '../../runners/test-run.js';
import { info, type Ending } from '../ending.js';
import { chooseFolder } from '../folders.js';
import { firstLine, withoutIcons } from '../plain-text.js';
import { runJob } from '../worker/run-job.js';

export async function chooseTargets(red: TestResult[], cancel: AbortSignal): Promise<string[] | undefined> {
  const closing = new vscode.CancellationTokenSource();
  cancel.addEventListener('abort', () => closing.cancel());
  const items = red.map((test) => ({
    id: test.id,
    label: withoutIcons(test.name),
    description: withoutIcons(test.file ?? ''),
    detail: withoutIcons(firstLine(test.failure)),
    picked: true,
  }));
  const picked = await vscode.window.showQuickPick(
    items,
    {
      title: `${red.length} tests are failing`,
      placeHolder: 'Which should one patch fix?',
      canPickMany: true,
      matchOnDescription: true,
      ignoreFocusOut: true,
    },
    closing.token,
  );
  closing.dispose();
  return picked?.length ? picked.map((item) => item.id) : undefined;
}

/** The sandbox keeps the answer. A dialog that is dismissed gives none, so it cancels the run. */
export async function confirmEnvFiles(paths: string[], cancel: AbortController): Promise<boolean> {
  const [copy, leaveOut] = ['Copy', 'Leave out'];
  const detail =
    `${paths.join(', ')}\n\nThe tests may need them. But code that nobody has reviewed will run there, and can use ` +
    'their keys and reach their databases.\n\nThe answer is kept until you run "Forget answers about .env files".';
  const question = 'Copy git-ignored .env files into the sandbox?';
  const answer = await vscode.window.showWarningMessage(question, { modal: true, detail }, copy, leaveOut);
  if (!answer) cancel.abort();
  return answer === copy;
}

export async function forgetEnvAnswers(): Promise<Ending | undefined> {
  const folder = await chooseFolder();
  if (!folder) return undefined;
  await runJob('forgetEnvAnswers', folder);
  return info('The next run asks about .env files again.');
}
