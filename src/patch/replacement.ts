import type { Stats } from 'node:fs';
import { mkdir, open, rename, rm, stat } from 'node:fs/promises';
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
  const inPlace = (): Promise<void> => overwrite(file, bytes);
  const requireOtherWay = (error: unknown): void => {
    if (!old || !notReplaceable.includes(codeOf(error) ?? '')) throw error;
  };
  if (old && old.nlink > 1) return inPlace;
  try {
    await writeLike(old, spare, bytes);
  } catch (error) {
    requireOtherWay(error);
    return inPlace;
  }
  return () =>
    rename(spare, file).catch((error: unknown) => {
      requireOtherWay(error);
      return inPlace();
    });
}

/** Whether `bytes` is what a write in place leaves if it stops on the way from one content to the other. */
export function isHalfWritten(bytes: Buffer | null, one: Buffer | null, other: Buffer | null): boolean {
  if (!bytes || !one || !other || bytes.equals(one) || bytes.equals(other)) return false;
  const isLongEnough = bytes.length >= Math.min(one.length, other.length);
  return isLongEnough && bytes.every((byte, index) => byte === one[index] || byte === other[index]);
}

async function writeLike(old: Stats | undefined, file: string, bytes: Buffer): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true });
  await rm(file, { force: true });
  const handle = await open(file, 'wx', old ? 0o600 : 0o666);
  try {
    await handle.writeFile(bytes);
    const made = await handle.stat();
    if (old && (old.uid !== made.uid || old.gid !== made.gid)) await handle.chown(old.uid, old.gid);
    if (old) await handle.chmod(old.mode);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** The file is cut to length last, so it keeps the blocks that its old bytes need. */
async function overwrite(file: string, bytes: Buffer): Promise<void> {
  const handle = await open(file, 'r+');
  try {
    await handle.writeFile(bytes);
    await handle.truncate(bytes.length);
    await handle.sync();
  } finally {
    await handle.close();
  }
}
