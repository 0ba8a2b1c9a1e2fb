import type { Client } from './client.js';
import { countOf, listOf } from './fields.js';
import type { Model } from './model.js';
import { streamOpenAi } from './openai.js';
import { isNamedAsWriter, serverOf, type ServerKind } from './server.js';
import { StreamedModel } from './streamed-model.js';
import { isGptOss, tokensWeighed } from './wire.js';

export const vllm: ServerKind = {
  name: 'vLLM',
  ports: [8000],

  async list(client, asking) {
    const models = listOf((await client.ask('/v1/models', asking)).data);
    return countOf(models[0]?.max_model_len) ? models : undefined;
  },

  open(client, listing) {
    // The first is the model itself. The others are its other names and its adapters, which share its window.
    const contextTokens = Number(listing[0]?.max_model_len);
    const models = listing.map(({ id }) => ({ name: String(id), sizeBytes: 0, isLoaded: true }));
    return serverOf('vLLM', client, models.filter(isNamedAsWriter), ({ name }) => modelOf(client, name, contextTokens));
  },
};

function modelOf(client: Client, model: string, contextTokens: number): Model {
  const alwaysThinks = isGptOss(model);
  const shared = { model, repetition_penalty: 1 };
  // Each family's template has its own word for it.
  const thinking = alwaysThinks
    ? { reasoning_effort: 'low' }
    : { chat_template_kwargs: { enable_thinking: false, thinking: false } };
  return new StreamedModel(client, model, {
    contextTokens,
    // The server does not say.
    mayThink: true,
    alwaysThinks,
    load: async () => true,
    chat: (messages, sampling) =>
      streamOpenAi(client, '/v1/chat/completions', { ...shared, ...thinking, messages }, sampling),
    // It refuses a suffix.
    complete: (prompt, _suffix, sampling) =>
      streamOpenAi(client, '/v1/completions', { ...shared, prompt, logprobs: tokensWeighed }, sampling),
  });
}
