import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import type { FileEntry } from '../workspace/files.js';
import { codeOf } from '../workspace/user-error.js';
import { realPathOf, within } from './paths.js';
import type { Tree } from './tree.js';

/** The workspace, the place of its copy, and the tree that holds the copy. */
export interface Copy {
  root: string;
  copyRoot: string;
  tree: Tree;
  signal?: AbortSignal;
  onNotice?(message: string): void;
}

const breathMs = 25;

/** Copies root-relative entries. `onCopied` gets each regular file, with its status in the workspace. */
export async function copyEntries(
  copy: Copy,
  entries: readonly FileEntry[],
  onCopied?: (file: string, stat: fs.Stats) => void,
): Promise<void> {
  const unreadable: string[] = [];
  let breathedAt = performance.now();
  for (const entry of entries) {
    if (performance.now() - breathedAt > breathMs) {
      await breathe();
      copy.signal?.throwIfAborted();
      breathedAt = performance.now();
    }
    const relative = path.sep === '/' ? entry.path : path.normalize(entry.path);
    const target = copy.copyRoot + path.sep + relative;
    try {
      if (entry.kind === 'link') copyLink(copy, entry.path);
      else {
        const stat = copy.tree.copyFile(copy.root + path.sep + relative, target);
        onCopied?.(entry.path, stat);
      }
    } catch (error) {
      if (codeOf(error) === 'EACCES') unreadable.push(entry.path);
      else if (codeOf(error) !== 'ENOENT') throw error;
    }
  }
  if (unreadable.length > 0) {
    copy.onNotice?.(`The sandbox lacks files that you may not read: ${unreadable.slice(0, 5).join(', ')}.`);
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
