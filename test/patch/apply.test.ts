import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { applyChanges, recoverApplies } from '../../src/patch/apply.js';
import { followRenames, takeBack } from '../../src/patch/take-back.js';
import { toStored, type FileChange } from '../../src/workspace/file-change.js';
import { cliEnvironment, cliPath } from '../support/cli.js';
import { commit, git, hashTree, makeFolder, makeRepository, writeFiles } from '../support/repository.js';

const change = (file: string, before: string | null, after: string | null): FileChange => ({
  path: file,
  before: before === null ? null : Buffer.from(before),
  after: after === null ? null : Buffer.from(after),
});
const read = (root: string, file: string) => fs.readFileSync(path.join(root, file), 'utf8');
const onPosix = process.platform === 'win32' ? describe.skip : describe;

describe('applying changes', () => {
  const both = [change('a.txt', '1', '2'), change('b.txt', '3', '4')];
  const faults = {
    'has changed': [(root) => writeFiles(root, { 'b.txt': 'mine' }), both, /b\.txt has changed/],
    'is gone': [(root) => fs.rmSync(path.join(root, 'b.txt')), both, /b\.txt has been deleted or moved/],
    'is read-only': [(root) => fs.chmodSync(path.join(root, 'b.txt'), 0o444), both, /b\.txt is read-only/],
    'cannot be written': [
      () => {},
      [both[0], change('b.txt/c', null, '5')],
      /could not be written.*Nothing was changed/,
    ],
    'is a link to the first, with another edit': [
      (root) => fs.linkSync(path.join(root, 'a.txt'), path.join(root, 'c.txt')),
      [both[0], change('c.txt', '1', '5')],
      /a\.txt and c\.txt are links to one file/,
    ],
  };
  for (const [name, [prepare, changes, message]] of Object.entries(faults)) {
    it(`applies nothing where the second file ${name}`, async () => {
      const root = makeRepository({ 'a.txt': '1', 'b.txt': '3' });
      prepare(root);
      const before = hashTree(root);
      await assert.rejects(applyChanges(root, changes), message);
      assert.equal(hashTree(root), before);
    });
  }
});

onPosix('a patch of every kind of file', () => {
  const changes = [
    change('run.sh', 'old script', 'the new script'),
    change('pointer.txt', 'pointed at', 'still pointed at'),
    change('hard.txt', 'linked twice, and long', 'LINKED TWICE'),
    change('gone.sh', 'to delete', null),
    change('new/deep/file.txt', null, 'created'),
  ];
  let root: string, original: string, bundle: string;

  before(() => {
    bundle = path.join(makeFolder(), 'apply.cjs');
    const entryPoints = [path.join(import.meta.dirname, 'faulty-apply.ts')];
    buildSync({ entryPoints, bundle: true, platform: 'node', outfile: bundle, logLevel: 'error' });
  });

  beforeEach(() => {
    root = makeRepository({});
    const at = (file: string) => path.join(root, file);
    writeFiles(root, { 'run.sh': 'old script', 'real/target.txt': 'pointed at', 'gone.sh': 'to delete' });
    writeFiles(root, { 'hard.txt': 'linked twice, and long' });
    for (const script of ['run.sh', 'gone.sh']) fs.chmodSync(at(script), 0o775);
    if (process.getuid!() === 0) fs.chownSync(at('run.sh'), 1234, 1235);
    fs.symlinkSync('real/target.txt', at('pointer.txt'));
    fs.linkSync(at('hard.txt'), at('twin.txt'));
    original = hashTree(root);
  });

  function applyWith(fault: 'kill' | 'full', step: number) {
    const args = [bundle, root, JSON.stringify(changes.map(toStored)), fault, `${step}`];
    return spawnSync(process.execPath, args, { encoding: 'utf8' });
  }

  /** The journal, then four writes, one cut to length and four renames. */
  const steps = 10;
  const secondRename = 6;

  it('keeps modes, owners and links, and leaves no other file', async () => {
    const identity = () => {
      const { mode, uid, gid } = fs.statSync(path.join(root, 'run.sh'));
      return [mode, uid, gid, fs.readlinkSync(path.join(root, 'pointer.txt'))];
    };
    const before = identity();
    await applyChanges(root, changes);
    assert.deepEqual(identity(), before);
    const files = git(root, 'ls-files', '-o').trim().split('\n');
    assert.deepEqual(Object.fromEntries(files.map((file) => [file, read(root, file)])), {
      'hard.txt': 'LINKED TWICE',
      'twin.txt': 'LINKED TWICE',
      'new/deep/file.txt': 'created',
      'pointer.txt': 'still pointed at',
      'real/target.txt': 'still pointed at',
      'run.sh': 'the new script',
    });
    assert.deepEqual(await recoverApplies(root), []);
  });

  it('changes nothing, at whichever step the disk is full', async () => {
    for (let step = 1; step <= steps; step++) {
      assert.match(applyWith('full', step).stdout, /no space left.*Nothing was changed: make room/, `step ${step}`);
      assert.equal(hashTree(root), original, `step ${step}`);
    }
    assert.deepEqual(await recoverApplies(root), []);
    assert.equal(applyWith('full', steps + 1).stdout, '');
  });

  it('is taken back at the next start, at whichever step it is killed', async () => {
    for (let step = 1; step <= steps; step++) {
      assert.equal(applyWith('kill', step).signal, 'SIGKILL');
      for (const { path: file, before, after } of changes.slice(0, 2)) {
        assert.ok([`${before}`, `${after}`].includes(read(root, file)), `${file} at step ${step}`);
      }
      assert.equal((await recoverApplies(path.join(root, 'real'))).length, step === 1 ? 0 : 1);
      assert.equal(hashTree(root), original, `step ${step}`);
      assert.deepEqual(fs.readdirSync(path.join(root, '.git/closed-loop/applying')), []);
    }
  });

  it('is taken back by the next command', () => {
    applyWith('kill', secondRename);
    assert.deepEqual([read(root, 'run.sh'), read(root, 'pointer.txt')], ['the new script', 'pointed at']);
    const { stderr } = spawnSync(process.execPath, [cliPath, 'verify'], { cwd: root, env: cliEnvironment({}) });
    assert.match(`${stderr}`, /was cut short\. It has been taken back/);
    assert.equal(hashTree(root), original);
  });

  it('is left, and named, where the user has worked on after the kill', async () => {
    applyWith('kill', secondRename);
    writeFiles(root, { 'pointer.txt': 'my own words' });
    assert.match((await recoverApplies(root))[0], /changed pointer\.txt since.*It had written run\.sh\./);
    assert.deepEqual([read(root, 'run.sh'), read(root, 'pointer.txt')], ['the new script', 'my own words']);
    assert.doesNotMatch(git(root, 'ls-files', '-o'), /closed-loop/);
  });
});

describe('taking a fix back', () => {
  const back = (fix: FileChange, text: string) =>
    takeBack([fix], new Map([[fix.path, Buffer.from(text)]])).map(({ after }) => `${after}`);
  const fixes = { changed: 'a\nB\nc\n', added: 'a\nb\nnew\nc\n', removed: 'a\nc\n' };
  for (const [kind, after] of Object.entries(fixes)) {
    it(`tells whether a file still has the ${kind} line, with an edit right beside it`, () => {
      const fix = change('a.txt', 'a\nb\nc\n', after);
      assert.deepEqual(back(fix, after.replace('c', 'mine')), ['a\nb\nmine\n']);
      assert.deepEqual(back(fix, 'a\nb\nmine\n'), []);
    });
  }

  it('follows committed and staged moves, and never takes a twin for the file', async () => {
    const root = makeRepository({ 'a.txt': 'fixed\n', 'twin.txt': 'fixed\n' });
    const nameNow = async () => (await followRenames(root, [change('a.txt', 'broken\n', 'fixed\n')], 0))[0].path;
    fs.rmSync(path.join(root, 'a.txt'));
    assert.equal(await nameNow(), 'a.txt');
    git(root, 'checkout', 'a.txt');
    for (const [from, to] of ['ab', 'bc']) {
      git(root, 'mv', `${from}.txt`, `${to}.txt`);
      commit(root);
    }
    git(root, 'mv', 'c.txt', 'd é.txt');
    assert.equal(await nameNow(), 'd é.txt');
  });
});
