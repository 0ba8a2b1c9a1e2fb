import * as vscode from 'vscode';
import { runJob, type JobOutput } from './run-job.js';
import { testSetupOf } from './settings.js';

type Chosen = JobOutput<'testCommand'> | undefined;

/** A save clears what is kept. This bounds how long a change by another program goes unseen. */
const keptMs = 60_000;

/** Each folder's test command, kept for a while so that a command in the terminal seldom starts a worker. */
export class TestCommands {
  private readonly known = new Map<string, { atMs: number; chosen: Promise<Chosen> }>();
  readonly subscriptions: vscode.Disposable[] = [
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration('closedLoop') && this.known.clear(),
    ),
    vscode.workspace.onDidSaveTextDocument(
      ({ fileName }) => /\.(json|toml|ini|cfg)$/.test(fileName) && this.known.clear(),
    ),
  ];

  /** Nothing where there is none. A run and the doctor say why. */
  of(folder: string): Promise<Chosen> {
    const kept = this.known.get(folder);
    if (kept && Date.now() - kept.atMs < keptMs) return kept.chosen;
    const chosen = testSetupOf(folder)
      .then((setup) => runJob('testCommand', setup))
      .catch(() => undefined);
    this.known.set(folder, { atMs: Date.now(), chosen });
    return chosen;
  }
}
