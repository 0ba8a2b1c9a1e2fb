import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { listFiles } from '../../src/workspace/files.js';
import { scanContent } from '../../src/workspace/fingerprint.js';
import { commit, git, hashTree, makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { assertGreen, assertRed, assertVerdicts, inSandbox, isolateSandboxes, jsArea, jsTest } from './fixtures.js';
import { makeNodeProject, nodeProject, setEnv, shell, timeoutMs, withOperator } from './fixtures.js';

const fingerprintOf = async (root: string) => (await scanContent(root, {})).fingerprint();

describe('what a sandbox holds', () => {
  isolateSandboxes();

  it('has odd names, modes and untracked files, and lacks deleted ones', async () => {
    const odd = `-é $(x) "q"/a\nb.txt`;
    const root = makeNodeProject({ [odd]: 'odd', gone: '', 'run.sh': 'echo ran' });
    fs.rmSync(path.join(root, 'gone'));
    fs.chmodSync(path.join(root, 'run.sh'), 0o755);
    writeFiles(root, { new: '' });
    const expected = [odd, 'new', 'run.sh', ...Object.keys(nodeProject)].sort();
    assert.deepEqual(await listFiles(root), expected);
    await inSandbox(root, {}, async (sandbox) => {
      assert.deepEqual(sandbox.files, expected);
      assert.equal(await shell(sandbox, 'cat ./-*/*; ./run.sh'), 'oddran\n');
      assert.equal(fs.statSync(sandbox.folder).mode & 0o777, 0o700);
    });
  });

  it('tests unsaved buffers, and fingerprints them as if they were saved', async () => {
    const root = makeNodeProject({ '.gitignore': 'secret*\n' });
    const buffers = { 'area.js': "module.exports = require('./lib/new.js');", 'lib/new.js': jsArea.replace('+', '*') };
    const unsaved = new Map(
      Object.entries({ ...buffers, secret: 'x' }).map(([name, text]) => [name, Buffer.from(text)]),
    );
    let fingerprint;
    await inSandbox(root, { unsaved }, async (sandbox) => {
      assertGreen(await sandbox.run({ timeoutMs }));
      assertGreen(await sandbox.run({ timeoutMs }));
      assert.ok(sandbox.files.includes('lib/new.js') && !sandbox.files.includes('secret'));
      fingerprint = await sandbox.fingerprint();
    });
    assert.notEqual(fingerprint, await fingerprintOf(root));
    writeFiles(root, buffers);
    assert.equal(fingerprint, await fingerprintOf(root));
  });

  it('keeps its snapshot while the user edits on', async () => {
    const root = makeNodeProject();
    const [change, fingerprint] = [withOperator(root, 'area.js', '-'), await fingerprintOf(root)];
    await inSandbox(root, {}, async (sandbox) => {
      writeFiles(root, { 'area.js': 'exports.area = () => 12;' });
      await sandbox.run({ changes: [change], timeoutMs });
      assertRed(await sandbox.run({ timeoutMs }), 7);
      assert.equal(String(await sandbox.read('area.js')), jsArea);
      assert.equal(await sandbox.fingerprint(), fingerprint);
      writeFiles(root, { 'area.js': jsArea });
    });
  });

  it('has loose ignored files and configured ones, but never offers them for a prompt', async () => {
    const root = makeNodeProject({
      '.gitignore': '*.local\n*.tsbuildinfo\ndata/\nout/\n',
      '.closed-loop.json': '{ "copyIgnored": ["data/small/", "logs", "**/*.snap"] }',
    });
    const copied = ['a.local', 'data/small/x', 'only/b.local', 'out/c.snap'];
    const left = ['app.tsbuildinfo', 'data/large/x', 'out/x', '.tool/entry'];
    writeFiles(root, {
      ...Object.fromEntries([...copied, ...left].map((name) => [name, 'x'])),
      '.tool/.gitignore': '*',
    });
    fs.mkdirSync(path.join(root, 'logs'));
    await inSandbox(root, {}, async (sandbox) => {
      await shell(sandbox, 'test -d logs');
      assert.deepEqual((await shell(sandbox, 'git ls-files -oi --exclude-standard')).trim().split('\n'), copied);
      assert.equal(await sandbox.read('a.local'), undefined);
      assert.equal(await sandbox.resolve('a.local'), undefined);
    });
  });

  it('leads links that point into the workspace to the copy, and keeps the others', async () => {
    const outside = makeFolder();
    writeFiles(outside, { note: 'outside' });
    const root = makeNodeProject({ 'area.test.js': jsTest('./whole/round.js', "fs.writeFileSync('whole/log', '');") });
    fs.symlinkSync(root, path.join(root, 'whole'));
    fs.symlinkSync(`../${path.basename(root)}/area.js`, path.join(root, 'round.js'));
    fs.symlinkSync(path.relative(root, outside), path.join(root, 'away'));
    commit(root);
    await assertVerdicts(root, 'area.js', { command: 'node --test area.test.js' });
    await inSandbox(root, {}, async (sandbox) => {
      assert.equal(await shell(sandbox, 'cat away/note'), 'outside');
      for (const name of ['whole/round.js', 'lib/../area.js', 'AREA.js', path.join(root, 'area.js')]) {
        assert.equal(await sandbox.resolve(name), 'area.js');
      }
      for (const name of ['away/note', '../area.js', '.git/config', 'none.js']) {
        assert.equal(await sandbox.resolve(name), undefined);
      }
      for (const name of ['away/note', '../x', path.join(outside, 'note'), '.git/config', '']) {
        const changes = [{ path: name, before: null, after: Buffer.from('written') }];
        await assert.rejects(sandbox.run({ changes, timeoutMs }), /no patch may write it/);
      }
    });
    assert.equal(fs.readFileSync(path.join(outside, 'note'), 'utf8'), 'outside');
  });

  it('tests the copy when the command names the workspace by its absolute path', async () => {
    const root = makeNodeProject();
    await assertVerdicts(root, 'area.js', { command: `node --test ${root}/area.test.js` });
    await assertVerdicts(root, 'area.js', { command: `cd ${root} && node --test` });
  });
});

describe("a sandbox's git repository", () => {
  isolateSandboxes();
  const view = 'git log --format=%H; git describe --tags; git branch --show-current; git status --short; git remote';
  const commitThere =
    'touch x && git add -A && git -c user.name=T -c user.email=t@example.com commit -qm x && git gc -q';

  it('has the history, tags and index, and takes commits that the real one never sees', async () => {
    const root = makeNodeProject();
    git(root, 'tag', 'v1');
    git(root, 'remote', 'add', 'origin', root);
    writeFiles(root, { staged: '' });
    git(root, 'add', 'staged');
    const expected = `${git(root, 'rev-parse', 'HEAD')}v1\nmain\nA  staged\n`;
    setEnv({ GIT_DIR: path.join(root, '.git'), GIT_INDEX_FILE: path.join(root, '.git/index') });
    await inSandbox(root, {}, async (sandbox) => {
      await shell(sandbox, commitThere);
      assert.equal(await shell(sandbox, view), expected);
    });
  });

  it('works before the first commit', async () => {
    const root = makeFolder();
    git(root, 'init', '-q');
    writeFiles(root, nodeProject);
    await assertVerdicts(root, 'area.js');
  });

  it('works in a linked worktree and in a shallow clone', async () => {
    const main = makeNodeProject();
    const head = commit(main);
    const [linked, shallow] = [path.join(makeFolder(), 'linked'), path.join(makeFolder(), 'shallow')];
    git(main, 'worktree', 'add', '-q', '-b', 'side', linked);
    git(main, 'clone', '-q', '--depth=1', `file://${main}`, shallow);
    const before = hashTree(main);
    await inSandbox(linked, {}, async (sandbox) => {
      assert.equal(await shell(sandbox, `${commitThere} && git branch --show-current`), 'side\n');
    });
    await inSandbox(shallow, {}, async (sandbox) =>
      assert.equal(await shell(sandbox, 'git rev-list HEAD'), `${head}\n`),
    );
    assert.equal(hashTree(main), before);
  });

  it('tests the working files of a merge in progress', async () => {
    const root = makeNodeProject();
    git(root, 'checkout', '-q', '-b', 'side');
    writeFiles(root, { 'area.js': 'side' });
    commit(root);
    git(root, 'checkout', '-q', 'main');
    writeFiles(root, { 'area.js': 'main' });
    commit(root);
    assert.throws(() => git(root, 'merge', 'side'));
    writeFiles(root, { 'area.js': jsArea });
    await assertVerdicts(root, 'area.js');
  });

  it('tests the working files of a submodule and of a nested repository', async () => {
    const root = makeNodeProject({ 'area.test.js': jsTest('./nested/index.js') });
    const library = makeRepository({ 'size.js': jsArea, '.gitignore': 'local.js\n' });
    git(root, '-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', library, 'library');
    writeFiles(root, { 'library/local.js': "module.exports = require('./size.js');" });
    fs.renameSync(makeRepository({ 'index.js': "module.exports = require('../library/local.js');" }), `${root}/nested`);
    setEnv({ GIT_DIR: path.join(root, '.git') });
    await assertVerdicts(root, 'library/size.js');
    await inSandbox(root, {}, (sandbox) => shell(sandbox, `cd library && ${commitThere}`));
  });
});
