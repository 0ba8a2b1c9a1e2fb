import fs from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../workspace/folders.js';
import { runProcess } from '../../workspace/process.js';
import type { Copy } from '../../workspace/copy/copy.js';
import { configFolder, type PrivateHome } from '../../sandbox/private-home.js';

const goEnvTimeoutMs = 20_000;
const places = ['GOPATH', 'GOMODCACHE', 'GOCACHE'];

/** Go's own places, which it would otherwise look for in the private home. Nothing where Go is not installed. */
export async function goPlaces(
  { tree, signal }: Copy,
  home: PrivateHome,
  base: NodeJS.ProcessEnv,
): Promise<Record<string, string>> {
  // Go counts its own use in the home folder, and starts a second process in each new one. So it is asked in ours.
  tree.writeFile(path.join(home.folder, configFolder(), 'go', 'telemetry', 'mode'), 'off');
  const GOENV = base.GOENV ?? path.join(base.XDG_CONFIG_HOME || path.join(home.real, configFolder()), 'go', 'env');
  const { XDG_CACHE_HOME } = base;
  const result = await runProcess({
    command: ['go', 'env', ...places],
    cwd: home.folder,
    env: { ...base, ...home.env, XDG_CACHE_HOME, GOENV, GOTOOLCHAIN: 'local', GOWORK: 'off' },
    timeoutMs: goEnvTimeoutMs,
    signal,
  });
  tree.adopt(home.folder);
  if (result.exitCode !== 0) return {};
  const values = result.output.replaceAll(home.folder, home.real).trimEnd().split(/\r?\n/).slice(-places.length);
  return { GOENV, ...Object.fromEntries(places.map((name, index) => [name, values[index] ?? ''])) };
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
