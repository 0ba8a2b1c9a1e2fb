import { randomBytes } from 'node:crypto';
import { mkdir, open, readdir, readFile, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fromStored, toStored, type FileChange, type StoredChange } from '../workspace/file-change.js';
import { gitDirectory } from '../workspace/git.js';

/** What is about to be written, kept under git's directory until all of it is written or taken back. */
export interface ApplyJournal {
  file: string;
  /** Starts with the id of the process that writes. */
  id: string;
  changes: readonly FileChange[];
  /** The root-relative folders that the changes add, deepest first. */
  newFolders: string[];
}

/** Writing takes milliseconds. After this long, a live process with the writer's id is taken for another one. */
const writerPatienceMs = 10_000;
/** A writer is done within a few of these, so a start seldom waits longer than it must. */
const pollMs = 50;

export async function newJournal(
  root: string,
  changes: readonly FileChange[],
  newFolders: string[],
): Promise<ApplyJournal> {
  const id = `${process.pid}-${randomBytes(4).toString('hex')}`;
  return { file: path.join(await folderOf(root), id), id, changes, newFolders };
}

export async function saveJournal({ file, changes, newFolders }: ApplyJournal): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true });
  const handle = await open(file, 'wx', 0o600);
  try {
    await handle.writeFile(JSON.stringify({ version: 1, changes: changes.map(toStored), newFolders }));
    await handle.sync();
  } catch (error) {
    await rm(file);
    throw error;
  } finally {
    await handle.close();
  }
}

/** The journals that their writers left behind. It waits for a writer that is still at work. */
export async function abandonedJournals(root: string): Promise<ApplyJournal[]> {
  const folder = await folderOf(root);
  const journals: ApplyJournal[] = [];
  for (const id of (await readdir(folder).catch(() => [])).filter((name) => /^\d+-[0-9a-f]+$/.test(name))) {
    const file = path.join(folder, id);
    while (await isBeingWritten(file, Number.parseInt(id))) await sleep(pollMs);
    const text = await readFile(file, 'utf8').catch(() => undefined);
    if (text !== undefined) journals.push({ file, id, ...parse(text) });
  }
  return journals;
}

/** No file is touched before its journal is whole, so one that breaks off stands for no changes. */
function parse(text: string): Pick<ApplyJournal, 'changes' | 'newFolders'> {
  try {
    const { changes, newFolders } = JSON.parse(text) as { changes: StoredChange[]; newFolders: string[] };
    return { changes: changes.map(fromStored), newFolders };
  } catch {
    return { changes: [], newFolders: [] };
  }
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
