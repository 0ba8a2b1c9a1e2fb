import { defaultModel, memoryAt } from './choice.js';
import { resolveHost, withoutCredentials } from './host.js';
import { cloudRefusal, factsOf, isCloudName, isSameModel, listAll, listModels, unknownFacts } from './installed.js';
import { ModelFault, type Model } from './model.js';
import { missingModel, OllamaModel } from './ollama-model.js';

export interface ModelOptions {
  host?: string;
  model?: string;
  signal?: AbortSignal;
}

/** Checks the server and the model, and sends no code. Without a name, it takes the best installed model. */
export async function connectModel(options: ModelOptions): Promise<Model> {
  const { signal } = options;
  const host = resolveHost(options.host);
  if (/(^|\.)ollama\.com$/.test(new URL(host).hostname)) throw cloudRefusal(withoutCredentials(host));
  const name = options.model?.trim() || (await bestInstalled(host, signal));
  if (isCloudName(name)) throw cloudRefusal(name);

  const listed = (await listAll(host, signal)).find((model) => isSameModel(model.name, name));
  if (listed?.remote) throw cloudRefusal(name);
  const facts = (await factsOf(host, name, signal)) ?? (listed && unknownFacts);
  if (!facts) throw missingModel(host, name);
  if (facts.remote) throw cloudRefusal(name);
  if (!facts.writesText) {
    throw new ModelFault(
      [`${name} cannot write text.`, 'Choose a model that can, such as a coding model.'],
      'model-unfit',
    );
  }
  return new OllamaModel(host, name, facts);
}

async function bestInstalled(host: string, signal?: AbortSignal): Promise<string> {
  const [best] = await listModels(host, signal);
  if (best) return best.name;
  throw new ModelFault(
    [
      `Ollama at ${withoutCredentials(host)} has no models that write text locally.`,
      `Get one with "ollama pull ${defaultModel(memoryAt(host)).name}".`,
    ],
    'no-models',
  );
}
