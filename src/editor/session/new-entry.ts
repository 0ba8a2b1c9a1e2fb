import * as vscode from 'vscode';
import { UserError } from '../../workspace/user-error.js';
import { uriOf } from '../folders.js';
import type { Workbench } from '../workbench.js';
import { runJob } from '../worker/run-job.js';

/** Opens a new entry with its first placeholder selected. */
export async function newJournalEntry({ sessionCheck }: Workbench): Promise<void> {
  const { root, path, text, before } = await runJob('draftJournalEntry', sessionCheck.requireFolder().fsPath);
  const uri = await uriOf(root, path);
  const creation = new vscode.WorkspaceEdit();
  creation.createFile(uri, { ignoreIfExists: true });
  const refusal = new UserError(`${path} could not be written. Check its permissions.`, 'not-writable');
  if (!(await vscode.workspace.applyEdit(creation))) throw refusal;
  const document = await vscode.workspace.openTextDocument(uri);
  if (document.isDirty) throw new UserError(`${path} has unsaved changes. Save it, and start the entry again.`);
  const end = document.lineAt(document.lineCount - 1).range.end;
  const start = typeof before === 'number' ? new vscode.Position(before - 1, 0) : end;
  const gap = end.line + end.character === 0 ? '' : end.character === 0 ? '\n' : '\n\n';
  const editor = await vscode.window.showTextDocument(document, { preview: false });
  const isInserted = await editor.edit((edit) =>
    edit.insert(start, typeof before === 'number' ? `${text}\n` : gap + text),
  );
  if (!isInserted || !(await document.save())) throw refusal;
  const content = document.getText();
  const offset = content.indexOf('(Add ', document.offsetAt(start));
  editor.selection = new vscode.Selection(
    document.positionAt(offset),
    document.positionAt(content.indexOf(')', offset) + 1),
  );
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
