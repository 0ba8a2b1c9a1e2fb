import fs from 'node:fs';
import path from 'node:path';
import { feeProject, feeReply, feeTest, resetProject, secondRedTest } from '../editor/fee-project.js';
import { openEditor, type Editor } from '../support/editor.js';
import { makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { startScriptedOllama, type ScriptedOllama, type ScriptedReply } from '../support/scripted-ollama.js';
import { partsOf } from './parts.js';

export let editor: Editor, ui: ReturnType<typeof partsOf>, ollama: ScriptedOllama, root: string;

/** What the scripted model says next. The last reply repeats. */
export const model = { replies: [] as ScriptedReply[] };

export const fenced = (name: string, text: string) => `${name}\n\`\`\`js\n${text}\`\`\`\n`;
export const source = () => fs.readFileSync(path.join(root, 'fee.js'), 'utf8');
export const lastPrompt = () => JSON.stringify(ollama.generating().at(-1)!.body.messages);
export const twoRed = () => writeFiles(root, { 'fee.test.js': feeTest + secondRedTest });

/** One window for the enclosing suite, with the fee project and a folder that has no tests. */
export function useShopWindow() {
  before(async () => {
    const layer = (completed: number) => ({ status: 'pulling', digest: 'a', total: 4.7e9, completed });
    ollama = await startScriptedOllama({
      chat: () => (model.replies.length > 1 ? model.replies.shift()! : model.replies[0]),
      models: [{ name: 'scripted:latest', size: 1.8e9 }],
      pull: [layer(1.2e9), layer(2.4e9), layer(4.7e9), { status: 'success' }],
      pullStepMs: 600,
    });
    root = path.join(makeFolder(), 'fees');
    fs.renameSync(makeRepository(feeProject), root);
    fs.appendFileSync(path.join(root, '.git/info/exclude'), '.vscode\n');
    writeFiles(root, { '.vscode/settings.json': '{ "closedLoop.maxCalls": 2 }' });
    const folders = [{ path: root }, { path: makeRepository({ 'notes.txt': 'No tests.\n' }), name: 'notes' }];
    const workspaceFile = path.join(makeFolder(), 'shop.code-workspace');
    fs.writeFileSync(workspaceFile, JSON.stringify({ folders }));
    const settings = {
      'closedLoop.host': ollama.host,
      'closedLoop.proposers': ['rewrite'],
      'workbench.reduceMotion': 'on',
      'git.enabled': false,
      'testing.automaticallyOpenPeekView': 'never',
    };
    editor = await openEditor({ workspaceFile, settings });
    ui = partsOf(editor.page);
  });

  beforeEach(() => {
    resetProject(root);
    model.replies = [feeReply('n + 2')];
  });

  afterEach(async function () {
    if (this.currentTest!.state === 'failed') await editor.screenshot(`failed-${this.currentTest!.title.slice(0, 24)}`);
    await editor.page.keyboard.press('Escape');
    await editor.runCommand('Clear All Notifications');
    await editor.runCommand('Close All Editors');
  });

  after(async () => {
    await editor?.close();
    await ollama.close();
  });
}

export async function fix(command = 'Fix with local model') {
  await editor.openFile('fee.js');
  await editor.runCommand(command);
}

export async function reviewOpens(caption = 'tested patch') {
  await ui.tab(caption).waitFor();
  await ui.row('Red to green').waitFor();
  await ui.titleButton('Apply').waitFor();
  await editor.page.locator('.line-insert').first().waitFor();
}
