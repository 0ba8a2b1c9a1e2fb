import type { Client } from './client.js';
import { countOf, fieldsOf, listOf, textOf, type Fields } from './fields.js';
import type { Model } from './model.js';
import { streamOpenAi } from './openai.js';
import { loadingPatienceMs, serverOf, wantedWindow, type ServerKind } from './server.js';
import { StreamedModel } from './streamed-model.js';
import { isGptOss, type Chunk, type Sampling } from './wire.js';

export const lmStudio: ServerKind = {
  name: 'LM Studio',
  ports: [1234],

  // It answers any path with 200, so only the body tells.
  async list(client, asking) {
    const { models } = await client.ask('/api/v1/models', asking);
    return Array.isArray(models) && listOf(models).every(({ key }) => textOf(key)) ? listOf(models) : undefined;
  },

  open(client, listing) {
    const models = listing
      .filter(({ type }) => type === 'llm')
      .map((entry) => ({
        name: String(entry.key),
        sizeBytes: countOf(entry.size_bytes) ?? 0,
        parameters: textOf(entry.params_string),
        isLoaded: listOf(entry.loaded_instances).length > 0,
        entry,
      }));
    return serverOf('LM Studio', client, models, ({ name, entry }) => modelOf(client, name, entry));
  },
};

/** It goes through OpenAI's routes, as LM Studio's own chat stores what it is sent. */
function modelOf(client: Client, name: string, entry: Fields): Model {
  const [instance] = listOf(entry.loaded_instances);
  const alwaysThinks = isGptOss(name);
  const mayThink = alwaysThinks || Boolean(fieldsOf(entry.capabilities).reasoning);
  const contextTokens =
    countOf(fieldsOf(instance?.config).context_length) ?? wantedWindow(mayThink, countOf(entry.max_context_length));
  let loaded = textOf(instance?.id);

  /** A request would load it too, but with a window that we would not know. */
  async function load(signal: AbortSignal): Promise<string> {
    if (loaded) return loaded;
    const body = { model: name, context_length: contextTokens };
    const answer = await client.ask('/api/v1/models/load', { body, signal, patienceMs: loadingPatienceMs });
    return (loaded = textOf(answer.instance_id) ?? name);
  }

  async function* send(path: Parameters<typeof streamOpenAi>[1], body: object, how: Sampling): AsyncIterable<Chunk> {
    yield* streamOpenAi(client, path, { ...body, model: await load(how.signal), repeat_penalty: 1 }, how);
  }

  return new StreamedModel(client, name, {
    contextTokens,
    mayThink,
    alwaysThinks,
    load: (signal) => load(signal).then(() => entry.format === 'mlx'),
    chat: (messages, sampling) => send('/v1/chat/completions', { messages }, sampling),
    complete: (prompt, _suffix, sampling) => send('/v1/completions', { prompt }, sampling),
  });
}
