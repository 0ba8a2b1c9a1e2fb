import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { listFiles, listIgnored } from '../../src/workspace/files.js';
import { commit, makeRepository, writeFiles } from '../support/repository.js';

describe('the files of a repository with a submodule', () => {
  let root: string;

  beforeEach(() => {
    root = makeRepository({ 'a.js': '1' });
    fs.cpSync(makeRepository({ 'b.js': '2', '.gitignore': '.env\n' }), path.join(root, 'lib'), { recursive: true });
    commit(root);
    writeFiles(root, { 'lib/.env': 'A=1' });
  });

  it('are named from the top', async () => {
    assert.deepEqual(await listFiles(root), ['a.js', 'lib/.gitignore', 'lib/b.js']);
    assert.deepEqual(await listIgnored(root, ['lib']), ['lib/.env']);
  });

  it('are listed without it where its .git is damaged', async () => {
    fs.rmSync(path.join(root, 'lib/.git/HEAD'));
    assert.deepEqual(await listFiles(root), ['a.js']);
  });
});
