import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { newJournal, saveJournal } from '../../src/patch/apply-journal.js';
import { brokenFee, feeReply, feeTest, fixedFee, resetProject } from '../editor/fee-project.js';
import { git, writeFiles } from '../support/repository.js';
import { editor, fenced, fix, lastPrompt, model, reviewOpens, root, source, twoRed, ui } from './shop-window.js';

export function reviewing() {
  it('asks which folder, shows each attempt and the review, applies and undoes', async () => {
    model.replies = [feeReply('n * 2'), feeReply('n + 2')];
    await editor.runCommand('Fix with local model');
    await ui.choice('fees').click();
    await reviewOpens();
    await ui.row('2 passed, 0 failed').waitFor();
    await ui.headline(/\d+ s, \d+ tokens/).waitFor();
    await editor.screenshot('review');
    assert.deepEqual(await ui.cutRows(), []);
    assert.equal(source(), brokenFee);

    await (await ui.scrollTo('Run', '1. rewrite, still red')).click();
    await ui.tab('attempt 1: still red').waitFor();
    await ui.line('n * 2').waitFor();
    assert.equal(await ui.titleButton('Apply').count(), 0);
    await ui.line('Attempt 1 (rewrite): still red').waitFor();
    await editor.screenshot('attempt');

    model.replies = ['Line 2: A negative amount gets a fee too.'];
    await ui.row('Get a second opinion').click();
    await ui.row(/^A negative amount gets a fee too., fee\.js:2/).click();
    await reviewOpens();
    await editor.page.locator('.statusbar-item', { hasText: 'Ln 2, Col 1' }).waitFor();
    await editor.screenshot('second-opinion');

    await ui.titleButton('Apply').click();
    await ui.toast('Applied the patch to fee.js.').waitFor();
    assert.equal(await ui.toast('Tests pass with this patch').count(), 0);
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
    await (await ui.scrollTo('Run', /^fee, fee\.js:1 .*select/)).waitFor();

    model.replies = [feeReply('2 + n')];
    await editor.runCommand('Try another fix with a hint…');
    await ui.answer('Try another fix', 'Put the constant first');
    await reviewOpens('1 of 2');
    assert.match(lastPrompt(), /Put the constant first/);
    await ui.titleButton('Next proposal').click();
    await reviewOpens('2 of 2');
    await ui.line('n + 2').waitFor();
    await editor.screenshot('proposals');
    await ui.line('n + 2').click();
    await editor.page.keyboard.press('Alt+[');
    await reviewOpens('1 of 2');
    await ui.line('2 + n').click();
    await editor.page.keyboard.press('Alt+]');
    await reviewOpens('2 of 2');

    await editor.runCommand('Save as a patch file…');
    await ui.answerWithPath('Save as a patch file', path.join(root, 'mine.patch'));
    await ui.toast('Saved mine.patch').waitFor();
    await ui.titleButton('Discard').click();
    await ui.tab('tested patch').waitFor({ state: 'detached' });
    assert.equal(source(), brokenFee);
    git(root, 'apply', 'mine.patch');
    assert.equal(source(), fixedFee);
  });

  it('brings back the review and all typing after a reload, takes back a killed Apply, and saves the edit', async () => {
    const typeAbove = async (line: string, text: string) => {
      await ui.line(line).click();
      await editor.page.keyboard.press('Home');
      await editor.page.keyboard.insertText(`${text}\n`);
    };
    await editor.openFile('fee.js');
    await typeAbove('function fee', '/* Typed above. */');
    await editor.runCommand('Fix with local model');
    await reviewOpens();
    await editor.runCommand('Edit proposal');
    await ui.tab('your edit').waitFor();
    await typeAbove('module.exports', '/* Saved. */');
    await editor.page.keyboard.press('ControlOrMeta+S');
    await editor.page.locator('.tab.active:not(.dirty)').waitFor();
    await typeAbove('module.exports', '/* Unsaved. */');
    await editor.page.locator('.tab.active.dirty').waitFor();
    // The editor backs unsaved typing up a second after the last key, and shows no sign of it.
    await editor.page.waitForTimeout(3000);

    const changes = ['a.txt', 'b.txt'].map((file) => ({
      path: file,
      before: Buffer.from('1'),
      after: Buffer.from('2'),
    }));
    await saveJournal(await newJournal(root, changes));
    writeFiles(root, { 'a.txt': '2', 'b.txt': '1' });
    const folder = path.join(root, '.git/closed-loop/applying');
    fs.utimesSync(path.join(folder, fs.readdirSync(folder)[0]), 0, 0);

    await Promise.all([editor.page.waitForEvent('load'), editor.runCommand('Reload Window')]);
    await ui.toast('An Apply or Undo was cut short').waitFor();
    assert.equal(fs.readFileSync(path.join(root, 'a.txt'), 'utf8'), '1');
    await ui.row('Red to green').waitFor();
    await editor.page.getByRole('tab', { name: /tested patch/ }).waitFor();
    await ui.tab('your edit').waitFor();
    for (const text of ['/* Saved. */', '/* Unsaved. */']) await ui.line(text).waitFor();
    await editor.screenshot('edit-after-reload');

    await editor.runCommand('Save as a patch file…');
    await ui.answerWithPath('Save as a patch file', path.join(root, 'mine.patch'));
    await ui.toast(/with your edit, which has not been tested.*save fee\.js before you run/).waitFor();
    assert.match(fs.readFileSync(path.join(root, 'mine.patch'), 'utf8'), /^\+.*Unsaved\./m);

    await editor.runCommand('Apply');
    await ui.press('has not been tested. Nothing was applied', 'Apply without my edit');
    await ui.toast('Applied the patch to fee.js.').waitFor();
    assert.equal(source(), `/* Typed above. */\n${fixedFee}`);
  });

  it('names the tests that are still red when one of several is fixed', async () => {
    twoRed();
    await fix();
    await ui.choice('has a currency').click();
    await editor.page.keyboard.press('Enter');
    await reviewOpens();
    await ui.toast(/Still red.*has a currency/).waitFor();
    const headlines = await editor.page.locator('.part.sidebar .message:visible').allInnerTexts();
    await editor.screenshot('one-of-two');
    assert.deepEqual(
      headlines.map((text) => /Still red.*has a currency/.test(text)),
      [true, true],
    );
    await editor.runCommand('Discard');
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
    model.replies = [feeReply('n === 3 ? 5 : n - 2'), { end: 'hang' }];
    await fix();
    await editor.page.getByRole('button', { name: 'Stop and review what has passed' }).click();
    await reviewOpens();
    await ui.headline('⚠').waitFor();
    await editor.screenshot('stopped-with-note');
    await editor.runCommand('Discard');
  });

  it('edits a test only when that is allowed, and shows several files together', async () => {
    const rightTest = feeTest.replace('fee(3), 5', 'fee(3), 6');
    model.replies = [fenced('fee.js', brokenFee.replace('n - 2', 'n + 3')) + fenced('fee.test.js', rightTest)];
    await fix();
    await ui.toast(/./).getByRole('button', { name: 'Allow more' }).waitFor();
    await ui.row('Try with a hint').waitFor();
    await ui.row(/a private home/).waitFor();
    await editor.screenshot('no-fix');
    assert.equal((await ui.headline('No fix').innerText()).match(/No fix/g)!.length, 1);
    assert.deepEqual(await ui.cutRows(), []);
    await ui.row('Allow more').click();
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
}
