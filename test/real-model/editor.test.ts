import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { installedPath } from '../../src/workspace/installation.js';
import { partsOf } from '../e2e/parts.js';
import { openEditor, type Editor } from '../support/editor.js';
import { labOllama } from '../support/lab.js';
import { commit, git, makeFolder } from '../support/repository.js';

describe('the editor with the lab model', function () {
  this.timeout(600_000);
  let editor: Editor | undefined;
  after(() => editor?.close());

  it("shows a diff, applies it, and the workspace's own tests pass", async () => {
    const folder = path.join(makeFolder(), 'shipping');
    fs.cpSync(installedPath('samples', '1-shipping-js'), folder, { recursive: true });
    git(folder, 'init', '-q', '-b', 'main');
    commit(folder);
    const testsPass = () => spawnSync('npm test', { cwd: folder, shell: true }).status === 0;
    assert.equal(testsPass(), false);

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
    assert.equal(git(folder, 'status', '--porcelain'), '');

    await ui.titleButton('Apply').click();
    await ui.toast('Applied the patch to shipping.js.').waitFor();
    assert.equal(git(folder, 'status', '--porcelain'), ' M shipping.js\n');
    assert.equal(testsPass(), true);
  });
});
