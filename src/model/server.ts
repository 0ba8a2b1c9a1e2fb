import type { InstalledModel } from './choice.js';
import type { Client } from './client.js';
import type { Fields } from './fields.js';
import { ModelFault, type Model } from './model.js';

export type ServerName = 'Ollama' | 'llama-server' | 'LM Studio' | 'vLLM';

/** A program that serves models. */
export interface ServerKind {
  name: ServerName;
  /** Where it listens unless it is told otherwise. */
  ports: number[];
  /** Its own list of models, or nothing where another program answers. It sends no more than a GET. */
  list(client: Client, asking: { signal?: AbortSignal; patienceMs?: number }): Promise<Fields[] | undefined>;
  open(client: Client, listing: Fields[]): Server;
}

/** One that is running. */
export interface Server {
  name: ServerName;
  client: Client;
  has(model: string): boolean;
  /** Those that run on the server itself and can write text. */
  models(signal?: AbortSignal): Promise<InstalledModel[]>;
  version?(signal?: AbortSignal): Promise<string | undefined>;
  /** Checks the model, and sends no code. */
  connect(model: string, signal?: AbortSignal): Promise<Model>;
}

/** Loading a large model from a slow disk takes minutes. */
export const loadingPatienceMs = 300_000;

/**
 * The window to ask for, where we may choose. It holds a long function, its failure and a reply, and as much again for
 * reasoning. A larger one costs memory that small machines lack.
 */
export function wantedWindow(mayThink: boolean, largest = Infinity): number {
  return Math.min(mayThink ? 16_384 : 8192, largest);
}

/** For a server that has only what its list shows. */
export function serverOf<Listed extends InstalledModel>(
  name: ServerName,
  client: Client,
  models: Listed[],
  connect: (model: Listed, signal?: AbortSignal) => Model | Promise<Model>,
): Server {
  const find = (wanted: string): Listed | undefined => models.find((model) => model.name === wanted);
  return {
    name,
    client,
    has: (wanted) => find(wanted) !== undefined,
    models: async () => models,
    async connect(wanted, signal) {
      const model = find(wanted);
      if (model) return connect(model, signal);
      const names = models.map((one) => one.name).join(', ') || 'none';
      throw new ModelFault(
        [`${name} at ${client.host} has no model ${wanted}.`, `Choose one of its models: ${names}.`],
        'model-missing',
      );
    },
  };
}

/** For a server whose list does not say what a model is for. */
export function isNamedAsWriter({ name }: InstalledModel): boolean {
  return !/embed|rerank|whisper|\bbge-/i.test(name);
}
