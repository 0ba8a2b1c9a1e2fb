import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { recordRun, task } from '../session/fixture.js';
import { openEditor, type Editor } from '../support/editor.js';
import { commit, git, makeFolder, makeRepository, writeFiles } from '../support/repository.js';

describe('the session check in the editor', () => {
  let editor: Editor;
  let root: string;
  let outer: string;
  let entryFile: string;
  const item = () => editor.page.locator('.statusbar-item[id$="closedLoop.session"]');
  const shows = (text: RegExp) => item().filter({ hasText: text }).waitFor();
  const row = (text: string) => editor.page.locator('.quick-input-widget .monaco-list-row', { hasText: text }).first();
  const problems = (count: RegExp) =>
    editor.page.locator('[id="status.problems"]').filter({ hasText: count }).waitFor();

  before(async function () {
    this.timeout(240_000);
    root = makeRepository({ 'postage.txt': '1\n', 'tasks/parcel-weight.md': task('active') });
    git(root, 'config', 'user.email', 'test@example.com');
    const plain = makeFolder();
    writeFiles(plain, { 'loose.txt': 'No repository here.\n' });
    outer = makeRepository({ 'above.txt': '1\n', 'inner/below.txt': '1\n' });
    const workspaceFile = path.join(makeFolder(), 'both.code-workspace');
    fs.writeFileSync(
      workspaceFile,
      JSON.stringify({
        folders: [{ path: root, name: 'post' }, { path: plain, name: 'plain' }, { path: path.join(outer, 'inner') }],
      }),
    );
    editor = await openEditor({ workspaceFile });
  });
  afterEach(async function () {
    if (this.currentTest?.state === 'failed') await editor.screenshot('session-failed');
  });
  after(() => editor?.close());

  it('describes work in progress where there is no journal', async () => {
    await shows(/All committed, tests not run/);
    await editor.openFile('postage.txt');
    await editor.page.locator('.editor-instance .view-line', { hasText: '1' }).click();
    await editor.page.keyboard.type('2');
    await shows(/All committed, 1 unsaved, tests not run/);
    await recordRun(root, 'red', { 'postage.txt': '12\n' });
    await shows(/All committed, 1 unsaved, tests fail/);
    await editor.page.keyboard.press('ControlOrMeta+s');
    await shows(/1 uncommitted, tests fail/);
    await recordRun(root, 'green');
    await shows(/1 uncommitted, tests pass/);
    await problems(/^\s*0\s+0\s*$/);
  });

  it('starts an entry with the facts, which is open until it is written', async () => {
    await editor.runCommand('New journal entry');
    await shows(/Loop open: 7/);
    entryFile = path.join(root, git(root, 'ls-files', '-o', 'journal').trim());
    assert.match(fs.readFileSync(entryFile, 'utf8'), /Changed `postage.txt`[^]*Tests pass/);
    await editor.openFile('postage.txt');
    await editor.runCommand('New journal entry');
    await editor.page.locator('.tab.active', { hasText: path.basename(entryFile) }).waitFor();
    await editor.page.locator('[id="status.editor.selection"]', { hasText: 'selected' }).waitFor();
    await editor.page.keyboard.type('productive');
    await editor.page.keyboard.press('ControlOrMeta+s');
    await shows(/Loop open: 6/);
    assert.match((await item().getAttribute('aria-label'))!, /Session check: Loop open, 6 failed/);
    await item().hover();
    await editor.page.locator('.monaco-hover', { hasText: 'next_action failed' }).waitFor();
    await editor.screenshot('session-open');
  });

  it('leads from a false claim to its task file, and shows it in Problems', async () => {
    const written = fs
      .readFileSync(entryFile, 'utf8')
      .replace('(Add what outlives this session)', 'Task state: parcel-weight → done')
      .replace(/\(Add .*\)/g, 'See [this](command:workbench.action.quit) $(bug)');
    fs.writeFileSync(entryFile, written);
    await shows(/Loop open: 2/);
    await problems(/^\s*1\s+0\s*$/);
    await editor.page.locator('[id="status.problems"]').click();
    const line = written.split('\n').findIndex((text) => text.includes('Task state')) + 1;
    await editor.page
      .locator('.markers-panel .monaco-list-row', { hasText: `Ln ${line},` })
      .first()
      .waitFor();
    await item().click();
    await row('task_state').waitFor();
    assert.equal(await editor.page.locator('.quick-input-widget .codicon-bug').count(), 0);
    await editor.screenshot('session-checks');
    await row('task_state').click();
    await editor.page.locator('.tab.active', { hasText: 'parcel-weight.md' }).waitFor();
  });

  it('closes on a commit made outside the editor, without a notification', async () => {
    writeFiles(root, { 'tasks/parcel-weight.md': task('done') });
    await shows(/Loop open: 1/);
    commit(root);
    await shows(/Loop closed\s*$/);
    await problems(/^\s*0\s+0\s*$/);
    assert.equal(await editor.page.locator('.notification-toast', { hasText: /Closed Loop/ }).count(), 0);
    await editor.screenshot('session-closed');
  });

  it("installs a hook that needs neither Node nor the extension's folder, and removes it", async () => {
    const settings = path.join(root, '.claude/settings.json');
    await editor.runCommand('Install stop hook');
    await row('Claude Code').click();
    await row('handoff note').waitFor();
    await editor.page.keyboard.press('Enter');
    await editor.page.locator('.notification-toast', { hasText: 'HANDOFF.md' }).waitFor();
    const { command } = JSON.parse(fs.readFileSync(settings, 'utf8')).hooks.Stop[0].hooks[0];
    assert.ok(
      command.includes(editor.profileFolder) &&
        !fs.readFileSync(command.split(' hook ')[0], 'utf8').includes(process.cwd() + '/dist'),
    );
    const onlyGit = makeFolder();
    fs.symlinkSync(execSync('command -v git').toString().trim(), path.join(onlyGit, 'git'));
    fs.appendFileSync(entryFile, '\n## Commits\n- 9be41c7 Never made\n');
    const output = execSync(command, { cwd: root, env: { PATH: onlyGit }, input: '{"stop_hook_active":false}' });
    assert.match(JSON.parse(output.toString()).reason, /9be41c7 is not a commit/);

    await editor.runCommand('Remove stop hook');
    await row('Claude Code').click();
    await editor.page.locator('.notification-toast', { hasText: 'Removed' }).waitFor();
    assert.ok(!fs.existsSync(settings));
  });

  it("follows the active folder, and keeps the other folders' Problems", async () => {
    await problems(/^\s*1\s+0\s*$/);
    await editor.openFile('loose.txt');
    await shows(/Loop not checkable: no git repository/);
    fs.appendFileSync(entryFile, '- 5ca1ab1 Never made either\n');
    await problems(/^\s*2\s+0\s*$/);
  });

  it('sees a change above the open folder', async () => {
    await recordRun(outer, 'green');
    await editor.openFile('below.txt');
    await shows(/All committed, tests pass/);
    writeFiles(outer, { 'above.txt': '2\n' });
    await shows(/1 uncommitted, changed since tests/);
  });

  it('opens the loop, with no journal, for a commit that claims passing tests over a red run', async () => {
    await recordRun(outer, 'red');
    commit(outer, 'Update above.txt\n\nAll tests pass.');
    await shows(/Loop open: 1/);
    await problems(/^\s*3\s+0\s*$/);
    await item().click();
    await row('contradicted').waitFor();
    await editor.screenshot('commit-claims');
    await row('contradicted').click();
    await editor.page.locator('.editor-instance .view-line', { hasText: /All.tests.pass/ }).waitFor();
    await editor.page.locator('[id="status.editor.selection"]', { hasText: 'Ln 3,' }).waitFor();
    await item().hover();
    await editor.page.locator('.monaco-hover', { hasText: '1 contradicted, 1 confirmed' }).waitFor();
    await editor.screenshot('commit-claim-open');
  });

  it('closes it on a green run', async () => {
    writeFiles(outer, { 'above.txt': '3\n' });
    commit(outer);
    await recordRun(outer, 'green');
    await shows(/Loop closed · All committed, tests pass/);
    await problems(/^\s*2\s+0\s*$/);
    await editor.screenshot('commit-claim-closed');
  });
});
