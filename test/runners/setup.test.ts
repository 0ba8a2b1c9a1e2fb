import assert from 'node:assert/strict';
import path from 'node:path';
import { findProblem } from '../../src/runners/execute/problems.js';
import { makeFolder, writeFiles } from '../support/repository.js';

/** The problem of a run whose one failure is `message`, as a load error or of a test. */
function problemOf(message: string, files: Record<string, string> = {}, isOfTest = false) {
  const root = makeFolder();
  writeFiles(root, { '.venv/pyvenv.cfg': 'version = 3.9.2\n', ...files });
  const python = path.join(root, '.venv/bin/python');
  const plan = { command: 'test', cwd: '.', steps: [{ cwd: '.' }], manifests: Object.keys(files), python };
  const failures = isOfTest
    ? { loadErrors: [], tests: [{ id: 'a', status: 'failed', failure: message }] }
    : { loadErrors: [{ message }], tests: [] };
  return findProblem({ ending: 'exited', exitCode: 1, evidence: 'per-test', output: '', ...failures }, plan, root);
}

describe('what has to be installed or configured', () => {
  const noName = "ImportError: cannot import name 'safe' from 'yaml'";
  const yaml = (requirement: string) => ({
    'requirements.txt': `${requirement}\n`,
    '.venv/lib/python3.9/site-packages/PyYAML-5.4.1.dist-info/RECORD': 'yaml/__init__.py,,\n',
  });
  const noExport = "SyntaxError: The requested module 'uuid' does not provide an export named 'v7'";
  const uuid = (range: string) => ({
    'package.json': JSON.stringify({ dependencies: { uuid: range } }),
    'node_modules/uuid/package.json': '{ "version": "9.0.1" }',
  });
  const unset = `  File "conf.py", line 2, in <module>\n    KEY = os.environ["API_KEY"]\nKeyError: 'API_KEY'`;
  const noColumn = 'django.db.utils.OperationalError: no such column: shop_item.size';
  const noSettings = 'ImproperlyConfigured: Requested setting DEBUG, but settings are not configured.';

  const needed: [RegExp, ...Parameters<typeof problemOf>][] = [
    [/PyYAML 6\.0 or later.* has 5\.4\.1/, noName, yaml('pyyaml>=6.0,<7')],
    [/uuid 10\.0\.0 or later, and 9\.0\.1 is installed\. Run "npm install"/, noExport, uuid('^10.0.0')],
    [
      /Python 3\.10 or later.* is 3\.9/,
      'SyntaxError: invalid syntax',
      { 'pyproject.toml': 'requires-python = ">=3.10"' },
    ],
    [/Node\.js 999 or later/, 'Error [ERR_UNKNOWN_BUILTIN_MODULE]: No such module', { '.nvmrc': 'v999\n' }],
    [/Go 1\.99/, 'go: go.mod requires go >= 1.99 (running go 1.22.1; GOTOOLCHAIN=local)'],
    [/rustc 1\.99/, 'error: rustc 1.80.0 is not supported by the following package:\n  shop@0.1.0 requires rustc 1.99'],
    [/API_KEY is not set/, unset],
    [/API_KEY is not set/, unset, { '.env.example': 'API_KEY=\n' }, true],
    [/SHOP_URL is not set/, 'Error: Missing environment variable: SHOP_URL'],
    [/DJANGO_SETTINGS_MODULE/, noSettings, { 'manage.py': '' }],
    [/makemigrations/, noColumn, {}, true],
    [/cannot reach their database/, 'Error: connect ECONNREFUSED 127.0.0.1:5432', {}, true],
  ];
  for (const [advice, ...run] of needed) {
    it(`is named: ${advice.source}`, () => {
      const problem = problemOf(...run);
      assert.equal(problem?.kind, 'needs-setup');
      assert.match(problem.message, advice);
    });
  }

  const ofCode: [string, ...Parameters<typeof problemOf>][] = [
    ['a name that a newer package has dropped', noName, yaml('pyyaml>=5.1,!=5.3,<7')],
    ['an export that no allowed version has', noExport, uuid('^8.3.0 || ^10.0.0')],
    ['a syntax error on the right Python', 'SyntaxError: x', { 'pyproject.toml': 'requires-python = ">=3.9.5"' }],
    ['a variable that a test may have been meant to set', unset, {}, true],
    ['a column of SQL that was written by hand', `    cursor.execute("select size")\n${noColumn}`, {}, true],
    ['settings that a library reads too early', noSettings],
  ];
  for (const [name, ...run] of ofCode) it(`is not ${name}`, () => assert.equal(problemOf(...run), undefined));
});
