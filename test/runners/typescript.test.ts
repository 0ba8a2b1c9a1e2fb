import assert from 'node:assert/strict';
import { isGreen } from '../../src/runners/test-run.js';
import { installNodePackages } from '../support/toolchains.js';
import { jestPackages } from './fixtures.js';
import { closeProjects, failed, openProject, packageJson, runOnce } from './project.js';

// The types make the lines of the compiled code differ from these.
const source = `interface Order {
  amount: number;
}

export function fee(order: Order): number {
  if (order.amount > 0) throw new RangeError('boom');
  return order.amount + 2;
}

export function unused(): number {
  return 0;
}
`;

const testOf = (header: string, from: string) => `${header}
import { fee } from '${from}';

type Unused = never;

it('adds two', () => {
  if (fee({ amount: 3 }) !== 5) throw new Error('wrong');
});
`;

const compilerOptions = {
  target: 'es2022',
  module: 'commonjs',
  strict: true,
  skipLibCheck: true,
  types: [],
  lib: ['es2022'],
};
const aliases = { baseUrl: '.', paths: { '@/*': ['src/*'] } };
const declared = 'declare const it: (name: string, body: () => void) => void;';

const cases = [
  {
    title: 'vitest, with a path alias',
    packages: ['vitest@3'],
    files: {
      'package.json': packageJson({ test: 'vitest run' }),
      'vitest.config.mjs': "export default { resolve: { alias: { '@': import.meta.dirname + '/src' } } };",
      'test/fee.test.ts': testOf("import { it } from 'vitest';", '@/fee'),
    },
  },
  {
    title: 'ts-jest, with a path alias',
    packages: jestPackages,
    files: {
      'package.json': packageJson(
        { test: 'jest' },
        { jest: { preset: 'ts-jest', moduleNameMapper: { '^@/(.*)': '<rootDir>/src/$1' } } },
      ),
      'tsconfig.json': JSON.stringify({ compilerOptions: { ...compilerOptions, ...aliases, esModuleInterop: true } }),
      'test/fee.test.ts': testOf(declared, '@/fee'),
    },
  },
  {
    title: 'tsc and then node:test, with no source maps of its own',
    packages: jestPackages,
    files: {
      'package.json': packageJson({ build: 'tsc', test: 'node --test dist/test/' }),
      'tsconfig.json': JSON.stringify({ compilerOptions: { ...compilerOptions, outDir: 'dist' } }),
      'test/fee.test.ts': testOf("declare const require: any; const { it } = require('node:test');", '../src/fee'),
    },
  },
];

describe('TypeScript', () => {
  afterEach(closeProjects);

  for (const { title, packages, files } of cases) {
    it(`leads back to the .ts lines under ${title}`, async () => {
      const install = (root: string) => installNodePackages(root, ...packages);
      const project = await openProject({ ...files, 'src/fee.ts': source }, { install });
      const baseline = await project.run({ coverage: true });
      const only = failed(baseline);
      assert.deepEqual(
        only.map(({ file, line }) => [file, line]),
        [['test/fee.test.ts', 6]],
        baseline.output,
      );
      assert.match(only[0].failure!, /boom[^]*[( ]src\/fee\.ts:6\b[^]*[( ]test\/fee\.test\.ts:7\b/);
      const lines = baseline.executed?.all.get('src/fee.ts');
      assert.deepEqual([lines?.has(6), lines?.has(11)], [true, false]);
      assert.ok(isGreen(await project.run({ only, changes: project.edit('src/fee.ts', '> 0', '< 0') })));
    });
  }
});

describe('a build before the tests', () => {
  afterEach(closeProjects);
  const test = (body: string) => `require('node:test')('a', () => { ${body} });`;
  const files = {
    'package.json': packageJson({ pretest: 'npm run build', build: 'node build.js', test: 'node --test' }),
    'build.js': "console.log('building'); require('node:fs').cpSync('src', 'dist', { recursive: true });",
    'src/fee.js': 'exports.fee = 1;',
    'test/built.js': test("require('../dist/fee');"),
    'test/reading.js': test("require('../src/fee'); require('node:fs').readFileSync('dist/fee.js');"),
    'test/source.js': test("require('../src/fee');"),
  };

  it('is left out of a run of named tests that do not need it', async () => {
    const project = await openProject(files);
    const built: Record<string, boolean> = {};
    for (const one of (await project.run()).tests) {
      const run = await project.run({ only: [one] });
      assert.ok(isGreen(run), run.output);
      built[one.file!] = run.output.includes('building');
    }
    assert.deepEqual(built, { 'test/built.js': true, 'test/reading.js': true, 'test/source.js': false });
  });

  it('is a load error when it fails', async () => {
    const run = await runOnce({ ...files, 'build.js': "throw new Error('boom');" });
    assert.deepEqual([run.tests, run.problem], [[], undefined]);
    assert.match(run.loadErrors[0].message, /boom/);
  });
});
