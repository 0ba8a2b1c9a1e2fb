import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { namesIn } from '../workspace/folders.js';
import { runProcess } from '../workspace/process.js';

const goEnvTimeoutMs = 20_000;
const places = ['GOPATH', 'GOMODCACHE', 'GOCACHE', 'GOENV'];

/** Go's own places, which it would otherwise look for in the private home. Nothing where Go is not installed. */
export async function goPlaces(env: NodeJS.ProcessEnv, signal?: AbortSignal): Promise<Record<string, string>> {
  const result = await runProcess({
    command: ['go', 'env', ...places],
    cwd: os.tmpdir(),
    env: { ...env, GOTOOLCHAIN: 'local', GOFLAGS: '', GOWORK: 'off' },
    timeoutMs: goEnvTimeoutMs,
    signal,
  });
  const values = result.exitCode === 0 ? result.output.trimEnd().split(/\r?\n/).slice(-places.length) : [];
  return Object.fromEntries(places.flatMap((name, index) => (values[index] ? [[name, values[index]]] : [])));
}

/**
 * A build cache that a run can write in, with a link to each entry of the user's. An empty one would compile the
 * standard library again. Entries are keyed by content, so none carries a verdict to the next run.
 */
export function borrowGoCache(real: string, folder: string): string {
  for (const part of namesIn(real).filter((name) => /^[0-9a-f]{2}$/.test(name))) {
    fs.mkdirSync(path.join(folder, part));
    for (const name of namesIn(path.join(real, part)))
      fs.symlinkSync(`${real}/${part}/${name}`, `${folder}/${part}/${name}`);
  }
  // Go looks at every entry when it has not trimmed the cache for a day.
  fs.writeFileSync(path.join(folder, 'trim.txt'), String(Math.floor(Date.now() / 1000)));
  return folder;
}
