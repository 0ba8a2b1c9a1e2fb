import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { hashTree, writeFiles } from '../support/repository.js';
import { brokenFee, feeTest, fixedFee, receiptsOf, until } from './fee-project.js';
import {
  allowedFolder,
  buttonsOf,
  marks,
  model,
  open,
  read,
  replace,
  root,
  run,
  tabLabels,
  useScriptedModel,
} from './host.js';

async function openEdit() {
  await run('editProposal');
  await until(() => vscode.window.activeTextEditor?.document.uri.scheme === 'closed-loop-edit');
  return vscode.window.activeTextEditor!;
}

describe('Apply and Undo', function () {
  this.timeout(240_000);
  useScriptedModel();

  it('changes nothing until Apply, then records a receipt, and the editor can undo it', async () => {
    const before = hashTree(root);
    assert.deepEqual(buttonsOf(await run('fix')), ['Apply', 'Discard']);
    assert.deepEqual(tabLabels(), ['fee.js (tested patch)']);
    assert.equal(hashTree(root), before);
    assert.ok(marks().includes('Error fee.test.js:6'));

    assert.equal((await run('apply')).message, 'Applied the patch to fee.js.');
    assert.deepEqual(marks(), []);
    assert.equal(read('fee.js'), fixedFee);
    assert.deepEqual(tabLabels(), ['fee.js']);
    const [{ source, outcome, tests, patchedFiles }] = receiptsOf(root);
    assert.deepEqual([source, outcome, tests.passed, patchedFiles], ['apply', 'green', 2, ['fee.js']]);

    const { document } = vscode.window.activeTextEditor!;
    assert.deepEqual([document.getText(), document.isDirty], [fixedFee, false]);
    await vscode.commands.executeCommand('undo');
    await until(() => document.getText() === brokenFee, 10_000);
  });

  const forms = {
    'CRLF and a byte order mark': `\xef\xbb\xbf${brokenFee.replaceAll('\n', '\r\n')}`,
    'Latin-1, mixed line ends and no final newline': `// caf\xe9  \r\n${brokenFee.replace('2;\n', '2;\r\n').trimEnd()}`,
  };
  for (const [form, bytes] of Object.entries(forms)) {
    it(`keeps every other byte of a file with ${form}`, async () => {
      writeFiles(root, { 'fee.js': Buffer.from(bytes, 'latin1') });
      fs.chmodSync(path.join(root, 'fee.js'), 0o755);
      const { mode } = fs.statSync(path.join(root, 'fee.js'));
      await open('fee.js');
      await run('fix');
      await run('apply');
      assert.equal(read('fee.js', 'latin1'), bytes.replace('n - 2', 'n + 2'));
      assert.equal(fs.statSync(path.join(root, 'fee.js')).mode, mode);
      await run('undo');
      assert.equal(read('fee.js', 'latin1'), bytes);
    });
  }

  it('tests unsaved typing, keeps it, and lets no formatter at it', async () => {
    const saved = `\uFEFF${fixedFee.replaceAll('\n', '\r\n')}`;
    writeFiles(root, { 'fee.js': saved });
    const editor = await open('fee.js');
    await replace(editor, 'n + 2', 'n - 2');
    await replace(editor, "'Fee';", "'Typed';   ");
    const files = vscode.workspace.getConfiguration('files');
    await files.update('trimTrailingWhitespace', true, true);
    await run('fix');
    assert.equal(read('fee.js'), saved);
    const ending = await run('apply');
    await files.update('trimTrailingWhitespace', undefined, true);
    assert.equal(ending.message, 'Applied the patch to fee.js.');
    assert.equal(read('fee.js'), saved.replace("'Fee';", "'Typed';   "));
    assert.deepEqual([editor.document.getText(), editor.document.isDirty], [read('fee.js').slice(1), false]);
  });

  it('refuses a read-only file, changed lines and a change that fails, then carries the patch over', async () => {
    await run('fix');
    fs.chmodSync(path.join(root, 'fee.js'), 0o444);
    assert.match((await run('apply')).message, /fee\.js is read-only/);
    assert.equal(read('fee.js'), brokenFee);
    fs.chmodSync(path.join(root, 'fee.js'), 0o644);

    const refusals = [
      [brokenFee.replace('n - 2', 'n * 7'), /changed in the lines that the patch changes/],
      [brokenFee.replace('{ fee, label }', '{ fee: () => 0, label }'), /tested again\. It was not applied/],
    ] as const;
    for (const [text, message] of refusals) {
      writeFiles(root, { 'fee.js': text });
      assert.match((await run('apply')).message, message);
      assert.equal(read('fee.js'), text);
    }

    writeFiles(root, { 'fee.js': brokenFee });
    await replace(await open('fee.js'), 'function fee', '// Typed meanwhile.\nfunction fee');
    assert.match((await run('apply')).message, /carried over and tested again/);
    assert.equal(read('fee.js'), `// Typed meanwhile.\n${fixedFee}`);
  });

  it('offers a rerun when other content differs, and Undo takes back only the fix', async () => {
    await run('fix');
    writeFiles(root, { 'ideas.txt': 'Keep me.\n' });
    assert.deepEqual(buttonsOf(await run('apply')), ['Run the tests', 'Undo']);

    writeFiles(root, { 'fee.js': fixedFee.replace('n + 2', 'n + 1 + 1') });
    assert.match((await run('undo')).message, /have been edited since/);
    writeFiles(root, { 'fee.js': fixedFee.replace("'Fee'", "'Charge'") });
    await run('undo');
    assert.equal(read('fee.js'), brokenFee.replace("'Fee'", "'Charge'"));
    assert.equal(read('ideas.txt'), 'Keep me.\n');
    assert.equal((await run('undo')).message, 'There is no fix to undo.');
  });

  it('keeps an untested edit through Apply, Discard, another run and another Edit, until the user drops it', async () => {
    await run('fix');
    const editor = await openEdit();
    await replace(editor, 'n + 2', '2 + n');
    await run('fix');
    assert.deepEqual(buttonsOf(await run('editProposal')), ['Test my edit', 'Drop my edit']);
    assert.deepEqual(buttonsOf(await run('discard')), ['Keep my edit', 'Discard my edit']);
    const refusal = await run('apply');
    assert.deepEqual(buttonsOf(refusal), ['Test my edit', 'Apply without my edit']);
    assert.ok(!editor.document.isClosed && editor.document.getText().includes('2 + n'));
    assert.equal(read('fee.js'), brokenFee);
    await run('apply', ...refusal.buttons[1].args!);
    assert.deepEqual([read('fee.js'), tabLabels()], [fixedFee, ['fee.js']]);
  });

  it('runs the whole suite again, withdraws a proposal that fails it, and stays closed after Discard', async () => {
    await run('fix');
    const asked = model.server.generating().length;
    writeFiles(root, { 'fee.js': `// Moved down.\n${brokenFee}` });
    assert.deepEqual(buttonsOf(await run('runWholeSuite')), ['Apply', 'Discard']);
    assert.deepEqual([tabLabels(), model.server.generating().length], [['fee.js (tested patch)'], asked]);
    writeFiles(root, {
      'old.test.js':
        "require('node:test').test('old', () => require('node:assert').equal(require('./fee').fee(2), 0));\n",
    });
    assert.match((await run('runWholeSuite')).message, /^The proposal is withdrawn/);
    assert.deepEqual(tabLabels(), []);

    const started = path.join(allowedFolder(), 'started');
    fs.rmSync(path.join(root, 'old.test.js'));
    await run('fix');
    writeFiles(root, {
      'slow.test.js': `require('fs').writeFileSync(${JSON.stringify(started)}, ''); setInterval(() => {}, 1000);`,
    });
    const retest = run('runWholeSuite');
    await until(() => fs.existsSync(started));
    await run('discard');
    assert.deepEqual([await retest, tabLabels()], [undefined, []]);
  });

  it('tests an edited proposal before it can be applied, and an old button cannot apply it', async () => {
    const [oldApply] = (await run('fix')).buttons;
    const editor = await openEdit();
    await replace(editor, 'n + 2', 'n + * 3');
    const refusal = await run('retestProposal');
    assert.match(refusal.message, /^Your edit was not added.*does not parse at line 2 of fee\.js/);
    await run('openEdit', ...refusal.buttons[0].args!);
    await until(() => vscode.window.activeTextEditor?.selection.active.line === 1);
    await replace(vscode.window.activeTextEditor!, 'n + * 3', '2 + n');
    assert.deepEqual(buttonsOf(await run('retestProposal')), ['Apply', 'Discard']);
    assert.deepEqual(tabLabels(), ['fee.js (tested patch 1 of 2)']);

    assert.deepEqual(buttonsOf(await run('discard')), ['Keep my edit', 'Discard my edit']);
    assert.match((await run('apply', ...oldApply.args!)).message, /Another patch is under review/);
    await run('apply');
    assert.equal(read('fee.js'), brokenFee.replace('n - 2', '2 + n'));
  });

  it('reviews, edits, applies and undoes a created file with its folder, and never writes over one that has appeared', async () => {
    const test = feeTest.replace("require('./fee')", "require('./rates/ship')");
    writeFiles(root, { 'fee.js': fixedFee, 'ship.test.js': test });
    await run('fix');
    assert.deepEqual(tabLabels(), ['ship.js (new file, tested patch)']);
    await replace(await openEdit(), 'n + 2', '2 + n');
    assert.deepEqual(buttonsOf(await run('retestProposal')), ['Apply', 'Discard']);
    assert.ok(!fs.existsSync(path.join(root, 'rates')));

    writeFiles(root, { 'rates/ship.js': '// Mine.\n' });
    assert.match((await run('apply')).message, /^rates\/ship\.js has appeared since the patch was tested/);
    assert.equal(read('rates/ship.js'), '// Mine.\n');
    fs.rmSync(path.join(root, 'rates'), { recursive: true });

    assert.match((await run('apply')).message, /^Applied the patch to rates\/ship\.js \(new\)/);
    assert.equal(read('rates/ship.js'), 'function fee(n) {\n  return 2 + n;\n}\n\nmodule.exports = { fee };\n');
    assert.equal((await run('undo')).message, 'Took the fix back, and removed rates/ship.js.');
    assert.deepEqual([fs.existsSync(path.join(root, 'rates')), tabLabels()], [false, []]);
  });

  it("keeps the user's tested edit through a new search, and when the suite withdraws it", async () => {
    await run('fix');
    await replace(await openEdit(), 'n + 2', '2 + n');
    await run('retestProposal');
    model.reply = 'No idea.';
    await run('fix');
    assert.deepEqual(tabLabels(), ['fee.js (tested patch)']);
    writeFiles(root, { 'fee.test.js': feeTest.replace('fee(3), 5', 'fee(3), 6') });
    assert.match((await run('runWholeSuite')).message, /^The proposal is withdrawn/);
    assert.deepEqual(tabLabels(), ['fee.js (your edit, not tested)']);
    assert.match((await openEdit()).document.getText(), /2 \+ n/);
  });

  it('does not apply a proposal whose diff is not open yet', async () => {
    await run('fix');
    await replace(await openEdit(), 'n + 2', '2 + n');
    await run('retestProposal');

    const [, early] = await Promise.all([run('nextProposal'), run('apply')]);
    assert.equal(read('fee.js'), brokenFee);
    assert.match(early.message, /Another patch came under review/);
    await run('apply');
    assert.equal(read('fee.js'), fixedFee);
  });
});
