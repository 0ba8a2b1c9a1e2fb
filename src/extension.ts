import * as vscode from 'vscode';
import { registerCommands } from './editor/commands.js';
import { Drafts } from './editor/review/drafts.js';
import { keepReview, restoreReview } from './editor/review/kept-review.js';
import { recoverInWorkspace } from './editor/review/recover.js';
import { Review } from './editor/review/review.js';
import { showWhetherUndoable } from './editor/review/undo.js';
import { Runs } from './editor/run/runs.js';
import { SavedTexts } from './editor/saved-texts.js';
import { refreshLauncher } from './editor/session/hooks.js';
import { SessionCheck } from './editor/session/session-check.js';
import { TestCommands } from './editor/setup/test-command.js';
import { selectionActions } from './editor/start/starts.js';
import { TerminalRuns } from './editor/start/terminal-runs.js';
import { runJob } from './worker/run-job.js';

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
    drafts: new Drafts(),
    savedTexts: new SavedTexts(context.workspaceState),
    terminalRuns: new TerminalRuns(testCommands, log),
    sessionCheck: new SessionCheck(log),
  };
  context.subscriptions.push(
    ...Object.values(parts),
    keepReview(context.workspaceState, parts.review, parts.drafts),
    ...registerCommands({ context, ...parts }),
    vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, selectionActions, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
  );
  showWhetherUndoable(context.workspaceState);
  const warn = (error: Error): void => log.warn(error.message);
  recoverInWorkspace(log).catch(warn);
  restoreReview(context.workspaceState, parts.review, parts.drafts).catch(warn);
  // A reload brings back the tabs of an attempt, though not their text.
  parts.runs.documents.clear().catch(warn);

  setTimeout(() => refreshLauncher(context).catch(warn), launcherDelayMs).unref();
  // A worker that was killed leaves its sandbox behind.
  setTimeout(() => runJob('sweep', undefined).catch(warn), sweepDelayMs).unref();
}
