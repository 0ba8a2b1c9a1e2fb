import assert from 'node:assert/strict';
import path from 'node:path';
import { brokenFee, feeTest, receiptsOf, until } from '../editor/fee-project.js';
import { writeFiles } from '../support/repository.js';
import { addExtension } from './parts.js';
import { startService } from '../confinement/world.js';
import { editor, model, ollama, reviewOpens, root, source, twoRed, ui } from './shop-window.js';

export function starting() {
  it('starts from the test under the cursor, asks about .env, and cancels', async () => {
    twoRed();
    writeFiles(root, { '.gitignore': '.env\n', '.env': 'API_KEY=made-up-4711\n' });
    model.replies = [{ end: 'hang' }];
    await editor.openFile('fee.test.js');
    await ui.line('fee(3)').click();
    await editor.runCommand('Fix the test under the cursor');
    const leaveOut = editor.page.getByRole('dialog').getByRole('button', { name: "Don't allow" });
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

  it('says which service the tests were refused, and goes on after a yes', async () => {
    const service = await startService();
    const reply = `await require('node:stream/consumers').text(require('node:net').connect(${service.port}))`;
    writeFiles(root, { 'rate.test.js': `require('node:test')('rate', async () => void (${reply}));\n` });
    await editor.openFile('fee.js');
    await editor.runCommand('Fix with local model');
    const dialog = editor.page
      .getByRole('dialog')
      .filter({ hasText: `refused a connection to localhost:${service.port}` });
    await dialog.waitFor();
    await editor.screenshot('permission');
    assert.equal(service.callers, 0);
    await dialog.getByRole('button', { name: 'Allow', exact: true }).click();
    await reviewOpens();
    await editor.screenshot('permission-given');
    assert.ok(service.callers > 0);
    await ui.titleButton('Discard').click();
    await editor.runCommand('Forget permissions');
    await ui.toast('The next run asks again').waitFor();
    service.close();
  });

  it("starts from another extension's test, its gutter and its failure message", async () => {
    const { page } = editor;
    twoRed();
    model.replies = [{ end: 'hang' }];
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
    const offer = page.getByRole('button', { name: /^node --test.* failed. Fix with local model/ });
    async function runInTerminal(command: string) {
      await page.locator('.terminal-wrapper.active .xterm').first().click();
      await page.keyboard.type(`${command}\n`);
    }
    await editor.runCommand('Create New Terminal (In Active Workspace)');
    await page.locator('.terminal-command-decoration').first().waitFor();
    await runInTerminal('node --test --test-concurrency=1');
    await offer.waitFor();
    await until(() => receiptsOf(root)[0]?.source === 'terminal');
    assert.equal(receiptsOf(root)[0].outcome, 'red');
    await editor.screenshot('start-terminal');
    const { replies } = model;
    model.replies = [{ end: 'hang' }];
    await offer.click();
    await ui.toast('waiting for the model').waitFor();
    await ui.press('Closed Loop', 'Cancel');
    await ui.headline('Cancelled').waitFor();
    model.replies = replies;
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
}

/** With two tests red and a model that never answers. */
async function onlyOneTestIsTargeted() {
  await ui.toast('waiting for the model').waitFor();
  await ui.row('Failing tests, 1').waitFor();
  await ui.row('adds the fee, fee.test.js').waitFor();
  await ui.press('Closed Loop', 'Cancel');
  await ui.headline('Cancelled').waitFor();
}
