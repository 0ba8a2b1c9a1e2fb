import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fingerprintCommit, scanContent } from '../../src/workspace/fingerprint.js';
import { openRepository } from '../../src/workspace/git-reader.js';
import { commit, git, hashTree, makeFolder, makeRepository, writeFiles } from '../support/repository.js';

const fingerprint = async (root: string, config = {}) => (await scanContent(root, config)).fingerprint();

/** The overlay, the files once written, the commit's checkout and the commit itself must all agree. */
async function assertStable(root: string, files: Record<string, string | null>, commitAll = () => void commit(root)) {
  const content = await scanContent(root, {});
  const overlay = new Map(
    Object.entries(files).map(([name, text]) => [name, text === null ? null : Buffer.from(text)]),
  );
  const predicted = await content.fingerprint(overlay);
  assert.notEqual(predicted, await content.fingerprint());
  for (const [name, bytes] of overlay) {
    if (bytes) writeFiles(root, { [name]: bytes });
    else fs.rmSync(path.join(root, name));
  }
  assert.equal(await fingerprint(root), predicted);
  commitAll();
  assert.equal(await fingerprint(root), predicted);
  assert.equal(await fingerprintCommit(await openRepository(root), {}, 'HEAD'), predicted);
}

describe('a fingerprint', () => {
  it('follows an overlay to the disk and into a commit', async () => {
    const root = makeRepository({ 'a.js': '1', 'a/b.js': '2', 'z.js': '3', '.gitignore': 'out\n' });
    await assertStable(root, { 'a.js': '4', 'a-é ü.js': '5', 'z.js': null, 'out/x': '6', 'journal/x.md': '7' });
  });

  it('holds before the first commit', async () => {
    const root = makeFolder();
    git(root, 'init', '-q');
    await assertStable(root, { 'a.js': '1' });
  });

  it('holds under autocrlf, also for a file that was committed with CRLF', async () => {
    const root = makeRepository({ 'lf.txt': 'a\n', 'crlf.txt': 'a\r\n' });
    git(root, 'config', 'core.autocrlf', 'true');
    await assertStable(root, { 'lf.txt': 'b\r\n', 'crlf.txt': 'b\r\n', 'new.txt': 'c\r\n' }, () => {
      execFileSync('git', ['add', '-A'], { cwd: root, stdio: 'ignore' });
      git(root, 'commit', '-qm', 'Change files');
    });
  });

  it('holds inside a nested repository', async () => {
    const root = makeRepository({ 'a.js': '1' });
    const inner = path.join(root, 'vendor/lib');
    fs.cpSync(makeRepository({ 'b.js': '2' }), inner, { recursive: true });
    const commitBoth = () => [inner, root].forEach((folder) => commit(folder));
    await assertStable(root, { 'vendor/lib/b.js': '3' }, commitBoth);
    await assertStable(root, { 'vendor/lib/c.js': '4' }, commitBoth);
  });

  it('ignores the journal, tasks and handoff note, and nothing else', async () => {
    const root = makeRepository({ 'a.js': '1', 'hidden.js': '1' });
    git(root, 'update-index', '--assume-unchanged', 'hidden.js');
    const seen = new Set([await fingerprint(root)]);
    writeFiles(root, { 'journal/2026-01-01/a.md': 'x', 'tasks/a.md': 'x', 'HANDOFF.md': 'x', 'JOURNAL.md': 'x' });
    assert.ok(seen.has(await fingerprint(root)));
    assert.ok(!seen.has(await fingerprint(root, { journal: ['notes'] })));
    for (const name of ['tasks/worker.py', 'journal/model.py', 'README.md', 'hidden.js']) {
      writeFiles(root, { [name]: 'x' });
      seen.add(await fingerprint(root));
    }
    assert.equal(seen.size, 5);
  });

  it('is the same once a link and an executable are committed', async () => {
    const root = makeRepository({ 'run.sh': '1' });
    fs.chmodSync(path.join(root, 'run.sh'), 0o755);
    fs.symlinkSync('run.sh', path.join(root, 'link'));
    const before = await fingerprint(root);
    commit(root);
    assert.equal(await fingerprint(root), before);
  });

  it('runs no filter and writes nothing, yet survives a commit through one', async () => {
    const root = makeRepository({ '.gitattributes': '*.txt filter=shout\n', 'a.txt': 'A' });
    git(root, 'config', 'filter.shout.clean', 'touch .git/ran; tr a-z A-Z');
    writeFiles(root, { 'a.txt': 'b' });
    const tree = hashTree(root);
    const before = await fingerprint(root);
    assert.equal(hashTree(root), tree);
    commit(root);
    assert.equal(await fingerprint(root), before);
  });
});
