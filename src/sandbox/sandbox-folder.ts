import { createHash, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { statOf } from '../workspace/files.js';
import { namesIn } from '../workspace/folders.js';
import { realPathOf, within } from '../workspace/paths.js';
import { codeOf, messageOf, UserError } from '../workspace/user-error.js';
import { remove } from '../workspace/copy/remove.js';
import { statusOf } from './confine/usage.js';
import { removeShortName } from './short-temp.js';

/** The private folder that holds all of one sandbox. A file in it is named after the process that owns it. */
export interface SandboxFolder {
  folder: string;
  release(): void;
}

const folderName = /^closed-loop-[0-9a-f]{8}-\d+$/;
const ownerName = /^owner-(\d+)-(\d*)-(\d*)-[0-9a-f]+$/;
/** Longer than any job runs. */
const foreignOwnerPatienceMs = 24 * 60 * 60 * 1000;
/** Of a process's status: the time at which it started. */
const startField = 19;
/** Of a hash. Tests make sockets below the folder, whose whole path must stay short. */
const keyLength = 8;

/** Takes the workspace's first free numbered folder. The path repeats, so Go and Cargo keep what they built. */
export function claimSandboxFolder(root: string): SandboxFolder {
  const temp = realPathOf(os.tmpdir());
  if (within(root, temp) !== undefined) {
    throw new UserError(`The temp folder ${temp} is inside the workspace. Point TMPDIR outside it.`, 'temp-unusable');
  }
  const key = createHash('sha256').update(`${process.getuid?.()}:${root}`).digest('hex').slice(0, keyLength);
  for (let slot = 0; ; slot++) {
    const folder = path.join(temp, `closed-loop-${key}-${slot}`);
    const owner = newOwner();
    try {
      fs.mkdirSync(folder, { mode: 0o700 });
    } catch (error) {
      if (codeOf(error) === 'EEXIST') continue;
      const message = `No sandbox can be made in ${temp} (${messageOf(error)}). Point TMPDIR at a folder with room.`;
      throw new UserError(message, codeOf(error) === 'ENOSPC' ? 'disk-full' : 'temp-unusable');
    }
    if (sign(folder, owner)) return { folder, release: () => release(folder, owner) };
  }
}

/** Removes the sandboxes of this user's processes that died. */
export function sweepSandboxes(): void {
  const temp = realPathOf(os.tmpdir());
  for (const name of namesIn(temp).filter((entry) => folderName.test(entry))) {
    try {
      sweep(path.join(temp, name));
    } catch {
      // Another process swept it first, or a file is still locked. The next start tries again.
    }
  }
}

/** A file that Windows keeps locked must not cost a proved fix. */
function release(folder: string, owner: string): void {
  try {
    clear(folder, owner);
  } catch {
    // The owner's file is still there, so a sweep takes the rest once this process has ended.
  }
}

function sweep(folder: string): void {
  const stat = statOf(folder);
  if (!stat?.isDirectory() || (process.getuid && stat.uid !== process.getuid())) return;
  const owners = namesIn(folder).filter((name) => ownerName.test(name));
  if (owners.some((owner) => isAlive(owner, stat.mtimeMs))) return;
  if (!owners[0]) return fs.rmdirSync(folder);
  // Only one sweeper can rename the dead owner's file, so none removes a folder that was claimed again meanwhile.
  const owner = newOwner();
  fs.renameSync(path.join(folder, owners[0]), path.join(folder, owner));
  clear(folder, owner);
}

/** False if a sweep took the folder while it was empty, and another process made it again. */
function sign(folder: string, owner: string): boolean {
  try {
    fs.writeFileSync(path.join(folder, owner), '');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return false;
    throw error;
  }
  if (namesIn(folder).length === 1) return true;
  remove(path.join(folder, owner));
  return false;
}

/** The owner's file goes last, so that a removal which is cut short is taken up by the next sweep. */
function clear(folder: string, owner: string): void {
  removeShortName(folder);
  for (const name of namesIn(folder)) if (name !== owner) remove(path.join(folder, name));
  remove(path.join(folder, owner));
  try {
    fs.rmdirSync(folder);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTEMPTY') throw error;
  }
}

function newOwner(): string {
  return `owner-${process.pid}-${startOf(process.pid) ?? ''}-${ownNamespace()}-${randomBytes(4).toString('hex')}`;
}

function isAlive(owner: string, changedMs: number): boolean {
  const [, pid, start, namespace] = ownerName.exec(owner) ?? [];
  // Containers can share a temp folder, and their process ids mean nothing here.
  if (namespace !== ownNamespace()) return Date.now() - changedMs < foreignOwnerPatienceMs;
  if (start) return startOf(Number(pid)) === start;
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}

/** On Linux, when a running process started. It tells the owner from a later process with the same id. */
function startOf(pid: number): string | undefined {
  const fields = statusOf(String(pid));
  return fields[0] === 'Z' ? undefined : fields[startField];
}

function ownNamespace(): string {
  return statOf('/proc/self/ns/pid') ? fs.readlinkSync('/proc/self/ns/pid').replace(/\D/g, '') : '';
}
