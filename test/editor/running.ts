import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { installedPath } from '../../src/workspace/installation.js';
import { hashTree, makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { brokenFee, feeProject, feeReply, feeTest, fixedFee, receiptsOf, until } from './fee-project.js';
import {
  allowedFolder,
  buttonsOf,
  marks,
  model,
  read,
  replace,
  root,
  run,
  setSetting,
  tabLabels,
  useScriptedModel,
} from './host.js';

describe('a run', () => {
  useScriptedModel();

  it('offers nothing to apply without a fix', async () => {
    model.reply = feeReply('n + 3');
    const ending = await run('fix');
    assert.deepEqual(buttonsOf(ending), ['Try with a hint', 'Allow more', 'Show log']);
    assert.match(ending.message, /fee\.test\.js:6[^]*No fix was found/);
    assert.ok(marks().includes('Error fee.test.js:6'));
    assert.deepEqual(tabLabels(), []);
    assert.equal((await run('apply')).level, 'error');
    assert.equal(read('fee.js'), brokenFee);
  });

  it('offers to keep a change that turned an old test red, and then updates the test', async () => {
    const folder = makeRepository({ ...feeProject, 'fee.js': fixedFee });
    writeFiles(folder, { 'fee.js': fixedFee.replace('n + 2', 'n + 3') });
    const ending = await run('fixTest', { id: 'fees', uri: vscode.Uri.file(folder), children: [] });
    assert.deepEqual(buttonsOf(ending), ['Apply', 'Keep my change, update the tests', 'Discard']);
    assert.deepEqual(buttonsOf(await run('updateTests', 'again')), ['Apply', 'Discard']);
    await run('apply');
    const texts = ['fee.js', 'fee.test.js'].map((file) => fs.readFileSync(path.join(folder, file), 'utf8'));
    assert.deepEqual(texts, [fixedFee.replace('n + 2', 'n + 3'), feeTest.replace('fee(3), 5', 'fee(3), 6')]);
  });

  it('diagnoses a slip with no model, and keeps each mark on its line until that is edited', async () => {
    const folder = makeRepository({ ...feeProject, 'fee.js': fixedFee });
    const editor = await vscode.window.showTextDocument(vscode.Uri.file(path.join(folder, 'fee.js')));
    await replace(editor, 'n + 2', 'n - 2');
    const asked = model.server.requests.length;
    const ending = await run('diagnoseTest', { id: 'fees', uri: vscode.Uri.file(folder), children: [] });
    assert.deepEqual(buttonsOf(ending), ['Fix with local model', 'Show log']);
    assert.deepEqual(marks().sort(), ['Error fee.test.js:6', 'Warning fee.js:2']);
    assert.equal(model.server.requests.length, asked);

    await editor.edit((edit) => edit.insert(new vscode.Position(1, 0), '  // The fee.\n'));
    await replace(editor, 'function fee', '\nfunction fee');
    await replace(editor, "'Fee'", "'Fees'");
    assert.deepEqual(marks().sort(), ['Error fee.test.js:6', 'Warning fee.js:4']);
    await replace(editor, 'n - 2', 'n - 3');
    assert.deepEqual(marks(), ['Error fee.test.js:6']);
  });

  it('refuses a second run, and a cancel hangs up on the model and changes nothing', async () => {
    model.reply = { end: 'hang' };
    const [before, asked] = [hashTree(root), model.server.generating().length];
    const running = run('fix');
    await until(() => model.server.generating().length > asked);
    assert.deepEqual(buttonsOf(await run('verify')), ['Cancel it', 'Show log']);
    await run('cancel');
    assert.equal(await running, undefined);
    await model.server.generating().at(-1)!.closed;
    assert.equal(hashTree(root), before);
  });

  it('ends its tests and removes its sandbox when the host goes', async () => {
    const report = path.join(allowedFolder(), 'sandbox.txt');
    const tell = `require('fs').writeFileSync(${JSON.stringify(report)}, process.cwd(), { flag: 'wx' })`;
    writeFiles(root, { 'fee.test.js': `${feeTest}setInterval(() => { try { ${tell}; } catch {} }, 20);\n` });
    const worker = fork(installedPath('dist', 'worker.js'), { serialization: 'advanced', execArgv: [] });
    worker.send({ kind: 'start', job: 'verify', input: { folder: root }, answers: [] });
    await until(() => fs.statSync(report, { throwIfNoEntry: false })?.size);
    const sandbox = fs.readFileSync(report, 'utf8');
    assert.ok(fs.existsSync(sandbox));
    worker.disconnect();
    await once(worker, 'exit');
    assert.equal(fs.existsSync(sandbox), false);
    // A test that still ran would write the report again.
    fs.rmSync(report);
    await sleep(300);
    assert.equal(fs.existsSync(report), false);
  });

  it('verifies the workspace and a patch file, with receipts', async () => {
    const red = await run('verify');
    assert.deepEqual(buttonsOf(red), ['Fix with local model', 'Show log']);
    assert.match(red.message, /a private home/);
    assert.deepEqual([receiptsOf(root)[0].source, receiptsOf(root)[0].outcome], ['verify', 'red']);

    const patch = path.join(makeFolder(), 'fee.patch');
    const hunk = '@@ -1,3 +1,3 @@\n function fee(n) {\n-  return n - 2;\n+  return n + 2;\n }\n';
    fs.writeFileSync(patch, `--- a/fee.js\n+++ b/fee.js\n${hunk}`);
    assert.equal((await run('verifyPatch', vscode.Uri.file(patch))).level, 'info');
    assert.equal(read('fee.js'), brokenFee);
  });

  it('says that the tests are green before it asks the model', async () => {
    writeFiles(root, { 'fee.js': fixedFee });
    const asked = model.server.generating().length;
    assert.equal((await run('fix')).level, 'info');
    assert.deepEqual([model.server.generating().length, tabLabels()], [asked, []]);
    assert.deepEqual(marks(), []);
  });

  it('finds Ollama running, and forgets the permissions', async () => {
    assert.deepEqual(buttonsOf(await run('startOllama')), ['Choose a model', 'Fix with local model']);
    const store = '.git/closed-loop/env-files.json';
    writeFiles(root, { [store]: '{ "version": 1, "copy": { ".env": true } }' });
    await run('forgetEnvAnswers');
    assert.equal(fs.existsSync(path.join(root, store)), false);
  });

  const mistakes = [
    ['model', 'absent:1b', /absent:1b/, 'Pull the model'],
    ['testCommand', 'no-such-runner', /no-such-runner.*run "Change test command…"/s, 'Change test command'],
    ['proposers', ['rewirte'], /"rewirte" is no proposer.*rewrite/, 'Open settings'],
    ['timeLimitSeconds', 'soon', /closedLoop\.timeLimitSeconds must be a whole number/, 'Open settings'],
  ] as const;
  for (const [key, value, message, button] of mistakes) {
    it(`has a button for the next step when ${key} is ${value}`, async () => {
      const earlier = vscode.workspace.getConfiguration('closedLoop').inspect(key)?.globalValue;
      await setSetting(key, value);
      const ending = await run('fix');
      await setSetting(key, earlier);
      assert.match(ending.message, message);
      assert.equal(buttonsOf(ending)[0], button);
    });
  }
});
