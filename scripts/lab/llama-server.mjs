import os from 'node:os';
import path from 'node:path';
import { findCached, findConda, installFromConda } from './install.mjs';
import { ensureSmallModel } from './lab-model.mjs';
import { findProgram, makeTempFolder } from './programs.mjs';
import { SetupError } from './report.mjs';
import { freePort, startServer } from './server.mjs';

export async function ensureLlamaServer() {
  const program = findProgram('llama-server') ?? findCached('llama-server');
  if (program) return program;
  if (process.platform !== 'win32' && findConda())
    return installFromConda('llama-server', 'llama.cpp=*=cpu*', '200 MB');
  throw new SetupError(
    'llama-server is not installed, and there is no micromamba, mamba or conda to install it with.\n' +
      'Install llama.cpp, then run this command again.',
  );
}

/** Starts a llama-server of our own on a free loopback port, with the small model. */
export async function startLlamaServer(flags = []) {
  const program = await ensureLlamaServer();
  const port = await freePort();
  const host = `http://127.0.0.1:${port}`;
  const file = await ensureSmallModel();
  // It counts the machine's cores, and crawls where it may use fewer.
  const threads = ['--threads', String(os.availableParallelism())];
  const { stop } = await startServer({
    name: 'llama-server',
    command: [program, '--model', file, '--host', '127.0.0.1', '--port', String(port), ...threads, ...flags],
    env: process.env,
    logFile: path.join(makeTempFolder('llama-server'), 'llama-server.log'),
    readyUrl: `${host}/health`,
  });
  return { host, stop };
}
