import { defaultModel, fitsInMemory, type InstalledModel, isCodingModel, rankModels } from '../model/choice.js';
import { openClient } from '../model/client.js';
import { resolveHost } from '../model/host.js';
import { cloudRefusal, isCloudName } from '../model/installed.js';
import { connectModel } from '../model/ollama.js';
import { messageOf, UserError } from '../workspace/user-error.js';

interface Suggestion {
  name: string;
  /** Of the download, where it is not installed. */
  sizeBytes: number;
  installed: boolean;
}

interface PullProgress {
  completedBytes: number;
  /** Grows as the server names more layers. */
  totalBytes: number;
  status: string;
}

/** A coding model that is installed and fits in memory, else the one to pull. */
export function suggestModel(installed: readonly InstalledModel[], memoryBytes: number): Suggestion {
  const fallback = defaultModel(memoryBytes);
  const own = rankModels(installed, memoryBytes).find(
    (model) => model.name === fallback.name || (isCodingModel(model) && fitsInMemory(model, memoryBytes)),
  );
  return own ? { name: own.name, sizeBytes: own.sizeBytes, installed: true } : { ...fallback, installed: false };
}

/**
 * Rejects where the model turns out to be one that cannot write fixes, which only a pulled one shows, and with the
 * signal's reason when cancelled. Ollama keeps what it has, so a later pull resumes.
 */
export async function pullModel(
  setting: string | undefined,
  name: string,
  { signal, onProgress }: { signal: AbortSignal; onProgress?(progress: PullProgress): void },
): Promise<void> {
  if (isCloudName(name)) throw cloudRefusal(name);
  const host = resolveHost(setting);
  const finished = new AbortController();
  const layers = new Map<string, { completed: number; total: number }>();
  const sum = (field: 'completed' | 'total'): number =>
    [...layers.values()].reduce((bytes, layer) => bytes + layer[field], 0);
  try {
    const client = openClient(host, AbortSignal.any([signal, finished.signal]));
    for await (const { digest, completed, total, status } of await client.pull({ model: name, stream: true })) {
      if (digest) {
        const known = layers.get(digest);
        layers.set(digest, { completed: completed ?? known?.completed ?? 0, total: total ?? known?.total ?? 0 });
      }
      onProgress?.({ completedBytes: sum('completed'), totalBytes: sum('total'), status });
    }
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof UserError) throw error;
    throw new UserError(
      `Ollama could not pull ${name}: ${messageOf(error).replace(/\.$/, '')}. Check the name and the network, then try again.`,
      'pull-failed',
    );
  } finally {
    finished.abort();
  }
  await connectModel({ host: setting, model: name, signal });
}

/** In the decimal units that Ollama shows. */
export function formatSize(bytes: number): string {
  const megabytes = Math.round(bytes / 1e6);
  return megabytes < 1000 ? `${megabytes} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}
