import assert from 'node:assert/strict';
import { runDiagnose } from '../../src/fix/diagnose/run.js';
import { workSince } from '../../src/fix/diagnose/work.js';
import { testsNear } from '../../src/fix/prove/near-tests.js';
import { git, makeRepository, writeFiles } from '../support/repository.js';
import { unlocatedContext } from './context.js';
import { fix } from './fixture.js';

/** What makes a suite large enough for a part of it to run first. */
const bulk = (comment: string) => `${comment} ${'far '.repeat(20)}\n`.repeat(400);
const noModel = { proposers: ['revert', 'rules'] };

describe('the tests near the work', () => {
  const source = (sign) =>
    `def _round(n):\n    return n ${sign} 1\n\ndef fee(n):\n    return _round(n)\n\ndef label():\n    return 1\n`;
  const tests =
    'def test_label():\n    assert label()\n\nclass TestFee:\n    def test_one(self):\n        assert fee(1)\n';
  async function ringsFor(files, byDefinition) {
    const { codebase } = await unlocatedContext({ 'shop.py': source('-'), 'test_all.py': tests, ...files });
    const rings = await testsNear(
      await workSince(new Map([['shop.py', source('+')]]), codebase),
      codebase,
      byDefinition,
    );
    return rings.map((ring) => ring.map(({ path, name }) => name ?? path));
  }

  it('are those that name what changed, or what calls that', async () => {
    const far = { 'test_far.py': `${bulk('#')}def test_far():\n    pass\n` };
    assert.deepEqual(await ringsFor(far, true), [['TestFee']]);
    assert.deepEqual(await ringsFor(far, false), [['test_all.py']]);
  });

  it('are not told apart in a small suite', async () => {
    assert.deepEqual(await ringsFor({}, true), []);
  });
});

describe('a first look at the tests near the work', () => {
  const header = 'import unittest\nimport shop\n\n';
  const testClass = (name, check) => `class ${name}(unittest.TestCase):\n    def test_it(self):\n        ${check}\n\n`;
  const shop = (fee, other = 7) => `seen = []\n\ndef fee(n):\n    return ${fee}\n\ndef other():\n    return ${other}\n`;
  function project({
    near = 'self.assertEqual(shop.fee(2), 4)',
    far = 'pass',
    before = 'n + 2',
    now = 'n - 2',
    other = 7,
  }) {
    const root = makeRepository({
      '.closed-loop.json': '{ "testCommand": "python3 -m unittest" }\n',
      'shop.py': shop(before, other),
      'test_a_far.py': header + bulk('#') + testClass('Far', far),
      'test_near.py': header + testClass('Near', near) + testClass('Beside', 'pass'),
    });
    writeFiles(root, { 'shop.py': shop(now, other) });
    return root;
  }
  const ranBefore = (events, kind) =>
    events
      .slice(
        0,
        events.findIndex((event) => event.kind === kind),
      )
      .flatMap(({ text }) => /Ran (\d+)/.exec(text)?.[1] ?? []);

  it('gives the diagnosis before the whole suite, which the proof then runs', async () => {
    const { outcome, events, patched, proposals } = await fix({ root: project({}), request: noModel });
    assert.deepEqual([outcome, patched()], ['fixed', { 'shop.py': shop('n + 2') }]);
    assert.deepEqual([...new Set(ranBefore(events, 'suspects'))], ['1']);
    assert.deepEqual([proposals[0].proof.scope, proposals[0].proof.tests.passed], ['suite', 3]);
  });

  it('holds a patch to the far tests that the same slip turned red', async () => {
    const far = "self.assertEqual(getattr(shop, 'f' + 'ee')(5), 25)";
    const root = project({ far, before: 'int(str(pow(n, 2)))', now: 'n * 3' });
    const { outcome, patched, proposals } = await fix({ root, request: { proposers: ['rules'] } });
    assert.deepEqual([outcome, patched()], ['fixed', { 'shop.py': shop('n * n') }]);
    assert.equal(proposals[0].proof.fixed.length, 2);
  });

  it('calls nothing fixed while a far test is red, unless a person leaves that one out', async () => {
    const root = project({ far: 'self.assertEqual(shop.other(), "many")' });
    const request = { proposers: ['revert'] };
    const all = await fix({ root, request });
    assert.deepEqual([all.outcome, all.proposals[0].proof.stillRed], ['partial', ['test_a_far.py::Far::test_it']]);

    const asked = [];
    const chosen = await fix({ root, request, front: { chooseTargets: async (red) => void asked.push(red.length) } });
    assert.deepEqual([chosen.outcome, asked, chosen.proposals[0].proof.stillRed.length], ['fixed', [1], 1]);
  });

  it('is not believed of a test that is red only for running apart', async () => {
    const root = project({ near: 'shop.fee(1), self.assertTrue(shop.seen)', far: 'shop.seen.append(1)' });
    const { outcome } = await runDiagnose({ folder: root }, { cancel: new AbortController().signal, report() {} });
    assert.equal(outcome, 'already-green');
  });

  it('gives way to the whole suite where a new test needs one that runs before it', async () => {
    const root = project({ near: 'pass', far: 'shop.seen.append(1)', now: '2 + n' });
    writeFiles(root, { 'test_near.py': header + testClass('Fresh', 'self.assertTrue(shop.seen)') });
    const { outcome, diagnosis } = await runDiagnose(
      { folder: root },
      { cancel: new AbortController().signal, report() {} },
    );
    assert.deepEqual([outcome, diagnosis], ['already-green', undefined]);
  });

  it('gives way to it where the code that did not load holds no test of the suite', async () => {
    const root = project({ near: 'pass', now: '(n + 2' });
    writeFiles(root, {
      'test_near.py': `${header}def helper():\n    return shop.fee(1)\n\n${testClass('Beside', 'pass')}`,
    });
    git(root, 'commit', '-qm', 'A helper', 'test_near.py');
    const { outcome, proposals } = await fix({ root, request: noModel });
    assert.deepEqual([outcome, proposals[0].proof.fixed.length], ['fixed', 2]);
  });

  it('offers a patch as unproved where the time limit has no room for the suite', async () => {
    const root = project({ far: "__import__('time').sleep(600)" });
    const { outcome, patched, proposals } = await fix({ root, request: { ...noModel, timeLimitMs: 20_000 } });
    assert.deepEqual([outcome, patched()], ['partial', { 'shop.py': shop('n + 2') }]);
    assert.deepEqual([proposals[0].proof.scope, proposals[0].proof.gap!.kind], ['nearest', 'timed-out']);
  });
});

describe('a build that the red tests do not need', () => {
  it('runs for the first look and for the proof alone, though their file reads some of its output', async () => {
    const source = (sign) => `exports.fee = (n) => {\n  return n ${sign} 2;\n};\n`;
    const header = "const { test } = require('node:test');\nconst assert = require('node:assert');\n";
    const root = makeRepository({
      '.gitignore': 'bundle.js\n',
      'package.json': '{ "scripts": { "build": "node pack.js", "test": "npm run build && node --test" } }\n',
      'pack.js': "console.log('packing');\nrequire('node:fs').copyFileSync('src/fee.js', 'bundle.js');\n",
      'src/fee.js': source('+'),
      'far.test.js': `${header}${bulk('//')}test('packed', () => assert.equal(require('./bundle.js').fee(1), 3));\n`,
      'fee.test.js': `${header}require('node:fs').readFileSync('./bundle.js');\ntest('fee', () => assert.equal(require('./src/fee').fee(5), 7));\n`,
    });
    writeFiles(root, { 'src/fee.js': source('-') });
    const { outcome, events, proposals } = await fix({ root, request: noModel });
    const built = events.filter(({ topic }) => topic === 'tests').filter(({ text }) => text.includes('packing'));
    assert.deepEqual([outcome, proposals[0].proof.fixed.length], ['fixed', 2]);
    const beforeProof = events.slice(
      0,
      events.findIndex(({ phase }) => phase === 'locate'),
    );
    assert.equal(beforeProof.filter((event) => built.includes(event)).length, 1);
  });
});
