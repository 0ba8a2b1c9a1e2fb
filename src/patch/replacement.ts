import type { Stats } from 'node:fs';
import { mkdir, open, rename, rm, stat, type FileHandle } from 'node:fs/promises';
import path from 'node:path';
import { codeOf } from '../workspace/user-error.js';

/** What the system says where a file may be written to, but not be made anew or renamed over. */
const notReplaceable = ['EACCES', 'EPERM', 'EINVAL', 'EROFS', 'EBUSY', 'EXDEV'];

/**
 * Does all that needs room for giving `file` new bytes, and returns the step that makes them its content. That step
 * renames `spare` over the file, so that it is never seen in part. It writes in place only where a new file could not
 * be the same file: one with hard links, another's file, a mount point, or one in a folder that is read-only.
 */
export async function prepareReplacement(file: string, bytes: Buffer, spare: string): Promise<() => Promise<void>> {
  const old = await stat(file).catch(() => undefined);
  // The file is cut to length last, so it keeps the blocks that its old bytes need.
  const inPlace = async (): Promise<void> =>
    fill(await open(file, 'r+'), bytes, (handle) => handle.truncate(bytes.length));
  const otherWay = (error: unknown): (() => Promise<void>) => {
    if (old && notReplaceable.includes(codeOf(error) ?? '')) return inPlace;
    throw error;
  };
  const byRename = (): Promise<void> => rename(spare, file).catch((error: unknown) => otherWay(error)());
  if (old && old.nlink > 1) return inPlace;
  return writeNew(spare, bytes, old ? 0o600 : 0o666, old).then(() => byRename, otherWay);
}

/** Whether `bytes` is what a write in place leaves if it stops on the way from one content to the other. */
export function isHalfWritten(bytes: Buffer | null, one: Buffer | null, other: Buffer | null): boolean {
  if (!bytes || !one || !other || bytes.equals(one) || bytes.equals(other)) return false;
  const isLongEnough = bytes.length >= Math.min(one.length, other.length);
  return isLongEnough && bytes.every((byte, index) => byte === one[index] || byte === other[index]);
}

/** Once it is whole, the file takes the owner and mode of `like`. */
export async function writeNew(file: string, bytes: Buffer, mode: number, like?: Stats): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true });
  await rm(file, { force: true });
  await fill(await open(file, 'wx', mode), bytes, async (handle) => {
    if (!like) return;
    const made = await handle.stat();
    if (like.uid !== made.uid || like.gid !== made.gid) await handle.chown(like.uid, like.gid);
    await handle.chmod(like.mode);
  });
}

/** Returns once the disk has it all. */
async function fill(handle: FileHandle, bytes: Buffer, finish: (handle: FileHandle) => Promise<void>): Promise<void> {
  try {
    await handle.writeFile(bytes);
    await finish(handle);
    await handle.sync();
  } finally {
    await handle.close();
  }
}
