import * as vscode from 'vscode';
import type { ModelChoices } from '../../setup/models.js';
import { setKey } from '../context-keys.js';
import { fixAgainButton, sampleButton } from '../next-steps.js';
import { info, type Notification } from '../notification.js';
import { withoutIcons } from '../plain-text.js';
import { runJobWithProgress } from '../progress.js';
import { modelSettings, settingsOf } from '../settings.js';

interface ModelItem extends vscode.QuickPickItem {
  name?: string;
  installed?: boolean;
}

export async function chooseModel(): Promise<Notification | undefined> {
  const request = await modelSettings();
  const choices = await runJobWithProgress('Closed Loop: Looking for models', 'models', request);
  if (!choices) return undefined;
  setKey('ollamaReady', true);
  const picked = await vscode.window.showQuickPick(itemsOf(choices, request.model), {
    title: 'Models',
    placeHolder: 'Choose the model that writes fixes',
  });
  if (!picked) return undefined;
  const name = picked.name ?? (await askForName());
  if (!name) return undefined;
  return picked.installed ? use(name) : pullAndUse(name);
}

/** Pulls the model that the settings name. */
export async function pullModel(): Promise<Notification | undefined> {
  const { model } = await modelSettings();
  return model ? pullAndUse(model) : chooseModel();
}

function itemsOf({ servers, canPull, suggested, memory }: ModelChoices, current: string | undefined): ModelItem[] {
  const { Separator } = vscode.QuickPickItemKind;
  const suggestion = memory ? `Suggested for this machine's ${memory} of memory` : 'Suggested';
  const own = servers.flatMap((server) => [
    { label: withoutIcons(`${server.name} at ${server.host}`), kind: Separator },
    ...server.installed.map(({ name, size }) => {
      const isInUse = [name, name.replace(/:latest$/, '')].includes(current ?? '');
      const description = [size, isInUse && 'in use'].filter(Boolean).join(' · ');
      const detail = name === suggested.name ? suggestion : undefined;
      return { name, installed: true, label: withoutIcons(name), description, detail };
    }),
  ]);
  if (!canPull) return own;
  const download = {
    name: suggested.name,
    label: `$(cloud-download) ${suggested.name}`,
    description: `${suggested.size} to download`,
    detail: suggestion,
  };
  return [
    ...own,
    { label: 'Pull with Ollama', kind: Separator },
    ...(suggested.installed ? [] : [download]),
    { label: '$(cloud-download) Another model…' },
  ];
}

async function askForName(): Promise<string | undefined> {
  const name = await vscode.window.showInputBox({ title: 'Pull a model', prompt: "Its name in Ollama's library." });
  return name?.trim();
}

async function pullAndUse(name: string): Promise<Notification | undefined> {
  const pulled = await runJobWithProgress(`Pulling ${name}`, 'pull', { ...(await modelSettings()), name });
  return pulled ? use(pulled) : undefined;
}

async function use(name: string): Promise<Notification> {
  const { Global, Workspace } = vscode.ConfigurationTarget;
  const settings = settingsOf();
  await settings.update('model', name, settings.inspect('model')?.workspaceValue === undefined ? Global : Workspace);
  setKey('modelReady', true);
  return info(
    `Closed Loop now uses ${name}.`,
    ...(vscode.workspace.workspaceFolders ? [fixAgainButton] : []),
    sampleButton,
  );
}
