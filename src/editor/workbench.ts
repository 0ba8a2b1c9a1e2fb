import type * as vscode from 'vscode';
import type { Edit } from './review/edit.js';
import type { Review } from './review/review.js';
import type { Runs } from './run/runs.js';
import type { SavedTexts } from './saved-texts.js';
import type { SessionCheck } from './session/session-check.js';
import type { TerminalRuns } from './start/terminal-runs.js';
import type { TestCommands } from './test-commands.js';

/** What lives as long as the window does. Each command takes it as its first argument. */
export interface Workbench {
  context: vscode.ExtensionContext;
  log: vscode.LogOutputChannel;
  runs: Runs;
  review: Review;
  edit: Edit;
  savedTexts: SavedTexts;
  testCommands: TestCommands;
  terminalRuns: TerminalRuns;
  sessionCheck: SessionCheck;
}
