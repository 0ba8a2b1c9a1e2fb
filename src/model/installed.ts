import type { Ollama } from 'ollama/browser';
import { type InstalledModel, memoryAt, rankModels } from './choice.js';
import { openClient, serverDown, serverFault, StatusError } from './client.js';
import { withoutCredentials } from './host.js';
import { ModelFault } from './model.js';

/** What the server says of a model. An old server says less, and then the model gets the benefit of the doubt. */
export interface ModelFacts {
  writesText: boolean;
  takesSuffix: boolean;
  remote: boolean;
  architecture?: string;
  maxContextTokens?: number;
}

export const unknownFacts: ModelFacts = { writesText: true, takesSuffix: false, remote: false };

/** Questions about models are answered at once, even while one generates, so this much silence means a fault. */
const answerTimeoutMs = 20_000;

/** The models that run on the server itself and can write text, best first. */
export async function listModels(host: string, signal?: AbortSignal): Promise<InstalledModel[]> {
  const local = (await listAll(host, signal)).filter((model) => !model.remote);
  const facts = await Promise.all(local.map((model) => factsOf(host, model.name, signal)));
  const usable = local.filter((_, index) => {
    const { writesText, remote } = facts[index] ?? unknownFacts;
    return writesText && !remote;
  });
  return rankModels(usable, memoryAt(host));
}

export async function listAll(host: string, signal?: AbortSignal): Promise<(InstalledModel & { remote: boolean })[]> {
  const answer = await ask(host, signal, (client) => client.list());
  const models = answer instanceof StatusError ? undefined : fieldsOf(answer).models;
  if (answer instanceof StatusError && answer.status !== 404) throw serverFault(host, answer);
  if (models !== null && !Array.isArray(models)) throw notOllama(host);
  return (models ?? []).map(fieldsOf).flatMap((model) => {
    const name = textOf(model.name) ?? textOf(model.model);
    if (!name) return [];
    return { name, sizeBytes: Number(model.size) || 0, remote: isCloudName(name) || Boolean(model.remote_host) };
  });
}

/** Nothing, where the server does not know the model. */
export async function factsOf(host: string, name: string, signal?: AbortSignal): Promise<ModelFacts | undefined> {
  const answer = await ask(host, signal, (client) => client.show({ model: name }));
  if (answer instanceof StatusError) return answer.status === 404 ? undefined : unknownFacts;
  const { capabilities, model_info, remote_host } = fieldsOf(answer);
  const info = fieldsOf(model_info);
  const architecture = textOf(info['general.architecture']);
  const lengthKey = Object.keys(info).find((key) => /^[^.]+\.context_length$/.test(key)) ?? '';
  return {
    writesText: !Array.isArray(capabilities) || capabilities.includes('completion'),
    takesSuffix: Array.isArray(capabilities) && capabilities.includes('insert'),
    remote: Boolean(remote_host),
    architecture,
    maxContextTokens: Number(info[`${architecture}.context_length`] ?? info[lengthKey]) || undefined,
  };
}

/** Whether the model is loaded, and all of it into a GPU's memory. */
export async function isOnGpu(host: string, name: string, signal?: AbortSignal): Promise<boolean> {
  const { models } = fieldsOf(await ask(host, signal, (client) => client.ps()));
  const loaded = (Array.isArray(models) ? models : [])
    .map(fieldsOf)
    .find((model) => isSameModel(String(model.name), name));
  return Number(loaded?.size_vram) >= Number(loaded?.size);
}

export function isSameModel(one: string, other: string): boolean {
  const fullName = (name: string): string => (/:[^/]*$/.test(name) ? name : `${name}:latest`).toLowerCase();
  return fullName(one) === fullName(other);
}

export async function serverVersion(host: string, signal?: AbortSignal): Promise<string | undefined> {
  return textOf(fieldsOf(await ask(host, signal, (client) => client.version())).version);
}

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

async function ask(
  host: string,
  signal: AbortSignal | undefined,
  question: (client: Ollama) => Promise<unknown>,
): Promise<unknown> {
  const timeout = AbortSignal.timeout(answerTimeoutMs);
  try {
    return await question(openClient(host, signal ? AbortSignal.any([signal, timeout]) : timeout));
  } catch (error) {
    signal?.throwIfAborted();
    if (timeout.aborted) throw serverDown(host, `no answer in ${answerTimeoutMs / 1000} s`);
    if (error instanceof StatusError) return error;
    if (error instanceof SyntaxError) return undefined;
    throw serverFault(host, error);
  }
}

function notOllama(host: string): ModelFault {
  return new ModelFault(
    [
      `The server at ${withoutCredentials(host)} does not answer as Ollama does.`,
      'Check the address: it has no /api or /v1 at its end.',
    ],
    'ollama-failed',
  );
}

function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
}

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}
