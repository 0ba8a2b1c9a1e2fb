import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { planTests } from '../../src/runners/plan/plan.js';
import { makeVenv } from '../support/python.js';
import { makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { toolFolder } from '../support/toolchains.js';
import { packageJson } from './project.js';

function planOf(files: Record<string, string>, request = {}) {
  const root = makeRepository({ '.gitignore': 'dist/\n.venv/\n', ...files });
  return planTests({ root, config: {}, ...request, folder: path.join(root, request.folder ?? '.') });
}

describe('reading a test script', () => {
  const cases: [string, Record<string, string>, string, string | undefined, string[]][] = [
    ['a plain runner', { test: 'jest' }, 'npm test', 'jest', []],
    ['nested scripts', { test: 'npm run -s unit -- --ci', unit: 'yarn inner', inner: 'jest' }, 'npm test', 'jest', []],
    ['wrappers', { test: 'cross-env A=1 nyc --reporter=text mocha' }, 'npm test', 'mocha', []],
    [
      'a runner given to node',
      { test: 'node --experimental-vm-modules node_modules/jest/bin/jest.js' },
      'npm test',
      'jest',
      [],
    ],
    [
      'lint, types and an audit',
      { pretest: 'eslint . && npm audit', test: 'vitest && npm run types', types: 'tsc --noEmit' },
      'vitest && tsc --noEmit',
      'vitest',
      ['npx --no -- eslint .'],
    ],
    [
      'a build, which stays',
      { test: 'run-s lint build:* unit', lint: 'node check.js', 'build:a': 'babel src -d lib', unit: 'mocha' },
      'babel src -d lib && mocha',
      'mocha',
      ['node check.js'],
    ],
    [
      'lint that needs a shell',
      { test: 'npm run lint && ava', lint: 'eslint $(git ls-files)' },
      'ava',
      undefined,
      ['npm run lint'],
    ],
    ['a check that is the only test', { test: 'tsc --noEmit' }, 'npm test', undefined, []],
    ['a script that calls itself', { test: 'npm test' }, 'npm test', undefined, []],
  ];
  for (const [title, scripts, command, runner, checks] of cases) {
    it(title, async () => {
      const plan = await planOf({ 'package.json': `\uFEFF${packageJson(scripts)}` });
      assert.deepEqual(
        [plan.command, plan.runner, plan.checks.map((check) => check.command)],
        [command, runner, checks],
      );
      assert.equal(plan.fullCommand ?? plan.command, 'npm test');
    });
  }

  it('keeps every step of a command that the user chose, and lets a flag beat the configuration', async () => {
    const files = { 'package.json': packageJson({ test: 'eslint . && jest' }) };
    const configured = await planOf(files, { config: { testCommand: 'npm test' } });
    assert.deepEqual(
      configured.steps.map((step) => step.text),
      ['eslint .', 'jest'],
    );
    assert.deepEqual([configured.source, configured.checks], ['configured', []]);
    const given = await planOf(files, { config: { testCommand: 'npm test' }, command: 'poetry run pytest -x' });
    assert.deepEqual([given.source, given.command, given.runner], ['given', 'poetry run pytest -x', 'pytest']);
  });

  it('leaves a script to the package manager where that gives it settings', async () => {
    const plan = await planOf({ 'package.json': packageJson({ test: 'jest' }), '.pnp.cjs': '', 'yarn.lock': '' });
    assert.deepEqual(
      plan.steps.map((step) => step.text),
      ['yarn test'],
    );
  });

  it('adds the build when the tests import its ignored output, and not otherwise', async () => {
    const files = { 'package.json': packageJson({ build: 'node build.js', test: 'node --test' }), 'src/a.js': '' };
    assert.equal(
      (await planOf({ ...files, 'a.test.js': "require('./dist/a')" })).command,
      'node build.js && node --test',
    );
    assert.equal((await planOf({ ...files, 'a.test.js': "require('./src/a')" })).command, 'npm test');
  });
});

describe('detecting the tests', () => {
  const goModule = { 'go.mod': 'module a\n', 'a_test.go': '' };
  const cases: [string, Record<string, string>, string][] = [
    ['pnpm', { 'package.json': packageJson({ test: 'jest' }), 'pnpm-lock.yaml': '' }, 'pnpm test'],
    ['Yarn', { 'package.json': packageJson({ test: 'jest' }, { packageManager: 'yarn@4.1.0' }) }, 'yarn test'],
    [
      'a runner without a script',
      {
        'package.json': packageJson(
          { test: 'echo "Error: no test specified" && exit 1' },
          { devDependencies: { vitest: '3' } },
        ),
      },
      'npx --no vitest run',
    ],
    ['node:test without a package', { 'a.test.js': "require('node:test')" }, 'node --test'],
    [
      'node:test in files that Node would miss',
      { 'tests/a b.js': "require('node:test')" },
      "node --test 'tests/a b.js'",
    ],
    [
      'a Go workspace',
      { 'go.work': 'use (\n\t./a\n\t// ./b\n)\n', 'a/go.mod': '', 'b/go.mod': '', 'a/a_test.go': '' },
      'go test ./a/...',
    ],
    ['a cargo workspace', { 'Cargo.toml': '[package]\n[workspace]\nmembers = ["a"]\n' }, 'cargo test --workspace'],
    [
      'the main language of a mixed project',
      { ...goModule, 'package.json': packageJson({ test: 'jest' }) },
      'go test ./...',
    ],
  ];
  for (const [title, files, command] of cases)
    it(title, async () => assert.equal((await planOf(files)).command, command));

  const monorepo = {
    'packages/a/package.json': packageJson({ test: 'jest' }, { name: 'a' }),
    'packages/a/src/a.js': '',
    'packages/b/package.json': packageJson({ test: 'mocha' }, { name: 'b' }),
    'examples/c/package.json': packageJson({ test: 'vitest' }, { name: 'c' }),
  };

  it('finds the package of a named file, or of the folder', async () => {
    assert.equal((await planOf(monorepo, { near: ['packages/a/src/a.js'] })).cwd, 'packages/a');
    assert.equal((await planOf(monorepo, { folder: 'packages/a/src' })).cwd, 'packages/a');
  });

  it('takes every package when the root has no tests, examples aside', async () => {
    assert.equal((await planOf(monorepo)).command, 'cd packages/a && jest && cd ../b && mocha');
  });

  it("follows a root script into the workspace's packages", async () => {
    const stepsOf = async (test: string) => {
      const plan = await planOf({ ...monorepo, 'package.json': packageJson({ test }, { workspaces: ['packages/*'] }) });
      return plan.steps.map((step) => `${step.cwd}: ${step.text}`);
    };
    for (const test of ['npm test -w b', 'pnpm --filter b test', 'yarn workspace b test']) {
      assert.deepEqual(await stepsOf(test), ['packages/b: mocha']);
    }
    assert.deepEqual(await stepsOf('pnpm -r test'), ['packages/a: jest', 'packages/b: mocha']);
  });

  it('says what to do when there are none, or when package.json is broken', async () => {
    await assert.rejects(planOf({ 'a.txt': '' }), {
      code: 'no-test-command',
      message: /No tests were found/,
      remedies: [{ goal: 'To give the test command', control: 'test-command' }],
    });
    await assert.rejects(planOf({ 'package.json': '{,' }), { code: 'no-test-command', message: /not valid JSON/ });
  });
});

describe("finding the project's Python", () => {
  const files = { 'pyproject.toml': '', 'tests/test_a.py': 'def test_a():\n    pass\n' };
  const saved = { ...process.env };
  let outside: string;
  before(() => (outside = makeVenv(makeFolder()).python));
  afterEach(() => Object.assign(process.env, { PATH: saved.PATH, HOME: saved.HOME }));

  it('takes a venv of any name, unless the editor or the command names another', async () => {
    const root = makeRepository({ ...files, '.gitignore': 'my env/\n' });
    execFileSync('python3', ['-m', 'venv', '--without-pip', 'my env'], { cwd: root });
    const plan = (request = {}) => planTests({ root, folder: root, config: {}, ...request });
    assert.equal((await plan()).command, "'my env/bin/python' -m pytest");
    assert.equal((await plan({ python: outside })).python, outside);
    assert.equal((await plan({ command: `${path.dirname(outside)}/pytest -q` })).python, outside);
  });

  it('asks Poetry', async () => {
    const tools = makeFolder();
    const answer = `#!/bin/sh\n[ "$*" = "env info --path" ] && echo ${path.join(outside, '../..')}\n`;
    fs.writeFileSync(path.join(tools, 'poetry'), answer, { mode: 0o755 });
    process.env.PATH = tools + path.delimiter + saved.PATH;
    assert.equal((await planOf({ ...files, 'poetry.lock': '' })).python, outside);
  });

  it('finds the conda environment that environment.yml names', async () => {
    process.env.HOME = makeFolder();
    writeFiles(process.env.HOME, { '.conda/environments.txt': `/nowhere/base\n${path.join(outside, '../..')}\n` });
    assert.equal((await planOf({ ...files, 'environment.yml': 'name: .venv\n' })).python, outside);
  });

  it('leaves a missing environment to uv', async () => {
    process.env.PATH = toolFolder('uv') + path.delimiter + saved.PATH;
    assert.equal((await planOf({ ...files, 'uv.lock': '' })).command, 'uv run python -m pytest');
  });

  it('puts a src folder on the path when its package is not installed', async () => {
    const plan = await planOf({ ...files, 'src/shop/__init__.py': '' }, { python: outside });
    assert.equal(plan.command, `PYTHONPATH=src ${outside} -m pytest`);
  });
});

describe('detecting a Makefile', () => {
  const cases: [string, Record<string, string>, string][] = [
    ['its test target', { Makefile: 'check:\n\tlint\ntest: build # A=1\n\t./run\n' }, 'make test'],
    ['a target among several', { GNUmakefile: '\uFEFFall \\\r\n  check:: ; A=1 ./run\r\n' }, 'make check'],
    ['only where no runner is found', { Makefile: 'test:\n', 'Cargo.toml': '' }, 'cargo test'],
  ];
  for (const [title, files, command] of cases) {
    it(`takes ${title}`, async () => {
      const plan = await planOf({ ...files, 'src/a.c': '' }, { folder: 'src' });
      assert.deepEqual([plan.command, plan.cwd], [command, '.']);
    });
  }

  it('takes no variable, comment or recipe for a target', async () => {
    const Makefile = '.PHONY: test\ntest := 1\n# test:\nunit-test:\n\techo test: done\ncheck: A = 1\n';
    await assert.rejects(planOf({ Makefile }), /No tests were found/);
  });
});
