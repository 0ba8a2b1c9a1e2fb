import path from 'node:path';
import * as vscode from 'vscode';
import { applyChanges, changedSinceTested, readIfPresent } from '../patch/apply.js';
import { sameBytes } from '../patch/carry-over.js';
import type { FileChange, Overlay } from '../workspace/file-change.js';
import { UserError } from '../workspace/user-error.js';
import { realPathOf, uriOf } from './folders.js';
import type { SavedTexts } from './saved-texts.js';

/** The bytes that each unsaved buffer would have on disk, by real path. */
export async function unsavedBuffers(): Promise<Map<string, Buffer>> {
  const buffers = new Map<string, Buffer>();
  for (const [file, document] of await unsavedDocuments()) buffers.set(file, await bytesOf(document));
  return buffers;
}

/** What the user sees in each changed file: its unsaved buffer, else the disk. A deleted file's tab does not count. */
export async function currentBytes(root: string, changes: readonly FileChange[]): Promise<Overlay> {
  const unsaved = await unsavedBuffers();
  const current = new Map<string, Buffer | null>();
  for (const change of changes) {
    const file = await realPathOf(path.join(root, change.path));
    const onDisk = await readIfPresent(file);
    current.set(change.path, onDisk && (unsaved.get(file) ?? onDisk));
  }
  return current;
}

/** Whether the changes were made for exactly these bytes. */
export function startFrom(changes: readonly FileChange[], current: Overlay): boolean {
  return changes.every((change) => sameBytes(change.before, current.get(change.path) ?? null));
}

/** The changes whose file on disk is not their `side`. */
export async function differingOnDisk(
  root: string,
  changes: readonly FileChange[],
  side: 'before' | 'after',
): Promise<FileChange[]> {
  const onDisk = await Promise.all(changes.map((change) => readIfPresent(path.join(root, change.path))));
  return changes.filter((change, index) => !sameBytes(change[side], onDisk[index] ?? null));
}

/**
 * Writes to the disk and has the editor reload, which it keeps as one step of its own Undo. The editor's save would not
 * do: it evens out mixed line ends and runs formatters, and on a full disk it leaves the file cut short. So unsaved
 * typing, which is part of each change, reaches the disk in the same write.
 */
export async function writeChanges(root: string, changes: readonly FileChange[], saved: SavedTexts): Promise<void> {
  const unsaved = await unsavedDocuments();
  const onDisk: FileChange[] = [];
  const buffers = new Map<FileChange, { document: vscode.TextDocument; version: number }>();
  for (const change of changes) {
    const file = await realPathOf(path.join(root, change.path));
    const typedIn = unsaved.get(file);
    const document = typedIn ?? (await open(root, change.path));
    if (document) buffers.set(change, { document, version: document.version });
    onDisk.push(typedIn ? { ...change, before: await bytesUnder(typedIn, change, saved) } : change);
  }
  await applyChanges(root, onDisk);
  for (const change of changes.filter(({ after }) => after).toReversed()) {
    const { document = await open(root, change.path), version } = buffers.get(change) ?? {};
    // The bytes are written. A file that cannot be shown must not cost the user the receipt and the Undo.
    if (document) await reload(document, version).catch(() => undefined);
  }
}

async function unsavedDocuments(): Promise<Map<string, vscode.TextDocument>> {
  const documents = new Map<string, vscode.TextDocument>();
  for (const document of vscode.workspace.textDocuments) {
    if (document.isDirty && document.uri.scheme === 'file') {
      documents.set(await realPathOf(document.uri.fsPath), document);
    }
  }
  return documents;
}

/** The bytes on disk that the typing replaces. */
async function bytesUnder(document: vscode.TextDocument, change: FileChange, saved: SavedTexts): Promise<Buffer> {
  const onDisk = await readIfPresent(document.uri.fsPath);
  if (!onDisk || !sameBytes(await bytesOf(document), change.before)) {
    throw changedSinceTested(change.path, onDisk, 'just now');
  }
  if (sameBytes(onDisk, change.before) || (await saved.isBaseOf(document, onDisk))) return onDisk;
  throw new UserError(
    `${change.path} may have changed on disk under your unsaved typing. Nothing was changed: save or revert it, then try again.`,
  );
}

async function bytesOf(document: vscode.TextDocument): Promise<Buffer> {
  return Buffer.from(await vscode.workspace.encode(document.getText(), { encoding: document.encoding }));
}

/** Nothing for a file that is absent, or that the editor will not open. */
async function open(root: string, file: string): Promise<vscode.TextDocument | undefined> {
  return vscode.workspace.openTextDocument(await uriOf(root, file)).then(undefined, () => undefined);
}

/** The file watcher may be late or switched off. A buffer that has been typed in since `version` is left as it is. */
async function reload(document: vscode.TextDocument, version: number | undefined): Promise<void> {
  await vscode.window.showTextDocument(document, { preview: false });
  if (vscode.window.activeTextEditor?.document === document && (!document.isDirty || document.version === version)) {
    await vscode.commands.executeCommand('workbench.action.files.revert');
  }
}
