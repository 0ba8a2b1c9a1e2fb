import * as vscode from 'vscode';
import { resolveHost, withoutCredentials } from '../../model/host.js';
import { chooseModelButton, checkSetupButton } from '../next-steps.js';
import { info, type Notification } from '../notification.js';
import { inert } from '../plain-text.js';
import { modelSettings, storeKey } from '../settings.js';

/** A key belongs to one address, so that a change of host never sends it elsewhere. */
export async function setServerKey(): Promise<Notification | undefined> {
  const title = "The model server's key";
  const { host: setting } = await modelSettings();
  const address = await vscode.window.showInputBox({
    title,
    prompt: 'The address of the server that asks for it.',
    value: setting && withoutCredentials(resolveHost(setting)),
    placeHolder: 'http://127.0.0.1:8080',
    ignoreFocusOut: true,
  });
  if (!address?.trim()) return undefined;
  const host = withoutCredentials(resolveHost(address));
  const prompt = inert(
    `It is kept in the editor's secret storage, and sent only to ${host}. Leave it empty to forget it.`,
  );
  const key = (await vscode.window.showInputBox({ title, prompt, password: true, ignoreFocusOut: true }))?.trim();
  if (key === undefined) return undefined;
  await storeKey(host, key || undefined);
  return key
    ? info(`The key for ${host} is stored.`, checkSetupButton, chooseModelButton)
    : info(`${host} has no key now.`);
}
