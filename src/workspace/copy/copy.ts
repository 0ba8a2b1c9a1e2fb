import fs from 'node:fs';
import path from 'node:path';
import type { FileEntry } from '../files.js';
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

/** A file that was made empty in the copy, or the reason why it was not. */
interface Blank {
  relative: string;
  file: string;
  descriptor: number;
  error: Error | null;
}

// Two batches are open at once, and macOS allows a process 256 files unless it asks for more.
const batchSize = 64;

/** Copies root-relative entries. `onCopied` gets each regular file, with its status in the workspace. */
export async function copyEntries(
  copy: Copy,
  entries: readonly FileEntry[],
  onCopied?: (file: string, stat: fs.Stats) => void,
): Promise<void> {
  const unreadable: string[] = [];
  const faults: unknown[] = [];
  const attempt = (relative: string, work: () => void): void => {
    try {
      work();
    } catch (error) {
      if (codeOf(error) === 'EACCES') unreadable.push(relative);
      // The file has just gone, or git lists it in two spellings on a disk that ignores letter case.
      else if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'EEXIST') faults.push(error);
    }
  };

  // Making a file costs more than filling it, so Node's other threads make the next batch while we fill this one.
  let blanks: Blank[] = [];
  for (let start = 0; start < entries.length || blanks.length > 0; start += batchSize) {
    const isOver = faults.length > 0 || copy.signal?.aborted;
    const coming: Promise<Blank>[] = [];
    for (const { path: relative, kind } of isOver ? [] : entries.slice(start, start + batchSize)) {
      attempt(relative, () => (kind === 'link' ? copyLink(copy, relative) : coming.push(makeBlank(copy, relative))));
    }
    for (const { relative, file, descriptor, error } of blanks) {
      attempt(relative, () => {
        if (error) throw error;
        const stat = copy.tree.fill(`${copy.root}/${relative}`, file, descriptor);
        onCopied?.(relative, stat);
      });
    }
    blanks = await Promise.all(coming);
  }
  if (faults.length > 0) throw faults[0];
  copy.signal?.throwIfAborted();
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
  for (const child of fs.readdirSync(path.join(root, folder), { withFileTypes: true })) {
    const relative = `${folder}/${child.name}`;
    if (child.isDirectory()) yield* walk(root, relative);
    else if (child.isSymbolicLink()) yield { path: relative, kind: 'link', bytes: 0 };
    else if (child.isFile()) yield { path: relative, kind: 'file', bytes: fs.lstatSync(`${root}/${relative}`).size };
  }
}

export function totalBytes(entries: readonly FileEntry[]): number {
  return entries.reduce((sum, entry) => sum + entry.bytes, 0);
}

function makeBlank({ copyRoot, tree }: Copy, relative: string): Promise<Blank> {
  const file = copyRoot + path.sep + (path.sep === '/' ? relative : path.normalize(relative));
  tree.addFolder(path.dirname(file));
  return new Promise((resolve) => {
    fs.open(file, 'wx', (error, descriptor) => resolve({ relative, file, descriptor, error }));
  });
}
