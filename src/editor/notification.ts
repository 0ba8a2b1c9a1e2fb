import * as vscode from 'vscode';
import { inert } from './plain-text.js';

export interface Button {
  title: string;
  command: string;
  args?: unknown[];
}

/** How a command ended. It shows at most one. */
export interface Notification {
  level: 'info' | 'warning' | 'error';
  message: string;
  buttons: Button[];
}

export const showLog: Button = { title: 'Show log', command: 'closedLoop.showLog' };

/** The commands on the buttons of each notification that has been neither answered nor closed. */
const unanswered = new Set<string[]>();

export function info(message: string, ...buttons: Button[]): Notification {
  return { level: 'info', message, buttons };
}

export function warning(message: string, ...buttons: Button[]): Notification {
  return { level: 'warning', message, buttons };
}

export async function notify({ level, message, buttons }: Notification): Promise<void> {
  const { showInformationMessage, showWarningMessage, showErrorMessage } = vscode.window;
  const show = { info: showInformationMessage, warning: showWarningMessage, error: showErrorMessage }[level];
  const commands = buttons.map((button) => button.command);
  unanswered.add(commands);
  const title = await show(inert(message), ...buttons.map((button) => button.title));
  unanswered.delete(commands);
  const pressed = buttons.find((button) => button.title === title);
  if (pressed) await press(pressed);
}

/**
 * For a button that has lost its meaning. An extension cannot close its own notification, so all toasts are put away.
 * They stay in the notification centre.
 */
export async function hideNotificationsWith(command: string): Promise<void> {
  const stale = [...unanswered].filter((commands) => commands.includes(command));
  for (const commands of stale) unanswered.delete(commands);
  if (stale.length > 0) await vscode.commands.executeCommand('notifications.hideToasts');
}

export async function press({ command, args = [] }: Button): Promise<void> {
  await vscode.commands.executeCommand(command, ...args);
}
