import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { brokenFee } from '../editor/fee-project.js';
import { editor, fix, model, ollama, reviewOpens, source, ui } from './shop-window.js';

export function settingUp() {
  it('walks from choosing a model to a fixed sample, and checks the setup', async () => {
    const { page } = editor;
    model.replies = [
      '```js\nfunction parcelPrice(basePrice, pricePerKilo, kilos) {\n  const weightPrice = pricePerKilo * kilos;\n  return basePrice + weightPrice;\n}\n```',
    ];
    await editor.runCommand('Get started');
    await page.getByText('From no model to a first tested fix.').last().waitFor();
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
    await editor.runCommand('Close All Editors');
    await page.locator('.monaco-diff-editor').waitFor({ state: 'detached' });
    await editor.runCommand('Show the proposal');
    await page.locator('.monaco-diff-editor .editor.modified .monaco-editor.focused').waitFor();
    await page.keyboard.press('ControlOrMeta+Enter');
    await ui.toast('Applied the patch to shipping.js.').waitFor();

    // After the sample, this button means the user's own project.
    await editor.runCommand('Start Ollama');
    await ui.press('Ollama is running', 'Fix with local model');
    await ui.choice('fees').waitFor();
    await page.keyboard.press('Escape');

    await fix('Check setup (doctor)');
    await ui.choice(/sandbox/).waitFor();
    await editor.screenshot('doctor');
    await page.getByText('Closed Loop is ready').waitFor();
  });

  it("keeps the server's key in secret storage, and sends it", async () => {
    await editor.runCommand("Set the model server's key…");
    await ui.answer("The model server's key", ollama.host);
    await editor.page.locator('.quick-input-box input[type=password]').fill('open-sesame');
    await editor.page.keyboard.press('Enter');
    await ui.toast('is stored').waitFor();
    await fix();
    await reviewOpens();
    assert.equal(ollama.generating().at(-1)!.headers.authorization, 'Bearer open-sesame');
    assert.equal(
      spawnSync('git', ['grep', '--no-index', '-q', 'open-sesame'], { cwd: editor.profileFolder }).status,
      1,
    );
    await editor.runCommand('Discard');
  });

  it('changes the test command from the view', async () => {
    await fix('Change test command…');
    await ui.answer('Test command', 'node --test fee.test.js');
    await ui.row('node --test fee.test.js, test command').click();
    await ui.answer('Test command', '');
    await ui.row('node --test, test command').waitFor();
  });

  it('says what broke and that Ollama is down, with the next step', async () => {
    await ollama.close();
    await fix();
    await ui
      .toast(/Ollama/)
      .getByRole('button', { name: 'Start Ollama' })
      .waitFor();
    // The rows move until the last of them is drawn.
    await ui.row('Change host').waitFor();
    await ui.row('Error, fee.test.js:6').click();
    await editor.page.locator('.statusbar-item', { hasText: 'Ln 6, Col 1' }).waitFor();
    await editor.page.locator('.squiggly-error').first().waitFor();
    await editor.screenshot('ollama-down');
    assert.equal(source(), brokenFee);

    await editor.runCommand('Check setup (doctor)');
    await ui.choice('Next: ').waitFor();
    await editor.screenshot('doctor-failed');
    const cutOff = await editor.page
      .locator('.quick-input-list .monaco-icon-label-container')
      .evaluateAll((rows) => rows.filter((row) => row.scrollWidth > row.clientWidth).map((row) => row.textContent));
    assert.deepEqual(cutOff, []);
  });
}
