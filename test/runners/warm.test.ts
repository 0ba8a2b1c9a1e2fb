import assert from 'node:assert/strict';
import { installNodePackages } from '../support/toolchains.js';
import { jestPackages } from './fixtures.js';
import { closeProjects, failed, openProject, packageJson } from './project.js';

const timeoutMs = 110_000;

/** Each run leaves its mark wherever it can, and fails if it meets another's. */
const test = `
it('adds two', () => {
  const marks = [globalThis.mark, process.env.MARK, fs.mark, [].mark, fee.mark];
  globalThis.mark = process.env.MARK = fs.mark = Array.prototype.mark = fee.mark = 'left';
  assert.equal(marks.join(''), '');
  assert.equal(fee(3), 5);
});
`;
const requires = "const assert = require('node:assert'), fs = require('node:fs'), { fee } = require('../src/fee');";
const imports = `import assert from 'node:assert'; import fs from 'node:fs'; import { fee } from '../src/fee.js';`;
const commonJs = { 'src/fee.js': 'exports.fee = (n) => n - 2;', 'test/fee.test.js': requires + test };
const modules = { 'src/fee.js': 'export const fee = (n) => n - 2;', 'test/fee.test.js': imports + test };

const cases = [
  { command: 'jest', packages: jestPackages, files: commonJs, way: 'reused' },
  { command: 'vitest --globals', packages: ['vitest@3'], files: modules, type: 'module', way: 'reused' },
  { command: 'mocha', packages: ['mocha@11'], files: commonJs, way: 'reused' },
  { command: 'mocha', packages: ['mocha@11'], files: modules, type: 'module', way: 'new process' },
  {
    command: 'node --test',
    files: { ...commonJs, 'test/fee.test.js': `const { it } = require('node:test'); ${requires}${test}` },
    way: 'new process',
  },
];

/** Gives a function that tries an edit in a warm process, and tells the outcome and the way. */
async function openWarm({ command, packages, files, type }: Partial<(typeof cases)[number]>) {
  const { run, edit, sandbox } = await openProject(
    { 'package.json': packageJson({ test: command }, { type }), ...files },
    { install: packages && ((root) => installNodePackages(root, ...packages)) },
  );
  const tests = { red: failed(await run()), base: [] };
  return async (from: string, to: string, { file = 'src/fee.js', patienceMs = timeoutMs } = {}) => {
    const { outcome, note } = await sandbox.runWarm({ tests, changes: edit(file, from, to), patienceMs, timeoutMs });
    return note ? `${outcome}, ${note.split(':')[0]}` : outcome;
  };
}

describe('a warm Node.js', () => {
  afterEach(closeProjects);

  for (const { way, ...project } of cases) {
    it(`starts each candidate clean, under ${project.command} with ${project.type ?? 'CommonJS'}`, async () => {
      const attempt = await openWarm(project);
      assert.equal(await attempt('n - 2', 'n * 2'), `failed, ${way}`);
      assert.equal(await attempt('n - 2', 'n + 2'), `passed, ${way}`);
    });
  }

  it('doubts what it does not load again, and outlives an endless loop and a server that is left', async () => {
    const files = { ...commonJs, 'setup.js': 'process.env.RATE = 1;', 'rates.json': '[1]', 'src/idle.js': '1;' };
    const attempt = await openWarm({ command: 'mocha --require setup.js', packages: ['mocha@11'], files });
    assert.equal(await attempt('1', '2', { file: 'setup.js' }), 'unknown, the runner holds a file');
    assert.equal(await attempt('1', '2', { file: 'src/idle.js' }), 'unknown, a file was not loaded anew');
    assert.match(await attempt('1', '2', { file: 'rates.json' }), /^unknown/);
    assert.equal(await attempt('n - 2', '{ for (;;); }', { patienceMs: 0 }), 'timed-out');
    assert.equal(await attempt('n - 2', 'n * 2'), 'failed, new process');
    const listens = "require('node:net').createServer().listen(0, '127.0.0.1').unref()";
    assert.match(await attempt('n - 2', listens), /^failed, reused/);
    assert.equal(await attempt('n - 2', 'n + 2'), 'passed, new process');
  });

  it('runs no text that ts-jest remembers of an earlier candidate', async () => {
    const files = {
      'jest.config.js': "module.exports = { preset: 'ts-jest' };",
      'tsconfig.json': JSON.stringify({ compilerOptions: { types: [], lib: ['es5'], skipLibCheck: true } }),
      'src/rate.ts': 'export const rate: number = 1;',
      'src/fee.ts': "import { rate } from './rate'; export const fee = (n: number) => n + rate;",
      'test/fee.test.ts': `import { fee } from '../src/fee'; declare const it: any, expect: any;
it('adds two', () => expect(fee(3)).toBe(5));`,
    };
    const attempt = await openWarm({ ...cases[0], files });
    assert.equal(await attempt('n +', 'n *', { file: 'src/fee.ts' }), 'failed, reused');
    assert.equal(await attempt('1', '2', { file: 'src/rate.ts' }), 'passed, reused');
  });

  it('keeps no worker of vitest that has loaded a package, and no program that a test has left', async () => {
    const files = {
      ...modules,
      'src/fee.js': "import state from 'picocolors'; export const fee = (n) => (state.runs = (state.runs ?? 0) + 1);",
    };
    const attempt = await openWarm({ ...cases[1], files });
    assert.equal(await attempt('+ 1)', '+ 1) + 4'), 'passed, reused');
    const spawns = "(await import('node:child_process')).spawn(process.execPath, ['-e', 'setTimeout(Date, 9000)']);";
    assert.equal(await attempt('export', `${spawns} export`), 'failed, reused, but a program is left');
  });
});
