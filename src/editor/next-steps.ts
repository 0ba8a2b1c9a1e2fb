import * as vscode from 'vscode';
import type { ErrorCode } from '../workspace/user-error.js';
import { showLog, type Button, type Notification } from './notification.js';

export const chooseModelButton: Button = { title: 'Choose a model', command: 'closedLoop.chooseModel' };
export const checkSetupButton: Button = { title: 'Check setup', command: 'closedLoop.doctor' };
export const fixAgainButton: Button = { title: 'Fix with local model', command: 'closedLoop.fixAgain' };
export const sampleButton: Button = { title: 'Try the sample', command: 'closedLoop.trySample' };
const changeCommand = { title: 'Change test command', command: 'closedLoop.changeTestCommand' };

const buttonsByCode: Partial<Record<ErrorCode, Button[]>> = {
  'ollama-down': [{ title: 'Start Ollama', command: 'closedLoop.startOllama' }, openSetting('Change host', 'host')],
  'bad-host': [openSetting('Change host', 'host')],
  'no-models': [{ ...chooseModelButton, title: 'Get a model' }],
  'model-missing': [{ title: 'Pull the model', command: 'closedLoop.pullModel' }, chooseModelButton],
  'cloud-model': [chooseModelButton],
  'model-unfit': [chooseModelButton],
  'pull-failed': [chooseModelButton],
  'ollama-failed': [chooseModelButton],
  'no-test-command': [{ ...changeCommand, title: 'Set test command' }],
  'no-tests': [changeCommand],
  'command-not-found': [changeCommand],
  'missing-dependency': [changeCommand, checkSetupButton],
  'needs-setup': [checkSetupButton],
  'workspace-only-path': [checkSetupButton],
  'needs-permission': [{ title: 'Forget permissions', command: 'closedLoop.forgetEnvAnswers' }],
  'git-missing': [openPage('Get git', 'https://git-scm.com/downloads')],
  'not-a-repository': [{ title: 'Initialize repository', command: 'git.init' }],
  'no-folder': [sampleButton],
  'changed-since-tested': [{ title: 'Fix again', command: 'closedLoop.fixAgain', args: ['again'] }],
  usage: [openSetting('Open settings', '')],
  'bad-setting': [openSetting('Open settings', '')],
  busy: [{ title: 'Cancel it', command: 'closedLoop.cancel' }],
};

/** The buttons that take the next step after a `UserError` with this code. */
export function nextSteps(code: ErrorCode | undefined): Button[] {
  return (code && buttonsByCode[code]) ?? [];
}

export function failure(message: string, code: ErrorCode | undefined): Notification {
  return { level: 'error', message, buttons: [...nextSteps(code), showLog] };
}

export function openPage(title: string, url: string): Button {
  return { title, command: 'vscode.open', args: [vscode.Uri.parse(url)] };
}

export function openSetting(title: string, key: string): Button {
  return { title, command: 'workbench.action.openSettings', args: [`closedLoop.${key}`] };
}
