import * as vscode from 'vscode';
import { registerCommands } from './editor/commands.js';
import { Drafts } from './editor/review/drafts.js';
import { Review } from './editor/review/review.js';
import { showWhetherUndoable } from './editor/review/undo.js';
import { Runs } from './editor/run/runs.js';
import { registerSessionCheck } from './editor/session/index.js';
import { TestCommands } from './editor/setup/test-command.js';
import { selectionActions } from './editor/start/starts.js';
import { TerminalRuns } from './editor/start/terminal-runs.js';
import { runJob } from './editor/worker/run-job.js';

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
    terminalRuns: new TerminalRuns(testCommands, log),
  };
  context.subscriptions.push(
    ...Object.values(parts),
    ...registerCommands({ context, ...parts }),
    vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, selectionActions, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
  );
  registerSessionCheck(context, log);
  showWhetherUndoable(context.workspaceState);
  // A reload brings back the tabs of a review, though not its patch.
  for (const { documents } of [parts.review, parts.runs])
    documents.clear().catch((error: Error) => log.warn(error.message));

  // A worker that was killed leaves its sandbox behind.
  setTimeout(() => runJob('sweep', undefined).catch((error: Error) => log.warn(error.message)), sweepDelayMs).unref();
}
