import * as vscode from 'vscode';
import { chooseFolder } from '../folders.js';
import { inert } from '../plain-text.js';
import { settingsOf } from '../settings.js';
import type { Workbench } from '../workbench.js';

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
