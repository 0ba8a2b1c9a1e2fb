import assert from 'node:assert/strict';
import path from 'node:path';
import { diagnoseJson } from '../../src/terminal/fix-json.js';
import { runCli } from '../support/cli.js';
import { commit, git, hashTree, writeFiles } from '../support/repository.js';
import { feeSource, makeFeeProject } from './fee-project.js';

describe('closed-loop diagnose', () => {
  const makeGreenProject = () => makeFeeProject({ 'fee.js': feeSource('return n + 2;'), 'docs/fees.md': '' });

  it('prints the error and the change, each with its place from the current folder', async () => {
    const root = makeGreenProject();
    writeFiles(root, { 'fee.js': feeSource('return m + 2;') });
    const before = hashTree(root);
    const { exitCode, stdout, stderr } = await runCli(['diagnose'], { cwd: path.join(root, 'docs') });

    assert.equal(exitCode, 1, stderr);
    assert.match(stdout, /^Error: \.\.[/\\]fee\.js:2\n.*m is not defined\n/);
    assert.match(stdout, /\nCause: \.\.[/\\]fee\.js:2\n.+\n +- +return n \+ 2;\n +\+ +return m \+ 2;\n$/);
    assert.doesNotMatch(stderr, /Cause:|Attempt|Ollama/);
    assert.equal(hashTree(root), before);
  });

  it('gives the commit that broke a named test as JSON', async () => {
    const cwd = makeGreenProject();
    writeFiles(cwd, { 'fee.js': feeSource('return n - 2;') });
    commit(cwd);
    const { exitCode, stdout } = await runCli(['diagnose', '--json', '--test', 'adds the fee'], { cwd });
    const { outcome, diagnosis } = JSON.parse(stdout);
    const { kind, path, line, commit: hash } = diagnosis.cause;

    assert.deepEqual([exitCode, outcome], [1, 'not-fixed']);
    assert.deepEqual([kind, path, line, hash], ['commit', 'fee.js', 2, git(cwd, 'rev-parse', 'HEAD').trim()]);
  });

  it('exits with 0, and has no diagnosis, when the tests are green', async () => {
    const { exitCode, stdout } = await runCli(['diagnose', '--json'], { cwd: makeGreenProject() });
    const { outcome, diagnosis } = JSON.parse(stdout);
    assert.deepEqual([exitCode, outcome, diagnosis], [0, 'already-green', null]);
  });

  it('gives null for all that is not known', () => {
    const diagnosis = { summary: 'S', error: { text: 'T' }, cause: { kind: 'unknown', message: 'M' } };
    assert.deepEqual(diagnoseJson({ message: '', diagnosis }, 'make test').diagnosis, {
      summary: 'S',
      error: { path: null, line: null, text: 'T' },
      cause: { kind: 'unknown', path: null, line: null, commit: null, message: 'M', change: null },
    });
  });
});
