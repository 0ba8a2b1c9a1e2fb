import * as vscode from 'vscode';
import type { NewEntry } from '../../session/new-entry.js';
import { UserError } from '../../workspace/user-error.js';
import { uriOf } from '../folders.js';
import { runJob } from '../run-job.js';
import type { Workbench } from '../workbench.js';

let opening: Promise<void> | undefined;

/** Opens a new entry, or the one that is not finished yet, with its first placeholder selected. */
export function newJournalEntry({ sessionCheck }: Workbench): Promise<void> {
  opening ??= openEntry(sessionCheck.requireFolder().fsPath).finally(() => (opening = undefined));
  return opening;
}

async function openEntry(folder: string): Promise<void> {
  const entry = await runJob('newJournalEntry', folder);
  const uri = await uriOf(entry.root, entry.path);
  const start = 'text' in entry ? await insertEntry(uri, entry) : new vscode.Position(entry.line - 1, 0);
  const editor = await vscode.window.showTextDocument(uri, { preview: false });
  const { document } = editor;
  const [content, from] = [document.getText(), document.offsetAt(start)];
  const left = entry.placeholders.map((text) => ({ text, offset: content.indexOf(text, from) }));
  const [first] = left.filter(({ offset }) => offset >= 0).sort((a, b) => a.offset - b.offset);
  if (!first) return;
  const { text, offset } = first;
  editor.selection = new vscode.Selection(document.positionAt(offset), document.positionAt(offset + text.length));
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

/** Gives where the entry starts. */
async function insertEntry(uri: vscode.Uri, { path, text, before }: NewEntry): Promise<vscode.Position> {
  const creation = new vscode.WorkspaceEdit();
  creation.createFile(uri, { ignoreIfExists: true });
  const refusal = new UserError(`${path} could not be written. Check its permissions.`, 'not-writable');
  if (!(await vscode.workspace.applyEdit(creation))) throw refusal;
  const document = await vscode.workspace.openTextDocument(uri);
  if (document.isDirty) throw new UserError(`${path} has unsaved changes. Save it, and start the entry again.`);
  const end = document.lineAt(document.lineCount - 1).range.end;
  const start = typeof before === 'number' ? new vscode.Position(before - 1, 0) : end;
  const blankLine = end.character === 0 ? '\n' : '\n\n';
  const gap = document.getText() === '' ? '' : blankLine;
  const editor = await vscode.window.showTextDocument(document, { preview: false });
  const isInserted = await editor.edit((edit) =>
    edit.insert(start, typeof before === 'number' ? `${text}\n` : gap + text),
  );
  if (!isInserted || !(await document.save())) throw refusal;
  return start;
}
