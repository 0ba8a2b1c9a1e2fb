import * as vscode from 'vscode';
import { ProposalEdit } from './review/edit.js';
import { Review } from './review/review.js';
import { Marks } from './run/marks.js';
import { Runs } from './run/runs.js';
import { SavedTexts } from './saved-texts.js';
import { SessionCheck } from './session/session-check.js';
import { TerminalRuns } from './start/terminal-runs.js';
import { TestCommands } from './test-commands.js';

/** What lives as long as the window does. Each command takes it as its first argument. */
export class Workbench {
  readonly log = vscode.window.createOutputChannel('Closed Loop', { log: true });
  readonly testCommands = new TestCommands();
  readonly marks = new Marks(this.log);
  readonly runs = new Runs(this.log, this.testCommands, this.marks);
  readonly review = new Review();
  readonly edit = new ProposalEdit();
  readonly terminalRuns = new TerminalRuns(this.testCommands, this.log, this.marks);
  readonly sessionCheck = new SessionCheck(this.log);
  readonly savedTexts: SavedTexts;

  constructor(readonly context: vscode.ExtensionContext) {
    this.savedTexts = new SavedTexts(context.workspaceState);
    const parts = [
      this.testCommands,
      this.marks,
      this.runs,
      this.review,
      this.edit,
      this.terminalRuns,
      this.savedTexts,
    ];
    context.subscriptions.push(this.log, this.sessionCheck, ...parts.flatMap((part) => part.subscriptions));
  }
}
