import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { startLlamaServer } from '../../scripts/lab/llama-server.mjs';
import { installedPath } from '../../src/workspace/installation.js';
import { partsOf } from '../e2e/parts.js';
import { openEditor, type Editor } from '../support/editor.js';
import { labOllama } from '../support/lab.js';
import { commit, git, makeFolder } from '../support/repository.js';

describe('the editor with a real model', function () {
  this.timeout(600_000);
  let editor: Editor | undefined;
  afterEach(() => editor?.close());

  it("shows a diff, applies it, and the workspace's own tests pass", async () => {
    const folder = redSample();
    const { host, model } = await labOllama();
    // Without `rules`, the patch can only be the model's.
    const settings = {
      'closedLoop.host': host,
      'closedLoop.model': model,
      'closedLoop.proposers': ['rewrite', 'retype'],
    };
    editor = await openEditor({ folder, settings: { ...settings, 'workbench.colorTheme': 'Default Dark Modern' } });
    const ui = partsOf(editor.page);
    await editor.runCommand('Fix with local model');
    await ui.tab('shipping.js (tested patch').waitFor({ timeout: 400_000 });
    await (await ui.scrollTo('Review', `to ${model} on this machine`)).waitFor();
    await ui.line('weightPrice').waitFor();
    await editor.screenshot('real-model-review');
    await apply(ui, folder);
  });

  it('finds a llama-server with no setting, lists its model, and fixes the sample', async () => {
    const folder = redSample();
    const llama = await startLlamaServer(['--ctx-size', '8192']);
    try {
      editor = await openEditor({ folder, env: { CLOSED_LOOP_PORTS: new URL(llama.host).port, OLLAMA_HOST: '' } });
      const ui = partsOf(editor.page);
      await editor.runCommand('Choose a model…');
      await ui.choice(/smollm2-135m.*269 MB.*llama-server at/).waitFor();
      await editor.screenshot('llama-server-models');
      await editor.page.keyboard.press('Escape');

      await editor.runCommand('Fix with local model');
      await ui.tab('shipping.js (tested patch').waitFor({ timeout: 400_000 });
      await editor.screenshot('llama-server-review');
      await apply(ui, folder);
    } finally {
      await llama.stop();
    }
  });
});

function redSample() {
  const folder = path.join(makeFolder(), 'shipping');
  fs.cpSync(installedPath('samples', '1-shipping-js'), folder, { recursive: true });
  git(folder, 'init', '-q', '-b', 'main');
  commit(folder);
  assert.equal(testsPass(folder), false);
  return folder;
}

async function apply(ui: ReturnType<typeof partsOf>, folder: string) {
  assert.equal(git(folder, 'status', '--porcelain'), '');
  await ui.titleButton('Apply').click();
  await ui.toast('Applied the patch to shipping.js.').waitFor();
  assert.equal(git(folder, 'status', '--porcelain'), ' M shipping.js\n');
  assert.equal(testsPass(folder), true);
}

function testsPass(folder: string) {
  return spawnSync('npm test', { cwd: folder, shell: true }).status === 0;
}
