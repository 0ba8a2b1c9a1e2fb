import path from 'node:path';
import * as vscode from 'vscode';
import type { FixResult } from '../../fix/result.js';
import { messageOf } from '../../workspace/user-error.js';
import { setKey } from '../context-keys.js';
import { openSetting } from '../next-steps.js';
import { info, type Notification } from '../notification.js';
import { runJob } from '../run-job.js';
import type { Marks } from '../run/marks.js';
import { settingsOf, testSetupOf, type Start } from '../settings.js';
import type { TestCommands } from '../test-commands.js';
import { watchForInterruption } from './interruption.js';
import { runsTests } from './test-command-line.js';

interface Began {
  folder: string;
  commandLine: string;
  startedAtMs: number;
  /** Whether it is the very command that a fix would run by itself. */
  isOwn: Promise<boolean>;
  /** Only for a line that runs tests. */
  fingerprint: Promise<string | undefined>;
  wasInterrupted?(): boolean;
}

/** Not executable, not found, Ctrl+C, killed and Ctrl+Z: the tests gave no verdict. */
const exitCodesWithoutVerdict = [126, 127, 130, 137, 143, 146, 148];

/** Word that a command has begun comes by way of the window, so the command is already this old, or less. */
const startLagMs = 500;

/** Follows test commands in the terminal: a receipt for a whole suite, and a quiet offer when one fails. */
export class TerminalRuns {
  offered?: { commandLine: string; start: Start };
  private readonly began = new WeakMap<vscode.TerminalShellExecution, Began>();
  private readonly item = vscode.window.createStatusBarItem('closedLoop.terminalOffer', vscode.StatusBarAlignment.Left);
  readonly subscriptions: vscode.Disposable[] = [
    this.item,
    vscode.window.onDidStartTerminalShellExecution(({ execution }) => this.begin(execution)),
    vscode.window.onDidEndTerminalShellExecution(({ execution, exitCode }) =>
      this.end(execution, exitCode).catch((error: unknown) => this.log.warn(`No receipt: ${messageOf(error)}`)),
    ),
    vscode.workspace.onDidChangeConfiguration(() => isOfferWanted() || this.withdrawOffer()),
  ];

  constructor(
    private readonly testCommands: TestCommands,
    private readonly log: vscode.LogOutputChannel,
    private readonly marks: Marks,
  ) {
    this.item.name = 'Closed Loop: failed test command';
    this.item.text = '$(wrench) Fix failed tests';
    this.item.command = 'closedLoop.fixTerminalFailure';
  }

  withdrawOffer(): void {
    this.offered = undefined;
    this.item.hide();
    setKey('terminalFailed', false);
  }

  /** The offer rests during a fix, and comes back unless that found one or found the tests green. */
  async withOfferHidden<T extends { result: FixResult }>(search: () => Promise<T>): Promise<T> {
    const { offered } = this;
    this.withdrawOffer();
    let isSettled = false;
    try {
      const tested = await search();
      isSettled = ['fixed', 'already-green'].includes(tested.result.outcome);
      return tested;
    } finally {
      if (offered && !isSettled && !this.offered && isOfferWanted()) this.offer(offered.commandLine, offered.start);
    }
  }

  private begin(execution: vscode.TerminalShellExecution): void {
    const { cwd, commandLine: line } = execution;
    if (!cwd || line.confidence === vscode.TerminalShellExecutionCommandLineConfidence.Low) return;
    const folder = cwd.fsPath;
    if (!vscode.workspace.getWorkspaceFolder(vscode.Uri.file(folder))) return;
    const commandLine = line.value.trim();
    const isOwn = this.testCommands.of(folder).then((plan) => [plan?.command, plan?.fullCommand].includes(commandLine));
    const fingerprint = Promise.resolve(runsTests(commandLine) || isOwn)
      .then((isTest) => (isTest ? runJob('fingerprint', folder) : undefined))
      .catch((error: unknown) => void this.log.warn(`No receipt: ${messageOf(error)}`));
    const wasInterrupted = runsTests(commandLine) ? watchForInterruption(execution.read()) : undefined;
    const startedAtMs = Date.now() - startLagMs;
    this.began.set(execution, { folder, commandLine, startedAtMs, isOwn, fingerprint, wasInterrupted });
  }

  private async end(execution: vscode.TerminalShellExecution, exitCode: number | undefined): Promise<void> {
    const began = this.began.get(execution);
    if (!began || exitCode === undefined || exitCodesWithoutVerdict.includes(exitCode)) return;
    const { folder, commandLine, startedAtMs } = began;
    const [isOwn, fingerprintAtStart] = await Promise.all([began.isOwn, began.fingerprint]);
    if ((!isOwn && !runsTests(commandLine)) || (exitCode !== 0 && began.wasInterrupted?.())) return;
    const setup = await testSetupOf(folder);
    const suiteCommand = setup.testCommand && fromWorkspaceFolder(folder, setup.testCommand);
    if (exitCode === 0) this.marks.clearIn(folder);
    if (exitCode === 0 && folder === this.offered?.start.folder) this.withdrawOffer();
    if (exitCode !== 0 && isOfferWanted())
      this.offer(commandLine, isOwn ? { folder, suiteCommand } : { folder, suiteCommand, testCommand: commandLine });
    if (!fingerprintAtStart) return;
    const run = { ...setup, suiteCommand, testCommand: commandLine, exitCode, startedAtMs, fingerprintAtStart };
    // The line itself stays out of the log, as it may hold a secret.
    const reason = await runJob('recordTerminalRun', run);
    this.log.info(
      reason ? `No receipt for the terminal's run: ${reason}.` : "Recorded a receipt for the terminal's run.",
    );
  }

  private offer(commandLine: string, start: Start): void {
    this.offered = { commandLine, start };
    const tooltip = new vscode.MarkdownString()
      .appendText(`${commandLine} failed. Click to fix it with the local model.`)
      .appendMarkdown('\n\n[Stop offering this](command:closedLoop.stopTerminalOffers)');
    tooltip.isTrusted = { enabledCommands: ['closedLoop.stopTerminalOffers'] };
    this.item.tooltip = tooltip;
    this.item.accessibilityInformation = { label: `${commandLine} failed. Fix with local model`, role: 'button' };
    this.item.show();
    setKey('terminalFailed', true);
  }
}

export async function stopTerminalOffers(): Promise<Notification> {
  await settingsOf().update('offerInTerminal', false, vscode.ConfigurationTarget.Global);
  return info('Failed test commands are no longer offered.', openSetting('Open the setting', 'offerInTerminal'));
}

/** The setting is meant for its workspace folder, and the terminal may stand below that. */
function fromWorkspaceFolder(cwd: string, command: string): string {
  const home = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(cwd))?.uri.fsPath ?? cwd;
  const way = path.relative(cwd, home).split(path.sep).join('/');
  return way ? `cd ${way} && ${command}` : command;
}

function isOfferWanted(): boolean {
  return settingsOf().get('offerInTerminal') !== false;
}
