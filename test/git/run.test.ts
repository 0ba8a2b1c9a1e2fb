import assert from 'node:assert/strict';
import { git, runGit } from '../../src/workspace/git.js';
import { makeRepository } from '../support/repository.js';

describe('a call of git', () => {
  const waiting = ['-c', 'alias.wait=!exec sleep 300', 'wait'];
  let root: string;
  before(() => void (root = makeRepository({ own: '' })));

  it('reads its own folder when a git hook has set the variables of another repository', async () => {
    const other = makeRepository({ other: '' });
    const env = { ...process.env, GIT_DIR: `${other}/.git`, GIT_INDEX_FILE: `${other}/.git/index` };
    assert.equal((await runGit(root, ['ls-files'], { env })).stdout.toString(), 'own\n');
  });

  it('tells "none" from a failure', async () => {
    assert.equal(await git(root, ['check-ignore', 'own']), '');
    await assert.rejects(git(root, ['cat-file', 'blob', 'HEAD:absent']), { code: 'git-failed' });
  });

  it('ends at its time limit, and when it is cancelled', async () => {
    assert.equal((await runGit(root, waiting, { timeoutMs: 50 })).exitCode, null);
    await assert.rejects(runGit(root, waiting, { signal: AbortSignal.timeout(50) }), { name: 'TimeoutError' });
  });
});
