import * as vscode from 'vscode';
import { foldersAddedBy } from '../../patch/apply-journal.js';
import { removeNewFolders } from '../../patch/apply.js';
import { fromStored, toStored, type FileChange, type StoredChange } from '../../workspace/file-change.js';
import { UserError } from '../../workspace/user-error.js';
import { currentBytes, differingOnDisk, writeChanges } from '../buffers.js';
import { setKey } from '../context-keys.js';
import { uriOf } from '../folders.js';
import { hideNotificationsWith, info, warning, type Notification } from '../notification.js';
import { runJob } from '../run-job.js';
import type { Workbench } from '../workbench.js';

/** Kept as JSON in the workspace's state, so Undo outlives a reload. */
interface LastFix {
  /** When it was applied, in milliseconds. */
  id: number;
  root: string;
  files: StoredChange[];
  /** Those that it added, deepest first. Release 0.1.0 did not store them. */
  newFolders?: string[];
}

const key = 'lastFix';

/** Gives the id of the fix. Its record comes first, so that no kill leaves a written fix without one. */
export async function writeUndoably(workbench: Workbench, root: string, changes: FileChange[]): Promise<number> {
  const memory = workbench.context.workspaceState;
  const earlier = memory.get<LastFix>(key);
  const lastFix: LastFix = {
    id: Date.now(),
    root,
    files: changes.map(toStored),
    newFolders: foldersAddedBy(root, changes),
  };
  await memory.update(key, lastFix);
  try {
    await writeChanges(root, changes, workbench.savedTexts);
  } catch (error) {
    await memory.update(key, earlier);
    throw error;
  }
  showWhetherUndoable(memory);
  return lastFix.id;
}

export function showWhetherUndoable(memory: vscode.Memento): void {
  setKey('canUndo', memory.keys().includes(key));
}

/** `id` comes from a notification's button, which must not undo a later fix than its own. */
export async function undo({ context, savedTexts }: Workbench, id?: unknown): Promise<Notification> {
  const lastFix = context.workspaceState.get<LastFix>(key);
  if (!lastFix) throw new UserError('There is no fix to undo.');
  if (typeof id === 'number' && id !== lastFix.id) throw new UserError('Only the last fix can be undone.');
  const { root, files, newFolders = [] } = lastFix;
  const changes = await runJob('followRenames', { root, changes: files.map(fromStored), sinceMs: lastFix.id });
  const back = await runJob('takeBack', { changes, current: await currentBytes(root, changes) });
  if (back.length === 0) return nothingToTakeBack(root, changes);
  await writeChanges(root, back, savedTexts);
  const removed = back.filter(({ after }) => !after);
  await removeNewFolders(root, newFolders);
  await closeTabsOf(root, removed);
  await context.workspaceState.update(key, undefined);
  showWhetherUndoable(context.workspaceState);
  await hideNotificationsWith('closedLoop.undo');
  const edited = back.filter(({ after }) => after);
  const from = edited.length > 0 ? ` from ${namesOf(edited)}` : '';
  return info(`Took the fix back${from}${removed.length > 0 ? `, and removed ${namesOf(removed)}` : ''}.`);
}

/** The editor would keep them open as deleted, and a save would bring the files back. */
async function closeTabsOf(root: string, removed: FileChange[]): Promise<void> {
  const addresses = (await Promise.all(removed.map(({ path }) => uriOf(root, path)))).map(String);
  const tabs = vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(
      ({ input, isDirty }) => !isDirty && input instanceof vscode.TabInputText && addresses.includes(String(input.uri)),
    );
  if (tabs.length > 0) await vscode.window.tabGroups.close(tabs, true);
}

/** The record stays, as the fix may be on another branch or in a stash. */
async function nothingToTakeBack(root: string, changes: FileChange[]): Promise<Notification> {
  const differing = await differingOnDisk(root, changes, 'after');
  const stillSaved = changes.filter((change) => !differing.includes(change));
  return stillSaved.length > 0
    ? warning(
        `The fix is not in your unsaved text of ${namesOf(stillSaved)}. Save it, and the fix is off the disk too.`,
      )
    : warning(`The fix is not in these files: ${namesOf(changes)}. Nothing was changed, and Undo stays.`);
}

function namesOf(changes: FileChange[]): string {
  return changes.map((change) => change.path).join(', ');
}
