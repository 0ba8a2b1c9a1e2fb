import path from 'node:path';
import picomatch from 'picomatch';
import { ecosystems } from '../runners/ecosystems.js';
import type { Listing } from '../runners/furnishing.js';
import type { ProjectConfig } from '../workspace/config.js';
import { walk } from '../workspace/copy/copy.js';
import { type FileEntry, listIgnored, listWorkingFiles, statOf } from '../workspace/files.js';
import { isUnder } from '../workspace/paths.js';
import { megabyte } from './limits.js';
import { listOddNames } from './odd-names.js';

/** What the workspace holds, sorted by how the sandbox treats it. All paths are relative to the root. */
export interface Inventory {
  /** Not git-ignored. */
  working: FileEntry[];
  /** Git-ignored, and copied all the same, unless it holds credentials. */
  ignored: FileEntry[];
  listing: Listing;
  /** Whether the copy has it, or an ecosystem furnishes something in its place, so that its absence is meant. */
  isOwn(file: string): boolean;
  nestedRepositories: string[];
  oddNames: Buffer[];
}

// These record what a tool has already done, which is not true of the copy.
const toolState = /(\.py[co]|\.tsbuildinfo|(^|\/)\.(eslintcache|coverage|testmondata[^/]*))$/;
// An editable install keeps its version and entry points here.
const installData = /\.egg-info$/;
/** Ignored files that nobody named are copied on a guess, so they may add only a second or two to the copy. */
const mostLoose = { files: 20_000, bytes: 256 * megabyte };

export async function takeInventory(root: string, config: ProjectConfig): Promise<Inventory> {
  const [{ entries, nestedRepositories, hasOddNames }, listed] = await Promise.all([
    listWorkingFiles(root),
    listIgnored(root),
  ]);
  for (const nested of nestedRepositories) {
    for (const name of await listIgnored(path.join(root, nested))) listed.push(`${nested}/${name}`);
  }
  const { folders, loose } = splitIgnored(root, listed);

  const listing: Listing = {
    files: entries.map((entry) => entry.path),
    ignoredFolders: folders,
    links: [...entries, ...loose].filter((entry) => entry.kind === 'link').map((entry) => entry.path),
  };
  const standIns = ecosystems.flatMap(({ sandbox }) => sandbox?.standsIn?.(root, listing) ?? []);
  const isStoodInFor = (file: string): boolean => standIns.some((standsIn) => standsIn(file));
  const isPlain = (entry: FileEntry): boolean => !isStoodInFor(entry.path);

  const named = namedIgnored(root, config.copyIgnored ?? [], folders, loose).filter(isPlain);
  const namedPaths = new Set(named.map((entry) => entry.path));
  const installed = folders.filter((folder) => installData.test(folder)).flatMap((folder) => [...walk(root, folder)]);
  const others = [...loose, ...installed].filter((e) => isPlain(e) && !namedPaths.has(e.path) && !isToolState(e.path));
  const working = new Set(listing.files);
  const isOwn = (file: string): boolean => working.has(file) || isStoodInFor(file) || file.includes('\uFFFD');
  const ignored = [...named, ...smallest(others)];
  const oddNames = hasOddNames ? await listOddNames(root) : [];
  return { working: entries.filter(isPlain), ignored, listing, isOwn, nestedRepositories, oddNames };
}

export function isToolState(file: string): boolean {
  return toolState.test(file);
}

/**
 * git also names a folder that merely holds nothing but ignored files, and then names those too. Such files are loose,
 * unless the folder ignores itself with a `.gitignore` of its own, as caches do, or holds dependencies.
 */
function splitIgnored(root: string, byGit: string[]): { folders: string[]; loose: FileEntry[] } {
  // Under a rule such as `node_modules/*`, or beside a tracked package, git names the packages one by one.
  const names = new Set(byGit.map((name) => /^(.*?\/)??node_modules\//.exec(name)?.[0] ?? name));
  const listed = [...names];
  const parents = new Set(listed.map((name) => `${path.posix.dirname(name)}/`));
  const isClosed = (name: string): boolean =>
    name.endsWith('/') && (names.has(`${name}.gitignore`) || names.has(`${name}pyvenv.cfg`));
  const closed = listed.filter(isClosed);
  const open = listed.filter((name) => !closed.some((folder) => name !== folder && name.startsWith(folder)));
  return {
    folders: open
      .filter((name) => name.endsWith('/') && (isClosed(name) || !parents.has(name)))
      .map((name) => name.slice(0, -1)),
    loose: open.filter((name) => !name.endsWith('/')).flatMap((name) => entryOf(root, name)),
  };
}

function namedIgnored(root: string, patterns: string[], folders: string[], loose: FileEntry[]): FileEntry[] {
  const globs = patterns.map((pattern) => path.posix.normalize(pattern.replaceAll('\\', '/')).replace(/^\/|\/$/g, ''));
  if (globs.length === 0) return [];
  const matchesGlob = picomatch([...globs, ...globs.map((glob) => `${glob}/**`)], { dot: true });
  const matches = (file: string): boolean => globs.some((glob) => isUnder(glob, file)) || matchesGlob(file);
  const bases = globs.map((glob) => picomatch.scan(glob).base);
  const found = loose.filter((entry) => matches(entry.path));
  for (const folder of folders) {
    if (!matches(folder) && !bases.some((base) => !base || isUnder(base, folder) || isUnder(folder, base))) continue;
    // A glob for any depth is meant for the project's own files.
    if (/(^|\/)node_modules$/.test(folder) && !globs.some((glob) => glob.includes('node_modules'))) continue;
    for (const entry of walk(root, folder)) if (matches(entry.path)) found.push(entry);
  }
  return found;
}

/** Logs and dumps lie loose too. The small files are the ones that tests need. */
function smallest(entries: FileEntry[]): FileEntry[] {
  const kept: FileEntry[] = [];
  let bytes = 0;
  for (const entry of [...entries].sort((a, b) => a.bytes - b.bytes).slice(0, mostLoose.files)) {
    bytes += entry.bytes;
    if (bytes <= mostLoose.bytes) kept.push(entry);
  }
  return kept;
}

function entryOf(root: string, file: string): FileEntry[] {
  const stat = statOf(path.join(root, file));
  if (stat?.isSymbolicLink()) return [{ path: file, kind: 'link', bytes: 0 }];
  return stat?.isFile() ? [{ path: file, kind: 'file', bytes: stat.size }] : [];
}
