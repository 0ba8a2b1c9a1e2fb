import { defaultModel, fitsInMemory, type InstalledModel, memoryAt, rankModels, suitsRepair } from '../model/choice.js';
import { connectModel } from '../model/connect.js';
import { countOf, textOf } from '../model/fields.js';
import { findServers } from '../model/find.js';
import { isLoopback } from '../model/host.js';
import { ModelFault, type ModelRequest } from '../model/model.js';
import { cloudRefusal, isCloudName } from '../model/ollama.js';
import { messageOf, UserError } from '../workspace/user-error.js';

/** Sizes are ready to show, and empty where a server does not say. */
export interface ModelChoices {
  /** Each one's models stand best first. */
  servers: { name: string; host: string; installed: { name: string; size: string }[] }[];
  /** Only Ollama can be told to get a model. */
  canPull: boolean;
  suggested: { name: string; size: string; installed: boolean };
  /** Unknown for another machine. */
  memory?: string;
}

interface PullFront {
  cancel: AbortSignal;
  report(event: { kind: 'progress'; message: string; fraction?: number }): void;
}

export async function modelChoices(request: ModelRequest, { cancel }: { cancel: AbortSignal }): Promise<ModelChoices> {
  const servers = await findServers({ ...request, signal: cancel });
  const { host } = servers[0].client;
  const memoryBytes = memoryAt(host);
  const lists = await Promise.all(servers.map(async (server) => rankModels(await server.models(cancel), memoryBytes)));
  const suggested = suggestModel(lists.flat(), memoryBytes);
  const shown = ({ name, sizeBytes }: InstalledModel): { name: string; size: string } => {
    return { name, size: sizeBytes ? formatSize(sizeBytes) : '' };
  };
  return {
    servers: servers.map(({ name, client }, index) => {
      return { name, host: client.host, installed: (lists[index] ?? []).map(shown) };
    }),
    canPull: servers.some(({ name }) => name === 'Ollama'),
    suggested: { ...shown(suggested), installed: suggested.installed },
    memory: isLoopback(host) ? formatSize(memoryBytes) : undefined,
  };
}

/** The best installed model that suits the work and fits in memory, else the one to pull. */
export function suggestModel(
  installed: readonly InstalledModel[],
  memoryBytes: number,
): InstalledModel & { installed: boolean } {
  const fallback = defaultModel(memoryBytes);
  const own = rankModels(installed, memoryBytes).find(
    (model) => model.name === fallback.name || (suitsRepair(model) && fitsInMemory(model, memoryBytes)),
  );
  return own ? { ...own, installed: true } : { ...fallback, installed: false };
}

/**
 * Rejects where the model turns out to be one that cannot write fixes, which only a pulled one shows, and with the
 * cancel's reason. Otherwise it gives the name. Ollama keeps what it has, so a later pull resumes.
 */
export async function pullModel(
  { name, ...request }: ModelRequest & { name: string },
  { cancel, report }: PullFront,
): Promise<string> {
  if (isCloudName(name)) throw cloudRefusal(name);
  const options = { ...request, model: name, signal: cancel };
  const servers = await findServers(options);
  const client = servers.find((server) => server.name === 'Ollama')?.client;
  if (!client) {
    const [{ name: server }] = servers;
    throw new ModelFault(
      [`Only Ollama can pull a model.`, `Get ${name} in ${server}, or choose another.`],
      'pull-failed',
    );
  }
  const finished = new AbortController();
  const layers = new Map<string, { completed: number; total: number }>();
  const sum = (field: 'completed' | 'total'): number =>
    [...layers.values()].reduce((bytes, layer) => bytes + layer[field], 0);
  try {
    const signal = AbortSignal.any([cancel, finished.signal]);
    for await (const line of client.stream('/api/pull', { model: name, stream: true }, signal)) {
      const [digest, status = ''] = [textOf(line.digest), textOf(line.status)];
      if (digest) {
        const { completed = 0, total = 0 } = layers.get(digest) ?? {};
        layers.set(digest, { completed: countOf(line.completed) ?? completed, total: countOf(line.total) ?? total });
      }
      const [done, all] = [sum('completed'), sum('total')];
      if (all === 0) report({ kind: 'progress', message: status });
      else report({ kind: 'progress', message: `${formatSize(done)} of ${formatSize(all)}`, fraction: done / all });
    }
  } catch (error) {
    cancel.throwIfAborted();
    if (error instanceof UserError) throw error;
    throw new UserError(
      `Ollama could not pull ${name}: ${messageOf(error).replace(/\.$/, '')}. Check the name and the network, then try again.`,
      'pull-failed',
    );
  } finally {
    finished.abort();
  }
  await connectModel(options);
  return name;
}

/** In the decimal units that Ollama shows. */
export function formatSize(bytes: number): string {
  const megabytes = Math.round(bytes / 1e6);
  return megabytes < 1000 ? `${megabytes} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}
