import fs from 'node:fs';
import path from 'node:path';
import { statOf } from '../files.js';
import { codeOf } from '../user-error.js';

/** Node waits longer after each, about a second and a half in all. */
const lockRetries = 5;

/** Removes whatever is at `target`, read-only folders included. A link is removed and never followed. */
export function remove(target: string): void {
  const stat = statOf(target);
  if (stat) removeEntry(target, stat.isDirectory());
}

/** Whether a removal failed as it does on Windows while a program has the file open. */
export function isLock(error: unknown): boolean {
  return codeOf(error) === 'EBUSY' || codeOf(error) === 'EPERM';
}

function removeEntry(target: string, isFolder: boolean): void {
  try {
    if (!isFolder) return fs.unlinkSync(target);
    fs.chmodSync(target, 0o700);
    for (const entry of fs.readdirSync(target, { withFileTypes: true })) {
      removeEntry(target + path.sep + entry.name, entry.isDirectory());
    }
    fs.rmdirSync(target);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return;
    // Node's own removal is slower, but it waits out Windows' locks and takes names that are not UTF-8.
    fs.rmSync(target, { recursive: true, force: true, maxRetries: lockRetries });
  }
}
