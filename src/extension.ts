import * as vscode from 'vscode';
import { registerCommands } from './editor/commands.js';
import { notify, warning } from './editor/notification.js';
import { keepReview, restoreReview } from './editor/review/kept-review.js';
import { showWhetherUndoable } from './editor/review/undo.js';
import { runJob } from './editor/run-job.js';
import { refreshLauncher } from './editor/session/hooks.js';
import { keepKeysIn } from './editor/settings.js';
import { selectionActions } from './editor/start/starts.js';
import { Workbench } from './editor/workbench.js';
import { recoverApplies } from './patch/apply.js';

/** Each starts a worker, which should compete neither with the window's start nor with the other. */
const launcherDelayMs = 2000;
const sweepDelayMs = 5000;

export function activate(context: vscode.ExtensionContext): void {
  keepKeysIn(context.secrets);
  const workbench = new Workbench(context);
  const { log, review, edit, runs } = workbench;
  context.subscriptions.push(
    keepReview(context.workspaceState, review, edit),
    ...registerCommands(workbench),
    vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, selectionActions, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
  );
  showWhetherUndoable(context.workspaceState);
  const warn = (error: Error): void => log.warn(error.message);
  recoverInWorkspace(log).catch(warn);
  restoreReview(context.workspaceState, review, edit).catch(warn);
  // A reload brings back the tabs of an attempt, though not their text.
  runs.documents.clear().catch(warn);

  setTimeout(() => refreshLauncher(context).catch(warn), launcherDelayMs).unref();
  // A worker that was killed leaves its sandbox behind.
  setTimeout(() => runJob('sweep', undefined).catch(warn), sweepDelayMs).unref();
}

/** Takes back an Apply that was killed. */
async function recoverInWorkspace(log: vscode.LogOutputChannel): Promise<void> {
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    for (const message of await recoverApplies(uri.fsPath)) {
      log.warn(message);
      void notify(warning(message));
    }
  }
}
