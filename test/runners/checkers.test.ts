import assert from 'node:assert/strict';
import { identified, typeErrorsOf } from '../../src/runners/execute/type-errors.js';
import { planTests } from '../../src/runners/plan/plan.js';
import { makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { packageJson } from './project.js';

function errorsIn(checker: string, output: string, exitCode = 1, root = '/shop') {
  return typeErrorsOf({ checker, cwd: '.' }, { ending: 'exited', exitCode, output }, root);
}

const placesOf = (errors) => errors.map(({ file, line, name }) => `${file}:${line} ${name}`);

describe('reading a checker', () => {
  it('vue-tsc 2', () => {
    const output = `src/A.vue(2,17): error TS2554: Expected 1 arguments, but got 2.
src/link.ts(3,6): error TS2345: Argument of type '{ a: { b: number; }; }' is not assignable to parameter of type '{ a: { b: string; }; }'.
  The types of 'a.b' are incompatible between these types.
    Type 'number' is not assignable to type 'string'.
`;
    const [first, second] = errorsIn('vue-tsc', output, 2);
    assert.deepEqual(placesOf([first]), ['src/A.vue:2 TS2554: Expected 1 arguments, but got 2.']);
    assert.match(second.failure!, /^src\/link\.ts:3:6: TS2345: .*\n.*\n {4}Type 'number' is not assignable/);
  });

  it('tsc with --pretty, but not its complaint about the configuration', () => {
    const output =
      "src/a.ts:3:6 - error TS2304: Cannot find name 'x'.\n\n3 link(x)\n       ~\n\nFound 1 error in src/a.ts:3\n";
    assert.deepEqual(placesOf(errorsIn('tsc', output)), ["src/a.ts:3 TS2304: Cannot find name 'x'."]);
    assert.deepEqual(errorsIn('tsc', "tsconfig.json(1,21): error TS5023: Unknown compiler option 'x'.\n"), []);
  });

  it('pyright 1.1', () => {
    const output = `/shop/pkg/a.py
  /shop/pkg/a.py:3:12 - error: Type "str" is not assignable to return type "int"
  \u00a0\u00a0"str" is not assignable to "int" (reportReturnType)
  /shop/pkg/a.py:4:1 - error: Argument missing for parameter "b" (reportCallIssue)
  /shop/pkg/a.py:5:13 - information: Type of "f" is "(a: int, b: str) -> int"
2 errors, 0 warnings, 1 information
`;
    const errors = errorsIn('pyright', output);
    assert.deepEqual(placesOf(errors), [
      'pkg/a.py:3 Type "str" is not assignable to return type "int"',
      'pkg/a.py:4 Argument missing for parameter "b" (reportCallIssue)',
    ]);
    assert.match(errors[0].failure!, /\n +"str" is not assignable to "int"/);
    assert.deepEqual(errorsIn('pyright', output, 2), [], 'it crashed');
  });

  it('mypy, also where --pretty wraps its lines', () => {
    const output = `pkg/a.py:3:12:3:12: error: Incompatible return value type (got "str", expected
"int")  [return-value]
        return b
               ^
pkg/a.py:4: error: Missing positional argument "b" in call to "f"  [call-arg]
pkg/a.py:5: note: Revealed type is "def (a: int, b: str) -> int"
Found 2 errors in 1 file (checked 1 source file)
`;
    assert.deepEqual(placesOf(errorsIn('mypy', output)), [
      'pkg/a.py:3 Incompatible return value type (got "str", expected "int") [return-value]',
      'pkg/a.py:4 Missing positional argument "b" in call to "f" [call-arg]',
    ]);
  });

  it('keeps the id of an error whose line moves, and of the one that stays of two alike', () => {
    const root = makeFolder();
    const check = (text: string, lines: number[]) => {
      writeFiles(root, { 'a.ts': text });
      return errorsIn('tsc', lines.map((line) => `a.ts(${line},1): error TS2554: Too many.\n`).join(''), 2, root);
    };
    const before = identified(check('f(1, 2)\nf(3, 4)\n', [1, 2]));
    assert.notEqual(before[0].id, before[1].id);
    const [left] = identified(check('// new\nf(1)\nf(3, 4)\n', [3]), before);
    assert.deepEqual([left.id, left.line], [before[1].id, 3]);
  });
});

describe('planning the checkers', () => {
  const script = (test: string, more = {}) => ({ 'package.json': packageJson({ test, ...more }) });
  const python = { 'test_a.py': 'import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n' };
  const cases: [string, Record<string, string>, string | undefined, string[], string[]][] = [
    [
      'in a script that is called',
      script('npm run types && jest', { types: 'vue-tsc -b' }),
      undefined,
      ['jest'],
      ['vue-tsc -b'],
    ],
    [
      'in a given command',
      {},
      'uv run mypy src && python -m pyright && pytest',
      ['pytest'],
      ['uv run mypy src', 'python -m pyright'],
    ],
    ['that builds the tests too', script('tsc && mocha'), undefined, ['tsc', 'mocha'], ['tsc']],
    [
      'that only checks, by its configuration',
      { ...script('node gen.js && tsc -p . && mocha'), 'tsconfig.json': '{ "compilerOptions": { "noEmit": true } }' },
      undefined,
      ['node gen.js', 'mocha'],
      ['node gen.js', 'tsc -p .'],
    ],
    [
      'in the recipes of a Makefile',
      {
        Makefile:
          'GO ?= go\nALL := $(shell $(GO) list ./...)\n.PHONY: test vet\ntest: vet gen.go\n\t@$(GO) test \\\n\t  ./...\nvet:\n\t$(GO) vet $(ALL)\n',
      },
      undefined,
      ['make gen.go', 'go test ./...'],
      ['go vet $(go list ./...)'],
    ],
    [
      'not in one that only make can read',
      { Makefile: 'test:\n\tmypy $(wildcard *.py)\n\tpytest\n' },
      undefined,
      ['make test'],
      [],
    ],
    ['and a Makefile without one stays whole', { Makefile: 'test:\n\tpytest\n' }, undefined, ['make test'], []],
  ];
  for (const [title, files, command, steps, typeSteps] of cases) {
    it(title, async () => {
      const root = makeRepository({ 'README.md': '', ...files });
      const plan = await planTests({ root, folder: root, config: {}, command });
      assert.deepEqual(
        [plan.steps.map(({ text }) => text), plan.typeSteps.map(({ text }) => text)],
        [steps, typeSteps],
      );
    });
  }

  it('in the test target of a Makefile beside a runner that was detected', async () => {
    const root = makeRepository({
      ...python,
      Makefile: '-include .env\ntest:\n\tmypy .\n\tpython -m unittest $(ARGS)\n',
    });
    const plan = await planTests({ root, folder: root, config: {} });
    assert.match(plan.command, /^mypy \. && .*-m (unittest|pytest)/);
    assert.deepEqual([plan.steps.length, plan.typeSteps.map(({ checker }) => checker)], [1, ['mypy']]);
  });
});
