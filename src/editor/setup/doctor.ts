import * as vscode from 'vscode';
import { worded, type SetupCheck } from '../../setup/check.js';
import { setKey } from '../context-keys.js';
import { chooseFolder } from '../folders.js';
import { nextSteps } from '../next-steps.js';
import { info, press, showLog, warning, type Notification } from '../notification.js';
import { withoutIcons, wrap } from '../plain-text.js';
import { runJobWithProgress } from '../progress.js';
import { withCommands } from '../remedies.js';
import { statuses } from '../session/summary.js';
import { modelSettings, testSetupOf } from '../settings.js';
import type { Workbench } from '../workbench.js';

const words = { pass: 'passed', fail: 'failed', warn: 'warning', skip: 'skipped' };
const worstFirst = ['fail', 'warn', 'pass', 'skip'];
/** A quick pick cuts off a row, and never wraps it. This many characters fit in its 600 pixels. */
const rowWidth = 76;

export async function doctor({ log }: Workbench): Promise<Notification | undefined> {
  const hasFolder = Boolean(vscode.workspace.workspaceFolders?.length);
  const folder = hasFolder ? await chooseFolder() : undefined;
  if (hasFolder && !folder) return undefined;
  const request = { ...(folder ? await testSetupOf(folder) : {}), ...(await modelSettings()) };
  const checking = 'Closed Loop: Checking git, the server, the model, the test command and the sandbox';
  const found = await runJobWithProgress(checking, 'doctor', request);
  if (!found) return undefined;
  const checks = found.map((check) => worded(check, withCommands));
  for (const { name, status, message, next } of checks) log.info(`${name}: ${words[status]}. ${message} ${next ?? ''}`);
  const failed = checks.filter((check) => check.status === 'fail').length;
  setKey('setupPassed', failed === 0 && hasFolder);
  const model = checks.find(({ name }) => name === 'model')?.status;
  if (model !== 'skip') setKey('ollamaReady', true);
  if (model === 'pass' || model === 'warn') setKey('modelReady', true);

  const items = checks.toSorted((a, b) => worstFirst.indexOf(a.status) - worstFirst.indexOf(b.status)).flatMap(rowsOf);
  const ready = hasFolder ? 'Closed Loop is ready' : 'Open a folder to check the rest';
  const title = failed === 0 ? ready : `${failed} of ${checks.length} checks failed`;
  const picked = await vscode.window.showQuickPick(items, { title, placeHolder: 'Pick a check for its next step' });
  if (!picked) return undefined;
  const { status, message, next, code } = picked.check;
  const [step, ...others] = nextSteps(code);
  if (step && others.length === 0) return void (await press(step));
  const text = [message, next].filter(Boolean).join(' ');
  return status === 'pass' ? info(text) : warning(text, ...nextSteps(code), showLog);
}

/** A row with the check's name, and as many more as its cause and its next step take. */
function rowsOf(check: SetupCheck): (vscode.QuickPickItem & { check: SetupCheck })[] {
  const { name, status, message, next } = check;
  const texts = next ? [message, `Next: ${next}`] : [message];
  const lines = texts.flatMap((text) => wrap(text.replace(/\s+/g, ' '), rowWidth));
  const [detail, ...rest] = lines.map((line) => withoutIcons(line.trim()));
  const head = { label: `${statuses[status].icon} ${name}`, description: words[status], detail, check };
  return [head, ...rest.map((description) => ({ label: '', description, check }))];
}
