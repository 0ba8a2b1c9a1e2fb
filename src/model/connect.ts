import { defaultModel, memoryAt, rankModels } from './choice.js';
import { findServers } from './find.js';
import { ModelFault, type Model, type ModelOptions } from './model.js';
import { cloudRefusal, isCloudName } from './ollama.js';
import type { Server } from './server.js';

/** Checks the server and the model, and sends no code. Without a name, it takes the best model of any server. */
export async function connectModel(options: ModelOptions): Promise<Model> {
  const name = options.model?.trim();
  if (name && isCloudName(name)) throw cloudRefusal(name);
  return connectAmong(await findServers(options), options);
}

export async function connectAmong(servers: [Server, ...Server[]], { model, signal }: ModelOptions): Promise<Model> {
  const wanted = model?.trim();
  if (wanted) return (servers.find((server) => server.has(wanted)) ?? servers[0]).connect(wanted, signal);

  const lists = await Promise.all(
    servers.map(async (server) => (await server.models(signal)).map((one) => ({ ...one, server }))),
  );
  // A server that refuses us, as for want of a key, gives way to the next.
  const faults = new Map<Server, unknown>();
  for (const { name, server } of rankModels(lists.flat(), memoryAt(servers[0].client.host))) {
    if (faults.has(server)) continue;
    try {
      return await server.connect(name, signal);
    } catch (error) {
      faults.set(server, error);
    }
  }
  throw [...faults.values()][0] ?? noModels(servers[0]);
}

function noModels({ name, client: { host } }: Server): ModelFault {
  const next =
    name === 'Ollama'
      ? `Get one with "ollama pull ${defaultModel(memoryAt(host)).name}".`
      : 'Give it a model for chat or for code.';
  return new ModelFault([`${name} at ${host} has no models that write text locally.`, next], 'no-models');
}
