import { ensureLabModel, labModel } from '../../scripts/lab/lab-model.mjs';
import { hasModel, startOllama } from '../../scripts/lab/ollama.mjs';

let lab: Promise<{ host: string; model: string }> | undefined;

/**
 * A real Ollama that has the lab model: the one in CLOSED_LOOP_LAB_HOST, else one on the usual port that has it,
 * else one that starts now and ends with this process.
 */
export function labOllama() {
  return (lab ??= findHost().then((host) => ({ host, model: labModel })));
}

async function findHost() {
  if (process.env.CLOSED_LOOP_LAB_HOST) return process.env.CLOSED_LOOP_LAB_HOST;
  const usual = 'http://127.0.0.1:11434';
  if (await hasModel(usual, labModel).catch(() => false)) return usual;
  const { host } = await startOllama();
  await ensureLabModel(host);
  return host;
}
