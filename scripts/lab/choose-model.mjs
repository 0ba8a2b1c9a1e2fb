import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ensureLabModel, isLabModelCached, labModel } from './lab-model.mjs';
import { hasModel, startOllama } from './ollama.mjs';
import { importSource } from './project.mjs';
import { formatSize, say, SetupError, showProgress } from './report.mjs';
import { answers } from './server.mjs';

/**
 * A running Ollama and a model in it: a coding model that the user has, else the lab model if it is built,
 * else the default model if it can be pulled, else the lab model.
 */
export async function chooseModel({ labOnly }) {
  const { UserError } = await importSource('workspace/user-error.ts');
  try {
    return await choose(labOnly);
  } catch (error) {
    throw error instanceof UserError ? new SetupError(error.message) : error;
  }
}

async function choose(labOnly) {
  const ollama = await findOrStartOllama();
  const { host } = ollama;
  const models = await importSource('setup/models.ts');
  const [server] = await (await importSource('model/find.ts')).findServers({ host });
  const suggestion = models.suggestModel(await server.models(), os.totalmem());
  if (suggestion.installed && !labOnly) return { host, model: suggestion.name };
  if (await hasModel(host, labModel)) return { host, model: labModel };
  if (!labOnly && !isLabModelCached() && (await pull(models, host, suggestion))) {
    return { host, model: suggestion.name };
  }

  // The lab model is no model for daily work, so it stays out of the user's own store.
  if (!ollama.servesCache) await ollama.stop?.();
  const lab = ollama.servesCache ? ollama : await startOllama();
  await ensureLabModel(lab.host);
  return { host: lab.host, model: labModel };
}

async function findOrStartOllama() {
  const host = (await importSource('model/host.ts')).resolveHost();
  if (await answers(`${host}/api/version`)) {
    say(`Using the Ollama at ${host}`);
    return { host };
  }
  const store = process.env.OLLAMA_MODELS ?? path.join(os.homedir(), '.ollama', 'models');
  const hasStore = fs.existsSync(path.join(store, 'manifests'));
  const ollama = await startOllama(hasStore ? store : undefined);
  say(`Started Ollama at ${ollama.host} for this run, with its models in ${hasStore ? store : '.cache/models'}`);
  return { ...ollama, servesCache: !hasStore };
}

async function pull({ pullModel }, host, { name, sizeBytes }) {
  say(`Pulling ${name} (a download of ${formatSize(sizeBytes)}; Ctrl+C stops it, and the next run resumes)`);
  const show = showProgress(name);
  try {
    const report = ({ fraction = 0 }) => show(fraction * sizeBytes, sizeBytes);
    await pullModel({ host, name }, { cancel: new AbortController().signal, report });
    return true;
  } catch (error) {
    say(`${error.message}\n    Going on with the lab model, which is smaller and weaker.`);
    return false;
  }
}
