import { watch, type FSWatcher } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import type { RepositoryPlace } from '../../worker/session-jobs.js';

/** What changes often, and never changes the verdict. */
const gitNoise = /\.(lock|part)$|^(FETCH_HEAD|hook\.json)$|fsmonitor|watchman/;
/** A push moves only a remote's branch. */
const watched = ['.', 'logs', 'refs/remotes', 'refs/remotes/origin', 'closed-loop', 'closed-loop/receipts'];
const fileNoise = /\/(\.git\/(?!HEAD$)|(node_modules|__pycache__|\.venv)\/)/;

/**
 * Calls back when git or a receipt changes. The editor's own watchers leave parts of git's directory out, and the git
 * extension's events wait for the window's focus. A folder that does not exist yet is seen through its parent.
 */
export function watchGit({ gitDirectory }: RepositoryPlace, onChange: () => void): vscode.Disposable {
  const watchers = watched.flatMap((folder): FSWatcher[] => {
    try {
      const watcher = watch(path.join(gitDirectory, folder), { persistent: false }, (_event, name) => {
        if (!gitNoise.test(name ?? '')) onChange();
      });
      return [watcher.on('error', () => watcher.close())];
    } catch {
      return [];
    }
  });
  return new vscode.Disposable(() => watchers.forEach((watcher) => watcher.close()));
}

/** Calls back with each file below `root`, or else of the workspace, that is made, changed or deleted, by anyone. */
export function watchFiles(onChange: (uri: vscode.Uri) => void, root?: string): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher(root ? new vscode.RelativePattern(root, '**/*') : '**/*');
  const report = (uri: vscode.Uri): void => {
    if (!fileNoise.test(uri.path)) onChange(uri);
  };
  return vscode.Disposable.from(
    watcher,
    watcher.onDidChange(report),
    watcher.onDidCreate(report),
    watcher.onDidDelete(report),
  );
}
