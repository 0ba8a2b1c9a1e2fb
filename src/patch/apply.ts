import { access, constants, mkdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { FileChange } from '../workspace/file-change.js';
import { codeOf, messageOf, UserError } from '../workspace/user-error.js';
import { sameBytes } from './carry-over.js';

/** Writes every change or none. Files are written in place, so their modes, owners and links stay. */
export async function applyChanges(root: string, changes: readonly FileChange[]): Promise<void> {
  for (const change of changes) {
    await requireAsTested(root, change);
    await requireWritable(root, change);
  }
  const touched: FileChange[] = [];
  for (const change of changes) {
    touched.push(change);
    try {
      await put(path.join(root, change.path), change.after);
    } catch (error) {
      const stuck = await restore(root, touched);
      const state = stuck.length > 0 ? `Check ${stuck.join(', ')}: it could not be put back.` : 'Nothing was changed.';
      throw new UserError(`${change.path} could not be written (${messageOf(error)}). ${state}`, 'not-writable');
    }
  }
}

export async function requireWritable(root: string, change: FileChange): Promise<void> {
  if (change.before && !(await isWritable(path.join(root, change.path)))) {
    throw new UserError(`${change.path} is read-only. Nothing was changed: make it writable.`, 'not-writable');
  }
}

async function requireAsTested(root: string, change: FileChange): Promise<void> {
  if (!sameBytes(await readIfPresent(path.join(root, change.path)), change.before)) {
    throw new UserError(
      `${change.path} has changed since the patch was tested. Nothing was changed: run the fix again.`,
      'changed-since-tested',
    );
  }
}

/** The mode is read too, since `access` lets the superuser write to anything. */
async function isWritable(file: string): Promise<boolean> {
  try {
    await access(file, constants.W_OK);
    return ((await stat(file)).mode & 0o222) !== 0;
  } catch {
    return false;
  }
}

/** Gives the paths that could not be put back. */
async function restore(root: string, changes: FileChange[]): Promise<string[]> {
  const stuck: string[] = [];
  for (const change of changes) {
    const file = path.join(root, change.path);
    try {
      if (!sameBytes(await readIfPresent(file), change.before)) await put(file, change.before);
    } catch {
      stuck.push(change.path);
    }
  }
  return stuck;
}

async function readIfPresent(file: string): Promise<Buffer | null> {
  try {
    return await readFile(file);
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return null;
    throw error;
  }
}

async function put(file: string, bytes: Buffer | null): Promise<void> {
  if (!bytes) return rm(file, { force: true });
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(file, bytes);
}
