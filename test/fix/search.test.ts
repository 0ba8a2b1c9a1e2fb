import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { conclude } from '../../src/fix/ending.js';
import { withRepair } from '../../src/fix/repair.js';
import { readProblem } from '../../src/fix/problem.js';
import { search } from '../../src/fix/search/search.js';
import { Turns } from '../../src/fix/search/turns.js';
import { makeFolder, makeRepository } from '../support/repository.js';
import { feeProject, feeSource, nodeTests } from './fixture.js';

/** A proposer that the product has never heard of. It yields one of these sets of files a turn. */
function proposerOf(name: string, files: Record<string, string | null>[], policy = {}) {
  const start = () => {
    const left = [...files];
    return async function* () {
      for (const texts of left.splice(0, 1)) yield { texts: new Map(Object.entries(texts)) };
    };
  };
  return { name, activity: 'guessing', method: 'a guess', rank: 0, turnMs: 1000, patienceMs: 30_000, start, ...policy };
}

async function searchWith(proposers, { files = {}, front = {} } = {}) {
  const folder = makeRepository({ ...feeProject, ...files });
  const result = await withRepair(
    { folder },
    { report() {}, cancel: new AbortController().signal, ...front },
    async (repair) => {
      const problem = await readProblem(repair);
      return conclude(problem, await search(problem, new Turns(repair, proposers)));
    },
  );
  return { ...result, folder, course: result.attempts.map(({ proposer, result }) => `${proposer} ${result}`) };
}

describe('the search', () => {
  it('proves a candidate that creates and removes files, and drops those that it does not need', async () => {
    const files = {
      'fee.js': `module.exports = require('./rates');\n`,
      'rates.js': feeSource,
      'notes.txt': 'Keep me.\n',
    };
    const created = feeSource.replace('n - 2', 'n + 2');
    // Node takes rates.js before rates/index.js, so both changes are needed.
    const move = { 'rates.js': null, 'rates/index.js': created, 'notes.txt': null, 'spare.js': 'exports.spare = 1;\n' };
    const { outcome, message, proposals, folder } = await searchWith([proposerOf('move', [move])], { files });
    assert.equal(outcome, 'fixed', message);
    execFileSync('git', ['apply'], { cwd: folder, input: proposals[0].patch });
    const status = execFileSync('git', ['status', '--short', '-uall'], { cwd: folder }).toString();
    assert.equal(status, ' D rates.js\n?? rates/index.js\n');
    assert.equal(fs.readFileSync(path.join(folder, 'rates/index.js'), 'utf8'), created);
  });

  it('refuses to create a file outside the source, or to remove a test', async () => {
    const paths = [
      '../out.js',
      '/out.js',
      '.git/hooks/pre-commit',
      'fee.js/in.js',
      'FEE.js',
      'conftest.py',
      'build/a.js',
    ];
    const candidates = [
      ...paths.map((file) => ({ [file]: 'x = 1\n' })),
      { x: '', 'x/y.js': '' },
      { 'fee.test.js': null },
    ];
    const { course, message } = await searchWith([proposerOf('stray', candidates)], {
      files: { '.gitignore': 'build/\n' },
    });
    assert.match(message, /point at the faulty code, or to let a model propose/);
    assert.deepEqual(course, Array(candidates.length).fill('stray refused'));
  });

  it('gives a patch that timed out another try with each longer patience, and no more', async () => {
    const gate = path.join(makeFolder(), 'open');
    const waiting = `const fs = require('node:fs');\nconst gate = ${JSON.stringify(gate)};\n${feeSource}`;
    const slow = { 'fee.js': waiting.replace('return n - 2', 'while (!fs.existsSync(gate));\n  return n + 2') };
    const hasty = proposerOf('hasty', [slow, slow], { patienceMs: 100 });
    const patient = proposerOf('patient', [slow], { patienceMs: 200, lastPatienceMs: 30_000 });
    const front = {
      granted: [{ kind: 'folder', target: path.dirname(gate) }],
      report: ({ attempt }) => attempt?.result === 'repeat' && fs.writeFileSync(gate, ''),
    };
    const { course, outcome } = await searchWith([hasty, patient], { files: { 'fee.js': waiting }, front });
    assert.deepEqual(course, ['hasty timed-out', 'patient timed-out', 'hasty repeat', 'patient passed']);
    assert.equal(outcome, 'fixed');
  });

  it('holds every later candidate to a red test that an earlier one brought to light', async () => {
    const tests = [
      `test('first', () => assert.ok(fee(3) >= 5));`,
      `if (fee(0) === 3) test('hidden', () => assert.strictEqual(label(), 'FEE'));`,
    ];
    const files = { 'fee.test.js': nodeTests(...tests) };
    const [revealing, hiding] = ['n + 3', 'n + 2'].map((sum) => ({ 'fee.js': feeSource.replace('n - 2', sum) }));
    const proposers = [proposerOf('early', [revealing]), proposerOf('late', [hiding])];
    const { outcome, attempts } = await searchWith(proposers, { files });
    assert.deepEqual([outcome, attempts[1].detail], ['not-fixed', 'Did not run: hidden']);
  });

  it('does not build on a patch that turns more targets green, and one of them red again', async () => {
    const tests = [1, 2, 3, 4].map((n) => `test('fee of ${n}', () => assert.strictEqual(fee(${n}), ${n + 2}));`);
    const files = { 'fee.test.js': nodeTests(...tests) };
    const steps = ['n % 4 ? -1 : n + 2', 'n > 1 && n % 4 ? n + 2 : -1'];
    const [one, others] = steps.map((sum) => ({ 'fee.js': feeSource.replace('n - 2', sum) }));
    const start = ({ codebase }) => proposerOf('stepping', [codebase.kept.size === 0 ? one : others]).start();
    const { course } = await searchWith([proposerOf('stepping', [], { start })], { files });
    assert.deepEqual(course, ['stepping partial', 'stepping still-red']);
  });

  it('gives up on an endless loop after its last try', async () => {
    const endless = { 'fee.js': feeSource.replace('return n - 2', 'while (n);\n  return n + 2') };
    const { course } = await searchWith([proposerOf('guess', [endless], { patienceMs: 100, lastPatienceMs: 200 })]);
    assert.deepEqual(course, ['guess timed-out', 'guess timed-out']);
  });
});
