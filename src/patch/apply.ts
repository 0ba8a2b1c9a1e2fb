import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { access, constants, readFile, rename, rm, rmdir, stat } from 'node:fs/promises';
import path from 'node:path';
import type { FileChange } from '../workspace/file-change.js';
import { findRoot } from '../workspace/git.js';
import { realPathOf } from '../workspace/paths.js';
import { codeOf, messageOf, UserError } from '../workspace/user-error.js';
import { abandonedJournals, newJournal, saveJournal, type ApplyJournal } from './apply-journal.js';
import { sameBytes } from './carry-over.js';
import { isHalfWritten, prepareReplacement } from './replacement.js';

/** Writes every change or none, and keeps modes, owners and links. After a kill, `recoverApplies` sees to that. */
export async function applyChanges(root: string, changes: readonly FileChange[]): Promise<void> {
  for (const change of changes) {
    await requireAsTested(root, change);
    await requireWritable(root, change);
  }
  await requireDistinctFiles(root, changes);
  const journal = await newJournal(root, changes, newFoldersOf(root, changes));
  await saveJournal(journal).catch((error: unknown) => {
    throw new UserError(`${cannotWrite(path.dirname(journal.file), error)} ${unchanged(error)}`, 'not-writable');
  });

  let writing = '';
  const begun: FileChange[] = [];
  try {
    const steps = new Map<FileChange, () => Promise<void>>();
    for (const change of changes) {
      writing = change.path;
      steps.set(change, await prepare(root, change, journal));
    }
    // Preparing waits for the disk, and the user may have saved meanwhile.
    for (const change of changes) await requireAsTested(root, change);
    for (const [change, step] of steps) {
      writing = change.path;
      begun.push(change);
      await step();
    }
  } catch (error) {
    const state = await takeBack(root, journal, begun).then(() => unchanged(error), messageOf);
    throw error instanceof UserError ? error : new UserError(`${cannotWrite(writing, error)} ${state}`, 'not-writable');
  }
  // All is written, and what cannot be tidied now is left for the next start.
  await close(root, journal).catch(() => undefined);
}

/** Takes back each Apply or Undo that was killed on the way, and says what became of it. Any folder will do. */
export async function recoverApplies(folder: string): Promise<string[]> {
  const root = await findRoot(folder).catch(() => undefined);
  if (!root) return [];
  const messages: string[] = [];
  for (const journal of await abandonedJournals(root)) {
    if (journal.changes.length === 0) await close(root, journal);
    else messages.push(`An Apply or Undo was cut short. ${await recover(root, journal).catch(messageOf)}`);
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

async function recover(root: string, journal: ApplyJournal): Promise<string> {
  const inState = async (wanted: FileState): Promise<FileChange[]> => {
    const states = await Promise.all(journal.changes.map((change) => stateOf(root, change)));
    return journal.changes.filter((_, index) => states[index] === wanted);
  };
  const [written, edited] = [await inState('written'), await inState('edited')];
  if (written.length === journal.changes.length) {
    await close(root, journal);
    return `It had written all its files: ${namesOf(written)}.`;
  }
  if (edited.length === 0) {
    await takeBack(root, journal, journal.changes);
    return `It has been taken back, so nothing has changed in ${namesOf(journal.changes)}.`;
  }
  // The user's later work may rest on the files that were written.
  await takeBack(root, journal, await inState('half-written'));
  const kept = written.length > 0 ? ` It had written ${namesOf(written)}.` : '';
  return `You have changed ${namesOf(edited)} since, so it was not taken back.${kept} Check ${namesOf(journal.changes)}.`;
}

/** If it fails, the journal stays for the next start. */
async function takeBack(root: string, journal: ApplyJournal, changes: readonly FileChange[]): Promise<void> {
  // The spare files hold room that the old bytes may need.
  for (const change of journal.changes) if (change.after) await removeSpare(root, change, journal);
  for (const change of changes) {
    const { file, spare } = placesOf(root, change, journal);
    try {
      if (!['written', 'half-written'].includes(await stateOf(root, change))) continue;
      if (!change.before) await rm(file);
      else if (!change.after && existsSync(spare)) await rename(spare, file);
      else await prepareReplacement(file, change.before, spare).then((step) => step());
    } catch (error) {
      throw new UserError(`${change.path} could not be put back (${messageOf(error)}). The next start tries again.`);
    }
  }
  await close(root, journal);
}

async function close(root: string, journal: ApplyJournal): Promise<void> {
  for (const change of journal.changes) await removeSpare(root, change, journal);
  // Only those that are empty go.
  for (const folder of journal.newFolders) await rmdir(path.join(root, folder)).catch(() => undefined);
  await rm(journal.file, { force: true });
}

async function prepare(root: string, change: FileChange, journal: ApplyJournal): Promise<() => Promise<void>> {
  const { file, spare } = placesOf(root, change, journal);
  return change.after ? prepareReplacement(file, change.after, spare) : () => rename(file, spare);
}

/** An edit goes through a symbolic link, and a removal takes the link itself. */
function placesOf(root: string, change: FileChange, { id }: ApplyJournal): { file: string; spare: string } {
  const named = path.join(root, change.path);
  const file = change.after ? realPathOf(named) : named;
  const key = createHash('sha256').update(change.path).digest('hex').slice(0, 8);
  return { file, spare: path.join(path.dirname(file), `.closed-loop-${id}-${key}.tmp`) };
}

async function removeSpare(root: string, change: FileChange, journal: ApplyJournal): Promise<void> {
  const { spare } = placesOf(root, change, journal);
  if (existsSync(spare)) await rm(spare, { force: true });
}

type FileState = 'untouched' | 'written' | 'half-written' | 'edited';

async function stateOf(root: string, { path: name, before, after }: FileChange): Promise<FileState> {
  const bytes = await readIfPresent(path.join(root, name));
  if (sameBytes(bytes, after)) return 'written';
  if (sameBytes(bytes, before)) return 'untouched';
  return isHalfWritten(bytes, before, after) ? 'half-written' : 'edited';
}

function newFoldersOf(root: string, changes: readonly FileChange[]): string[] {
  const missingAbove = (file: string): string[] => {
    const folder = path.posix.dirname(file);
    return existsSync(path.join(root, folder)) ? [] : [folder, ...missingAbove(folder)];
  };
  return changes.flatMap((change) => missingAbove(change.path));
}

async function requireAsTested(root: string, change: FileChange): Promise<void> {
  const current = await readIfPresent(path.join(root, change.path));
  if (!sameBytes(current, change.before)) throw changedSinceTested(change.path, current, 'since the patch was tested');
}

const writeBits = 0o222;

/** The mode is read too, since `access` lets the superuser write to anything. */
async function requireWritable(root: string, change: FileChange): Promise<void> {
  if (!change.before) return;
  const file = path.join(root, change.path);
  const isAllowed = await access(file, constants.W_OK).then(
    () => true,
    () => false,
  );
  if (!isAllowed || ((await stat(file)).mode & writeBits) === 0) {
    throw new UserError(`${change.path} is read-only. Nothing was changed: make it writable.`, 'not-writable');
  }
}

/** The sandbox has a file for each name, so there two links to one file can differ. */
async function requireDistinctFiles(root: string, changes: readonly FileChange[]): Promise<void> {
  const byFile = new Map<string, FileChange>();
  for (const change of changes.filter(({ before, after }) => before && after)) {
    const { dev, ino } = await stat(path.join(root, change.path), { bigint: true });
    const twin = byFile.get(`${dev}:${ino}`);
    if (twin && !sameBytes(twin.after, change.after)) {
      const cause = `${twin.path} and ${change.path} are links to one file, and the patch gives them different text.`;
      throw new UserError(`${cause} Nothing was changed: edit the proposal so that they agree.`, 'not-writable');
    }
    byFile.set(`${dev}:${ino}`, change);
  }
}

function cannotWrite(name: string, error: unknown): string {
  return `${name} could not be written (${messageOf(error)}).`;
}

function unchanged(error: unknown): string {
  const lacksRoom = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(codeOf(error) ?? '');
  return `Nothing was changed: ${lacksRoom ? 'make room on the disk' : 'make it writable'}, then try again.`;
}

function namesOf(changes: readonly FileChange[]): string {
  return changes.map((change) => change.path).join(', ');
}
