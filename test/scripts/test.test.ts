import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { run } from '../../scripts/lab/programs.mjs';
import { planJobs } from '../../scripts/suites/jobs.mjs';
import { copyCheckout } from '../support/lab-checkout.js';
import { writeFiles } from '../support/repository.js';

describe('npm test', () => {
  let checkout: string;
  const test = (...args: string[]) => run([process.execPath, 'scripts/test.mjs', ...args], { cwd: checkout });

  before(() => {
    checkout = copyCheckout({ withPackages: true });
    fs.rmSync(path.join(checkout, 'test'), { recursive: true });
    writeFiles(checkout, {
      'esbuild.config.mjs': '',
      'test/support/environment.ts': '',
      'test/support/repository.ts': '',
      'test/green/a.test.ts': `it('one', () => {}); it('two', () => {});`,
      'test/red/a.test.ts': `it('three', () => {}); it('four', () => { throw new Error('9 passing'); });`,
      'test/quitting/a.test.ts': `it('five', () => process.exit(0));`,
    });
  });

  it('adds up the suites, and counts one that quit early as a failure', async () => {
    const { exitCode, output } = await test('green', 'red', 'quitting');
    assert.match(output, /^3 passed, 2 failed$/m);
    assert.equal(exitCode, 1);
  });

  it('ends with the name and the error of each failed test', async () => {
    const { output } = await test('green', 'red');
    assert.match(output, /\nFAILED {2}four\n9 passing\n\n3 passed, 1 failed\n$/);
  });

  it('runs a part of one file', async () => {
    const { exitCode, output } = await test('test/red/a.test.ts', '--grep', 'three');
    assert.match(output, /^1 passed, 0 failed$/m);
    assert.equal(exitCode, 0);
  });

  it('fails when no test ran', async () => {
    const { exitCode, output } = await test('green', '--grep', 'six');
    assert.match(output, /No test ran/);
    assert.equal(exitCode, 2);
  });

  it('lists the suites when it does not know a name', async () => {
    const { exitCode, output } = await test('gren');
    assert.match(output, /"gren" is no suite or test file. The suites are: lint, types, green, quitting, red\./);
    assert.equal(exitCode, 2);
  });

  it('runs every test file once in CI', () => {
    const planned = planJobs([], { realModel: true }).flatMap(({ args }) => args);
    const files = fs.readdirSync(path.join(import.meta.dirname, '..'), { recursive: true, encoding: 'utf8' });
    const isTest = (file: string) => file.endsWith('.test.ts');
    const expected = files.filter(isTest).map((file) => `test/${file.replaceAll(path.sep, '/')}`);
    assert.deepEqual(planned.filter(isTest).sort(), expected.sort());
  });
});
