import * as vscode from 'vscode';
import { recoverApplies } from '../../patch/apply.js';
import { notify, warning } from '../notification.js';

export async function recoverInWorkspace(log: vscode.LogOutputChannel): Promise<void> {
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    for (const message of await recoverApplies(uri.fsPath)) {
      log.warn(message);
      void notify(warning(message));
    }
  }
}
