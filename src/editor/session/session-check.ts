import * as vscode from 'vscode';
import { messageOf, UserError } from '../../workspace/user-error.js';
import { isInside } from '../folders.js';
import { runJob } from '../worker/run-job.js';
import type { SessionState } from '../worker/session-jobs.js';
import { problemsOf } from './problems.js';
import { createStatusItem, drawStatusItem } from './status-item.js';
import { watchFiles, watchGit } from './watch.js';

const settleMs = 300;
const maxRestMs = 8000;

/** Keeps the status item and Problems in step with the active folder. One check runs at a time. */
export class SessionCheck implements vscode.Disposable {
  private folder?: vscode.WorkspaceFolder;
  private state?: SessionState;
  private readonly item = createStatusItem();
  private readonly problems = vscode.languages.createDiagnosticCollection('closed-loop');
  private readonly listeners: vscode.Disposable;
  private gitWatcher?: vscode.Disposable;
  private timer?: NodeJS.Timeout;
  private running?: Promise<void>;
  private isStale = false;
  private isDisposed = false;
  /** Grows while changes leave the verdict as it was, so that a build's output does not keep a core busy. */
  private restMs = settleMs;

  constructor(private readonly log: vscode.LogOutputChannel) {
    this.listeners = vscode.Disposable.from(
      watchFiles((uri) => this.holds(uri) && this.schedule(this.restMs)),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => this.holds(uri) && this.hurry()),
      vscode.window.onDidChangeActiveTextEditor(() => this.follow()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.follow()),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.schedule(this.restMs)),
      vscode.window.onDidEndTerminalShellExecution(() => this.hurry()),
    );
    this.follow();
  }

  requireFolder(): vscode.Uri {
    if (!this.folder) throw new UserError('Open a folder of a git repository first.');
    return this.folder.uri;
  }

  /** The state as of now: a check that is due runs first. */
  async current(): Promise<SessionState | undefined> {
    await this.running;
    if (this.isStale || !this.state) await this.run();
    return this.state;
  }

  dispose(): void {
    this.isDisposed = true;
    clearTimeout(this.timer);
    for (const part of [this.listeners, this.gitWatcher, this.item, this.problems]) part?.dispose();
  }

  private holds(uri: vscode.Uri): boolean {
    return [this.folder?.uri.fsPath, this.state?.repository?.root].some(
      (place) => place && isInside(place, uri.fsPath),
    );
  }

  private follow(): void {
    const all = vscode.workspace.workspaceFolders ?? [];
    const active = vscode.window.activeTextEditor?.document.uri;
    const kept = all.find(({ uri }) => uri.fsPath === this.folder?.uri.fsPath);
    const folder = (active && vscode.workspace.getWorkspaceFolder(active)) ?? kept ?? all[0];
    if (folder?.uri.fsPath === this.folder?.uri.fsPath) return;
    this.folder = folder;
    this.state = undefined;
    this.hurry();
  }

  private hurry(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.restMs = settleMs;
    this.schedule(settleMs);
  }

  private schedule(delayMs: number): void {
    this.isStale = true;
    if (!this.running && !this.isDisposed) this.timer ??= setTimeout(() => void this.run(), delayMs);
  }

  private run(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    return (this.running ??= this.check().finally(() => {
      this.running = undefined;
      if (this.isStale) this.schedule(this.restMs);
    }));
  }

  private async check(): Promise<void> {
    this.isStale = false;
    const { folder, restMs } = this;
    const state =
      folder && (await runJob('checkSession', folder.uri.fsPath).catch((error: unknown) => this.faulted(error)));
    const problems = await problemsOf(state);
    if (this.isDisposed || folder !== this.folder) return;
    const isSame = JSON.stringify(state) === JSON.stringify(this.state);
    if (restMs === this.restMs) this.restMs = isSame ? Math.min(restMs * 2, maxRestMs) : settleMs;
    // What git did before its directory was watched would otherwise go unseen.
    if (state?.repository && state.repository.gitDirectory !== this.state?.repository?.gitDirectory)
      this.isStale = true;
    this.gitWatcher?.dispose();
    this.gitWatcher = state?.repository && watchGit(state.repository, () => this.hurry());
    if (isSame && state) return;
    this.state = state;
    drawStatusItem(this.item, state, (vscode.workspace.workspaceFolders?.length ?? 0) > 1 ? folder?.name : undefined);
    this.problems.clear();
    this.problems.set(problems);
  }

  private faulted(error: unknown): SessionState {
    this.log.error(error instanceof Error ? error : messageOf(error));
    return { kind: 'not-checkable', reason: `The check failed: ${messageOf(error)} The Closed Loop log has more.` };
  }
}
