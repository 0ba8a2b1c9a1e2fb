import { existsSync } from 'node:fs';
import { access, constants, lstat, readFile, rename, rm, rmdir, stat } from 'node:fs/promises';
import path from 'node:path';
import type { FileChange } from '../workspace/file-change.js';
import { namesIn } from '../workspace/folders.js';
import { findRoot } from '../workspace/git.js';
import { realPathOf, within } from '../workspace/paths.js';
import { codeOf, messageOf, UserError } from '../workspace/user-error.js';
import { abandonedJournals, newJournal, saveJournal, type ApplyJournal, type Write } from './apply-journal.js';
import { sameBytes } from './carry-over.js';
import { isHalfWritten, prepareReplacement } from './replacement.js';

/** Writes every change or none, and keeps modes, owners and links. After a kill, `recoverApplies` sees to that. */
export async function applyChanges(root: string, changes: readonly FileChange[]): Promise<void> {
  await requireAsTested(root, changes);
  await requireWritable(root, changes);
  const journal = await newJournal(root, changes);
  let writing = path.dirname(journal.file);
  const begun: Write[] = [];
  try {
    await saveJournal(journal);
    const steps = new Map<Write, () => Promise<void>>();
    for (const write of journal.writes) {
      const { file, after, spare } = write;
      writing = write.path;
      steps.set(write, after ? await prepareReplacement(file, after, spare) : () => rename(file, spare));
    }
    // Preparing waits for the disk, and the user may have saved meanwhile.
    await requireAsTested(root, changes);
    for (const [write, step] of steps) {
      writing = write.path;
      begun.push(write);
      await step();
    }
  } catch (error) {
    const state = await takeBack(journal, begun).then(() => unchanged(error), messageOf);
    if (error instanceof UserError) throw error;
    throw new UserError(`${writing} could not be written (${messageOf(error)}). ${state}`, 'not-writable');
  }
  // All is written, and what cannot be tidied now is left for the next start.
  await close(journal).catch(() => undefined);
}

/** Takes back each Apply or Undo that was killed on the way, and says what became of it. Any folder will do. */
export async function recoverApplies(folder: string): Promise<string[]> {
  const root = await findRoot(folder).catch(() => undefined);
  if (!root) return [];
  const messages: string[] = [];
  for await (const journal of abandonedJournals(root)) {
    if (journal.writes.length === 0) await close(journal);
    else messages.push(`An Apply or Undo was cut short. ${await recover(journal).catch(messageOf)}`);
  }
  return messages;
}

export async function readIfPresent(file: string): Promise<Buffer | null> {
  try {
    return await readFile(file);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes(codeOf(error) ?? '')) return null;
    throw error;
  }
}

/** For a patched file that is not what the patch was made for. */
export function changedSinceTested(file: string, current: Buffer | null, how: string): UserError {
  const message = current
    ? `${file} has changed ${how}. Nothing was changed: run the fix again.`
    : `${file} has been deleted or moved. Nothing was changed: bring it back, or run the fix again.`;
  return new UserError(message, 'changed-since-tested');
}

/** For a file that a patch creates. */
export function hasAppeared(file: string): UserError {
  const message = `${file} has appeared since the patch was tested, and the patch would create it. Nothing was changed: move it away, or run the fix again.`;
  return new UserError(message, 'changed-since-tested');
}

/** Removes the folders that an Apply added, deepest first, where nothing is left in them but what Python compiled there. */
export async function removeNewFolders(root: string, folders: readonly string[]): Promise<void> {
  for (const folder of folders.map((one) => path.join(realPathOf(root), one))) {
    if (realPathOf(folder) !== folder) continue;
    // A folder with only its cache would still be a package to Python.
    const cache = path.join(folder, '__pycache__');
    const isOnlyCache =
      namesIn(folder).join() === '__pycache__' && namesIn(cache).every((name) => name.endsWith('.pyc'));
    if (isOnlyCache) await rm(cache, { recursive: true }).catch(() => undefined);
    await rmdir(folder).catch(() => undefined);
  }
}

async function recover(journal: ApplyJournal): Promise<string> {
  const { writes } = journal;
  const states = await Promise.all(writes.map(stateOf));
  const inState = (wanted: FileState): Write[] => writes.filter((_, index) => states[index] === wanted);
  const [written, edited] = [inState('written'), inState('edited')];
  const isComplete = written.length === writes.length;
  // The user's later work may rest on the files that were written.
  await takeBack(journal, isComplete || edited.length > 0 ? inState('half-written') : writes);
  if (isComplete) return `It had written all its files: ${namesOf(written)}.`;
  if (edited.length === 0) return `It has been taken back, so nothing has changed in ${namesOf(writes)}.`;
  const kept = written.length > 0 ? ` It had written ${namesOf(written)}.` : '';
  return `You have changed ${namesOf(edited)} since, so it was not taken back.${kept} Check ${namesOf(writes)}.`;
}

/** If it fails, the journal stays for the next start. */
async function takeBack(journal: ApplyJournal, writes: readonly Write[]): Promise<void> {
  // The spare files hold room that the old bytes may need.
  for (const { after, spare } of journal.writes) if (after) await removeIfPresent(spare);
  for (const write of writes) {
    const { file, spare, before, after } = write;
    try {
      if (!['written', 'half-written'].includes(await stateOf(write))) continue;
      if (!before) await rm(file);
      else if (!after && existsSync(spare)) await rename(spare, file);
      else await prepareReplacement(file, before, spare).then((step) => step());
    } catch (error) {
      throw new UserError(`${write.path} could not be put back (${messageOf(error)}). The next start tries again.`);
    }
  }
  await close(journal);
}

async function close({ root, file, writes, newFolders }: ApplyJournal): Promise<void> {
  for (const { spare } of writes) await removeIfPresent(spare);
  await removeNewFolders(root, newFolders);
  await removeIfPresent(file);
}

/** `force` alone fails where a file stands in the place of a folder. */
async function removeIfPresent(file: string): Promise<void> {
  if (existsSync(file)) await rm(file, { force: true });
}

type FileState = 'untouched' | 'written' | 'half-written' | 'edited';

async function stateOf({ file, before, after }: Write): Promise<FileState> {
  const bytes = await readIfPresent(file);
  if (sameBytes(bytes, after)) return 'written';
  if (sameBytes(bytes, before)) return 'untouched';
  return isHalfWritten(bytes, before, after) ? 'half-written' : 'edited';
}

async function requireAsTested(root: string, changes: readonly FileChange[]): Promise<void> {
  for (const change of changes) {
    if (!change.before) await requireFree(root, change.path);
    const current = await readIfPresent(path.join(root, change.path));
    if (!sameBytes(current, change.before))
      throw changedSinceTested(change.path, current, 'since the patch was tested');
  }
}

/** A folder or a dead link takes the name too, and a link on the way could lead anywhere. */
async function requireFree(root: string, name: string): Promise<void> {
  const file = path.join(root, name);
  if (await lstat(file).catch(() => undefined)) throw hasAppeared(name);
  if (within(realPathOf(root), realPathOf(file)) === undefined)
    throw new UserError(
      `${name} would be created outside the repository, through a link. Nothing was changed.`,
      'not-writable',
    );
}

const writeBits = 0o222n;

async function requireWritable(root: string, changes: readonly FileChange[]): Promise<void> {
  const byFile = new Map<string, FileChange>();
  for (const change of changes.filter(({ before }) => before)) {
    const file = path.join(root, change.path);
    const { mode, dev, ino } = await stat(file, { bigint: true });
    // The mode is read too, since `access` lets the superuser write to anything.
    const isReadOnly = (mode & writeBits) === 0n || (await access(file, constants.W_OK).catch(() => true));
    if (isReadOnly)
      throw new UserError(`${change.path} is read-only. Nothing was changed: make it writable.`, 'not-writable');
    if (!change.after) continue;
    // The sandbox has a file for each name, so there two links to one file can differ.
    const twin = byFile.get(`${dev}:${ino}`);
    if (twin && !sameBytes(twin.after, change.after)) {
      const cause = `${twin.path} and ${change.path} are links to one file, and the patch gives them different text.`;
      throw new UserError(`${cause} Nothing was changed: edit the proposal so that they agree.`, 'not-writable');
    }
    byFile.set(`${dev}:${ino}`, change);
  }
}

function unchanged(error: unknown): string {
  const lacksRoom = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(codeOf(error) ?? '');
  return `Nothing was changed: ${lacksRoom ? 'make room on the disk' : 'make it writable'}, then try again.`;
}

function namesOf(changes: readonly FileChange[]): string {
  return changes.map((change) => change.path).join(', ');
}
