import * as vscode from 'vscode';
import { messageOf, UserError } from '../../workspace/user-error.js';
import { setKey } from '../context-keys.js';
import { info, type Ending } from '../ending.js';
import { openSetting } from '../next-steps.js';
import { fix, type Start } from '../run/fix.js';
import { settingsOf, testSetupOf } from '../settings.js';
import type { TestCommands } from '../setup/test-command.js';
import type { Workbench } from '../workbench.js';
import { runJob } from '../worker/run-job.js';
import { runsTests } from './test-command-line.js';

interface Began {
  folder: string;
  commandLine: string;
  startedAtMs: number;
  /** Only for the project's own test command. */
  fingerprint: Promise<string | undefined>;
}

/** Not executable, not found, Ctrl+C, killed and Ctrl+Z: the tests gave no verdict. */
const exitCodesWithoutVerdict = [126, 127, 130, 137, 143, 146, 148];

/** Word that a command has begun comes by way of the window, so the command is already this old, or less. */
const startLagMs = 500;

/** Follows test commands in the terminal: a receipt for the project's own, and a quiet offer when one fails. */
export class TerminalRuns implements vscode.Disposable {
  offered?: Start;
  private readonly began = new WeakMap<vscode.TerminalShellExecution, Began>();
  private readonly item = vscode.window.createStatusBarItem('closedLoop.terminalOffer', vscode.StatusBarAlignment.Left);
  private readonly parts = vscode.Disposable.from(
    this.item,
    vscode.window.onDidStartTerminalShellExecution(({ execution }) => this.begin(execution)),
    vscode.window.onDidEndTerminalShellExecution(({ execution, exitCode }) =>
      this.end(execution, exitCode).catch((error: unknown) => this.log.warn(`No receipt: ${messageOf(error)}`)),
    ),
    vscode.workspace.onDidChangeConfiguration(() => isOfferWanted() || this.withdrawOffer()),
  );

  constructor(
    private readonly testCommands: TestCommands,
    private readonly log: vscode.LogOutputChannel,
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

  dispose(): void {
    this.parts.dispose();
  }

  private begin(execution: vscode.TerminalShellExecution): void {
    const { cwd, commandLine: line } = execution;
    if (!cwd || line.confidence === vscode.TerminalShellExecutionCommandLineConfidence.Low) return;
    const folder = cwd.fsPath;
    if (!vscode.workspace.getWorkspaceFolder(vscode.Uri.file(folder))) return;
    const commandLine = line.value.trim();
    const fingerprint = this.testCommands
      .of(folder)
      .then((plan) =>
        [plan?.command, plan?.fullCommand].includes(commandLine) ? runJob('fingerprint', folder) : undefined,
      )
      .catch((error: unknown) => void this.log.warn(`No receipt: ${messageOf(error)}`));
    this.began.set(execution, { folder, commandLine, startedAtMs: Date.now() - startLagMs, fingerprint });
  }

  private async end(execution: vscode.TerminalShellExecution, exitCode: number | undefined): Promise<void> {
    const began = this.began.get(execution);
    if (!began || exitCode === undefined || exitCodesWithoutVerdict.includes(exitCode)) return;
    const { folder, commandLine, startedAtMs } = began;
    const fingerprintAtStart = await began.fingerprint;
    if (!fingerprintAtStart && !runsTests(commandLine)) return;
    if (exitCode === 0) this.withdrawOffer();
    else if (isOfferWanted())
      this.offer(commandLine, fingerprintAtStart ? { folder } : { folder, testCommand: commandLine });
    if (!fingerprintAtStart) return;
    const run = { ...(await testSetupOf(folder)), commandLine, exitCode, startedAtMs, fingerprintAtStart };
    const reason = await runJob('recordTerminalRun', run);
    this.log.info(reason ? `No receipt for ${commandLine}: ${reason}.` : `Recorded a receipt for ${commandLine}.`);
  }

  private offer(commandLine: string, start: Start): void {
    this.offered = start;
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

export function fixTerminalFailure(workbench: Workbench): Promise<Ending | undefined> {
  const start = workbench.terminalRuns.offered;
  if (!start) throw new UserError('No test command has failed in the terminal.');
  return fix(workbench, start);
}

export async function stopTerminalOffers(): Promise<Ending> {
  await settingsOf().update('offerInTerminal', false, vscode.ConfigurationTarget.Global);
  return info('Failed test commands are no longer offered.', openSetting('Open the setting', 'offerInTerminal'));
}

function isOfferWanted(): boolean {
  return settingsOf().get('offerInTerminal') !== false;
}
