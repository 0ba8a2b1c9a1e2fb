import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { statOf } from '../workspace/files.js';
import { within } from '../workspace/paths.js';

/** A socket's path holds about 104 bytes, and Python's `multiprocessing` needs 32 of them below the temp folder. */
const longestTemp = 64;
const hashLength = 12;

/** The name under which tests get `temp`: a link in `/tmp` where its own is too long, as it is on macOS. */
export function shortNameOf(temp: string, sandbox: string): string {
  if (Buffer.byteLength(temp) <= longestTemp || process.platform === 'win32') return temp;
  try {
    removeShortName(sandbox);
    fs.symlinkSync(temp, linkFor(sandbox));
    return linkFor(sandbox);
  } catch {
    // There is no `/tmp` to write in, or another user has the name. Only tests that make sockets will mind.
    return temp;
  }
}

export function removeShortName(sandbox: string): void {
  const link = linkFor(sandbox);
  if (statOf(link)?.isSymbolicLink() && within(sandbox, fs.readlinkSync(link)) !== undefined) fs.unlinkSync(link);
}

function linkFor(sandbox: string): string {
  return path.join('/tmp', `closed-loop-${createHash('sha256').update(sandbox).digest('hex').slice(0, hashLength)}`);
}
