import assert from 'node:assert/strict';
import { tellTests } from '../../src/runners/test-files/test-files.js';
import { isTestPath } from '../../src/runners/test-paths.js';
import { verify } from '../../src/sandbox/verify.js';
import { block, fix } from '../fix/fixture.js';
import { makeVenv } from '../support/python.js';
import { git, makeRepository, writeFiles } from '../support/repository.js';

const pyTest = (...imports: string[]) => `${imports.join('\n')}\n\ndef test_it():\n    assert bucket(3) == 5\n`;
const jsTest = (...paths: string[]) =>
  `${paths.map((path) => `require('${path}');\n`).join('')}test('it', () => {});\n`;
const py = 'def bucket(n):\n    return n - 2\n';
const js = 'exports.bucket = (n) => n - 2;\n';
const goTest = 'package p\n\nimport "testing"\n\nfunc TestIt(t *testing.T) { Bucket(); seed() }\n';

/** The last file is the one that the run collected, and it is red. `source` lists what a test's name does not protect. */
const cases: [title: string, files: Record<string, string>, source: string[]][] = [
  [
    'a module and a package that the product imports',
    {
      'src/shop/__init__.py': 'from . import ab_test\nfrom spec.parse import parse\n',
      'src/shop/ab_test.py': 'class ABTest:\n    def test_group(self):\n        return 1\n',
      'src/spec/__init__.py': '',
      'src/spec/parse.py': 'from .words import words\n',
      'src/spec/words.py': py,
      'src/spec/unused.py': py,
      'tests/test_shop.py': pyTest('import shop'),
    },
    ['src/shop/ab_test.py', 'src/spec/__init__.py', 'src/spec/parse.py', 'src/spec/words.py'],
  ],
  [
    'what lies with the tests, or holds some, whoever imports it',
    {
      'app.py': 'import tests.cases, other_test, conftest\n',
      'conftest.py': py,
      'other_test.py': pyTest(),
      'tests/cases.py': py,
      'tests/test_app.py': pyTest('import app'),
    },
    [],
  ],
  [
    'helpers that only code beside the product imports',
    {
      'test_data.py': py,
      'runtests.py': 'import test_data\n',
      'scripts/seed.py': 'import test_data\n',
      'docs/conf.py': 'import test_data\n',
      'testing/kit.py': 'import test_data\n',
      'kit.py': 'import pytest\nimport test_data\n',
      'app.py': 'import os as test_data  # not test_data\n\nif __name__ == "__main__":\n    import test_data\n',
      'test_app.py': pyTest('import app, test_data'),
    },
    [],
  ],
  [
    "another's package of the same name",
    {
      'shop/__init__.py': 'import spec\n',
      'shop/spec/cases.py': py,
      'shop/spec/__init__.py': '',
      'src/app.js': "require('react-dom/test-utils');\n// require('./test-utils');\n",
      'src/test-utils.js': js,
      'test_shop.py': pyTest('import shop'),
    },
    [],
  ],
  [
    'the subject of its own red test',
    { 'other.py': py, 'ab_test.py': py, 'tests/test_ab.py': pyTest('from ab_test import (\n    bucket,\n)') },
    ['ab_test.py'],
  ],
  [
    'such a subject within a package',
    { 'shop/__init__.py': py, 'shop/ab_test.py': py, 'shop/test_ab.py': pyTest('from shop import ab_test') },
    ['shop/ab_test.py'],
  ],
  [
    'a helper of a test that gets its subject as a fixture',
    {
      'price.py': py,
      'conftest.py': 'import price\n',
      'fee_test.py': py,
      'test_fee.py': pyTest('import fee_test').replace('()', '(price)'),
    },
    [],
  ],
  [
    'a helper of a test that imports its subject late, by a search path',
    { 'app/price.py': py, 'fee_test.py': py, 'test_fee.py': `${pyTest('import fee_test')}    import price\n` },
    [],
  ],
  [
    'a package that is all the product',
    { 'spec/__init__.py': 'from .parse import bucket\n', 'spec/parse.py': py, 'test_it.py': pyTest('import spec') },
    ['spec/__init__.py', 'spec/parse.py'],
  ],
  [
    'a shipped toolkit for tests, for its own test alone',
    {
      'web/__init__.py': 'version = 1\n',
      'web/http.py': py,
      'web/test/__init__.py': '',
      'web/test/client.py': py,
      'web/test/cases.py': 'def test_tags():\n    assert 1\n',
      'tests/test_client/tests.py': pyTest('import web.http, web.test.client, web.test.cases'),
    },
    ['web/test/__init__.py', 'web/test/client.py'],
  ],
  [
    'a helper named after the test, beside the real subject',
    { 'price.py': py, 'fee_test.py': py, 'spec/fee.py': py, 'test_fee.py': pyTest('import price, fee_test, spec.fee') },
    [],
  ],
  [
    'a helper of a test that reaches its subject another way',
    { 'api.py': py, 'api_test.py': py, 'test_api.py': pyTest('import api_test') },
    [],
  ],
  [
    'a helper that asserts',
    { 'fee_test.py': 'def check(n):\n    assert n\n', 'test_fee.py': pyTest('import fee_test') },
    [],
  ],
  [
    'a helper of a test that starts a program',
    { 'cli_test.py': py, 'test_cli.py': pyTest('import subprocess, cli_test') },
    [],
  ],
  ['data that is all a test imports', { 'test_vectors.py': py, 'test_cli.py': pyTest('import test_vectors') }, []],
  [
    'JavaScript that the product imports or the package offers',
    {
      'package.json': '{ "exports": { "./test-utils": { "import": "./dist/test-utils.js" } } }',
      'src/test-utils.ts': js,
      'src/app.ts':
        "import {\n  seal,\n} from '@/e2e/cipher.js';\nimport './helpers';\nimport type { A } from './test-types';\n",
      'src/helpers.ts': "export * from './api.spec';\n",
      'src/api.spec.ts': js,
      'src/test-types.ts': js,
      'src/e2e/cipher.ts': js,
      'src/e2e/cipher.test.ts': jsTest('./cipher'),
    },
    ['src/test-utils.ts', 'src/api.spec.ts', 'src/e2e/cipher.ts'],
  ],
  [
    'JavaScript that only tests, stories and their setup use',
    {
      'package.json': '{ "private": true, "main": "src/test-utils.js" }',
      'jest.config.js': "require('./src/test-utils');\n",
      'src/app.js': "require('./__fixtures__/user');\nif (process.env.NODE_ENV === 'test') require('./test-utils');\n",
      'src/app.stories.js': "require('./test-utils');\n",
      'src/mocks/server.js': "require('../test-utils');\n",
      'src/test-utils.js': js,
      'src/__fixtures__/user.js': js,
      'src/app.test.js': jsTest('./app', './test-utils'),
    },
    [],
  ],
  [
    'Go that the product uses',
    {
      'go.mod': 'module example.com/shop\n',
      'shop.go':
        'package p\n\nimport (\n\t"example.com/shop/spec"\n\t"example.org/e2e"\n)\n\nvar a = spec.Parse(Plan{}, e2e.Start)\n',
      'spec/parse.go': 'package spec\n\nfunc Parse() {}\n',
      'e2e/start.go': 'package e2e\n\nfunc Start() {}\n',
      'test_plan.go': 'package p\n\ntype Plan struct{}\n',
      'test_seed.go': 'package p\n\nfunc seed() {}\n',
      'plan_test.go': 'package p\n\nfunc (p Plan) Parse() {}\n',
      'shop_test.go': goTest,
    },
    ['spec/parse.go', 'test_plan.go'],
  ],
  [
    'Rust that is built without its tests too',
    {
      'src/lib.rs': 'pub mod ab_test;\nmod spec;\nmod test;\n#[cfg(test)]\n/// Shared.\nmod test_util;\n',
      'src/ab_test.rs': 'pub fn bucket() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn it() {}\n}\n',
      'src/spec/mod.rs': 'mod parse;\n#[cfg(test)]\nmod cases;\n',
      'src/spec/parse.rs': '',
      'src/spec/cases.rs': '',
      'src/test.rs': '#[test]\nfn it() {}\n',
      'src/test_util.rs': '',
      'tests/common/mod.rs': '',
      'tests/shop.rs': 'mod common;\n#[test]\nfn it() {}\n',
    },
    ['src/ab_test.rs', 'src/spec/mod.rs', 'src/spec/parse.rs'],
  ],
];

describe('telling tests from source', () => {
  for (const [title, texts, source] of cases) {
    it(`${source.length > 0 ? 'opens' : 'protects'} ${title}`, async () => {
      const files = Object.keys(texts);
      const tests = [{ id: 'it', name: 'it', file: files.at(-1), status: 'failed' }];
      const read = async (file) => Buffer.from(texts[file] ?? '');
      const isTest = await tellTests({ files, read }, { evidence: 'per-test', tests, loadErrors: [] }, []);
      assert.deepEqual(
        files.filter((file) => isTestPath(file) && !isTest(file)),
        source,
      );
    });
  }

  it('protects the folder of tests that have neither a usual name nor a grammar', async () => {
    const files = ['lib/Num.pm', 't/lib/Check.pm', 't/even.t', 'top.t'];
    const tests = files.slice(2).map((file) => ({ id: file, name: 'even', file, status: 'failed' }));
    const read = async () => Buffer.alloc(0);
    const isTest = await tellTests({ files, read }, { evidence: 'per-test', tests, loadErrors: [] }, []);
    assert.deepEqual(files.filter(isTest), files.slice(1));
  });
});

describe('source with the name of a test, under a real runner', () => {
  const nodeProject = {
    'package.json': '{ "scripts": { "test": "node --test" } }',
    'index.js': "module.exports = require('./test-utils');\n",
    'test-utils.js': js,
    'test-cases.js': 'exports.expected = 5;\n',
    'index.test.js':
      "const { bucket } = require('./index');\nconst { expected } = require('./test-cases');\n" +
      "require('node:test')('bucket', () => require('node:assert').equal(bucket(3), expected));\n",
  };

  it('is repaired although node:test starts it, while the helper beside it is refused', async () => {
    const chat = [`test-cases.js\n${block('exports.expected = 1;')}`, `test-utils.js\n${block(js.replace('-', '+'))}`];
    const { results, patched } = await fix({ root: makeRepository(nodeProject), chat });
    assert.equal(results[0], 'refused');
    assert.deepEqual(patched(), { 'test-utils.js': js.replace('-', '+') });
  });

  it('is repaired where only its own pytest file imports it', async () => {
    const root = makeRepository({
      '.gitignore': '.venv/\n',
      'pytest.ini': '[pytest]\npythonpath = .\n',
      'ab_test.py': py,
      'tests/test_ab.py': pyTest('from ab_test import bucket'),
    });
    makeVenv(root);
    const { patched } = await fix({ root, chat: [block(py.replace('-', '+'), 'python')] });
    assert.deepEqual(patched(), { 'ab_test.py': py.replace('-', '+') });
  });

  it('is source to verify, and a patch cannot make source of a helper by importing it', async () => {
    const folder = makeRepository(nodeProject);
    const doubtsAbout = async (files) => {
      writeFiles(folder, files);
      const patch = Buffer.from(`${git(folder, 'diff').trimEnd()}\n`);
      git(folder, 'reset', '-q', '--hard');
      const { doubts, tests } = await verify({ folder, patch }, { cancel: new AbortController().signal });
      assert.equal(tests.failed, 0);
      return doubts.map(({ kind }) => kind);
    };
    assert.deepEqual(await doubtsAbout({ 'test-utils.js': js.replace('-', '+') }), []);
    const importing = `require('./test-cases');\n${nodeProject['index.js']}`;
    assert.deepEqual(await doubtsAbout({ 'index.js': importing, 'test-cases.js': 'exports.expected = 1;\n' }), [
      'edits-test',
    ]);
  });
});
