import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { partsOf } from '../e2e/parts.js';
import { removeFolder } from '../../scripts/lab/programs.mjs';
import { copySample } from '../../scripts/lab/sample.mjs';
import { openEditor, type Editor } from '../support/editor.js';
import { copyCheckout } from '../support/lab-checkout.js';
import { assertShipped, packageModel, runNpm } from '../support/lab-package.js';
import { commit, writeFiles } from '../support/repository.js';

const entry = `# Session 1

**Outcome**: productive, parcels cost the right price
**Category**: internal-code

## Why this work
The weight made a parcel cheaper.

## What I Did
- Changed \`shipping.js\` to add the price of the weight
- Compared both prices in the test with the tariff

## Verification
The tests pass.

## Persisted Learning
- The price rule is in \`shipping.js\`

## Next
- Check the labels for long city names
`;

describe('the VSIX in a clean profile', function () {
  this.timeout(600_000);
  let ollama: Awaited<ReturnType<typeof packageModel>>;
  let editor: Editor, checkout: string, vsix: string, sample: string;

  before(async () => {
    ollama = await packageModel();
    checkout = copyCheckout({ withPackages: true });
    await runNpm(checkout, 'run', 'package');
    vsix = path.join(
      checkout,
      fs.readdirSync(checkout).find((name) => name.endsWith('.vsix'))!,
    );
    sample = await copySample();
    const settings = {
      'closedLoop.host': ollama.host,
      'closedLoop.model': ollama.model,
      'closedLoop.proposers': ['rewrite', 'retype'],
    };
    editor = await openEditor({ folder: sample, vsix, settings });
  });

  after(async () => {
    await editor?.screenshot('package-end');
    await editor?.close();
    await ollama.close();
  });

  it('is under 3 MB, and holds what the extension reads and the licences', () => {
    assert.ok(fs.statSync(vsix).size < 3e6);
    const extensions = path.join(editor.profileFolder, 'extensions');
    const installed = fs.readdirSync(extensions).find((name) => name.startsWith('closed-loop.'))!;
    assertShipped(path.join(extensions, installed), checkout);
  });

  it('fixes a sample and shows the session verdict', async () => {
    removeFolder(checkout);
    const { page } = editor;
    const status = (text: string) => page.locator('.statusbar-item', { hasText: text }).waitFor();
    await status('All committed, tests not run');

    await editor.runCommand('Fix with local model');
    await page.locator('.tab.active', { hasText: 'tested patch' }).waitFor({ timeout: 330_000 });
    await page.getByRole('treeitem', { name: 'Red to green' }).first().waitFor();
    await editor.screenshot('package-review');
    await partsOf(page).titleButton('Apply').click();
    await status('1 uncommitted, tests pass');
    await runNpm(sample, 'test');

    writeFiles(sample, { 'journal/2026-01-05/autonomous-session-1.md': entry });
    await status('Loop open');
    commit(sample, 'Add the price of the weight');
    await status('Loop closed');
  });
});
