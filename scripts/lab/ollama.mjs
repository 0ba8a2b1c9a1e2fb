import fs from 'node:fs';
import path from 'node:path';
import { cachePath } from './checkout.mjs';
import { findCached, findConda, installFromConda } from './install.mjs';
import { findProgram, makeTempFolder } from './programs.mjs';
import { SetupError } from './report.mjs';
import { freePort, startServer } from './server.mjs';

export function findOllama() {
  return findProgram('ollama', '/Applications/Ollama.app/Contents/Resources/ollama') ?? findCached('ollama');
}

export async function ensureOllama() {
  const program = findOllama();
  if (program) return program;
  if (process.platform !== 'win32' && findConda()) return installFromConda('ollama', 'ollama=*=cpu*', '25 MB');
  throw new SetupError(
    'Ollama is not installed, and there is no micromamba, mamba or conda to install it with.\n' +
      'Install it from https://ollama.com/download, then run this command again.',
  );
}

/** Starts an Ollama of our own on a free loopback port. */
export async function startOllama(modelsFolder = cachePath('models')) {
  const program = await ensureOllama();
  const host = `http://127.0.0.1:${await freePort()}`;
  fs.mkdirSync(modelsFolder, { recursive: true });
  const { stop } = await startServer({
    name: 'Ollama',
    command: [program, 'serve'],
    // Pruning at start would delete what another server on the same folder is still downloading.
    env: { ...process.env, OLLAMA_HOST: host, OLLAMA_MODELS: modelsFolder, OLLAMA_NO_CLOUD: '1', OLLAMA_NOPRUNE: '1' },
    logFile: path.join(makeTempFolder('ollama'), 'ollama.log'),
    readyUrl: `${host}/api/version`,
  });
  return { host, stop };
}

export async function hasModel(host, model) {
  const { models } = await (await fetch(`${host}/api/tags`)).json();
  return models.some(({ name }) => name === model);
}
