import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { totalBytes, walk } from '../../workspace/copy/copy.js';
import { remove } from '../../workspace/copy/remove.js';
import { statOf } from '../../workspace/files.js';
import { namesIn } from '../../workspace/folders.js';
import { within } from '../../workspace/paths.js';
import { cacheFolder } from '../cache-folder.js';
import { foldersOf, readText } from '../folder.js';
import type { Furnishing, SandboxNeeds, SandboxSite } from '../furnishing.js';
import { readManifest } from './manifest.js';

export const rustSandbox: SandboxNeeds = {
  toolchains: { home: '.cargo .rustup' },
  linkingManifests: ['Cargo.toml'],
  furnish,
};

/** Room for the few projects that a person works on at once, and no more of their disk than one large build takes. */
export const cargoCacheLimit = { folders: 4, bytes: 8 * 1024 ** 3 };

/** More takes longer to copy than most dependencies do to build. */
const mostSeededBytes = 2 * 1024 ** 3;
/** In a target folder, it names the sandbox that used it last. */
const userFile = 'closed-loop-sandbox';
const cargoOwn = /^(debug|release|CACHEDIR\.TAG|\.rust\w+\.json)$/;
/** Of a hash: enough that no two sandboxes share a target folder. */
const nameLength = 16;

function furnish({ copy, listing, env, home, folder }: SandboxSite): Furnishing {
  const packages = foldersOf('Cargo.toml', listing.files);
  if (packages.length === 0) return {};
  const target = claimCargoTarget(copy.root, folder);
  const isLinked = packages.includes('.') && copy.tree.addLinkIfAbsent(path.join(copy.copyRoot, 'target'), target);
  // Cargo builds each dependency again when its path changes, and may have no folder yet that a link could lead to.
  const cargoHome = env.CARGO_HOME || path.join(home.real, '.cargo');
  // Dependencies that were built with other settings would be of no use.
  const choosesDebugInfo =
    seed(target, path.join(copy.root, 'target')) ||
    packages.some((one) => readManifest(copy.root, one).profile?.dev?.debug !== undefined);
  return {
    variables: ({ CARGO_HOME, CARGO_PROFILE_DEV_DEBUG }, isOffline) => ({
      // A backtrace needs lines alone. To describe every type and variable is a seventh of each rebuild.
      ...(!choosesDebugInfo && { CARGO_PROFILE_DEV_DEBUG: CARGO_PROFILE_DEV_DEBUG || '1' }),
      CARGO_HOME: CARGO_HOME || cargoHome,
      CARGO_TARGET_DIR: target,
      CARGO_BUILD_BUILD_DIR: target,
      // Cargo would try again and again before it used what it has.
      ...(isOffline && { CARGO_NET_OFFLINE: 'true' }),
    }),
    writable: [target],
    // A rule such as `target/` ignores a folder, but not the link that stands for it here.
    excluded: isLinked ? ['target'] : [],
    download: {
      sign: /offline mode|--offline was specified|failed to (unpack|download)/,
      command: ['cargo', 'fetch'],
      cache: cargoHome,
    },
    reset: () => keepOnlyBuilds(target),
    close: pruneCargoTargets,
  };
}

/**
 * A Cargo target folder that outlives the sandbox, so that dependencies are built once. It is never the workspace's
 * own: a patched build there would make the unpatched tree pass. One sandbox at a time can hold `sandbox`, and so this.
 */
export function claimCargoTarget(root: string, sandbox: string): string {
  const target = path.join(
    cacheFolder('cargo'),
    createHash('sha256').update(sandbox).digest('hex').slice(0, nameLength),
  );
  const passing = path.join(sandbox, 'target');
  const make = (folder: string): string => {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(path.join(folder, userFile), sandbox);
    return folder;
  };
  try {
    return make(within(root, target) === undefined ? target : passing);
  } catch {
    return make(passing);
  }
}

/**
 * Gives a new target folder a copy of what the workspace has built, so that a first run does not build every dependency.
 * The copy's sources are newer, so the project's own crates are built again. Says whether the folder started so.
 */
function seed(target: string, built: string): boolean {
  const mark = path.join(target, 'debug', 'closed-loop-seeded');
  // The fingerprints come last, so that a copy that is broken off vouches for nothing.
  const parts = ['build', 'deps', '.fingerprint'].map((name) => `debug/${name}`);
  if (statOf(path.dirname(mark)) || !parts.every((part) => statOf(path.join(built, part)))) return !!statOf(mark);
  try {
    if (totalBytes(parts.flatMap((part) => [...walk(built, part)])) > mostSeededBytes) return false;
    const options = { recursive: true, preserveTimestamps: true, mode: fs.constants.COPYFILE_FICLONE };
    for (const part of parts) fs.cpSync(path.join(built, part), path.join(target, part), options);
    fs.writeFileSync(mark, '');
    return true;
  } catch {
    // Cargo is at work there, or the disk is full. Half a build must not pass for a whole one.
    remove(path.dirname(mark));
    return false;
  }
}

/** Tests also write in the target folder. Only what Cargo built may meet the next run. */
function keepOnlyBuilds(target: string): void {
  const isBuild = (name: string): boolean =>
    ['.cargo-lock', '.fingerprint', 'CACHEDIR.TAG'].some((mark) => statOf(path.join(target, name, mark)));
  for (const name of namesIn(target)) {
    if (!cargoOwn.test(name) && name !== userFile && !isBuild(name)) remove(path.join(target, name));
  }
}

/** Removes the least recently used target folders beyond the limit, except those of a living sandbox. */
export function pruneCargoTargets(): void {
  const cache = cacheFolder('cargo');
  const usedAtMs = (name: string): number => statOf(path.join(cache, name, userFile))?.mtimeMs ?? 0;
  let freeBytes = cargoCacheLimit.bytes;
  try {
    const newestFirst = namesIn(cache).sort((a, b) => usedAtMs(b) - usedAtMs(a));
    for (const [rank, name] of newestFirst.entries()) {
      if (fs.existsSync(readText(cache, name, userFile))) continue;
      const bytes = rank < cargoCacheLimit.folders ? totalBytes([...walk(cache, name)]) : Infinity;
      if (bytes > freeBytes) remove(path.join(cache, name));
      else freeBytes -= bytes;
    }
  } catch {
    // Another process is pruning it.
  }
}
