import * as vscode from 'vscode';
import { messageOf, UserError } from '../../workspace/user-error.js';
import { inert } from '../plain-text.js';
import { showChecks } from './check-list.js';
import { installHook, refreshLauncher, removeHook } from './hooks.js';
import { newJournalEntry } from './new-entry.js';
import { SessionCheck } from './session-check.js';

const launcherDelayMs = 2000;

export function registerSessionCheck(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): void {
  const check = new SessionCheck(log);
  const commands: Record<string, (folder: vscode.Uri) => Promise<void>> = {
    async showChecks(folder) {
      const state = await check.current();
      if (state) await showChecks(state, folder);
    },
    newJournalEntry: (folder) => newJournalEntry(folder.fsPath),
    installHook: (folder) => installHook(context, folder.fsPath),
    removeHook: (folder) => removeHook(folder.fsPath),
  };
  const registered = Object.entries(commands).map(([name, command]) =>
    vscode.commands.registerCommand(`closedLoop.${name}`, async () => {
      try {
        if (!check.folder) throw new UserError('Open a folder of a git repository first.');
        await command(check.folder.uri);
      } catch (error) {
        if (!(error instanceof UserError)) log.error(error instanceof Error ? error : messageOf(error));
        void vscode.window.showErrorMessage(inert(messageOf(error)));
      }
    }),
  );
  const timer = setTimeout(
    () => void refreshLauncher(context).catch((error: unknown) => log.warn(messageOf(error))),
    launcherDelayMs,
  );
  context.subscriptions.push(check, ...registered, { dispose: () => clearTimeout(timer) });
}
