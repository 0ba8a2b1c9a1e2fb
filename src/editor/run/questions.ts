import * as vscode from 'vscode';
import { errorText } from '../../fix/diagnose/error.js';
import { countOf, isTypeError, type TestResult } from '../../runners/test-run.js';
import type { PermissionQuestion } from '../../sandbox/permission.js';
import { chooseFolder } from '../folders.js';
import { info, type Notification } from '../notification.js';
import { withoutIcons } from '../plain-text.js';
import { runJob } from '../run-job.js';

export async function chooseTargets(red: TestResult[], cancel: AbortSignal): Promise<string[] | undefined> {
  const closing = new vscode.CancellationTokenSource();
  cancel.addEventListener('abort', () => closing.cancel());
  const items = red.map((test) => ({
    id: test.id,
    label: withoutIcons(test.name),
    description: withoutIcons(test.checker ? `${test.file}:${test.line}` : (test.file ?? '')),
    detail: withoutIcons(test.failure && !isTypeError(test) ? errorText(test.failure) : ''),
    picked: true,
  }));
  const picked = await vscode.window.showQuickPick(
    items,
    {
      title:
        red.length === 1
          ? 'Another test is failing'
          : red.some(isTypeError)
            ? `${countOf(red)} are red`
            : `${red.length} tests are failing`,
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
export async function confirmPermission(question: PermissionQuestion, cancel: AbortController): Promise<boolean> {
  const [allow, refuse] = ['Allow', "Don't allow"];
  const detail = `${question.detail} "Closed Loop: Forget permissions" takes it back.`;
  // Enter presses the first button, and must not give a permission to someone who was typing.
  const answer = await vscode.window.showWarningMessage(question.title, { modal: true, detail }, refuse, allow);
  if (!answer) cancel.abort();
  return answer === allow;
}

export async function forgetEnvAnswers(): Promise<Notification | undefined> {
  const folder = await chooseFolder();
  if (!folder) return undefined;
  await runJob('forgetEnvAnswers', folder);
  return info('The permissions of this repository are forgotten. The next run asks again.');
}
