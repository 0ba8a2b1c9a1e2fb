import { createHash, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fromStored, toStored, type FileChange, type StoredChange } from '../workspace/file-change.js';
import { namesIn } from '../workspace/folders.js';
import { gitDirectory } from '../workspace/git.js';
import { realPathOf } from '../workspace/paths.js';
import { writeNew } from './replacement.js';

/** What is about to be written, kept under git's directory until all of it is written or taken back. */
export interface ApplyJournal {
  root: string;
  /** Its name starts with the id of the process that writes. */
  file: string;
  writes: Write[];
  /** The root-relative folders that the changes add, deepest first. */
  newFolders: string[];
}

/** A change with its places on disk. `spare` holds the new bytes before their time, or the file that was removed. */
export type Write = FileChange & { file: string; spare: string };

/** Writing takes milliseconds. After this long, a live process with the writer's id is taken for another one. */
const writerPatienceMs = 10_000;
/** A writer is done within a few of these, so a start seldom waits longer than it must. */
const pollMs = 50;

export async function newJournal(root: string, changes: readonly FileChange[]): Promise<ApplyJournal> {
  const file = path.join(await folderOf(root), `${process.pid}-${randomBytes(4).toString('hex')}`);
  const writes = changes.map((change) => placed(root, file, change));
  return { root, file, writes, newFolders: foldersAddedBy(root, changes) };
}

/** The root-relative folders that are not there yet, deepest first. */
export function foldersAddedBy(root: string, changes: readonly FileChange[]): string[] {
  const missingAbove = (file: string): string[] => {
    const folder = path.posix.dirname(file);
    return existsSync(path.join(root, folder)) ? [] : [folder, ...missingAbove(folder)];
  };
  return [...new Set(changes.flatMap((change) => missingAbove(change.path)))].sort((a, b) => b.length - a.length);
}

export function saveJournal({ file, writes, newFolders }: ApplyJournal): Promise<void> {
  return writeNew(file, Buffer.from(JSON.stringify({ version: 1, changes: writes.map(toStored), newFolders })), 0o600);
}

/** The journals that their writers left behind. It waits for a writer that is still at work. */
export async function* abandonedJournals(root: string): AsyncGenerator<ApplyJournal> {
  const folder = await folderOf(root);
  for (const id of namesIn(folder).filter((name) => /^\d+-[0-9a-f]+$/.test(name))) {
    const file = path.join(folder, id);
    while (await isBeingWritten(file, Number.parseInt(id))) await sleep(pollMs);
    const text = await readFile(file, 'utf8').catch(() => undefined);
    if (text !== undefined) yield parse(root, file, text);
  }
}

/** No file is touched before its journal is whole, so one that breaks off stands for no changes. */
function parse(root: string, file: string, text: string): ApplyJournal {
  try {
    const { changes, newFolders } = JSON.parse(text) as { changes: StoredChange[]; newFolders: string[] };
    return { root, file, writes: changes.map((change) => placed(root, file, fromStored(change))), newFolders };
  } catch {
    return { root, file, writes: [], newFolders: [] };
  }
}

/** An edit goes through a symbolic link, and a removal takes the link itself. */
function placed(root: string, journalFile: string, change: FileChange): Write {
  const named = path.join(root, change.path);
  const file = change.after ? realPathOf(named) : named;
  const key = createHash('sha256').update(change.path).digest('hex').slice(0, 8);
  const spare = path.join(path.dirname(file), `.closed-loop-${path.basename(journalFile)}-${key}.tmp`);
  return { ...change, file, spare };
}

async function isBeingWritten(file: string, pid: number): Promise<boolean> {
  try {
    return process.kill(pid, 0) && Math.abs(Date.now() - (await stat(file)).mtimeMs) < writerPatienceMs;
  } catch {
    return false;
  }
}

async function folderOf(root: string): Promise<string> {
  return path.join(await gitDirectory(root), 'closed-loop', 'applying');
}
