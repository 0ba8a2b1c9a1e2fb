import os from 'node:os';
import * as vscode from 'vscode';
import { setKey } from '../context-keys.js';
import { inEditorWords } from '../editor-words.js';
import { info, press, showLog, warning, type Ending } from '../ending.js';
import { chooseFolder } from '../folders.js';
import { nextSteps } from '../next-steps.js';
import { withoutIcons } from '../plain-text.js';
import { ignoreAfter, withProgress } from '../progress.js';
import { confirmPermission } from '../run/questions.js';
import { statusIcons } from '../session/summary.js';
import { modelSettings, testSetupOf } from '../settings.js';
import type { Workbench } from '../workbench.js';
import { runJob } from '../worker/run-job.js';

const words = { pass: 'passed', fail: 'failed', warn: 'warning', skip: 'skipped' };

export async function doctor({ log }: Workbench): Promise<Ending | undefined> {
  const folder = vscode.workspace.workspaceFolders?.length ? await chooseFolder() : os.tmpdir();
  if (!folder) return undefined;
  const request = { ...(await testSetupOf(folder)), ...modelSettings() };
  const checks = await withProgress('Closed Loop', async ({ cancel, show }) => {
    show('Checking git, Ollama, the model, the test command and the sandbox');
    return runJob('doctor', request, {
      cancel: cancel.signal,
      confirm: (question) => confirmPermission(question, cancel),
    }).catch(ignoreAfter(cancel.signal));
  });
  if (!checks) return undefined;
  for (const { name, status, message, next } of checks) log.info(`${name}: ${words[status]}. ${message} ${next ?? ''}`);
  const failed = checks.filter((check) => check.status === 'fail').length;
  setKey('setupPassed', failed === 0);
  if (checks.some(({ name, status }) => name === 'Ollama' && status === 'pass')) setKey('ollamaReady', true);
  if (checks.some(({ name, status }) => name === 'model' && status === 'pass')) setKey('modelReady', true);

  const items = checks.map((check) => ({
    label: `$(${statusIcons[check.status]}) ${check.name}`,
    description: withoutIcons(
      check.status === 'pass' ? words.pass : `${words[check.status]}: ${inEditorWords(check.message)}`,
    ),
    detail: withoutIcons(check.status === 'pass' ? check.message : inEditorWords(check.next ?? '')),
    check,
  }));
  const title = failed === 0 ? 'Closed Loop is ready' : `${failed} of ${checks.length} checks failed`;
  const picked = await vscode.window.showQuickPick(items, { title, placeHolder: 'Pick a check for its next step' });
  if (!picked) return undefined;
  const { status, message, next, code } = picked.check;
  const [step, ...others] = nextSteps(code);
  if (step && others.length === 0) return void (await press(step));
  const text = [message, next].filter(Boolean).join(' ');
  return status === 'pass' ? info(text) : warning(text, ...nextSteps(code), showLog);
}
