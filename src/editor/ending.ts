import * as vscode from 'vscode';
import { inert } from './plain-text.js';

export interface Button {
  title: string;
  command: string;
  args?: unknown[];
}

/** How a command ended. It is shown as the command's one closing notification. */
export interface Ending {
  level: 'info' | 'warning' | 'error';
  message: string;
  buttons: Button[];
}

export const showLog: Button = { title: 'Show log', command: 'closedLoop.showLog' };

export function info(message: string, ...buttons: Button[]): Ending {
  return { level: 'info', message, buttons };
}

export function warning(message: string, ...buttons: Button[]): Ending {
  return { level: 'warning', message, buttons };
}

export async function showEnding({ level, message, buttons }: Ending): Promise<void> {
  const { showInformationMessage, showWarningMessage, showErrorMessage } = vscode.window;
  const show = { info: showInformationMessage, warning: showWarningMessage, error: showErrorMessage }[level];
  const title = await show(inert(message), ...buttons.map((button) => button.title));
  const pressed = buttons.find((button) => button.title === title);
  if (pressed) await press(pressed);
}

export async function press({ command, args = [] }: Button): Promise<void> {
  await vscode.commands.executeCommand(command, ...args);
}
