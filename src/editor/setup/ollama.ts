import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { isLoopback, resolveHost, withoutCredentials } from '../../model/host.js';
import type { ModelRequest } from '../../model/model.js';
import { UserError } from '../../workspace/user-error.js';
import { setKey } from '../context-keys.js';
import { chooseModelButton, fixAgainButton, openPage, openSetting, sampleButton } from '../next-steps.js';
import { info, warning, type Notification } from '../notification.js';
import { withProgress } from '../progress.js';
import { runJob } from '../run-job.js';
import { modelSettings } from '../settings.js';

/** Ollama looks for GPUs before it answers. After these looks, its terminal says more than we can. */
const looks = 15;
const lookEveryMs = 1000;

/** The server runs in a terminal, where the user can see it and stop it. */
export async function startOllama(): Promise<Notification | undefined> {
  const { host: setting, access } = await modelSettings();
  const host = resolveHost(setting);
  const changeHost = openSetting('Change host', 'host');
  return withProgress('Closed Loop', async ({ cancel, show }) => {
    show('Looking for Ollama');
    const running = await serverAt({ host, access }, cancel.signal);
    if (running) return ready(running);
    if (cancel.signal.aborted) return undefined;
    if (!isLoopback(host)) {
      return warning(`Ollama does not answer at ${withoutCredentials(host)}. Start it on that machine.`, changeHost);
    }
    const program = await runJob('findOllama', undefined);
    if (!program) {
      const install = openPage('Download Ollama', 'https://ollama.com/download');
      const again = { title: 'Look again', command: 'closedLoop.startOllama' };
      return warning('Ollama is not installed, or is not on PATH.', install, again, changeHost);
    }
    const server = { shellPath: program, shellArgs: ['serve'], env: { OLLAMA_HOST: new URL(host).origin } };
    const terminal = vscode.window.createTerminal({ name: 'Ollama', isTransient: true, ...server });
    terminal.show(true);
    show('Starting Ollama');
    for (let look = 0; look < looks && !cancel.signal.aborted; look++) {
      await sleep(lookEveryMs);
      if (await serverAt({ host, access }, cancel.signal)) return ready('Ollama');
      // The terminal closes with its program, and its output goes too.
      if (terminal.exitStatus)
        return warning('Ollama ended as it started. Run "ollama serve" in a terminal to see why.', changeHost);
    }
    return cancel.signal.aborted ? undefined : warning('Ollama has not answered yet. See its terminal.', changeHost);
  });
}

function ready(server: string): Notification {
  setKey('ollamaReady', true);
  return info(
    `${server} is running.`,
    chooseModelButton,
    vscode.workspace.workspaceFolders ? fixAgainButton : sampleButton,
  );
}

/** The name of the one that answers, if any does. */
async function serverAt(request: ModelRequest, cancel: AbortSignal): Promise<string | undefined> {
  try {
    return (await runJob('models', request, { cancel })).servers[0]?.name;
  } catch (error) {
    if (cancel.aborted || (error instanceof UserError && error.code === 'ollama-down')) return undefined;
    throw error;
  }
}
