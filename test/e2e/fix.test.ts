import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as fee from '../editor/fee-project.js';
import { openEditor, type Editor } from '../support/editor.js';
import { git, makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { startScriptedOllama, type ScriptedOllama, type ScriptedReply } from '../support/scripted-ollama.js';
import { addExtension, partsOf } from './parts.js';

const { brokenFee, feeReply, feeTest, fixedFee, receiptsOf, resetProject, secondRedTest, until } = fee;

describe('in a multi-root window, with a scripted model', function () {
  this.timeout(240_000);
  let editor: Editor, ui: ReturnType<typeof partsOf>, ollama: ScriptedOllama, root: string, replies: ScriptedReply[];
  const source = () => fs.readFileSync(path.join(root, 'fee.js'), 'utf8');
  const lastPrompt = () => JSON.stringify(ollama.generating().at(-1)!.body.messages);
  const twoRed = () => writeFiles(root, { 'fee.test.js': feeTest + secondRedTest });

  async function fix(command = 'Fix with local model') {
    await editor.openFile('fee.js');
    await editor.runCommand(command);
  }

  async function reviewOpens(caption = 'tested patch') {
    await ui.tab(caption).waitFor();
    await ui.row('Red to green').waitFor();
    await ui.titleButton('Apply').waitFor();
    await editor.page.locator('.line-insert').first().waitFor();
  }

  /** With two tests red and a model that never answers. */
  async function onlyOneTestIsTargeted() {
    await ui.toast('waiting for the model').waitFor();
    await ui.row('Failing tests, 1').waitFor();
    await ui.row('adds the fee, fee.test.js').waitFor();
    await ui.press('Closed Loop', 'Cancel');
    await ui.headline('Cancelled').waitFor();
  }

  before(async () => {
    const layer = (completed: number) => ({ status: 'pulling', digest: 'a', total: 4.7e9, completed });
    ollama = await startScriptedOllama({
      chat: () => (replies.length > 1 ? replies.shift()! : replies[0]),
      models: [{ name: 'scripted:latest', size: 1.8e9 }],
      pull: [layer(1.2e9), layer(2.4e9), layer(4.7e9), { status: 'success' }],
      pullStepMs: 600,
    });
    root = path.join(makeFolder(), 'fees');
    fs.renameSync(makeRepository(fee.feeProject), root);
    fs.appendFileSync(path.join(root, '.git/info/exclude'), '.vscode\n');
    writeFiles(root, { '.vscode/settings.json': '{ "closedLoop.maxCalls": 2 }' });
    const folders = [{ path: root }, { path: makeRepository({ 'notes.txt': 'No tests.\n' }), name: 'notes' }];
    const workspaceFile = path.join(makeFolder(), 'shop.code-workspace');
    fs.writeFileSync(workspaceFile, JSON.stringify({ folders }));
    const settings = {
      'closedLoop.host': ollama.host,
      'closedLoop.proposers': ['rewrite'],
      'workbench.reduceMotion': 'on',
      'testing.automaticallyOpenPeekView': 'never',
    };
    editor = await openEditor({ workspaceFile, settings });
    ui = partsOf(editor.page);
  });

  beforeEach(() => {
    resetProject(root);
    replies = [feeReply('n + 2')];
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

  it('asks which folder, shows each attempt and the review, applies and undoes', async () => {
    replies = [feeReply('n * 2'), feeReply('n + 2')];
    await editor.runCommand('Fix with local model');
    await ui.choice('fees').click();
    await reviewOpens();
    await ui.row('2 passed, 0 failed').waitFor();
    await ui.headline(/\d+ s, \d+ tokens/).waitFor();
    await editor.screenshot('review');
    assert.equal(source(), brokenFee);

    await ui.row('1. rewrite, still red').click();
    await ui.tab('attempt 1: still red').waitFor();
    await ui.line('n * 2').waitFor();
    assert.equal(await ui.titleButton('Apply').count(), 0);
    await ui.line('Attempt 1 (rewrite): still red').waitFor();
    await editor.screenshot('attempt');

    await editor.runCommand('Show the proposal');
    await ui.titleButton('Apply').click();
    await ui.toast('Applied the patch to fee.js.').waitFor();
    await editor.screenshot('applied');
    assert.equal(source(), fixedFee);

    await editor.runCommand('Undo last fix');
    await ui.toast('Took the fix back').waitFor();
    await ui.line('n - 2').waitFor();
    await editor.screenshot('undone');
    assert.equal(source(), brokenFee);
  });

  it('starts from a selection, tries another fix with a hint, steps through both and saves one', async () => {
    await editor.openFile('fee.js');
    await ui.line('n - 2').click({ clickCount: 3 });
    await editor.runCommand('Quick Fix...');
    await editor.page.locator('.action-widget', { hasText: 'Fix with local model' }).waitFor();
    await editor.screenshot('start-selection');
    await editor.page.keyboard.press('Enter');
    await reviewOpens();
    await ui.row(/^fee, fee\.js:1 .*select/).waitFor();

    replies = [feeReply('2 + n')];
    await editor.runCommand('Try another fix with a hint…');
    await ui.answer('Try another fix', 'Put the constant first');
    await reviewOpens('1 of 2');
    assert.match(lastPrompt(), /Put the constant first/);
    await ui.titleButton('Next proposal').click();
    await reviewOpens('2 of 2');
    await ui.line('n + 2').waitFor();
    await editor.screenshot('proposals');

    await editor.runCommand('Save as a patch file…');
    await ui.answerWithPath('Save as a patch file', path.join(root, 'mine.patch'));
    await ui.toast('Saved mine.patch').waitFor();
    await ui.titleButton('Discard').click();
    await ui.tab('tested patch').waitFor({ state: 'detached' });
    assert.equal(source(), brokenFee);
    git(root, 'apply', 'mine.patch');
    assert.equal(source(), fixedFee);
  });

  it('asks which tests, labels a partial patch, and can stop at what has passed', async () => {
    twoRed();
    await fix();
    await ui.choice('has a currency').waitFor();
    await editor.screenshot('which-tests');
    await editor.page.keyboard.press('Enter');
    await reviewOpens('partial patch');
    await ui.toast('partial patch, not a fix').waitFor();
    await editor.screenshot('partial');

    resetProject(root);
    replies = [feeReply('n === 3 ? 5 : n - 2'), { end: 'hang' }];
    await fix();
    await editor.page.getByRole('button', { name: 'Stop and review what has passed' }).click();
    await reviewOpens();
    await ui.headline('⚠').waitFor();
    await editor.screenshot('stopped-with-note');
    await editor.runCommand('Discard');
  });

  it('edits a test only when that is allowed, and shows several files together', async () => {
    const rightTest = feeTest.replace('fee(3), 5', 'fee(3), 6');
    const fenced = (name: string, text: string) => `${name}\n\`\`\`js\n${text}\`\`\`\n`;
    replies = [fenced('fee.js', brokenFee.replace('n - 2', 'n + 3')) + fenced('fee.test.js', rightTest)];
    await fix();
    await ui.toast(/./).getByRole('button', { name: 'Allow more' }).waitFor();
    await editor.screenshot('no-fix');
    await ui.press(/./, 'Allow more');
    await ui.choice('Edits to tests').click();
    await editor.page.keyboard.press('Enter');
    await reviewOpens('Closed Loop: tested patch');
    await ui.headline('It edits a test').waitFor();
    await ui.line('fee(3), 6').waitFor();
    await editor.screenshot('several-files');
    await ui.titleButton('Apply').click();
    await ui.toast('Applied the patch to fee.js, fee.test.js.').waitFor();
    assert.equal(fs.readFileSync(path.join(root, 'fee.test.js'), 'utf8'), rightTest);
  });

  it('starts from the test under the cursor, asks about .env, and cancels', async () => {
    twoRed();
    writeFiles(root, { '.gitignore': '.env\n', '.env': 'RATE=2\n' });
    replies = [{ end: 'hang' }];
    await editor.openFile('fee.test.js');
    await ui.line('fee(3)').click();
    await editor.runCommand('Fix the test under the cursor');
    const leaveOut = editor.page.getByRole('dialog').getByRole('button', { name: 'Leave out' });
    await leaveOut.waitFor();
    await editor.screenshot('env-files');
    await leaveOut.click();
    await ui.toast('waiting for the model').waitFor();
    await editor.screenshot('start-cursor');
    await onlyOneTestIsTargeted();
    await editor.screenshot('cancelled');
    await ollama.generating().at(-1)!.closed;
    assert.equal(source(), brokenFee);
  });

  it("starts from another extension's test, its gutter and its failure message", async () => {
    const { page } = editor;
    twoRed();
    replies = [{ end: 'hang' }];
    addExtension(editor.profileFolder, path.join(import.meta.dirname, 'test-provider'));
    await page.getByRole('tab', { name: /^Testing/ }).click();
    await ui.row(/^adds the fee/).click({ button: 'right' });
    await editor.screenshot('start-test-explorer');
    await ui.chooseFromMenu('Fix with local model');
    await onlyOneTestIsTargeted();

    await editor.openFile('fee.test.js');
    await page.locator('.testing-run-glyph').click({ button: 'right' });
    await editor.screenshot('start-gutter');
    await ui.chooseFromMenu('Fix with local model');
    await onlyOneTestIsTargeted();

    await page.locator('.testing-run-glyph').click();
    await page.locator('.test-error-content-widget').click();
    const button = page.locator('.test-output-peek').getByText('Fix with local model');
    await button.waitFor();
    await editor.screenshot('start-failure-message');
    await button.click();
    await onlyOneTestIsTargeted();
  });

  it('offers a test command that failed in the terminal, records it, and can be switched off', async () => {
    const { page } = editor;
    const offer = page.getByRole('button', { name: 'node --test failed. Fix with local model' });
    async function runInTerminal(command: string) {
      await page.locator('.terminal-wrapper.active .xterm').first().click();
      await page.keyboard.type(`${command}\n`);
    }
    await editor.runCommand('Create New Terminal (In Active Workspace)');
    await page.locator('.terminal-command-decoration').first().waitFor();
    await runInTerminal('node --test');
    await offer.waitFor();
    await until(() => receiptsOf(root)[0]?.source === 'terminal');
    assert.equal(receiptsOf(root)[0].outcome, 'red');
    await editor.screenshot('start-terminal');
    await offer.click();
    await reviewOpens();

    await editor.runCommand('Stop offering fixes for terminal commands');
    await ui.toast('no longer offered').waitFor();
    const receipts = receiptsOf(root).length;
    const editLater = "setTimeout(() => require('fs').appendFileSync('fee.js', ' '), 3000);";
    writeFiles(root, { 'fee.test.js': feeTest + editLater });
    await page.waitForTimeout(1000);
    await runInTerminal('node --test');
    await editor.runCommand('Show log');
    await page.locator('.output-view .view-line', { hasText: 'files changed while it ran' }).waitFor();
    assert.deepEqual([await offer.count(), receiptsOf(root).length], [0, receipts]);
    await editor.runCommand('Toggle Panel Visibility');
  });

  it('walks from choosing a model to a fixed sample, and checks the setup', async () => {
    const { page } = editor;
    replies = [
      '```js\nfunction parcelPrice(basePrice, pricePerKilo, kilos) {\n  const weightPrice = pricePerKilo * kilos;\n  return basePrice + weightPrice;\n}\n```',
    ];
    await editor.runCommand('Get started');
    await page.getByText('From no Ollama to a first tested fix.').last().waitFor();
    // The command opens the page a second time, which would fold the step again.
    await page.waitForTimeout(2000);
    await page.locator('.getting-started-step', { hasText: 'Choose a model' }).click();
    await editor.screenshot('walkthrough');
    await page.locator('.getting-started-step .monaco-button', { hasText: 'Choose a model' }).click();
    await ui.choice(/scripted:latest.*1\.8 GB/).waitFor();
    await editor.screenshot('models');
    await ui.choice('to download').click();
    await ui.toast(/Pulling qwen2\.5-coder.* of 4\.7 GB/).waitFor();
    await editor.screenshot('pull');
    await ui.press('now uses qwen2.5-coder', 'Try the sample');
    await reviewOpens('shipping.js (tested patch)');
    assert.match(ollama.generating().at(-1)!.body.model!, /^qwen2\.5-coder/);
    for (const theme of ['Default Dark Modern', 'Default High Contrast']) {
      await editor.runCommand('Color Theme');
      await page
        .locator('.quick-input-box input')
        .fill(theme.replace('Default High', 'Dark High').replace('Default ', ''));
      await page.keyboard.press('Enter');
      await page.locator(`.monaco-workbench.${theme.includes('Dark') ? 'vs-dark' : 'hc-black'}`).waitFor();
      await editor.screenshot(`review-${theme.includes('Dark') ? 'dark' : 'high-contrast'}`);
    }
    await editor.runCommand('Apply');
    await ui.toast('Applied the patch to shipping.js.').waitFor();

    await fix('Check setup (doctor)');
    await ui.choice(/sandbox/).waitFor();
    await editor.screenshot('doctor');
    await page.getByText('Closed Loop is ready').waitFor();
  });

  it('changes the test command from the view', async () => {
    await fix('Change test command…');
    await ui.answer('Test command', 'node --test fee.test.js');
    await ui.row('node --test fee.test.js, test command').click();
    await ui.answer('Test command', '');
    await ui.row('node --test, test command').waitFor();
  });

  it('says that Ollama is down, with the next step', async () => {
    await ollama.close();
    await fix();
    await ui
      .toast(/Ollama/)
      .getByRole('button', { name: 'Start Ollama' })
      .waitFor();
    await editor.screenshot('ollama-down');
    assert.equal(source(), brokenFee);
  });
});
