import { defaultModel, fitsInMemory, memoryAt } from '../model/choice.js';
import { connectAmong } from '../model/connect.js';
import { findServers } from '../model/find.js';
import { isLoopback } from '../model/host.js';
import type { Model, ModelOptions } from '../model/model.js';
import { isSameModel } from '../model/ollama.js';
import { wantedWindow, type Server } from '../model/server.js';
import { type SetupCheck, failure, skipped } from './check.js';
import { formatSize } from './models.js';

/** Earlier versions of Ollama cut a prompt that is too long, and do not say so. */
const leastVersion = '0.12.6';

/** The server that a fix would use, and its model. Nothing is generated. */
export async function checkModel(options: ModelOptions): Promise<SetupCheck[]> {
  let servers: [Server, ...Server[]];
  try {
    servers = await findServers(options);
  } catch (error) {
    return [failure('Ollama', error, "Check the server's address."), skipped('model', 'a model server')];
  }
  let [used] = servers;
  let choice: SetupCheck;
  try {
    const model = await connectAmong(servers, options);
    used = servers.find(({ client }) => client.host === model.host) ?? used;
    choice = await checkChoice(model, used, options.signal);
  } catch (error) {
    choice = failure('model', error, 'Choose another model.');
  }
  return [await checkServer(used, servers, options.signal), choice];
}

async function checkServer(server: Server, all: Server[], signal?: AbortSignal): Promise<SetupCheck> {
  const { name, client } = server;
  const version = await server.version?.(signal).catch(() => undefined);
  const place = isLoopback(client.host) ? 'on this machine' : 'on another machine: your code is sent there';
  const others = all
    .filter((one) => one !== server)
    .map((one) => ` ${one.name} is running too, at ${one.client.host}.`);
  const message = `${name} ${version ? `${version} ` : ''}answers at ${client.host}, ${place}.${others.join('')}`;
  // A build from source calls itself 0.0.0.
  if (version && version !== '0.0.0' && version.localeCompare(leastVersion, 'en', { numeric: true }) < 0) {
    const next = `Update to ${leastVersion} or later, which refuses a prompt that is too long instead of cutting it.`;
    return { name, status: 'warn', message, next };
  }
  return { name, status: 'pass', message };
}

async function checkChoice(
  { name, host, contextTokens }: Model,
  server: Server,
  signal?: AbortSignal,
): Promise<SetupCheck> {
  const listed = (await server.models(signal)).find((model) => isSameModel(model.name, name));
  const size = listed?.sizeBytes ? ` (${formatSize(listed.sizeBytes)})` : '';
  const message = `${name}${size} is installed, and gets a window of ${contextTokens.toLocaleString('en')} tokens.`;
  const memoryBytes = memoryAt(host);
  const isOllama = server.name === 'Ollama';
  if (listed && !fitsInMemory(listed, memoryBytes)) {
    const smaller = isOllama ? `"ollama pull ${defaultModel(memoryBytes).name}"` : 'a smaller model';
    return {
      name: 'model',
      status: 'warn',
      message: `${message} It is large for this machine's ${formatSize(memoryBytes)} of memory.`,
      next: `If it is slow or does not load, try ${smaller}.`,
    };
  }
  // Ollama is told the window, so a small one is all that its model has.
  if (isOllama || contextTokens >= wantedWindow(false)) return { name: 'model', status: 'pass', message };
  const next = `Load it in ${server.name} with a context length of ${wantedWindow(false)} or more, so that long functions fit.`;
  return { name: 'model', status: 'warn', message, next };
}
