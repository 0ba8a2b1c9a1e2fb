import * as vscode from 'vscode';
import { messageOf, UserError } from '../workspace/user-error.js';
import { failure } from './next-steps.js';
import { notify, type Notification } from './notification.js';
import { withCommands } from './remedies.js';
import { editProposal, retestProposal, runWholeSuite, showReviewText } from './review/actions.js';
import { apply, discard } from './review/apply.js';
import { savePatch } from './review/save-patch.js';
import { secondOpinion } from './review/second-opinion.js';
import { undo } from './review/undo.js';
import { openAttempt, openPlace } from './run/attempts.js';
import { forgetEnvAnswers } from './run/questions.js';
import { verify, verifyPatch } from './run/verify.js';
import { showChecks } from './session/check-list.js';
import { installHook, removeHook } from './session/hooks.js';
import { newJournalEntry } from './session/new-entry.js';
import { doctor } from './setup/doctor.js';
import { setServerKey } from './setup/keys.js';
import { chooseModel, pullModel } from './setup/models.js';
import { startOllama } from './setup/ollama.js';
import { changeTestCommand } from './setup/test-command.js';
import { getStarted } from './setup/walkthrough.js';
import * as starts from './start/starts.js';
import { stopTerminalOffers } from './start/terminal-runs.js';
import type { Workbench } from './workbench.js';

/** It may give a `Notification`. */
type Command = (workbench: Workbench, ...args: never[]) => unknown;

const commands: Record<string, Command> = {
  fix: starts.fixFolder,
  fixTest: starts.fixTestItems,
  fixTestAtCursor: starts.fixTestAtCursor,
  fixSelection: starts.fixSelection,
  fixWithHint: starts.fixWithHint,
  fixAllowing: starts.fixAllowing,
  updateTests: starts.updateTests,
  fixAgain: starts.fixAgain,
  fixTerminalFailure: starts.fixTerminalFailure,
  diagnose: starts.diagnoseFolder,
  diagnoseTest: starts.diagnoseTestItems,
  stopTerminalOffers,
  cancel: ({ runs, review }) => {
    runs.cancel();
    review.cancelOpinion();
  },
  stopSearch: ({ runs }) => runs.stopSearch(),
  openAttempt,
  openPlace,
  apply,
  discard,
  undo,
  showReview: ({ review }) => review.show(),
  showReviewText,
  nextProposal: ({ review }) => review.step(1),
  previousProposal: ({ review }) => review.step(-1),
  editProposal,
  openEdit: ({ edit }, place: { path: string; line: number }) => edit.show(place),
  retestProposal,
  runWholeSuite,
  savePatch,
  secondOpinion,
  openFinding: ({ review }, path: string, line: number) => review.showLine(path, line),
  verify,
  verifyPatch,
  showChecks,
  newJournalEntry,
  installHook,
  removeHook,
  changeTestCommand,
  chooseModel,
  pullModel,
  startOllama,
  setServerKey,
  doctor,
  trySample: starts.trySample,
  getStarted,
  forgetEnvAnswers,
  showLog: ({ log }) => log.show(),
};

/** Each command resolves with its notification once that is on show, and does not wait for a button. */
export function registerCommands(workbench: Workbench): vscode.Disposable[] {
  return Object.entries(commands).map(([name, command]) =>
    vscode.commands.registerCommand(`closedLoop.${name}`, async (...args: never[]) => {
      const run = async (): Promise<unknown> => command(workbench, ...args);
      const closing = (await run().catch((error) => notificationOf(error, workbench.log))) as Notification | undefined;
      if (!closing) return undefined;
      workbench.log.info(closing.message);
      notify(closing).catch((error: unknown) => workbench.log.error(messageOf(error)));
      return closing;
    }),
  );
}

function notificationOf(error: unknown, log: vscode.LogOutputChannel): Notification {
  if (error instanceof UserError) return failure(withCommands(error), error.code);
  if (error instanceof Error) log.error(error, error.cause ?? '');
  return failure(`Closed Loop failed: ${messageOf(error)}`, undefined);
}
