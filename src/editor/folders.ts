import { realpath } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { within } from '../workspace/paths.js';
import { UserError } from '../workspace/user-error.js';

/** The workspace folder of `resource`, else of the active editor, else the only one, else the one that the user picks. */
export async function chooseFolder(resource?: unknown): Promise<string | undefined> {
  const known = currentFolder(resource);
  if (known) return known;
  if (!vscode.workspace.workspaceFolders?.length) throw new UserError('Open a folder that has tests.', 'no-folder');
  return (await vscode.window.showWorkspaceFolderPick({ placeHolder: 'Whose tests?' }))?.uri.fsPath;
}

export function currentFolder(resource?: unknown): string | undefined {
  const uri = resource instanceof vscode.Uri ? resource : vscode.window.activeTextEditor?.document.uri;
  const all = vscode.workspace.workspaceFolders ?? [];
  const folder = (uri && vscode.workspace.getWorkspaceFolder(uri)) ?? (all.length === 1 ? all[0] : undefined);
  return folder?.uri.fsPath;
}

/** For a run that starts from a file. One that is outside the workspace is run in its own repository. */
export function folderOf(file: vscode.Uri): string {
  return vscode.workspace.getWorkspaceFolder(file)?.uri.fsPath ?? path.dirname(file.fsPath);
}

/** Results hold real paths, and the editor knows a file by the path that its folder was opened with. */
export async function uriOf(root: string, file: string): Promise<vscode.Uri> {
  const real = path.join(root, file);
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    const folder = await realPathOf(uri.fsPath);
    if (isInside(folder, real)) return vscode.Uri.file(path.join(uri.fsPath, path.relative(folder, real)));
  }
  return vscode.Uri.file(real);
}

/** Also for a file that has been deleted, or not saved yet. The core's own would block the extension host. */
export async function realPathOf(file: string): Promise<string> {
  const parent = path.dirname(file);
  return realpath(file).catch(async () =>
    parent === file ? file : path.join(await realPathOf(parent), path.basename(file)),
  );
}

export function isInside(folder: string, file: string): boolean {
  return within(folder, file) !== undefined;
}
