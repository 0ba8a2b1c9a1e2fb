import path from 'node:path';
import { filesBelow, type Folder, upwards } from '../folder.js';
import type { Interpreter } from '../python/interpreter.js';
import { detectMakeTarget } from './makefile.js';
import { detectTestScript } from '../node/package.js';
import type { Runner } from '../runner.js';
import { runners } from '../ecosystems.js';

export interface Detected {
  command: string;
  /** Root-relative. */
  cwd: string;
}

export interface Search {
  root: string;
  /** All of these are root-relative. */
  start: string;
  near: readonly string[];
  files: readonly string[];
  manifests: readonly string[];
  interpreter(folder: string): Promise<Interpreter | undefined>;
}

/**
 * The nearest package with tests at or above the named files and the start; failing that, every package below;
 * failing that, the nearest Makefile with a test target.
 */
export async function detectCommands(search: Search): Promise<Detected[]> {
  const packages = new Set(['.', ...search.manifests.map((file) => path.posix.dirname(file))]);
  const named = search.near.length > 0 ? search.near : [search.start];
  const shared = upwards(named[0] ?? '.').filter((folder) => named.every((file) => upwards(file).includes(folder)));
  const above = new Set([...shared, ...upwards(search.start)]);
  for (const folder of above) {
    const found = packages.has(folder) ? await detectIn(folder, search) : undefined;
    if (found) return [found];
  }

  const below: Detected[] = [];
  for (const folder of [...packages].sort()) {
    const relative = path.posix.relative(search.start, folder);
    if (!relative || relative.startsWith('..') || notOwn.test(relative)) continue;
    if (below.some((found) => folder.startsWith(`${found.cwd}/`))) continue;
    const found = await detectIn(folder, search);
    if (found) below.push(found);
  }
  if (below.length > 0) return below;

  for (const cwd of above) {
    const command = detectMakeTarget(folderAt(cwd, search));
    if (command) return [{ command, cwd }];
  }
  return [];
}

const notOwn = /(^|\/)(examples?|samples?|fixtures?|testdata|templates?|vendor|third[_-]party|node_modules)(\/|$)/;

const sources: Record<Runner['language'], RegExp> = {
  python: /\.py$/,
  javascript: /\.([cm]?[jt]sx?|vue|svelte)$/,
  go: /\.go$/,
  rust: /\.rs$/,
};

function folderAt(cwd: string, { root, files, interpreter }: Search): Folder {
  return { root, path: cwd, files: filesBelow(cwd, files), interpreter: () => interpreter(cwd) };
}

async function detectIn(cwd: string, search: Search): Promise<Detected | undefined> {
  const folder = folderAt(cwd, search);
  const { files } = folder;
  const count = (among: readonly string[], language: Runner['language']): number =>
    among.filter((file) => sources[language].test(file)).length;
  const languages = [...new Set(runners.map((runner) => runner.language))].sort(
    (a, b) => count(search.near, b) - count(search.near, a) || count(files, b) - count(files, a),
  );
  for (const language of languages) {
    let command = language === 'javascript' ? detectTestScript(folder) : undefined;
    for (const runner of runners) if (runner.language === language) command ??= await runner.detect(folder);
    if (command) return { command, cwd };
  }
  return undefined;
}
