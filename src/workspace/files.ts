import { constants, existsSync, lstatSync, type Stats } from 'node:fs';
import path from 'node:path';
import { git } from './git.js';
import { pause } from './pause.js';
import { codeOf } from './user-error.js';

export interface FileEntry {
  /** Relative to the root, with forward slashes. */
  path: string;
  kind: 'file' | 'link';
  bytes: number;
}

export interface WorkingFiles {
  entries: FileEntry[];
  /** Submodules and nested repositories, whose own working files are among the entries. */
  nestedRepositories: string[];
  /** Whether there are files whose names are not UTF-8. They are not among the entries. */
  hasOddNames: boolean;
}

/** The sorted files and symbolic links that are on disk and not git-ignored, those of nested repositories included. */
export async function listFiles(root: string): Promise<string[]> {
  return (await listWorkingFiles(root)).entries.map((entry) => entry.path).sort();
}

/** Synchronous calls are several times faster than promised ones, and the pauses keep the event loop alive. */
export async function listWorkingFiles(root: string): Promise<WorkingFiles> {
  const found: WorkingFiles = { entries: [], nestedRepositories: [], hasOddNames: false };
  const realFolders = new Map<string, boolean>([['.', true]]);
  // The index still lists the files of a folder that has since become a link. They are not this tree's.
  const isRealFolder = (folder: string): boolean => {
    const known =
      realFolders.get(folder) ??
      (isRealFolder(path.posix.dirname(folder)) && statOf(path.join(root, folder))?.isDirectory() === true);
    realFolders.set(folder, known);
    return known;
  };
  const collect = async (repository: string): Promise<void> => {
    for (const name of await listedIn(root, repository, ['-co'])) {
      await pause();
      const relative = name.replace(/\/$/, '');
      const stat = isRealFolder(path.posix.dirname(relative)) ? statOf(`${root}/${relative}`) : undefined;
      if (!stat) found.hasOddNames ||= name.includes('\uFFFD');
      else if (stat.isFile()) found.entries.push({ path: relative, kind: 'file', bytes: stat.size });
      else if (stat.isSymbolicLink()) found.entries.push({ path: relative, kind: 'link', bytes: 0 });
      else if (stat.isDirectory() && existsSync(path.join(root, relative, '.git'))) {
        found.nestedRepositories.push(relative);
        await collect(relative);
      }
    }
  };
  await collect('');
  return found;
}

/** With those of the `nested` repositories. A folder that is ignored as a whole is one entry, which ends in a slash. */
export async function listIgnored(root: string, nested: readonly string[] = []): Promise<string[]> {
  const lists: string[][] = [];
  for (const repository of ['', ...nested]) lists.push(await listedIn(root, repository, ['-o', '-i', '--directory']));
  return lists.flat();
}

/** Undefined where nothing is there, also when a file stands in place of one of the path's folders. */
export function statOf(file: string): Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** The one bit of a file's mode that git keeps. */
export function isExecutable(mode: number): boolean {
  return (mode & constants.S_IXUSR) !== 0;
}

/** Relative to `root`, as `repository` is. git lists a conflicted file once for each side. */
async function listedIn(root: string, repository: string, flags: string[]): Promise<string[]> {
  const listing = await git(path.join(root, repository), ['ls-files', '-z', '--exclude-standard', ...flags]);
  // In a submodule whose `.git` is damaged, the repository above answers, and lists that submodule as `./`.
  const names = new Set(listing.split('\0').filter((name) => name !== '' && name !== './'));
  return [...names].map((name) => (repository ? `${repository}/${name}` : name));
}
