import * as vscode from 'vscode';
import { registerCommands } from './editor/commands.js';
import { Edit } from './editor/review/edit.js';
import { keepReview, restoreReview } from './editor/review/kept-review.js';
import { recoverInWorkspace } from './editor/review/recover.js';
import { Review } from './editor/review/review.js';
import { showWhetherUndoable } from './editor/review/undo.js';
import { runJob } from './editor/run-job.js';
import { Runs } from './editor/run/runs.js';
import { SavedTexts } from './editor/saved-texts.js';
import { refreshLauncher } from './editor/session/hooks.js';
import { SessionCheck } from './editor/session/session-check.js';
import { selectionActions } from './editor/start/starts.js';
import { TerminalRuns } from './editor/start/terminal-runs.js';
import { TestCommands } from './editor/test-commands.js';

/** Each starts a worker, which should compete neither with the window's start nor with the other. */
const launcherDelayMs = 2000;
const sweepDelayMs = 5000;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Closed Loop', { log: true });
  const testCommands = new TestCommands();
  const parts = {
    log,
    testCommands,
    runs: new Runs(log, testCommands),
    review: new Review(),
    edit: new Edit(),
    savedTexts: new SavedTexts(context.workspaceState),
    terminalRuns: new TerminalRuns(testCommands, log),
    sessionCheck: new SessionCheck(log),
  };
  context.subscriptions.push(
    ...Object.values(parts),
    keepReview(context.workspaceState, parts.review, parts.edit),
    ...registerCommands({ context, ...parts }),
    vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, selectionActions, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
  );
  showWhetherUndoable(context.workspaceState);
  const warn = (error: Error): void => log.warn(error.message);
  recoverInWorkspace(log).catch(warn);
  restoreReview(context.workspaceState, parts.review, parts.edit).catch(warn);
  // A reload brings back the tabs of an attempt, though not their text.
  parts.runs.documents.clear().catch(warn);

  setTimeout(() => refreshLauncher(context).catch(warn), launcherDelayMs).unref();
  // A worker that was killed leaves its sandbox behind.
  setTimeout(() => runJob('sweep', undefined).catch(warn), sweepDelayMs).unref();
}
