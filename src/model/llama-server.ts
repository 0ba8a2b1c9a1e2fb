import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, StatusError } from './client.js';
import { countOf, fieldsOf, listOf, textOf, type Fields } from './fields.js';
import type { Model } from './model.js';
import { streamOpenAi } from './openai.js';
import { isNamedAsWriter, loadingPatienceMs, serverOf, type ServerKind } from './server.js';
import { StreamedModel } from './streamed-model.js';
import { isGptOss, tokensWeighed, weighedIn, type Chunk, type Sampling } from './wire.js';

const lookAgainMs = 500;
/** The window of old builds, unless they are given another. */
const leastWindow = 4096;

export const llamaServer: ServerKind = {
  name: 'llama-server',
  // It has moved from the first to the second.
  ports: [8080, 9931],

  async list(client, asking) {
    for (const deadline = Date.now() + loadingPatienceMs; ; await sleep(lookAgainMs, 0, { signal: asking.signal })) {
      try {
        const models = listOf((await client.ask('/v1/models', asking)).data);
        return models.some((model) => model.owned_by === 'llamacpp') ? models : undefined;
      } catch (error) {
        const isLoading = error instanceof StatusError && error.type === 'unavailable_error';
        if (!isLoading || Date.now() > deadline) throw error;
      }
    }
  },

  open(client, listing) {
    const models = listing.map(({ id, meta, status }) => {
      const { size, n_params: count } = fieldsOf(meta);
      const parameters = countOf(count) ? `${Number(count) / 1e9}B` : undefined;
      // Only a router, which has several models, gives a status.
      const isLoaded = !status || fieldsOf(status).value === 'loaded';
      return { name: String(id), sizeBytes: countOf(size) ?? 0, parameters, isLoaded };
    });
    return serverOf('llama-server', client, models.filter(isNamedAsWriter), async ({ name }, signal) => {
      const asking = client.ask(`/props?model=${encodeURIComponent(name)}`, { signal, patienceMs: loadingPatienceMs });
      return modelOf(client, name, await asking.catch((error: unknown) => Promise.reject(client.fault(error))));
    });
  },
};

function modelOf(client: Client, model: string, props: Fields): Model {
  const alwaysThinks = isGptOss(model);
  // Only a refusal shows that a model lacks the tokens for it.
  let fillsIn = true;

  async function* generate(path: string, body: object, { maxTokens, shared, signal }: Sampling): AsyncIterable<Chunk> {
    const options = { ...shared, n_predict: maxTokens, repeat_penalty: 1, n_probs: tokensWeighed };
    for await (const event of client.stream(path, { ...body, ...options, model, stream: true }, signal)) {
      const chunk = { text: textOf(event.content), weighed: weighedIn(event.completion_probabilities) };
      const counts = { prompt: countOf(event.tokens_evaluated), output: countOf(event.tokens_predicted) };
      yield event.stop ? { ...chunk, counts, ending: event.stop_type === 'limit' ? 'cut-short' : 'complete' } : chunk;
    }
  }

  return new StreamedModel(client, model, {
    contextTokens: countOf(fieldsOf(props.default_generation_settings).n_ctx) ?? leastWindow,
    mayThink: alwaysThinks || /think|reasoning/.test(textOf(props.chat_template) ?? ''),
    alwaysThinks,
    chat(messages, sampling) {
      const thinking = alwaysThinks ? { reasoning_effort: 'low' } : { enable_thinking: false };
      const body = { model, messages, repeat_penalty: 1, chat_template_kwargs: thinking };
      return streamOpenAi(client, '/v1/chat/completions', body, sampling);
    },
    async *complete(prompt, suffix, sampling) {
      try {
        const gap = { input_prefix: prompt, input_suffix: suffix };
        if (suffix && fillsIn) return yield* generate('/infill', gap, sampling);
      } catch (error) {
        if (!(error instanceof StatusError && error.status === 501)) throw error;
        fillsIn = false;
      }
      yield* generate('/completion', { prompt }, sampling);
    },
  });
}
