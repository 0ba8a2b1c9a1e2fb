import { access } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { agents, type AgentName } from '../../session/hooks/agents.js';
import { inert } from '../plain-text.js';
import { ask } from './ask.js';

export async function installHook(context: vscode.ExtensionContext, folder: string): Promise<void> {
  const agent = await pickAgent('Install a stop hook for which agent?');
  if (!agent) return;
  const handoff = { label: 'Write the verdict to the handoff note', picked: true };
  const unattended = { label: 'Unattended agent: send it back for anything open', picked: false };
  const chosen = await vscode.window.showQuickPick('block' in agents[agent] ? [handoff, unattended] : [handoff], {
    canPickMany: true,
    placeHolder: 'What should the hook do?',
  });
  if (!chosen) return;
  const options = { handoff: chosen.includes(handoff), unattended: chosen.includes(unattended) };
  tell(await ask({ task: 'install', folder, agent, options, ...launcherPlace(context) }));
}

export async function removeHook(folder: string): Promise<void> {
  const agent = await pickAgent('Remove the stop hook of which agent?');
  if (agent) tell(await ask({ task: 'remove', folder, agent }));
}

/** After an update of the extension or the editor, hooks that were installed from here get the new one. */
export async function refreshLauncher(context: vscode.ExtensionContext): Promise<void> {
  const place = launcherPlace(context);
  const isUsed = await access(place.storage).then(
    () => true,
    () => false,
  );
  if (isUsed) await ask({ task: 'refresh-launcher', ...place });
}

function launcherPlace(context: vscode.ExtensionContext): { storage: string; runtime: string } {
  return { storage: path.join(context.globalStorageUri.fsPath, 'command'), runtime: process.execPath };
}

async function pickAgent(placeHolder: string): Promise<AgentName | undefined> {
  const rows = Object.entries(agents).map(([name, { title, file }]) => ({
    label: title,
    description: file,
    name: name as AgentName,
  }));
  return (await vscode.window.showQuickPick(rows, { placeHolder }))?.name;
}

function tell(lines: string[]): void {
  void vscode.window.showInformationMessage(inert(lines.join(' ')));
}
