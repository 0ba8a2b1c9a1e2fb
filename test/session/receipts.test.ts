import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { writeLauncher } from '../../src/worker/launcher.js';
import { fingerprint, recordTerminalRun } from '../../src/worker/test-command-jobs.js';
import { checkSession } from '../../src/worker/session-jobs.js';
import { composeEntry } from '../../src/session/new-entry.js';
import { openProject } from '../../src/session/project.js';
import { readReceipts } from '../../src/workspace/receipts.js';
import { packageJson } from '../runners/project.js';
import { cliEnvironment, runCli } from '../support/cli.js';
import { git, makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { assertCheck, check, entry, entryPath, recordRun } from './fixture.js';

const green = "require('node:test')('a', () => {});\n";
const red = "require('node:test')('b', () => require('assert').fail());\n";
const allPass = { verification: 'All tests pass.' };
const verify = (cwd: string, command?: string) =>
  runCli(['verify', ...(command ? ['--test-command', command] : [])], { cwd });
const receiptsIn = (root: string) => readReceipts(path.join(root, '.git')).receipts;

/** What the editor does once a typed line has ended. */
async function typed(folder: string, testCommand: string, exitCode: number) {
  const fingerprintAtStart = await fingerprint(folder);
  return recordTerminalRun({ folder, testCommand, exitCode, startedAtMs: Infinity, fingerprintAtStart });
}

describe('receipts of one content', () => {
  it('keep a red suite in sight after a green part, which alone confirms nothing', async () => {
    const root = makeRepository({ 'a.test.js': green, 'b.test.js': red, [entryPath]: entry(allPass) });
    await verify(root, 'node --test a.test.js');
    assertCheck(await check(root), 'tests', 'warn', /only a part of them has run/);
    await verify(root);
    await verify(root, 'node --test a.test.js');
    assertCheck(await check(root), 'tests', 'fail', /was red \(node --test: 1 passed, 1 failed\)/);
  });

  it('keep a red package until that package has passed, and add packages up', async () => {
    const manifest = packageJson({ test: 'node --test' });
    const root = makeRepository({ 'a/package.json': manifest, 'b/package.json': manifest });
    const [a, b] = [path.join(root, 'a'), path.join(root, 'b')];
    const written = async () => (await composeEntry(await openProject(root), new Date())).text;
    await typed(a, 'npm test', 0);
    const { receipt, passedIn } = await check(root);
    assert.deepEqual([receipt, passedIn], ['part', ['a']]);
    assert.doesNotMatch(await written(), /Tests pass/);
    await typed(b, 'npm test', 1);
    await typed(a, 'npm test', 0);
    assert.equal((await check(root)).receipt, 'red');
    assert.match(await written(), /was red \(`npm test` in `b`\)/);
    await typed(root, 'cd b && npm run test', 0);
    assert.equal((await check(root)).receipt, 'green');
  });

  it('let a later suite make good a red part of it, but not a red run of other tests', async () => {
    const root = makeRepository({ '.gitignore': '*.js\n!*.test.js\n', 'a.test.js': "require('./needed');" + green });
    writeFiles(root, { [entryPath]: entry(allPass), 'other.cjs': 'process.exit(1)' });
    await verify(root, 'node --test --test-name-pattern=a');
    await typed(root, 'node --test', 0);
    assertCheck(await check(root), 'tests', 'pass');
    await verify(root, 'node other.cjs');
    await typed(root, 'node --test', 0);
    assertCheck(await check(root), 'tests', 'warn', /was red \(node other.cjs/);
  });

  it("are those of the editor's unsaved buffers, and name the editor's command", async () => {
    const root = makeRepository({ 'a.test.js': green });
    await recordRun(root, 'green');
    await recordRun(root, 'red', { 'a.test.js': red });
    const reportWith = async (text: string) => {
      const state = await checkSession({ folder: root, buffers: new Map([[`${root}/a.test.js`, Buffer.from(text)]]) });
      assert.ok(state.kind === 'checked');
      return state.report;
    };
    assert.equal((await reportWith(red)).receipt, 'red');
    assertCheck(await reportWith('typing'), 'tests', 'warn', /stale.*"Closed Loop: Run the tests in a sandbox"/);
  });
});

describe('a line typed in the terminal', () => {
  it('leaves a receipt however the whole suite is spelt, and none where the exit code is no verdict', async () => {
    const root = makeRepository({ 'pytest.ini': '', 'tests/test_a.py': '' });
    assert.match((await typed(root, 'pytest tests/test_a.py', 0))!, /not the whole suite/);
    assert.match((await typed(root, 'pytest', 2))!, /interrupted/);
    await typed(root, 'pytest', 1);
    await typed(root, 'python -m pytest -q', 0);
    assert.deepEqual([receiptsIn(root).length, (await check(root)).receipt], [2, 'green']);
    const linted = makeRepository({ 'package.json': packageJson({ test: 'eslint . && mocha' }) });
    assert.match((await typed(linted, 'npm run test', 1))!, /other than the tests/);
  });

  it('leaves no secret in a receipt or the handoff note, which runs no file monitor', async () => {
    const [typedKey, fileKey, envKey] = ['k7Qw2xLp90zRt4', 'm3Vb8nYc51hJd6', 'z9Hs4gTe27uKa8'];
    const root = makeRepository({ '.gitignore': '.env\n', 'a.test.js': green });
    const work = `- Created \`out/${fileKey}.js\`\n- Created \`out/${envKey}.js\``;
    writeFiles(root, { '.env': `DB_PASSWORD=${fileKey}\n`, [entryPath]: entry({ ...allPass, work }) });
    await typed(root, `API_KEY=${typedKey} SEED=${fileKey} node --test`, 1);
    const mark = path.join(makeFolder(), 'ran');
    git(root, 'config', 'core.fsmonitor', `touch ${mark}`);
    await runCli(['check', '--handoff'], { cwd: root, env: { SHOP_TOKEN: envKey } });
    const written = JSON.stringify(receiptsIn(root)) + fs.readFileSync(path.join(root, 'HANDOFF.md'), 'utf8');
    assert.match(written, /\[FAIL\] files: .*\n.*\[FAIL\] tests: .*API_KEY=/);
    for (const key of [typedKey, fileKey, envKey]) assert.ok(!written.includes(key), written);
    assert.ok(!fs.existsSync(mark));
  });
});

describe("the editor's launcher", () => {
  it('verifies as the command does, and names itself as the way to', async () => {
    const launcher = writeLauncher({ storage: makeFolder(), runtime: process.execPath });
    const root = makeRepository({ 'a.test.js': green, [entryPath]: entry(allPass) });
    const run = (name: string) => execFileSync(launcher, [name], { cwd: root, env: cliEnvironment(), stdio: 'pipe' });
    assert.ok(run('check').includes(`Run "${launcher} verify"`));
    run('verify');
    assertCheck(await check(root), 'tests', 'pass', /1 passed/);
  });
});
