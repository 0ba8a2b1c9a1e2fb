import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { undo } from '../../src/editor/review/undo.js';
import type { Workbench } from '../../src/editor/workbench.js';
import * as released from '../released/project.js';
import { commit, git, writeFiles } from '../support/repository.js';
import { brokenFee, fixedFee, until } from './fee-project.js';
import { model, open, read, replace, root, run, useScriptedModel } from './host.js';

describe('Apply and Undo, on files that have moved on', function () {
  this.timeout(240_000);
  useScriptedModel();

  it('says that the file is deleted, keeps a change under unsaved typing, and applies during another search', async () => {
    await run('fix');
    const editor = await open('fee.js');
    await replace(editor, "'Fee'", "'Typed'");
    fs.rmSync(path.join(root, 'fee.js'));
    assert.match((await run('apply')).message, /^fee\.js has been deleted or moved/);

    const theirs = `${brokenFee}// From another program.\n`;
    writeFiles(root, { 'fee.js': theirs });
    assert.match((await run('apply')).message, /changed on disk under your unsaved typing/);
    assert.deepEqual([read('fee.js'), editor.document.isDirty], [theirs, true]);

    await open('fee.js');
    model.reply = { end: 'hang' };
    const asked = model.server.generating().length;
    const search = run('fixWithHint');
    await until(async () => {
      await vscode.commands.executeCommand('workbench.action.acceptSelectedQuickOpenItem');
      return model.server.generating().length > asked;
    });
    assert.match((await run('apply')).message, /carried over and tested again/);
    assert.deepEqual([await search, read('fee.js')], [undefined, theirs.replace('n - 2', 'n + 2')]);
  });

  it('keeps Undo through Ctrl+Z and another branch, and follows git mv', async () => {
    commit(root);
    const editor = await open('fee.js');
    await run('fix');
    await run('apply');
    await vscode.commands.executeCommand('undo');
    await until(() => editor.document.getText() === brokenFee);
    await replace(vscode.window.activeTextEditor!, "'Fee'", "'Typed'");
    assert.match((await run('undo')).message, /^The fix is not in your unsaved text of fee\.js/);
    await open('fee.js');

    git(root, 'switch', '-qc', 'fixed');
    commit(root);
    git(root, 'switch', '-q', 'main');
    assert.match((await run('undo')).message, /^The fix is not in these files: fee\.js/);
    git(root, 'switch', '-q', 'fixed');
    assert.equal(read('fee.js'), fixedFee);
    git(root, 'mv', 'fee.js', 'charge.js');
    assert.equal((await run('undo')).message, 'Took the fix back from charge.js.');
    assert.equal(read('charge.js'), brokenFee);
  });

  it('opens the Undo record of version 0.1.0', async () => {
    const stored = JSON.parse(released.recorded('workspace-state.json'));
    const state = new Map<string, unknown>([['lastFix', { ...stored.lastFix, root }]]);
    const workspaceState = { get: state.get.bind(state), update: state.set.bind(state), keys: () => [...state.keys()] };
    writeFiles(root, { 'fee.js': released.fixedFee });
    await undo({ context: { workspaceState } } as unknown as Workbench);
    assert.deepEqual([read('fee.js'), state.get('lastFix')], [released.brokenFee, undefined]);
  });
});
