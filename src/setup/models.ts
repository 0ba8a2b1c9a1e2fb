import {
  defaultModel,
  fitsInMemory,
  type InstalledModel,
  isCodingModel,
  memoryAt,
  rankModels,
} from '../model/choice.js';
import { openClient } from '../model/client.js';
import { isLoopback, resolveHost, withoutCredentials } from '../model/host.js';
import { cloudRefusal, isCloudName, listModels } from '../model/installed.js';
import { connectModel } from '../model/ollama.js';
import { messageOf, UserError } from '../workspace/user-error.js';

/** Sizes are ready to show. */
export interface ModelChoices {
  host: string;
  installed: { name: string; size: string }[];
  suggested: { name: string; size: string; installed: boolean };
  /** Unknown for another machine. */
  memory?: string;
}

interface PullFront {
  cancel: AbortSignal;
  report(event: { kind: 'progress'; message: string; fraction?: number }): void;
}

export async function modelChoices(setting: string | undefined, front: { cancel: AbortSignal }): Promise<ModelChoices> {
  const host = resolveHost(setting);
  const installed = await listModels(host, front.cancel);
  const memoryBytes = memoryAt(host);
  const suggested = suggestModel(installed, memoryBytes);
  return {
    host: withoutCredentials(host),
    installed: installed.map(({ name, sizeBytes }) => ({ name, size: formatSize(sizeBytes) })),
    suggested: { ...suggested, size: formatSize(suggested.sizeBytes) },
    memory: isLoopback(host) ? formatSize(memoryBytes) : undefined,
  };
}

/** A coding model that is installed and fits in memory, else the one to pull. */
export function suggestModel(
  installed: readonly InstalledModel[],
  memoryBytes: number,
): InstalledModel & { installed: boolean } {
  const fallback = defaultModel(memoryBytes);
  const own = rankModels(installed, memoryBytes).find(
    (model) => model.name === fallback.name || (isCodingModel(model) && fitsInMemory(model, memoryBytes)),
  );
  return own ? { ...own, installed: true } : { ...fallback, installed: false };
}

/**
 * Rejects where the model turns out to be one that cannot write fixes, which only a pulled one shows, and with the
 * cancel's reason. Otherwise it gives the name. Ollama keeps what it has, so a later pull resumes.
 */
export async function pullModel(
  { host: setting, name }: { host?: string; name: string },
  { cancel, report }: PullFront,
): Promise<string> {
  if (isCloudName(name)) throw cloudRefusal(name);
  const host = resolveHost(setting);
  const finished = new AbortController();
  const layers = new Map<string, { completed: number; total: number }>();
  const sum = (field: 'completed' | 'total'): number =>
    [...layers.values()].reduce((bytes, layer) => bytes + layer[field], 0);
  try {
    const client = openClient(host, AbortSignal.any([cancel, finished.signal]));
    for await (const { digest, completed, total, status } of await client.pull({ model: name, stream: true })) {
      if (digest) {
        const known = layers.get(digest);
        layers.set(digest, { completed: completed ?? known?.completed ?? 0, total: total ?? known?.total ?? 0 });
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
  await connectModel({ host: setting, model: name, signal: cancel });
  return name;
}

/** In the decimal units that Ollama shows. */
export function formatSize(bytes: number): string {
  const megabytes = Math.round(bytes / 1e6);
  return megabytes < 1000 ? `${megabytes} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}
