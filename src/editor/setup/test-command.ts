import * as vscode from 'vscode';
import { chooseFolder } from '../folders.js';
import { inert } from '../plain-text.js';
import type { Row } from '../rows.js';
import { settingsOf, testSetupOf } from '../settings.js';
import type { Workbench } from '../workbench.js';
import { runJob, type JobOutput } from '../../worker/run-job.js';

type Chosen = JobOutput<'testCommand'> | undefined;

const keptMs = 60_000;

/** Each folder's test command, kept for a while so that a command in the terminal seldom starts a worker. */
export class TestCommands implements vscode.Disposable {
  private readonly known = new Map<string, { atMs: number; chosen: Promise<Chosen> }>();
  private readonly parts = vscode.Disposable.from(
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration('closedLoop') && this.known.clear(),
    ),
    vscode.workspace.onDidSaveTextDocument(
      ({ fileName }) => /\.(json|toml|ini|cfg)$/.test(fileName) && this.known.clear(),
    ),
  );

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

  dispose(): void {
    this.parts.dispose();
  }
}

export function commandRow(command: string | undefined, folder: string): Row {
  return {
    id: 'command',
    label: command ?? 'None found',
    description: 'test command',
    tooltip: `${command ?? 'No test command was found.'}\nClick to change it.`,
    icon: 'terminal',
    onClick: { title: 'Change test command', command: 'closedLoop.changeTestCommand', args: [vscode.Uri.file(folder)] },
  };
}

export async function changeTestCommand({ testCommands, runs }: Workbench, resource?: unknown): Promise<void> {
  const folder = await chooseFolder(resource);
  if (!folder) return;
  const chosen = await testCommands.of(folder);
  const sources = { given: 'your settings', configured: '.closed-loop.json', detected: 'detection' };
  const typed = await vscode.window.showInputBox({
    title: 'Test command',
    value: chosen?.command,
    placeHolder: 'npm test',
    prompt: inert(
      `${chosen ? `This one comes from ${sources[chosen.source]}. ` : ''}Leave it empty to have it detected.`,
    ),
    ignoreFocusOut: true,
  });
  if (typed === undefined || typed.trim() === chosen?.command) return;
  await settingsOf(folder).update('testCommand', typed.trim() || undefined, vscode.ConfigurationTarget.WorkspaceFolder);
  runs.forget();
  await runs.view.reveal();
}
