import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { agents, type AgentName } from '../../session/hooks/agents.js';
import type { LauncherPlace } from '../../worker/launcher.js';
import { info, type Notification } from '../notification.js';
import { runJob } from '../run-job.js';
import type { Workbench } from '../workbench.js';

export async function installHook({ context, sessionCheck }: Workbench): Promise<Notification | undefined> {
  const folder = sessionCheck.requireFolder().fsPath;
  const agent = await pickAgent('Install a stop hook for which agent?');
  if (!agent) return undefined;
  const handoff = { label: 'Write the verdict to the handoff note', picked: true };
  const unattended = { label: 'Unattended agent: send it back for anything open', picked: false };
  const verify = { label: 'Run the tests in a sandbox when the agent says that they pass', picked: false };
  const chosen = await vscode.window.showQuickPick(
    [handoff, verify, ...('block' in agents[agent] ? [unattended] : [])],
    {
      canPickMany: true,
      placeHolder: 'What should the hook do?',
    },
  );
  if (!chosen) return undefined;
  const options = {
    handoff: chosen.includes(handoff),
    unattended: chosen.includes(unattended),
    verify: chosen.includes(verify),
  };
  const lines = await runJob('installHook', { folder, agent, options, ...launcherPlace(context) });
  return info(lines.join(' '));
}

export async function removeHook({ sessionCheck }: Workbench): Promise<Notification | undefined> {
  const folder = sessionCheck.requireFolder().fsPath;
  const agent = await pickAgent('Remove the stop hook of which agent?');
  return agent && info((await runJob('removeHook', { folder, agent })).join(' '));
}

/** After an update of the extension or the editor, hooks that were installed from here get the new one. */
export async function refreshLauncher(context: vscode.ExtensionContext): Promise<void> {
  const place = launcherPlace(context);
  if (existsSync(place.storage)) await runJob('refreshLauncher', place);
}

function launcherPlace(context: vscode.ExtensionContext): LauncherPlace {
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
