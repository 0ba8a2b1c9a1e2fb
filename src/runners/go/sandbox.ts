import fs from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../workspace/folders.js';
import { realPathOf, within } from '../../workspace/paths.js';
import { pause } from '../../workspace/pause.js';
import { runProcess } from '../../workspace/process.js';
import { findAbove, foldersOf, readText } from '../folder.js';
import type { Furnishing, SandboxNeeds, SandboxSite } from '../furnishing.js';

export const goSandbox: SandboxNeeds = {
  toolchains: { home: '.goenv .gvm sdk' },
  linkingManifests: ['go.mod', 'go.work'],
  furnish,
};

/** It takes a moment, unless a version manager's shim or a cold disk is in the way. */
const goEnvTimeoutMs = 20_000;
const commentOrPath = /\/\/.*|(?<=\s)(?:"((?:\.|\/|[A-Z]:)[^"\n]*)"|((?:\.|\/|[A-Z]:)[^\s)]*))/g;

async function furnish(site: SandboxSite): Promise<Furnishing> {
  const { files } = site.listing;
  const hasModule = foldersOf('go.mod', files).length > 0;
  if (!hasModule && !files.some((file) => file.endsWith('.go'))) return {};
  const work = hasModule && redirectGoWork(site);
  const workspace = work ? { GOWORK: work } : {};
  const places = await goPlaces(site);
  const borrowed = site.hasWall && places.GOCACHE && (await borrowCache(places.GOCACHE, site));
  return {
    variables: () => ({ ...places, ...workspace, ...(borrowed && { GOCACHE: borrowed }) }),
    writable: borrowed ? [borrowed] : [],
    readable: Object.values(places).flatMap((value) => value.split(path.delimiter)),
    download: {
      sign: /^go: (downloading |could not create module cache)/m,
      command: ['go', 'mod', 'download'],
      env: workspace,
      cache: places.GOMODCACHE,
    },
  };
}

/** Go's own places, which it would otherwise look for in the private home. Nothing where Go is not installed. */
async function goPlaces({ copy: { tree, signal }, home, env }: SandboxSite): Promise<Record<string, string>> {
  // Go counts its own use in the home folder, and starts a second process in each new one. So it is asked in ours.
  tree.writeFile(path.join(home.folder, home.config, 'go', 'telemetry', 'mode'), 'off');
  const GOENV = env.GOENV ?? path.join(env.XDG_CONFIG_HOME || path.join(home.real, home.config), 'go', 'env');
  const names = ['GOPATH', 'GOMODCACHE', 'GOCACHE'];
  const result = await runProcess({
    command: ['go', 'env', ...names],
    cwd: home.folder,
    env: { ...env, ...home.env, XDG_CACHE_HOME: env.XDG_CACHE_HOME, GOENV, GOTOOLCHAIN: 'local', GOWORK: 'off' },
    timeoutMs: goEnvTimeoutMs,
    signal,
  });
  tree.adopt(home.folder);
  if (result.exitCode !== 0) return {};
  const values = result.output.replaceAll(home.folder, home.real).trimEnd().split(/\r?\n/).slice(-names.length);
  return { GOENV, ...Object.fromEntries(names.map((name, index) => [name, values[index] ?? ''])) };
}

/**
 * A build cache that a run can write in, with a link to each entry of the user's. An empty one would compile the
 * standard library again. Entries are keyed by content, so none carries a verdict to the next run.
 */
async function borrowCache(real: string, site: SandboxSite): Promise<string> {
  const folder = path.join(site.folder, 'go-build');
  fs.mkdirSync(folder);
  for (const part of namesIn(real).filter((name) => /^[0-9a-f]{2}$/.test(name))) {
    await pause();
    site.copy.signal?.throwIfAborted();
    fs.mkdirSync(path.join(folder, part));
    for (const name of namesIn(path.join(real, part))) {
      fs.symlinkSync(`${real}/${part}/${name}`, `${folder}/${part}/${name}`);
    }
  }
  // Go looks at every entry when it has not trimmed the cache for a day.
  fs.writeFileSync(path.join(folder, 'trim.txt'), String(Math.floor(Date.now() / 1000)));
  return folder;
}

/**
 * A `go.work` that lies outside the workspace, or names its modules by absolute path, would build the real source.
 * Gives the value of GOWORK for one that names the copy's modules, where that is needed.
 */
function redirectGoWork({ copy, plan, env: { GOWORK: chosen } }: SandboxSite): string | undefined {
  const { root, copyRoot, tree } = copy;
  if (chosen === 'off') return chosen;
  const file = chosen && chosen !== 'auto' ? chosen : findAbove(path.join(root, plan.cwd, 'go.mod'), 'go.work');
  if (!file || !fs.existsSync(file)) return undefined;
  let namesWorkspace = false;
  const text = readText(file).replace(commentOrPath, (match, quoted?: string, bare?: string) => {
    const written = quoted ?? bare;
    if (written === undefined) return match;
    const folder = realPathOf(path.resolve(path.dirname(file), written));
    const inside = within(root, folder);
    if (inside !== undefined && path.isAbsolute(written)) namesWorkspace = true;
    return JSON.stringify(inside === undefined ? folder : path.join(copyRoot, inside));
  });
  const own = within(root, realPathOf(file));
  const inCopy = own !== undefined && path.join(copyRoot, own);
  if (inCopy && tree.kindOf(inCopy) && !namesWorkspace) return chosen && inCopy;

  const redirected = path.join(tree.top, '.closed-loop-go', 'go.work');
  tree.writeFile(redirected, text);
  if (fs.existsSync(`${file}.sum`)) tree.copyFile(`${file}.sum`, `${redirected}.sum`);
  return redirected;
}
