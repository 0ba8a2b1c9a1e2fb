import assert from 'node:assert/strict';
import path from 'node:path';
import { readProblem } from '../../src/fix/problem.js';
import { Losses } from '../../src/fix/prove/losses.js';
import type { FixFront, FixRequest } from '../../src/fix/request.js';
import { retestChanges } from '../../src/fix/retest.js';
import { headlineOf } from '../../src/fix/review-text.js';
import { withRepair } from '../../src/fix/repair.js';
import type { TestRun } from '../../src/runners/test-run.js';
import { packageJson } from '../runners/project.js';
import { makeFolder, makeRepository } from '../support/repository.js';
import { startScriptedOllama } from '../support/scripted-ollama.js';
import { block, feeProject, feeReply, feeSource, feeTest, fix, nodeTests, rightReply } from './fixture.js';

/** Passes the target, and makes `fee(0)` eight. */
const breakingBody = 'return 8 - n;';
const breakingReply = feeReply(breakingBody);
const zeroTest = `test('zero', () => assert.notStrictEqual(fee(0), 8));`;
const redTest = `test('label', () => assert.strictEqual(label(), 'FEE'));`;
const below = (...tests: string[]) => nodeTests(...tests).replace('./fee', '../fee');
const typed = { testCommand: 'node --test fee.test.js' };
const front = { report() {}, cancel: new AbortController().signal };
const feeChange = (body: string) => [
  { path: 'fee.js', before: Buffer.from(feeSource), after: Buffer.from(feeSource.replace('return n - 2;', body)) },
];

function retest(files: Record<string, string>, body: string, request: Partial<FixRequest>, more?: Partial<FixFront>) {
  const folder = makeRepository({ ...feeProject, ...files });
  return retestChanges({ folder, ...request }, feeChange(body), { ...front, ...more });
}

describe('a command or a name that picks some tests', () => {
  it("has the project's suite guard the patch, and names what is still red", async () => {
    const files = { 'other.test.js': nodeTests(zeroTest, redTest) };
    const result = await fix({ files, request: typed, chat: [breakingReply, rightReply] });
    assert.deepEqual([result.outcome, result.results], ['fixed', ['broke-tests', 'passed']]);
    const [{ proof }] = result.proposals;
    assert.deepEqual([proof.scope, proof.green, proof.tests], ['suite', false, { passed: 2, failed: 1, skipped: 0 }]);
    assert.deepEqual(
      proof.runs.map(({ command, extent }) => [command, extent.whole]),
      [
        [typed.testCommand, false],
        ['npm test', true],
      ],
    );
    const headline = 'The target passes with this patch, in a temp copy. Still red: other.test.js > label.';
    assert.equal(headlineOf(proof, false), headline);
    assert.ok(result.message.startsWith(headline), result.message);
  });

  it('is guarded in a retest too, by a configured suite that only has an exit code', async () => {
    const files = {
      '.closed-loop.json': '{ "testCommand": "node check.js" }',
      'check.js': `process.exit(require('./fee').fee(0) === 8 ? 1 : 0);`,
    };
    const result = await retest(files, breakingBody, typed);
    assert.deepEqual(
      [result.outcome, result.message],
      ['not-fixed', 'The patch does not pass. It breaks node check.js.'],
    );
  });

  it("is guarded by the other packages where a name picks one package's test", async () => {
    const manifest = packageJson({ test: 'node --test' });
    const folder = makeRepository({
      'fee.js': feeSource,
      'a/package.json': manifest,
      'a/fee.test.js': below(feeTest),
      'b/package.json': manifest,
      'b/zero.test.js': below(zeroTest),
      'package.json': JSON.stringify({ workspaces: ['a', 'b'], scripts: { test: 'npm test --workspaces' } }),
    });
    const result = await retestChanges({ folder, tests: ['a/fee.test.js'] }, feeChange(breakingBody), front);
    assert.match(result.message, /breaks b\/zero.test.js > zero/);
  });

  it('is no fix while other tests of the suite lack a permission', async () => {
    const service = await startScriptedOllama({});
    const files = { 'other.test.js': nodeTests(`test('calls', () => fetch('${service.host}/api/version'));`) };
    const result = await retest(files, 'return n + 2;', typed).finally(() => service.close());
    assert.deepEqual([result.outcome, result.proposals[0]?.proof.gap?.kind], ['partial', 'refused'], result.message);
  });

  it("still fixes where the project's suite cannot run, and says so", async () => {
    const result = await retest({ 'package.json': packageJson({ test: 'no-such-runner' }) }, 'return n + 2;', typed);
    const [{ proof }] = result.proposals;
    assert.deepEqual([result.outcome, proof.scope, proof.command], ['fixed', 'command', typed.testCommand]);
    assert.match(result.message, /^The target passes.*"npm test", could not run.*no-such-runner/);
  });
});

describe('a slow suite', () => {
  it('is spared by a screening, and judges the bytes on offer', async () => {
    const files = { 'a/fee.test.js': below(feeTest), 'b/zero.test.js': below(zeroTest), 'fee.test.js': '' };
    const folder = makeRepository({ ...feeProject, ...files });
    const verdicts: unknown[] = [];
    const { message } = await withRepair({ folder }, front, async (repair) => {
      const problem = await readProblem(repair, { slowSuiteMs: 0 });
      assert.ok('judge' in problem);
      for (const body of [breakingBody, 'return n + 2;']) {
        const screened = await problem.judge.screen(feeChange(body));
        const judged = await problem.judge.suite(feeChange(body), screened);
        verdicts.push([screened.result, screened.cover, judged.result, judged.cover?.scope]);
      }
      return { outcome: 'not-fixed', message: '' };
    });
    assert.equal(message, '');
    assert.deepEqual(verdicts, [
      ['passed', undefined, 'broke-tests', undefined],
      ['passed', undefined, 'passed', 'suite'],
    ]);
  });

  it('that cannot finish leaves a patch partial, and says what has not run', async () => {
    const endless = `test('waits', () => new Promise(() => setInterval(Date, 99)));`;
    const files = { 'a/fee.test.js': below(feeTest), 'b/slow.test.js': below(endless), 'fee.test.js': '' };
    const result = await retest(files, 'return n + 2;', { tests: ['fee adds two'], testTimeoutMs: 2500 });
    assert.equal(result.outcome, 'partial', result.message);
    const [{ proof }] = result.proposals;
    assert.deepEqual([proof.scope, proof.gap?.kind, proof.runs[0].extent.whole], ['package', 'timed-out', false]);
    assert.match(result.message, /^Not proved.*The whole suite has not run: "npm test" takes over 2.5 s/);
  });
});

describe('a test that turns red with a patch', () => {
  /** `check` may use `runs`, which counts the test's earlier runs, and `state`, a file that outlasts them. */
  function retestBeside(check: string) {
    const folder = makeFolder();
    const [counter, state] = ['runs', 'state'].map((name) => JSON.stringify(path.join(folder, name)));
    const other = `const fs = require('node:fs'), state = ${state};
test('other', () => {
  fs.appendFileSync(${counter}, 'x');
  const runs = fs.statSync(${counter}).size - 1;
  ${check};
});`;
    const granted = [{ kind: 'folder', target: folder } as const];
    return retest({ 'other.test.js': nodeTests(other) }, 'return n + 2;', { tests: ['fee adds two'] }, { granted });
  }

  it('is excused where it flips without the patch, and passes with it at times', async () => {
    const result = await retestBeside('assert.ok(runs % 2 === 0)');
    assert.deepEqual(
      [result.outcome, result.proposals[0].proof.green, result.notes.map(({ kind }) => kind)],
      ['fixed', true, ['flaky-test']],
    );
  });

  /** What the test does in its reruns without and with the patch, over and over: it passes, or fails. */
  const blamed = {
    'is flaky without the patch, and always fails with it': ['FP', 'F'],
    'flips only with the patch': ['P', 'FP'],
    'fails without the patch only straight after a patched run': ['FPPPPPPPP', 'P'],
  };
  for (const [name, patterns] of Object.entries(blamed)) {
    it(`is not excused where it ${name}`, async () => {
      const lost = [{ id: 'other', name: 'other', status: 'failed' } as const];
      let last = { side: -1, turn: 0 };
      const losses = new Losses('test', async (changes) => {
        const side = changes.length;
        last = { side, turn: side === last.side ? last.turn + 1 : 0 };
        const passes = patterns[side][last.turn % patterns[side].length] === 'P';
        return { tests: [{ ...lost[0], status: passes ? 'passed' : 'failed' }] } as TestRun;
      });
      assert.deepEqual(await losses.blame(feeChange(breakingBody), lost), lost);
    });
  }

  it('ends the run where it has come to fail without the patch too', async () => {
    const result = await retestBeside(
      `if (fee(3) === 5) fs.writeFileSync(state, ''); assert.ok(!fs.existsSync(state))`,
    );
    assert.deepEqual([result.outcome, result.errorCode, result.proposals], ['error', 'state-spoilt', []]);
  });

  it('stands against the patch where it is skipped instead', async () => {
    const files = { 'other.test.js': nodeTests(`test('other', { skip: fee(3) === 5 }, () => {});`) };
    assert.match((await retest(files, 'return n + 2;', {})).message, /breaks other.test.js > other/);
  });
});

describe('tests that a failure held back', () => {
  const python = (body: string) => `def fee(n):\n    ${body}\n`;
  const pythonTest = (check: string) =>
    `import unittest\nfrom fee import fee\n\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        assert ${check}\n`;
  const stopping = (...checks: string[]) => {
    const names = checks.map((_, index) => `test_${index}`);
    return makeRepository({
      '.closed-loop.json': '{ "testCommand": "sh run.sh" }',
      'run.sh': `set -e\n${names.map((name) => `python3 -B -m unittest ${name}\n`).join('')}`,
      'fee.py': python('return n - 2'),
      ...Object.fromEntries(names.map((name, index) => [`${name}.py`, pythonTest(checks[index])])),
    });
  };

  it('must pass once the patch lets them run', async () => {
    const root = stopping('fee(3) == 5', 'fee(0) != 8');
    const result = await fix({ root, chat: block(python('return 8 - n'), 'python') });
    assert.notEqual(result.outcome, 'fixed', result.message);
    assert.match(result.attempts[0].detail, /breaks test_1.py/);
  });

  it('keep a patch from being a fix while another failure still holds them back', async () => {
    const root = stopping('fee(3) == 5', 'False', 'fee(0) != 8');
    const result = await fix({
      root,
      request: { tests: ['test_0.py'] },
      chat: block(python('return 8 - n'), 'python'),
    });
    assert.deepEqual([result.outcome, result.proposals[0].proof.gap?.kind], ['partial', 'cut-short']);
    assert.match(result.message, /never comes to test_2.py/);
  });
});
