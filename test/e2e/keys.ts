import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { brokenFee, fixedFee, until } from '../editor/fee-project.js';
import { writeFiles } from '../support/repository.js';
import { addExtension } from './parts.js';
import { editor, fenced, fix, model, reviewOpens, root, source, ui } from './shop-window.js';

export function keys() {
  before(() => addExtension(editor.profileFolder, path.join(import.meta.dirname, 'busy-extension')));

  it("leaves Ctrl+Enter to the user's own file, before the extension hears of the change of tab", async () => {
    await fix();
    await reviewOpens();
    await whileHeldUp(async () => {
      await editor.page.getByRole('tab', { name: /^fee\.js(,|$)/ }).click();
      await editor.page.locator('.monaco-diff-editor').waitFor({ state: 'detached' });
      await ui.line('n - 2').click();
      await editor.page.keyboard.press('ControlOrMeta+Enter');
      await editor.page.locator('.tab.active.dirty').waitFor();
    });
    await editor.runCommand('Revert File');
    await ui.row('Red to green').waitFor();
    assert.equal(source(), brokenFee);
    await editor.runCommand('Discard');
  });

  it('applies on Ctrl+Enter in the diff, before the extension hears of the change of tab', async () => {
    await fix();
    await reviewOpens();
    await editor.openFile('fee.js');
    await whileHeldUp(async () => {
      await editor.page.getByRole('tab', { name: /tested patch/ }).click();
      await ui.line('n + 2').click();
      await editor.page.keyboard.press('ControlOrMeta+Enter');
    });
    await ui.toast('Applied the patch to fee.js.').waitFor();
    assert.equal(source(), fixedFee);
  });

  it('discards on Ctrl+Backspace in a diff of several files', async () => {
    const flat = 'function flat() {\n  return 0;\n}\n\nmodule.exports = { flat };\n';
    const fee = `const { flat } = require('./flat');\n\n${brokenFee.replace('n - 2', 'n - flat()')}`;
    writeFiles(root, { 'fee.js': fee, 'flat.js': flat });
    model.replies = [fenced('fee.js', fee.replace('n -', 'n +')) + fenced('flat.js', flat.replace('0', '2'))];
    await fix();
    await reviewOpens('Closed Loop: tested patch');
    await ui.line('n + flat').click();
    await editor.page.keyboard.press('ControlOrMeta+Backspace');
    await ui.tab('tested patch').waitFor({ state: 'detached' });
    await ui.row('Red to green').waitFor({ state: 'detached' });
    assert.equal(source(), fee);
  });
}

/** No extension runs during these steps. */
async function whileHeldUp(steps: () => Promise<void>) {
  const flag = path.join(root, '.vscode', 'held-up');
  await editor.runCommand('Hold up the extensions');
  await until(() => fs.existsSync(flag));
  try {
    await steps();
  } finally {
    fs.rmSync(flag);
  }
}
