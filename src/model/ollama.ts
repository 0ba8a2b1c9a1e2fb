import type { InstalledModel } from './choice.js';
import { type Client, StatusError } from './client.js';
import { countOf, fieldsOf, listOf, textOf, type Fields } from './fields.js';
import { ModelFault, type Model } from './model.js';
import { loadingPatienceMs, wantedWindow, type Server, type ServerKind } from './server.js';
import { StreamedModel } from './streamed-model.js';
import { isGptOss, tokensWeighed, weighedIn, type Chunk, type Sampling, type Wire } from './wire.js';

/** What the server says of a model. An old server says less, and then the model gets the benefit of the doubt. */
interface ModelFacts {
  writesText: boolean;
  takesSuffix?: boolean;
  mayThink?: boolean;
  isRemote?: boolean;
  architecture?: string;
  largestWindow?: number;
  /** The `num_ctx` of its Modelfile. */
  ownWindow?: number;
}

const unknownFacts: ModelFacts = { writesText: true };

export const ollama: ServerKind = {
  name: 'Ollama',
  ports: [11434],
  async list(client, asking) {
    const { models, data } = await client.ask('/api/tags', asking);
    // Some builds of llama-server answer here too, with OpenAI's list beside Ollama's.
    return (models === null || Array.isArray(models)) && !data ? listOf(models) : undefined;
  },
  open,
};

/** Ollama forwards such a name off the machine, even to describe it. */
export function isCloudName(name: string): boolean {
  return /[:-]cloud(:latest)?$/i.test(name);
}

export function cloudRefusal(name: string): ModelFault {
  return new ModelFault(
    [`${name} runs in the cloud, so your code would leave your machines.`, 'Choose a local model.'],
    'cloud-model',
  );
}

export function isSameModel(one: string, other: string): boolean {
  const fullName = (name: string): string => (/:[^/]*$/.test(name) ? name : `${name}:latest`).toLowerCase();
  return fullName(one) === fullName(other);
}

function open(client: Client, listing: Fields[]): Server {
  const isRemote = (entry: Fields): boolean => isCloudName(nameOf(entry)) || Boolean(entry.remote_host);
  return {
    name: 'Ollama',
    client,
    has: (name) => entryOf(listing, name) !== undefined,
    version: async (signal) => textOf((await client.ask('/api/version', { signal })).version),

    async models(signal) {
      const local = listing.filter((entry) => nameOf(entry) && !isRemote(entry));
      const facts = await Promise.all(local.map((entry) => factsOf(client, nameOf(entry), signal)));
      const loaded = await loadedModels(client, signal);
      return local.flatMap((entry, index): InstalledModel[] => {
        const { writesText, isRemote } = facts[index] ?? unknownFacts;
        if (!writesText || isRemote) return [];
        const [name, sizeBytes] = [nameOf(entry), countOf(entry.size) ?? 0];
        const parameters = textOf(fieldsOf(entry.details).parameter_size);
        return [{ name, sizeBytes, parameters, isLoaded: entryOf(loaded, name) !== undefined }];
      });
    },

    async connect(name, signal) {
      const listed = entryOf(listing, name);
      if (isCloudName(name) || (listed && isRemote(listed))) throw cloudRefusal(name);
      const facts = (await factsOf(client, name, signal)) ?? (listed && unknownFacts);
      if (!facts) throw missingModel(client, name);
      if (facts.isRemote) throw cloudRefusal(name);
      if (facts.writesText) return modelOf(client, name, facts, entryOf(await loadedModels(client, signal), name));
      throw new ModelFault(
        [`${name} cannot write text.`, 'Choose a model that can, such as a coding model.'],
        'model-unfit',
      );
    },
  };
}

function modelOf(client: Client, name: string, facts: ModelFacts, loaded: Fields | undefined): Model {
  // It takes levels of effort, and ignores a boolean.
  const alwaysThinks = isGptOss(facts.architecture ?? '');
  const mayThink = alwaysThinks || Boolean(facts.mayThink);
  // Another window than the one that it has, or that other tools get, would reload the model.
  const present = [countOf(loaded?.context_length), facts.ownWindow].find(
    (tokens) => tokens && tokens >= wantedWindow(false, facts.largestWindow),
  );
  const contextTokens = Math.min(present ?? wantedWindow(mayThink), facts.largestWindow ?? Infinity);
  const request = (sampling?: Sampling): object => {
    const options = { ...(sampling && optionsOf(sampling)), num_ctx: contextTokens };
    // Otherwise Ollama cuts a long prompt, and does not say so.
    return { model: name, stream: true, think: false, truncate: false, options };
  };
  const wire: Wire = {
    contextTokens,
    mayThink,
    alwaysThinks,
    async load(signal) {
      const body = { ...request(), messages: [] };
      await client.ask('/api/chat', { body, signal, patienceMs: loadingPatienceMs });
      const { size, size_vram: onGpu } = entryOf(await loadedModels(client, signal), name) ?? {};
      return Number(onGpu) >= Number(size);
    },
    chat(messages, sampling) {
      const body = { ...request(sampling), think: alwaysThinks && 'low', messages };
      return chunksOf(client, name, client.stream('/api/chat', body, sampling.signal));
    },
    complete(prompt, suffix, sampling) {
      // The suffix enters through the fill-in-the-middle branch of the model's template, which `raw` would skip.
      const form = suffix && facts.takesSuffix ? { suffix } : { raw: true };
      const body = { ...request(sampling), ...form, logprobs: true, top_logprobs: tokensWeighed, prompt };
      return chunksOf(client, name, client.stream('/api/generate', body, sampling.signal));
    },
  };
  return new StreamedModel(client, name, wire);
}

function optionsOf({ maxTokens, shared }: Sampling): object {
  return { ...shared, num_predict: maxTokens, repeat_penalty: 1 };
}

async function* chunksOf(client: Client, name: string, lines: AsyncIterable<Fields>): AsyncIterable<Chunk> {
  try {
    for await (const line of lines) {
      const { content, thinking } = line.message ? fieldsOf(line.message) : { ...line, content: line.response };
      const chunk = { text: textOf(content), reasoning: textOf(thinking), weighed: weighedIn(line.logprobs) };
      const counts = { prompt: countOf(line.prompt_eval_count), output: countOf(line.eval_count) };
      yield line.done ? { ...chunk, counts, ending: line.done_reason === 'length' ? 'cut-short' : 'complete' } : chunk;
    }
  } catch (error) {
    if (!(error instanceof StatusError)) throw error;
    // These are the words of the server, which gives no codes.
    if (error.status === 404 && /model/i.test(error.message)) throw missingModel(client, name);
    if (!/token repeat limit/.test(error.message)) throw error;
  }
}

/** Nothing, where the server does not know the model. */
async function factsOf(client: Client, name: string, signal?: AbortSignal): Promise<ModelFacts | undefined> {
  const answer = await client.ask('/api/show', { body: { model: name }, signal }).catch(keepRefusal);
  if (answer instanceof StatusError) return answer.status === 404 ? undefined : unknownFacts;
  const capabilities = Array.isArray(answer.capabilities) ? answer.capabilities : ['completion'];
  const info = fieldsOf(answer.model_info);
  const architecture = textOf(info['general.architecture']);
  const lengthKey = Object.keys(info).find((key) => /^[^.]+\.context_length$/.test(key)) ?? '';
  return {
    writesText: capabilities.includes('completion'),
    takesSuffix: capabilities.includes('insert'),
    mayThink: capabilities.includes('thinking'),
    isRemote: Boolean(answer.remote_host),
    architecture,
    largestWindow: countOf(info[`${architecture}.context_length`] ?? info[lengthKey]),
    ownWindow: countOf(/^num_ctx\s+(\d+)/m.exec(textOf(answer.parameters) ?? '')?.[1]),
  };
}

async function loadedModels(client: Client, signal?: AbortSignal): Promise<Fields[]> {
  const answer = await client.ask('/api/ps', { signal }).catch(keepRefusal);
  return answer instanceof StatusError ? [] : listOf(answer.models);
}

function keepRefusal(error: unknown): StatusError {
  if (error instanceof StatusError) return error;
  throw error;
}

function entryOf(entries: Fields[], name: string): Fields | undefined {
  return entries.find((entry) => isSameModel(nameOf(entry), name));
}

function nameOf(entry: Fields): string {
  return textOf(entry.name) ?? textOf(entry.model) ?? '';
}

function missingModel({ host }: Client, name: string): ModelFault {
  return new ModelFault(
    [`The model ${name} is not installed at ${host}.`, `Get it with "ollama pull ${name}".`],
    'model-missing',
  );
}
