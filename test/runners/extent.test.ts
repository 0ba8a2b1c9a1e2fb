import assert from 'node:assert/strict';
import path from 'node:path';
import { measureExtent } from '../../src/runners/plan/extent.js';
import { planTests } from '../../src/runners/plan/plan.js';
import { makeRepository } from '../support/repository.js';
import { packageJson } from './project.js';

async function measure(root: string, command?: string, more = {}) {
  const request = { root, config: {}, command, ...more, folder: path.join(root, more.folder ?? '.') };
  return measureExtent(await planTests(request), request);
}

const python = { 'pytest.ini': '', 'tests/test_a.py': '', 'tests/slow/test_b.py': '' };

describe('the extent of a test command', () => {
  const projects: [string, Record<string, string>, string[], string[]][] = [
    [
      'pytest',
      python,
      ['pytest', 'python -m pytest -q', 'KEY=1 uv run pytest -xvs --tb short', 'pytest tests/', 'pytest -n 4 .'],
      [
        'pytest tests/test_a.py',
        'pytest tests/slow',
        'pytest -k tests',
        'pytest --ignore tests',
        'pytest --collect-only',
        'PYTEST_ADDOPTS=--lf pytest',
        'cd tests/slow && pytest',
        'sh some.sh',
      ],
    ],
    [
      'a package script',
      {
        'package.json': packageJson({ test: 'eslint . && mocha --recursive', unit: 'mocha test/unit' }),
        'test/a.js': '',
        'test/unit/b.js': '',
      },
      ['npm test', 'npm run test', 'npm t', 'npm test -- -R dot', 'npx mocha --recursive --bail'],
      ['npm test -- --grep a', 'npm run unit', 'npx mocha', 'npm test -- test/a.js', 'npx eslint .'],
    ],
    [
      'a script that we cannot read',
      { 'package.json': packageJson({ test: 'ava' }, { config: { port: 1 } }) },
      ['npm run test', 'npm t'],
      ['npm test -- a.js'],
    ],
    [
      'node:test',
      { 'a.test.js': "require('node:test')", 'b.test.js': "require('node:test')" },
      ['node --test', 'node --test --test-reporter spec'],
      ['node --test a.test.js', 'node a.test.js', 'node --test --test-name-pattern=a'],
    ],
    [
      'Go',
      { 'go.mod': 'module shop', 'a_test.go': '', 'b/b_test.go': '' },
      ['go test ./...', 'go test -v -race -count=1 ./...'],
      ['go test', 'go test ./b/...', 'go test -run A ./...', 'go test -short ./...'],
    ],
    [
      'Rust',
      { 'Cargo.toml': '[package]' },
      ['cargo test', 'cargo t -q -- --nocapture'],
      ['cargo test fee', 'cargo test --lib', 'cargo test -- --ignored'],
    ],
    ['a project with no suite that we know', { 'run.sh': '' }, ['sh run.sh', 'jest'], ['sh run.sh -k a', 'jest fee']],
  ];
  for (const [name, files, whole, parts] of projects) {
    it(`tells the whole from a part: ${name}`, async () => {
      const root = makeRepository(files);
      for (const command of [...whole, ...parts]) {
        assert.equal((await measure(root, command)).extent.whole, whole.includes(command), command);
      }
    });
  }

  it('gives a part the suite that it belongs to', async () => {
    const root = makeRepository(python);
    const { extent, suite } = await measure(root, 'pytest tests/test_a.py -k one');
    assert.match(suite!.command, / -m pytest$/);
    assert.deepEqual(extent.suites, (await measure(root)).extent.suites);
    assert.deepEqual((await measure(root, 'pytest -c browser.ini')).extent.suites, []);
  });

  it("takes the settings' command for the suite, unless it picks tests", async () => {
    const root = makeRepository(python);
    assert.equal((await measure(root, 'tox', { suiteCommand: 'tox' })).extent.whole, true);
    assert.equal((await measure(root, 'pytest -k a', { suiteCommand: 'tox' })).suite!.command, 'tox');
    assert.equal((await measure(root, 'pytest -k a', { suiteCommand: 'pytest -k a' })).extent.whole, false);
  });

  it("knows a package's suite as one of the repository's", async () => {
    const manifest = packageJson({ test: 'node --test' });
    const root = makeRepository({ 'a/package.json': manifest, 'b/package.json': manifest });
    const [a, b] = [await measure(root, 'npm t', { folder: 'a' }), await measure(root, 'cd b && npm test')];
    assert.deepEqual([a.extent.folder, a.extent.whole, b.extent.folder, b.extent.whole], ['a', true, 'b', true]);
    assert.deepEqual(a.extent.allSuites, [...a.extent.suites, ...b.extent.suites]);
  });
});
