import assert from 'node:assert/strict';
import { countTests, isGreen } from '../../src/runners/test-run.js';
import { makeVenv } from '../support/python.js';
import { installNodePackages, toolFolder } from '../support/toolchains.js';
import { fixtures } from './fixtures.js';
import { closeProjects, failed, openProject, packageJson, runOnce, statuses } from './project.js';

const nodeTest =
  "const { before, describe, it, test } = require('node:test'); const assert = require('node:assert');\n";
const withMocha = {
  install: (root: string) => installNodePackages(root, 'mocha@11'),
  command: 'node_modules/.bin/mocha',
};

describe('a command that hides its runner', () => {
  afterEach(closeProjects);
  const cases = [
    ['pytest', 'make test', 'PYTHONPATH=. python -m pytest -x'],
    ['pytest', 'uv run --no-project pytest', ''],
    ['unittest', 'make test', 'python -m unittest discover -s tests -f'],
    ['node:test', 'make test', 'node --test --test-reporter=dot'],
    ['node:test', 'node --test > log; code=$?; grep -q "^# pass" log && exit $code', ''],
    ['mocha', 'make test', 'node_modules/.bin/mocha'],
    ['go test', 'make test', 'go test $$(go list ./...)'],
    ['cargo test', 'make test', 'cargo test --no-fail-fast'],
  ];
  for (const [runner, command, recipe] of cases) {
    it(`gives the results of ${runner} through ${recipe ? `make: ${recipe}` : command}`, async () => {
      const { files, install, source, target } = fixtures.find((fixture) => fixture.runner === runner)!;
      const config = { testEnv: { PATH: `${toolFolder('uv')}:${process.env.PATH}`, PYTHONPATH: '.' } };
      const project = await openProject(
        { ...files, Makefile: `.PHONY: test\ntest:\n\t${recipe}\n` },
        { install, command, config },
      );
      const baseline = await project.run();
      assert.deepEqual(countTests(baseline.tests), { passed: 2, failed: 1, skipped: 1 }, baseline.output);
      const run = await project.run({ only: failed(baseline), changes: project.edit(source, 'n - 2', 'n + 2') });
      assert.deepEqual([statuses(run), isGreen(run)], [{ [target.id]: 'passed' }, true], run.output);
    });
  }
});

describe('any other command', () => {
  afterEach(closeProjects);

  it('is judged by its exit code, whatever it prints', async () => {
    const project = await openProject({ 'check.sh': 'echo ok; exit 1\n' }, { command: 'sh check.sh' });
    const red = await project.run();
    assert.deepEqual([red.evidence, red.exitCode, red.loadErrors, red.problem], ['exit-code', 1, [], undefined]);
    assert.ok(isGreen(await project.run({ changes: project.edit('check.sh', 'exit 1', 'exit 0') })));
  });

  it('gets no answer to a prompt of the shell', async () => {
    const run = await runOnce({ a: '' }, { command: 'read answer && true' });
    assert.deepEqual([run.exitCode, run.problem], [1, undefined]);
  });

  it('is judged when it prints one very long line', async () => {
    const run = await runOnce({ a: '' }, { command: 'head -c 900000 /dev/zero | tr "\\0" x; exit 1' });
    assert.deepEqual([run.exitCode, run.problem], [1, undefined]);
  });

  const junit = `\uFEFF<?xml version="1.0"?><testsuites><testsuite name="Shop"><testcase classname="Shop" name="007"/>
    <testcase classname="Shop" name="a &amp; b" file="check.sh" line="1" time="0.3"><failure message="1 &lt; 5"><![CDATA[at <fee>]]></failure></testcase>
    <testsuite name="Inner"><testcase name="waits"><skipped/></testcase><testcase name="waits"><error/></testcase></testsuite>
    </testsuite></testsuites>`;
  const junitConfig = { testReport: { format: 'junit' as const, path: 'out/*.xml' } };

  it('gives per-test results through a JUnit report', async () => {
    const files = { 'check.sh': 'mkdir out; cp sample out/a.xml; exit 1\n', sample: junit };
    const run = await runOnce(files, { command: 'sh check.sh', config: junitConfig });
    const inner = { 'Shop > Inner > waits': 'skipped', 'Shop > Inner > waits #2': 'failed' };
    assert.deepEqual(statuses(run), { 'Shop > 007': 'passed', 'Shop > a & b': 'failed', ...inner });
    const [{ file, line, failure }] = failed(run);
    assert.deepEqual([file, line, failure], ['check.sh', 1, '1 < 5\nat <fee>']);
  });

  it('believes no report from before the run, and none that is cut off', async () => {
    const passing = '<testsuite><testcase name="a"/></testsuite>';
    const stale = await runOnce({ 'out/a.xml': passing }, { command: 'true', config: junitConfig });
    assert.match(stale.loadErrors[0].message, /wrote no junit report to out\/\*\.xml/);
    const cut = await runOnce(
      { 'out/x': passing.slice(0, -5) },
      { command: 'cp out/x out/a.xml', config: junitConfig },
    );
    assert.match(cut.loadErrors[0].message, /not valid XML/);
  });

  it('gives per-test results through TAP, on its output or in a file', async () => {
    const tap =
      '# Subtest: fee\n    not ok 1 - adds\n      ---\n      expected: 5\n      duration_ms: 3\n      ...\n    1..1\nnot ok 1 - fee\nok 2 - waits # SKIP\nok 3 - plain\n1..3\n';
    for (const path of [undefined, 'copy.tap']) {
      const command = path ? `cp sample ${path}` : 'cat sample';
      const run = await runOnce({ sample: tap }, { command, config: { testReport: { format: 'tap', path } } });
      assert.deepEqual(statuses(run), { 'fee > adds': 'failed', waits: 'skipped', plain: 'passed' });
      assert.equal(failed(run)[0].failure, 'adds\nexpected: 5');
    }
  });

  it('passes no test of a TAP stream that stops short of its plan', async () => {
    const run = await runOnce(
      { sample: '1..2\nok 1 - a\n' },
      { command: 'cat sample', config: { testReport: { format: 'tap' } } },
    );
    assert.deepEqual([run.tests, isGreen(run)], [[], false]);
  });

  it('holds little memory while a test prints a gigabyte', async () => {
    const script = 'echo "not ok 1 - a"; head -c 1000000000 /dev/zero; printf "\\nok 2 - b\\n1..2\\n"';
    const project = await openProject(
      { 'check.sh': script },
      { command: 'sh check.sh', config: { testReport: { format: 'tap' } } },
    );
    const before = process.resourceUsage().maxRSS;
    assert.deepEqual(statuses(await project.run()), { a: 'failed', b: 'passed' });
    assert.ok(process.resourceUsage().maxRSS - before < 200_000);
  });
});

describe('a run that says nothing about the code', () => {
  afterEach(closeProjects);
  const python = { install: makeVenv };
  const cases: [string, Record<string, string>, object, RegExp | undefined][] = [
    ['an unknown program', { a: '' }, { command: 'no-such-runner --all' }, /^Command not found: "no-such-runner"/],
    [
      'an unknown program in a pipe',
      { a: '' },
      { command: 'true | no-such-runner' },
      /^Command not found: "no-such-runner"/,
    ],
    [
      'an unknown script',
      { 'package.json': '{}' },
      { command: 'npm run unit' },
      /^Command not found: the project has no "unit"/,
    ],
    [
      'a runner that is not installed',
      { 'package.json': packageJson({ test: 'jest' }, { devDependencies: { jest: '30' } }) },
      {},
      /^Missing dependency: "jest".*npm install/,
    ],
    ['a missing package', { 'a.test.js': `${nodeTest}require('left-pad');` }, {}, /^Missing dependency: "left-pad"/],
    ['a missing Python module', { 'test_a.py': 'import left_pad\n' }, python, /^Missing dependency: .*"left_pad"/],
    [
      'a declared package with a name like a module of the project',
      { 'test_a.py': 'import invoices\n', 'invoice.py': '', 'requirements.txt': 'invoices==1\n' },
      python,
      /^Missing dependency: .*"invoices"/,
    ],
    [
      'a pytest that breaks down',
      { 'test_a.py': '', 'pytest.ini': '[pytest]\nlog_format = %(bad\n' },
      python,
      /^No tests ran: .* broke down by itself \(ValueError/,
    ],
    ['no tests for pytest', { 'test_a.py': '' }, python, /^No tests ran: .* found no tests/],
    ['no tests for mocha', { a: '' }, withMocha, /^No tests ran: .* found no tests/],
    ['an empty file for node:test', { 'a.test.js': nodeTest }, {}, /^No tests ran: .* found no tests/],
    ['only skipped tests', { 'a.test.js': `${nodeTest}it.skip('a');` }, {}, /^No tests ran: every test .* skipped/],
    ['a missing file of the project', { 'a.test.js': `${nodeTest}require('./fees');` }, {}, undefined],
    [
      'a missing module of the project',
      { 'test_a.py': 'import shop.fees\n', 'shop/__init__.py': '' },
      python,
      undefined,
    ],
    ['a misspelt module of the project', { 'test_a.py': 'import invocie\n', 'invoice.py': '' }, python, undefined],
  ];
  for (const [title, files, options, message] of cases) {
    it(`${title} ${message ? 'has its own words' : 'is a load error to fix'}`, async () => {
      const run = await runOnce(files, options);
      if (message) assert.match(run.problem?.message ?? `no problem in: ${run.output}`, message);
      else
        assert.deepEqual(
          [run.problem, run.loadErrors.map((error) => error.file)],
          [undefined, [Object.keys(files)[0]]],
        );
    });
  }
});

describe('the shape of a suite', () => {
  afterEach(closeProjects);

  it('tells namesakes apart, in every run', async () => {
    const project = await openProject({ 'a.test.js': `${nodeTest}it('a', () => assert.fail());\nit('a', () => {});` });
    const baseline = await project.run();
    assert.deepEqual(statuses(baseline), { 'a.test.js > a': 'failed', 'a.test.js > a #2': 'passed' });
    const second = await project.run({ only: [baseline.tests[1]] });
    assert.deepEqual([statuses(second), isGreen(second)], [{ 'a.test.js > a #2': 'passed' }, true]);
  });

  it('reaches a subtest through its parent', async () => {
    const project = await openProject({
      'a.test.js': `${nodeTest}test('a', async (t) => { await t.test('b', () => assert.fail()); });`,
    });
    const only = (await project.run()).tests.filter((test) => test.name === 'b');
    assert.deepEqual(statuses(await project.run({ only })), { 'a.test.js > a > b': 'failed' });
  });

  it('reaches a test that a shared module declares', async () => {
    const project = await openProject({
      'cases.js': `${nodeTest}exports.declare = () => it('a', () => assert.fail());`,
      'a.test.js': "require('./cases').declare();",
      'package.json': packageJson({ test: 'node --test' }),
    });
    const only = (await project.run()).tests;
    assert.deepEqual(statuses(await project.run({ only })), { 'cases.js > a': 'failed' });
  });

  it('expects results from a test file that is started by itself', async () => {
    const files = { 'fee.js': 'process.exit(0);', 'check.js': `${nodeTest}require('./fee'); it('a', () => {});` };
    const run = await runOnce(files, { command: 'node check.js' });
    assert.deepEqual([run.evidence, isGreen(run)], ['per-test', false]);
  });

  it('goes on to a second runner after red tests, and to nothing else', async () => {
    const files = { 'a.js': `${nodeTest}it('a', () => assert.fail());`, 'b.js': `${nodeTest}it('b', () => {});` };
    const run = await runOnce(files, { command: 'node --test a.js && node --test b.js && echo published' });
    assert.deepEqual(statuses(run), { 'a.js > a': 'failed', 'b.js > b': 'passed' });
    assert.doesNotMatch(run.output, /published/);
  });

  it('counts a script of plain assertions as one test', async () => {
    const project = await openProject({ 'a.test.js': "require('node:assert').equal(1, 2);" });
    const baseline = await project.run();
    assert.deepEqual(statuses(baseline), { 'a.test.js': 'failed' });
    const changes = project.edit('a.test.js', '2', '1');
    assert.deepEqual(statuses(await project.run({ only: baseline.tests, changes })), { 'a.test.js': 'passed' });
  });

  const hooked = "describe('s', () => { before(() => { throw new Error('boom'); }); it('a', () => {}); });";
  const setUp =
    'import unittest\nclass T(unittest.TestCase):\n    @classmethod\n    def setUpClass(cls):\n        raise KeyError("boom")\n    def test_a(self):\n        pass\n';
  const hooks: [string, Record<string, string>, object][] = [
    ['node:test', { 'a.test.js': nodeTest + hooked }, {}],
    ['mocha', { 'test/a.js': hooked }, withMocha],
    ['unittest', { 'test_a.py': setUp }, { command: 'python3 -m unittest' }],
  ];
  for (const [runner, files, options] of hooks) {
    it(`fails the tests behind a broken setup in ${runner}`, async () => {
      const run = await runOnce(files, options);
      assert.deepEqual([run.tests.map((test) => test.status), run.loadErrors], [['failed'], []]);
      assert.match(run.tests[0].failure!, /boom/);
    });
  }

  it('does not report a runner that a test starts', async () => {
    const test =
      'import subprocess, sys\ndef test_a():\n    assert subprocess.call([sys.executable, "-m", "pytest", "inner.py"]) == 1\n';
    const run = await runOnce(
      { 'test_a.py': test, 'inner.py': 'def test_b():\n    assert 0\n' },
      { install: makeVenv },
    );
    assert.deepEqual(statuses(run), { 'test_a.py::test_a': 'passed' });
  });

  it('names the test that a time limit stopped', async () => {
    const project = await openProject({ 'test/a.js': "it('spins', () => { for (;;); });" }, withMocha);
    const run = await project.run({ timeoutMs: 4000 });
    assert.deepEqual([run.ending, statuses(run)], ['timed-out', { 'test/a.js > spins': 'failed' }]);
  });

  it('stays red when the command fails after its tests have passed', async () => {
    const run = await runOnce({ 'a.test.js': `${nodeTest}it('a', () => {});` }, { command: 'node --test; exit 3' });
    assert.deepEqual([isGreen(run), countTests(run.tests).passed], [false, 1]);
    assert.match(run.loadErrors[0].message, /exit code 3/);
  });

  it("runs every package of a monorepo, or one test's package alone", async () => {
    const member = (name: string) => ({
      [`${name}/package.json`]: packageJson({ test: 'node --test' }, { name }),
      [`${name}/a.test.js`]: `${nodeTest}it('a', () => assert.fail());`,
      [`${name}/test/b.js`]: `${nodeTest}it('b', () => {});`,
    });
    const project = await openProject({ ...member('one'), ...member('two') });
    const baseline = await project.run();
    assert.deepEqual(
      failed(baseline).map((test) => test.file),
      ['one/a.test.js', 'two/a.test.js'],
    );
    assert.match(failed(baseline)[1].failure!, /\(two\/a\.test\.js:2/);
    const run = await project.run({ packagesOf: [failed(baseline)[1]] });
    assert.deepEqual(statuses(run), { 'two/a.test.js > a': 'failed', 'two/test/b.js > b': 'passed' });
  });

  it('keeps the id of a Rust doc test when a patch moves it', async () => {
    const source = '// top\n/// ```\n/// assert_eq!(shop::fee(), 5);\n/// ```\npub fn fee() -> i32 { 1 }\n';
    const project = await openProject({
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': source,
    });
    const only = failed(await project.run());
    const changes = project.edit('src/lib.rs', source, `\n\n${source.replace('{ 1 }', '{ 5 }')}`);
    assert.deepEqual(statuses(await project.run({ only, changes })), { 'src/lib.rs::fee (doc)': 'passed' });
  });
});

describe('a program that a test starts', () => {
  afterEach(closeProjects);
  for (const runner of ['jest', 'vitest']) {
    it(`has its executed lines under ${runner}, beside the test's own`, async () => {
      const { install } = fixtures.find((fixture) => fixture.runner === runner)!;
      const branches = 'if (process.argv.length > 0)\n  console.log(1);\nelse\n  console.log(2);\n';
      const load = runner === 'jest' ? "require('./own.js');" : "import './own.js';";
      const test = `${load} test('a', () => { require('node:child_process').execFileSync('node', ['cli.cjs']); });`;
      const files = {
        'package.json': '{}',
        'cli.cjs': branches,
        'own.js': branches,
        'a.test.js': test,
        'b.test.js': test,
      };
      const command = `npx ${runner} ${runner === 'jest' ? '--maxWorkers=2' : 'run --globals'}`;
      const run = await (await openProject(files, { install, command })).run({ coverage: true });
      assert.ok(isGreen(run), run.output);
      for (const file of ['cli.cjs', 'own.js']) {
        const lines = run.executed?.all.get(file);
        assert.deepEqual([lines?.has(2), lines?.has(4)], [true, false], file);
      }
    });
  }
});

describe('code that ends the process under jest', () => {
  afterEach(closeProjects);
  for (const flag of ['--runInBand', '--maxWorkers=2']) {
    it(`fails the test that was running, and keeps the results before it, with ${flag}`, async () => {
      const { install } = fixtures.find(({ runner }) => runner === 'jest')!;
      const files = {
        'package.json': '{ "jest": { "transform": {} } }',
        // As on a busy machine, the workers' messages pile up and arrive together.
        'busy.js': `module.exports = class {
  onTestCaseStart() { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100); }
  onTestCaseResult() {}
};`,
        'cli.js': 'exports.run = () => process.exit(2);',
        'a.test.js': `it('before', () => {});
it('exits', async () => { await new Promise((done) => setTimeout(done, 50)); require('./cli').run(); });`,
        'b.test.js': `it('apart', () => {});`,
      };
      const command = `npx jest --no-cache --reporters=default --reporters=./busy.js ${flag}`;
      const run = await runOnce(files, { install, command });
      const { 'a.test.js > before': before, 'a.test.js > exits': exits } = statuses(run);
      assert.deepEqual([before, exits, run.loadErrors], ['passed', 'failed', []], run.output);
      assert.equal(failed(run)[0].isUnfinished, true);
      if (flag === '--runInBand') assert.match(failed(run)[0].failure!, /process\.exit\(2\)[^]*cli\.js:1/);
    });
  }
});
