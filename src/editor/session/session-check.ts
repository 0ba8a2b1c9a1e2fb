import * as vscode from 'vscode';
import type { SessionState } from '../../worker/session-jobs.js';
import { messageOf, UserError } from '../../workspace/user-error.js';
import { unsavedBuffers } from '../buffers.js';
import { isInside, realPathOf } from '../folders.js';
import { runJob } from '../run-job.js';
import { provideCommitMessages } from './commit-messages.js';
import { problemsOf } from './problems.js';
import { createStatusItem, drawStatusItem } from './status-item.js';
import { watchFiles, watchGit } from './watch.js';

/** A save or a commit comes as a burst of events, which one check should cover. */
const settleMs = 300;
/** The longest that the status item may lag behind a stream of changes. */
const maxRestMs = 8000;

interface Followed {
  folder: vscode.WorkspaceFolder;
  state?: SessionState;
  isStale: boolean;
  gitWatcher?: vscode.Disposable;
  /** For the files of a repository that starts above the folder. */
  outerWatcher?: vscode.Disposable;
}

/** Keeps the status item in step with the active folder, and Problems with every folder. One check runs at a time. */
export class SessionCheck implements vscode.Disposable {
  private all: Followed[] = [];
  private active?: Followed;
  private readonly item = createStatusItem();
  private readonly problems = vscode.languages.createDiagnosticCollection('closed-loop');
  private readonly listeners: vscode.Disposable;
  private timer?: NodeJS.Timeout;
  private running?: Promise<void>;
  private isDisposed = false;
  /** Grows while changes leave the verdict as it was, so that a build's output does not keep a core busy. */
  private restMs = settleMs;

  constructor(private readonly log: vscode.LogOutputChannel) {
    this.listeners = vscode.Disposable.from(
      provideCommitMessages(() => this.all.map((each) => each.state)),
      watchFiles((uri) => this.schedule(this.holding(uri))),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => this.hurry(this.holding(uri))),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        // With no change of content, the document has just become unsaved, or is no longer so.
        if (contentChanges.length === 0) this.hurry(this.holding(document.uri));
        else this.schedule(this.holding(document.uri));
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.schedule(this.holding(uri))),
      vscode.window.onDidChangeActiveTextEditor(() => this.follow()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.follow()),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.schedule(this.all)),
      vscode.window.onDidEndTerminalShellExecution(() => this.active && this.hurry([this.active])),
    );
    this.follow();
  }

  requireFolder(): vscode.Uri {
    if (!this.active) throw new UserError('Open a folder of a git repository first.');
    return this.active.folder.uri;
  }

  /** Checked afresh, as a watcher may have missed a change. */
  async current(): Promise<SessionState | undefined> {
    while (this.running) await this.running;
    const { active } = this;
    if (active) await this.run(active);
    return active?.state;
  }

  dispose(): void {
    this.isDisposed = true;
    clearTimeout(this.timer);
    this.all.forEach(stopWatching);
    for (const part of [this.listeners, this.item, this.problems]) part.dispose();
  }

  private holding(uri: vscode.Uri): Followed[] {
    if (uri.scheme !== 'file') return [];
    return this.all.filter(({ folder, state }) =>
      [folder.uri.fsPath, state?.repository?.root].some((place) => place && isInside(place, uri.fsPath)),
    );
  }

  private follow(): void {
    const before = this.all;
    const known = (folder?: vscode.WorkspaceFolder): Followed | undefined =>
      this.all.find((each) => each.folder.uri.fsPath === folder?.uri.fsPath);
    this.all = (vscode.workspace.workspaceFolders ?? []).map((folder) => known(folder) ?? { folder, isStale: true });
    const gone = before.filter((each) => !this.all.includes(each));
    gone.forEach(stopWatching);
    const shown = vscode.window.activeTextEditor?.document.uri;
    const active =
      known(shown && vscode.workspace.getWorkspaceFolder(shown)) ?? known(this.active?.folder) ?? this.all[0];
    if (active === this.active && gone.length === 0 && before.length === this.all.length) return;
    this.active = active;
    this.drawItem();
    if (active) this.hurry([active]);
    else this.problems.clear();
  }

  private hurry(changed: Followed[]): void {
    if (changed.length === 0) return;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.restMs = settleMs;
    this.schedule(changed);
  }

  private schedule(changed: Followed[]): void {
    for (const each of changed) each.isStale = true;
    const next = [this.active, ...this.all].find((each) => each?.isStale);
    if (next && !this.running && !this.isDisposed) this.timer ??= setTimeout(() => void this.run(next), this.restMs);
  }

  private run(followed: Followed): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.running ??= this.check(followed).finally(() => {
      this.running = undefined;
      this.schedule([]);
    });
    return this.running;
  }

  private async check(followed: Followed): Promise<void> {
    followed.isStale = false;
    const { restMs } = this;
    const folder = followed.folder.uri.fsPath;
    const unpushed = followed.state?.kind === 'checked' ? followed.state.unpushed : undefined;
    const state = await unsavedBuffers()
      .then((buffers) => runJob('checkSession', { folder, buffers, unpushed }))
      .catch((error: unknown) => this.faulted(error));
    const realFolder = await realPathOf(folder);
    if (this.isDisposed || !this.all.includes(followed)) return;
    const isSame = JSON.stringify(state) === JSON.stringify(followed.state);
    if (restMs === this.restMs) this.restMs = isSame ? Math.min(restMs * 2, maxRestMs) : settleMs;
    this.watch(followed, state, realFolder);
    followed.state = state;
    if (!isSame) this.drawItem();
    const problems = await problemsOf(this.all.map((each) => each.state));
    if (this.isDisposed) return;
    this.problems.clear();
    this.problems.set(problems);
  }

  private watch(followed: Followed, { repository }: SessionState, realFolder: string): void {
    followed.gitWatcher?.dispose();
    followed.gitWatcher = repository && watchGit(repository, () => this.hurry([followed]));
    if (repository?.gitDirectory === followed.state?.repository?.gitDirectory) return;
    followed.outerWatcher?.dispose();
    if (!repository) return;
    if (!isInside(realFolder, repository.root))
      followed.outerWatcher = watchFiles((uri) => this.schedule(this.holding(uri)), repository.root);
    // What happened before the repository was watched would otherwise go unseen.
    followed.isStale = true;
  }

  private drawItem(): void {
    drawStatusItem(this.item, this.active?.state, this.all.length > 1 ? this.active?.folder.name : undefined);
  }

  private faulted(error: unknown): SessionState {
    this.log.error(error instanceof Error ? error : messageOf(error));
    return { kind: 'not-checkable', reason: `The check failed: ${messageOf(error)} The Closed Loop log has more.` };
  }
}

function stopWatching({ gitWatcher, outerWatcher }: Followed): void {
  gitWatcher?.dispose();
  outerWatcher?.dispose();
}
