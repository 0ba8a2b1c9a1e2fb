import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import type { FileEntry } from '../files.js';
import { readChildren } from '../folders.js';
import { realPathOf, within } from '../paths.js';
import type { Remedy } from '../remedy.js';
import { codeOf } from '../user-error.js';
import { listSome } from '../wording.js';
import type { Tree } from './tree.js';

/** The workspace, the place of its copy, and the tree that holds the copy. */
export interface Copy {
  root: string;
  copyRoot: string;
  tree: Tree;
  signal?: AbortSignal;
  onNotice?(message: string, remedies?: Remedy[]): void;
}

/** The files that are open at once. macOS allows a process 256 unless it asks for more. */
const batchSize = 128;
const open = promisify(fs.open);

/** Copies root-relative entries. `onCopied` gets each regular file, with its status in the workspace. */
export async function copyEntries(
  copy: Copy,
  entries: readonly FileEntry[],
  onCopied?: (file: string, stat: fs.Stats) => void,
): Promise<void> {
  const { root, copyRoot, tree, signal } = copy;
  const copyOne = async ({ path: relative, kind }: FileEntry): Promise<void> => {
    if (kind === 'link') return copyLink(copy, relative);
    const file = path.join(copyRoot, relative);
    tree.addFolder(path.dirname(file));
    // Making a file costs more than filling it, so Node's other threads make the next ones while we fill this one.
    const stat = tree.fill(`${root}/${relative}`, file, await open(file, 'wx'));
    onCopied?.(relative, stat);
  };

  const unreadable: string[] = [];
  for (let start = 0; start < entries.length; start += batchSize) {
    const batch = entries.slice(start, start + batchSize);
    const results = await Promise.allSettled(batch.map(copyOne));
    for (const [index, result] of results.entries()) {
      if (result.status === 'fulfilled') continue;
      if (codeOf(result.reason) === 'EACCES') unreadable.push(batch[index]?.path ?? '');
      // The file has just gone, or git lists it in two spellings on a disk that ignores letter case.
      else if (codeOf(result.reason) !== 'ENOENT' && codeOf(result.reason) !== 'EEXIST') throw result.reason;
    }
    signal?.throwIfAborted();
  }
  if (unreadable.length > 0) {
    copy.onNotice?.(`The sandbox lacks files that you may not read: ${listSome(unreadable)}.`);
  }
}

/** A link that leads into the workspace leads into the copy. Any other keeps its destination. */
export function copyLink({ root, copyRoot, tree }: Copy, relative: string): void {
  const source = path.join(root, relative);
  const link = path.join(copyRoot, relative);
  const written = fs.readlinkSync(source);
  const destination = path.resolve(path.dirname(source), written);
  const direct = within(root, destination);
  const inside = direct ?? within(root, realPathOf(destination));
  if (inside === undefined) return tree.addLink(link, destination);
  const inCopy = path.join(copyRoot, inside);
  const holdsAsWritten = path.resolve(path.dirname(link), written) === inCopy;
  tree.addLink(link, holdsAsWritten ? written : path.relative(path.dirname(link), inCopy) || '.');
}

/** The files and links below a root-relative folder, found as they are asked for. Links are not followed. */
export function* walk(root: string, folder: string): Generator<FileEntry> {
  for (const child of readChildren(path.join(root, folder))) {
    const relative = `${folder}/${child.name}`;
    if (child.isDirectory()) yield* walk(root, relative);
    else if (child.isSymbolicLink()) yield { path: relative, kind: 'link', bytes: 0 };
    else if (child.isFile()) yield { path: relative, kind: 'file', bytes: fs.lstatSync(`${root}/${relative}`).size };
  }
}

export function totalBytes(entries: readonly FileEntry[]): number {
  return entries.reduce((sum, entry) => sum + entry.bytes, 0);
}
