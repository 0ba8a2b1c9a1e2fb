import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import type { Notification } from '../../src/editor/notification.js';
import { dropEdit } from '../../src/editor/review/edit.js';
import { makeFolder, writeFiles } from '../support/repository.js';
import { startScriptedOllama, type ScriptedOllama, type ScriptedReply } from '../support/scripted-ollama.js';
import { feeReply, resetProject } from './fee-project.js';

export const root = fs.realpathSync(vscode.workspace.workspaceFolders![0].uri.fsPath);

/** What the scripted model says next, and the server that says it. */
export const model = {} as { reply: ScriptedReply; server: ScriptedOllama };

export function useScriptedModel() {
  before(async () => {
    model.server = await startScriptedOllama({ chat: () => model.reply });
    await setSetting('host', model.server.host);
    await setSetting('proposers', ['rewrite']);
    await setSetting('maxCalls', 1);
  });
  beforeEach(async () => {
    await run('discard', undefined, dropEdit);
    for (const document of vscode.workspace.textDocuments.filter((each) => each.isDirty)) {
      await vscode.window.showTextDocument(document);
      await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
    }
    await vscode.commands.executeCommand('workbench.action.closeAllEditors');
    resetProject(root);
    model.reply = feeReply('n + 2');
  });
  after(() => model.server.close());
}

export async function run(command: string, ...args: unknown[]) {
  return (await vscode.commands.executeCommand(`closedLoop.${command}`, ...args)) as Notification;
}

export function setSetting(key: string, value: unknown) {
  return vscode.workspace.getConfiguration('closedLoop').update(key, value, vscode.ConfigurationTarget.Global);
}

/** A folder outside the sandbox in which the project's tests may write, until the permissions are forgotten. */
export function allowedFolder() {
  const target = makeFolder();
  const answers = [{ kind: 'folder', target, isAllowed: true }];
  writeFiles(root, { '.git/closed-loop/permissions.json': JSON.stringify({ version: 1, answers }) });
  return target;
}

export function read(file: string, encoding: BufferEncoding = 'utf8') {
  return fs.readFileSync(path.join(root, file), encoding);
}

/** Reloaded, since an earlier test may have left the editor with an older text. */
export async function open(file: string) {
  const editor = await vscode.window.showTextDocument(vscode.Uri.file(path.join(root, file)));
  await vscode.commands.executeCommand('workbench.action.files.revert');
  return editor;
}

export function replace(editor: vscode.TextEditor, old: string, text: string) {
  const { document } = editor;
  const start = document.getText().indexOf(old);
  const range = new vscode.Range(document.positionAt(start), document.positionAt(start + old.length));
  return editor.edit((edit) => edit.replace(range, text));
}

export function tabLabels() {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs.map((tab) => tab.label));
}

/** The marks of a diagnosis, such as `Error fee.js:2`. */
export function marks() {
  return vscode.languages
    .getDiagnostics()
    .flatMap(([uri, problems]) =>
      problems
        .filter(({ source, code }) => source === 'Closed Loop' && !code)
        .map(
          ({ severity, range }) =>
            `${vscode.DiagnosticSeverity[severity]} ${path.basename(uri.path)}:${range.start.line + 1}`,
        ),
    );
}

export function buttonsOf(ending: Notification) {
  return ending.buttons.map((button) => button.title);
}
