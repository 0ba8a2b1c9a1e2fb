import { defaultModel, fitsInMemory, memoryAt } from '../model/choice.js';
import { isLoopback, resolveHost, withoutCredentials } from '../model/host.js';
import { isSameModel, listAll, serverVersion } from '../model/installed.js';
import { connectModel, type ModelOptions } from '../model/ollama.js';
import { type SetupCheck, failure, skipped } from './check.js';
import { formatSize } from './models.js';

/** Earlier servers cut a prompt that is too long, and do not say so. */
const leastVersion = '0.12.6';

/** Ollama and the model. Nothing is generated, so no model is loaded. */
export async function checkModel(options: ModelOptions): Promise<SetupCheck[]> {
  let server: SetupCheck;
  try {
    server = await checkServer(resolveHost(options.host), options.signal);
  } catch (error) {
    return [failure('Ollama', error, 'Check the address of Ollama.'), skipped('model', 'Ollama')];
  }
  const model = await checkChoice(options).catch((error) => failure('model', error, 'Choose another model.'));
  return [server, model];
}

async function checkServer(host: string, signal?: AbortSignal): Promise<SetupCheck> {
  await listAll(host, signal);
  const version = await serverVersion(host, signal).catch(() => undefined);
  const place = isLoopback(host) ? 'on this machine' : 'on another machine: your code is sent there';
  const message = `Ollama ${version ? `${version} ` : ''}answers at ${withoutCredentials(host)}, ${place}.`;
  // A build from source calls itself 0.0.0.
  if (version && version !== '0.0.0' && version.localeCompare(leastVersion, 'en', { numeric: true }) < 0) {
    const next = `Update to ${leastVersion} or later, which refuses a prompt that is too long instead of cutting it.`;
    return { name: 'Ollama', status: 'warn', message, next };
  }
  return { name: 'Ollama', status: 'pass', message };
}

async function checkChoice(options: ModelOptions): Promise<SetupCheck> {
  const host = resolveHost(options.host);
  const { name, contextTokens } = await connectModel(options);
  const listed = (await listAll(host, options.signal)).find((model) => isSameModel(model.name, name));
  const size = listed?.sizeBytes ? ` (${formatSize(listed.sizeBytes)})` : '';
  const message = `${name}${size} is installed, and gets a window of ${contextTokens.toLocaleString('en')} tokens.`;
  const memoryBytes = memoryAt(host);
  if (!listed || fitsInMemory(listed, memoryBytes)) return { name: 'model', status: 'pass', message };
  return {
    name: 'model',
    status: 'warn',
    message: `${message} It is large for this machine's ${formatSize(memoryBytes)} of memory.`,
    next: `If it is slow or does not load, try "ollama pull ${defaultModel(memoryBytes).name}".`,
  };
}
