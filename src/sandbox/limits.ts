import type { StatsFs } from 'node:fs';
import { totalBytes } from '../workspace/copy/copy.js';
import type { FileEntry } from '../workspace/files.js';
import { UserError } from '../workspace/user-error.js';

export const megabyte = 1024 * 1024;

/** Beyond these, the copy would take minutes, and a patch would not fit in memory twice. */
export const limits = { files: 300_000, bytes: 2048 * megabyte, patchBytes: 64 * megabyte };

type Disk = Pick<StatsFs, 'bsize' | 'bavail' | 'files' | 'ffree'>;

/** For the private home, git's data and the reports. */
const headroomBytes = 16 * megabyte;
/** A file takes a whole block. Some file systems report a far larger one than they use. */
const largestBlockBytes = 4096;

/** Refuses, before anything is copied, a workspace that is too large for us or for the disk that holds `temp`. */
export function checkRoom(entries: readonly FileEntry[], temp: string, disk: Disk): void {
  const bytes = totalBytes(entries);
  if (entries.length > limits.files || bytes > limits.bytes) {
    const largest = largestPart(entries, (entry) => (bytes > limits.bytes ? entry.bytes : 1));
    throw new UserError(
      `The workspace is too large to copy: ${entries.length} files and ${inMegabytes(bytes)}, where the limit is ` +
        `${limits.files} files and ${inMegabytes(limits.bytes)}. The largest part is ${largest}. ` +
        'Have git ignore what the tests do not need.',
      'workspace-too-large',
    );
  }
  // Each byte is stored twice: in the copy, and in the snapshot that the copy is restored from.
  const needed = 2 * bytes + entries.length * Math.min(disk.bsize, largestBlockBytes) + headroomBytes;
  const free = disk.bavail * disk.bsize;
  if (free < needed) throw diskFull(temp, `it needs ${inMegabytes(needed)} and ${inMegabytes(free)} are free`);
  if (disk.files > 0 && disk.ffree < entries.length) throw diskFull(temp, `only ${disk.ffree} more files fit`);
}

export function diskFull(temp: string, detail: string): UserError {
  return new UserError(
    `The disk that holds ${temp} is too full for the sandbox: ${detail}. Free some space, or point TMPDIR at another disk.`,
    'disk-full',
  );
}

export function inMegabytes(bytes: number): string {
  return `${Math.round(bytes / megabyte)} MB`;
}

function largestPart(entries: readonly FileEntry[], weigh: (entry: FileEntry) => number): string {
  const weights = new Map<string, number>();
  for (const entry of entries) {
    const part = entry.path.replace(/\/.*/s, '/');
    weights.set(part, (weights.get(part) ?? 0) + weigh(entry));
  }
  return [...weights].reduce((largest, part) => (part[1] > largest[1] ? part : largest))[0];
}
