import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { verify, type VerifyRequest } from '../../src/sandbox/verify.js';
import { scanContent } from '../../src/workspace/fingerprint.js';
import { readReceipts } from '../../src/workspace/receipts.js';
import { runCli } from '../support/cli.js';
import { commit, git, hashTree, makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { isolateSandboxes, jsArea, makeNodeProject } from './fixtures.js';

const hunk = `@@ -1 +1 @@\n-${jsArea}+${jsArea.replace('+', '*')}`;
const fix = `--- a/area.js\n+++ b/area.js\n${hunk}`;
const receiptsOf = (root: string) => readReceipts(path.join(root, '.git')).receipts;
const fingerprintOf = async (root: string) => (await scanContent(root, {})).fingerprint();

function run(folder: string, patch?: string | Buffer, request: Partial<VerifyRequest> = {}) {
  const bytes = patch === undefined ? undefined : Buffer.from(patch);
  return verify({ folder, patch: bytes, ...request }, { cancel: new AbortController().signal });
}

describe('verify', () => {
  isolateSandboxes();

  it('records the content that it tested, so a patched run says nothing about the workspace', async () => {
    const root = makeNodeProject();
    assert.deepEqual((await run(root)).tests, { passed: 0, failed: 1, skipped: 0 });
    assert.equal((await run(root, fix)).message, 'The tests pass with the patch: 1 passed, 0 failed.');
    const [patched, unpatched] = receiptsOf(root);
    assert.deepEqual([unpatched.outcome, unpatched.fingerprint], ['red', await fingerprintOf(root)]);
    assert.deepEqual([patched.outcome, patched.patchedFiles], ['green', ['area.js']]);
    assert.notEqual(patched.fingerprint, unpatched.fingerprint);
    writeFiles(root, { 'area.js': jsArea.replace('+', '*') });
    assert.equal(patched.fingerprint, await fingerprintOf(root));
    assert.equal((await run(root, fix)).errorCode, 'patch-already-applied');
  });

  it('names the test and the line at which the time ran out', async () => {
    const root = makeRepository({
      'package.json': '{ "scripts": { "test": "node --test" } }',
      'count.js': 'exports.count = (n) => {\n  while (n) n = 3;\n};\n',
      'count.test.js': `require('node:test')('counts', () => require('./count').count(1));`,
    });
    const { outcome, message } = await run(root, undefined, { testTimeoutMs: 8_000 });
    assert.equal(outcome, 'timed-out');
    assert.match(message, /count\.test\.js > counts was still running after \d+ s, at count\.js:2\./);
  });

  it('never vouches for the workspace after a patch to a mode or to an ignored file', async () => {
    const root = makeRepository({ '.gitignore': 'local\n', tool: '' });
    const patches = {
      'test -x tool': 'diff --git a/tool b/tool\nold mode 100644\nnew mode 100755\n',
      'test -f local': '--- /dev/null\n+++ b/local\n@@ -0,0 +1 @@\n+x\n',
    };
    for (const [testCommand, patch] of Object.entries(patches)) {
      assert.equal((await run(root, patch, { testCommand })).outcome, 'green');
      assert.notEqual(receiptsOf(root)[0].fingerprint, await fingerprintOf(root));
    }
  });

  it('calls a patch red that imports a missing package, and a missing command an error without a receipt', async () => {
    const root = makeNodeProject();
    assert.equal((await run(root, fix, { testCommand: 'no-such-runner' })).errorCode, 'command-not-found');
    assert.deepEqual(receiptsOf(root), []);
    assert.equal((await run(root, fix.replace('w * h', "require('not-installed')"))).outcome, 'red');
  });

  describe('reads a patch', () => {
    const crlf = (text: string) => text.replaceAll('\n', '\r\n');
    const body = '@@ -1,3 +1,3 @@\n one\n-twö\n+2\n three\n';
    const plain = (from: string, to = from) => `--- ${from}\n+++ ${to}\n${body}`;
    const ofGit = (from: string, to: string) => `diff --git ${from} ${to}\n${plain(from, to)}`;
    const usual = ofGit('a/lib/n.txt', 'b/lib/n.txt');
    const date = '\t2024-05-01 10:00:00.000000000 +0200';
    const cases: [name: string, patch: (root: string) => string | Buffer, folder?: string, file?: string][] = [
      ['from git, in a subfolder', () => usual, 'lib'],
      ['from git --relative', () => ofGit('a/n.txt', 'b/n.txt'), 'lib'],
      ['from git --no-prefix', () => ofGit('lib/n.txt', 'lib/n.txt')],
      ['from git, in colour', () => usual.replace(/^.+/gm, '\x1b[1m$&\x1b[m')],
      ['in a mail', () => `Subject: [PATCH] Count\n\n---\n${usual}-- \n2.39.5\n`],
      ['without prefixes', () => plain('lib/n.txt')],
      ['of a backup, in a subfolder', () => plain(`n.txt.orig${date}`, `n.txt${date}`), 'lib'],
      ['of two trees', () => plain('old/lib/n.txt', 'new/lib/n.txt')],
      ['with absolute paths', (root) => plain(`${root}/lib/n.txt`, '/tmp/n.txt')],
      ['of a file and its edited copy', () => plain('./lib/n.txt', './lib/edited.txt')],
      ['from git, for a CRLF file, saved with CRLF', () => crlf(ofGit('a/dos', 'b/dos')), '', 'dos'],
      ['with spaces and accents in a name', () => plain('"a/\\303\\251 t"', '"b/\\303\\251 t"'), '', 'é t'],
      ['without context', () => '--- lib/n.txt\n+++ lib/n.txt\n@@ -2 +2 @@\n-twö\n+2\n'],
      ['saved with CRLF and a BOM', () => `\uFEFF${crlf(usual)}`],
      ['saved as UTF-16', () => Buffer.from(`\uFEFF${crlf(usual)}`, 'utf16le')],
      ['saved without its last newline', () => crlf(usual).trimEnd()],
      ['for a CRLF file, saved with CRLF', () => crlf(plain('a/dos', 'b/dos')), '', 'dos'],
      ['for a CRLF file, saved with LF', () => plain('a/dos', 'b/dos'), '', 'dos'],
    ];
    let root: string;
    before(() => {
      const text = 'one\ntwö\nthree\n';
      root = makeRepository({ 'lib/n.txt': text, 'é t': text, dos: crlf(text) });
    });

    for (const [name, patch, folder = '', file = 'lib/n.txt'] of cases) {
      it(name, async () => {
        const testCommand = `od -An -tx1 '${path.relative(folder, file)}'`;
        const result = await run(path.join(root, folder), patch(root), { testCommand });
        assert.deepEqual(result.patchedFiles, [file], result.message);
        const expected = file === 'dos' ? crlf('one\n2\nthree\n') : 'one\n2\nthree\n';
        assert.equal(result.output.replace(/\s/g, ''), Buffer.from(expected).toString('hex'));
      });
    }

    it('that renames, deletes and adds, binary files too', async () => {
      const project = makeRepository({ 'old/name': 'kept\n', gone: 'x\n' });
      git(project, 'mv', 'old', 'new');
      git(project, 'rm', '-q', 'gone');
      writeFiles(project, { 'added/data': Buffer.from([0, 255, 1]) });
      commit(project);
      const [patch, fingerprint] = [git(project, 'show', '--binary'), await fingerprintOf(project)];
      git(project, 'reset', '-q', '--hard', 'HEAD~');
      const result = await run(project, patch, { testCommand: 'ls' });
      assert.deepEqual([result.output, receiptsOf(project)[0].fingerprint], ['added\nnew\n', fingerprint]);
    });
  });

  it('refuses a patch that would write outside the copy, or is none', async () => {
    const [root, outside] = [makeNodeProject(), makeFolder()];
    fs.symlinkSync(outside, path.join(root, 'away'));
    const add = (name: string, line = 'x') => `--- /dev/null\n+++ ${name}\n@@ -0,0 +1 @@\n+${line}\n`;
    const gitAdd = (name: string, mode = '100644', line = 'x') =>
      `diff --git a/${name} b/${name}\nnew file mode ${mode}\n${add(`b/${name}`, line)}`;
    const escapes = ['../x', `${'../'.repeat(12)}${outside}/x`, 'away/x', '.git/hooks/pre-commit'];
    const patches = [
      ...escapes.flatMap((name) => [add(name), add(`b/${name}`), gitAdd(name)]),
      add(`${outside}/x`),
      `${gitAdd('way', '120000', outside)}\\ No newline at end of file\n${gitAdd('way/x')}`,
      '',
      'Change the plus to a star.',
      fix.replace('-exports', '-other'),
      fix.replace('@@ -1 +1 @@', '@@ -1,5 +1,5 @@'),
    ];
    const before = hashTree(root);
    for (const patch of patches) assert.equal((await run(root, patch)).errorCode, 'bad-patch', patch);
    assert.deepEqual([fs.readdirSync(outside), hashTree(root), receiptsOf(root)], [[], before, []]);
  });
});

describe('closed-loop verify', () => {
  isolateSandboxes();
  const json = async (cwd: string, ...args: string[]) => {
    const { exitCode, stdout } = await runCli(['verify', '--json', ...args], { cwd, input: fix });
    return { exitCode, ...JSON.parse(stdout) };
  };

  it('exits 1 when red, and names the test', async () => {
    const root = makeNodeProject();
    const { exitCode, stdout } = await runCli(['verify'], { cwd: root });
    assert.equal(exitCode, 1);
    assert.match(stdout, /^red: The tests fail: 0 passed, 1 failed\.\n {2}failed: .*area\n$/);
  });

  it('exits 0 when a patch on stdin is green', async () => {
    const { exitCode, version, outcome, tests } = await json(makeNodeProject(), '-');
    assert.deepEqual([exitCode, version, outcome, tests], [0, 1, 'green', { passed: 1, failed: 0, skipped: 0 }]);
  });

  it('exits 1 on a time-out', async () => {
    const { exitCode, outcome } = await json(makeNodeProject(), '--test-command', 'sleep 300', '--test-timeout', '0.2');
    assert.deepEqual([exitCode, outcome], [1, 'timed-out']);
  });

  it('exits 2 outside a repository, and for a patch that is not there', async () => {
    const [outside, missing] = [await json(makeFolder()), await json(makeNodeProject(), 'none.patch')];
    assert.deepEqual([outside.exitCode, outside.outcome, missing.exitCode, missing.outcome], [2, 'error', 2, 'error']);
    assert.match(outside.message, /not in a git repository/);
    assert.match(missing.message, /none\.patch cannot be read/);
  });
});
