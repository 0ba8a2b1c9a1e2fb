import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { statOf } from '../../workspace/files.js';
import { within } from '../../workspace/paths.js';
import { walk } from '../../workspace/copy/copy.js';
import { remove } from '../../workspace/copy/remove.js';

export const cargoCacheLimit = { folders: 4, bytes: 8 * 1024 ** 3 };

const userFile = 'closed-loop-sandbox';
const cargoOwn = /^(debug|release|CACHEDIR\.TAG|\.rust\w+\.json)$/;

/**
 * A Cargo target folder that outlives the sandbox, so that dependencies are built once. It is never the workspace's
 * own: a patched build there would make the unpatched tree pass. One sandbox at a time can hold `home`, and so this.
 */
export function claimCargoTarget(root: string, home: string): string {
  const target = path.join(cacheFolder(), createHash('sha256').update(home).digest('hex').slice(0, 16));
  const passing = path.join(home, 'target');
  const make = (folder: string): string => {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(path.join(folder, userFile), home);
    return folder;
  };
  try {
    return make(within(root, target) === undefined ? target : passing);
  } catch {
    return make(passing);
  }
}

/** Tests also write in the target folder. Only what Cargo built may meet the next run. */
export function keepOnlyBuilds(target: string): void {
  const isBuild = (name: string): boolean =>
    ['.cargo-lock', '.fingerprint', 'CACHEDIR.TAG'].some((mark) => statOf(path.join(target, name, mark)));
  for (const name of fs.existsSync(target) ? fs.readdirSync(target) : []) {
    if (!cargoOwn.test(name) && name !== userFile && !isBuild(name)) remove(path.join(target, name));
  }
}

/** Removes the least recently used target folders beyond the limit, except those of a living sandbox. */
export function pruneCargoTargets(): void {
  const cache = cacheFolder();
  const usedAtMs = (name: string): number => statOf(path.join(cache, name, userFile))?.mtimeMs ?? 0;
  const isInUse = (name: string): boolean =>
    usedAtMs(name) > 0 && fs.existsSync(fs.readFileSync(path.join(cache, name, userFile), 'utf8'));
  let { folders, bytes } = cargoCacheLimit;
  try {
    for (const name of fs.readdirSync(cache).sort((a, b) => usedAtMs(b) - usedAtMs(a))) {
      folders--;
      if (isInUse(name)) continue;
      let size = 0;
      if (folders >= 0) for (const entry of walk(cache, name)) size += entry.bytes;
      if (folders < 0 || size > bytes) remove(path.join(cache, name));
      else bytes -= size;
    }
  } catch {
    // There is no cache, or another process is pruning it.
  }
}

function cacheFolder(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const usual = path.join(os.homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  return path.join(XDG_CACHE_HOME || LOCALAPPDATA || usual, 'closed-loop', 'cargo');
}
