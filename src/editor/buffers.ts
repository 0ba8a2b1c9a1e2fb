import { readFile } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { applyChanges, requireWritable } from '../patch/apply.js';
import type { FileChange, Overlay } from '../workspace/file-change.js';
import { codeOf, UserError } from '../workspace/user-error.js';
import { realPathOf, uriOf } from './folders.js';

/** The bytes that each unsaved buffer would have on disk, by real path. */
export async function unsavedBuffers(): Promise<Map<string, Buffer>> {
  const buffers = new Map<string, Buffer>();
  for (const [file, document] of await unsavedDocuments()) {
    buffers.set(file, Buffer.from(await vscode.workspace.encode(document.getText(), { encoding: document.encoding })));
  }
  return buffers;
}

/** What the user sees in each changed file: its unsaved buffer, else the disk. */
export async function currentBytes(root: string, changes: readonly FileChange[]): Promise<Overlay> {
  const unsaved = await unsavedBuffers();
  const current = new Map<string, Buffer | null>();
  for (const change of changes) {
    const file = path.join(root, change.path);
    current.set(change.path, unsaved.get(file) ?? (await readFile(file).catch(absentIsNull)));
  }
  return current;
}

/**
 * Writes to the disk and has the editor reload, which it keeps as one step of its own Undo. An edit of the buffer
 * would not do: saving one evens out mixed line ends and runs formatters, so the bytes would not be those tested.
 */
export async function writeChanges(root: string, changes: readonly FileChange[]): Promise<void> {
  for (const change of changes) await requireWritable(root, change);
  const unsaved = await unsavedDocuments();
  const documents = new Map<FileChange, vscode.TextDocument>();
  for (const change of changes) {
    if (!change.before) continue;
    const typedIn = unsaved.get(path.join(root, change.path));
    if (typedIn) await saveAsItIs(typedIn, change.path);
    documents.set(change, typedIn ?? (await vscode.workspace.openTextDocument(await uriOf(root, change.path))));
  }
  await applyChanges(root, changes);
  for (const change of changes.toReversed()) {
    if (!change.after) continue;
    try {
      await reload(documents.get(change) ?? (await vscode.workspace.openTextDocument(await uriOf(root, change.path))));
    } catch {
      // The bytes are written. A file that cannot be shown must not cost the user the receipt and the Undo.
    }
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

async function saveAsItIs(document: vscode.TextDocument, name: string): Promise<void> {
  await vscode.window.showTextDocument(document, { preview: false });
  await vscode.commands.executeCommand('workbench.action.files.saveWithoutFormatting');
  if (document.isDirty) throw new UserError(`${name} could not be saved. Nothing was changed: save it and try again.`);
}

/** The file watcher may be late or switched off. A buffer that has been typed in since is left as it is. */
async function reload(document: vscode.TextDocument): Promise<void> {
  await vscode.window.showTextDocument(document, { preview: false });
  if (vscode.window.activeTextEditor?.document === document && !document.isDirty) {
    await vscode.commands.executeCommand('workbench.action.files.revert');
  }
}

function absentIsNull(error: unknown): null {
  if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return null;
  throw error;
}
