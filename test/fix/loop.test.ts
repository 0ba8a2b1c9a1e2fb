import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { retestChanges } from '../../src/fix/retest.js';
import { makeVenv } from '../support/python.js';
import { makeRepository, writeFiles } from '../support/repository.js';
import { block, feeProject, feeReply, feeSource, feeTest, fix, nodeTests, rightReply } from './fixture.js';

const fixedSource = feeSource.replace('n - 2', 'n + 2');

describe('the fix loop', () => {
  it('offers a right patch that git apply takes, with its proof', async () => {
    const result = await fix({ chat: rightReply });
    assert.equal(result.outcome, 'fixed', result.message);
    const [{ patch, proof, blastRadius }] = result.proposals;
    assert.deepEqual([proof.fixed.length, proof.green, proof.evidence], [1, true, 'per-test']);
    assert.deepEqual(blastRadius.symbols, [{ path: 'fee.js', symbol: 'fee' }]);
    assert.deepEqual([result.suspects[0].symbol, result.model.calls], ['fee', 1]);
    execFileSync('git', ['apply'], { cwd: result.root, input: patch });
    assert.equal(fs.readFileSync(path.join(result.root, 'fee.js'), 'utf8'), fixedSource);
  });

  it('feeds the real failure of a wrong patch, and the hint, into the next prompt', async () => {
    const { prompts } = await fix({ chat: [feeReply('return n * 1111;'), 'No idea.'], request: { hint: 'Add it' } });
    assert.match(prompts[1], /return n - 2[^]*Hint: Add it[^]*3333/);
    assert.doesNotMatch(prompts.join(), /closed-loop-|\d ?ms\b/, 'a prompt holds a temp path or a time');
  });

  it('tests the copy under an editable install', async () => {
    const root = makeRepository({
      '.gitignore': '.venv/\n__pycache__/\n*.egg-info/\n',
      'pyproject.toml': '[project]\nname = "shop"\nversion = "0.1.0"\n',
      'src/shop/__init__.py': '',
      'src/shop/core.py': 'def fee(n):\n    """Two on top."""\n    return n - 2\n',
      'tests/test_fee.py': 'from shop.core import fee\n\n\ndef test_fee():\n    assert fee(3) == 5\n',
    });
    await makeVenv(root, { editable: ['src'] });
    const result = await fix({
      root,
      chat: ['return n', 'return n + 2'].map((body) => block(`def fee(n):\n    ${body}`, 'python')),
    });
    assert.deepEqual(result.results, ['still-red', 'passed']);
    assert.deepEqual(result.patched(), {
      'src/shop/core.py': 'def fee(n):\n    """Two on top."""\n    return n + 2\n',
    });
  });

  it('hangs up on the model at the time limit', async () => {
    const result = await fix({ chat: { end: 'hang' }, request: { timeLimitMs: 8000 } });
    assert.equal(result.outcome, 'not-fixed');
    await result.ollama.generating()[0].closed;
  });

  for (const moment of ['baseline', 'propose', 'verify', 'confirm']) {
    it(`can be cancelled at ${moment}`, async () => {
      const cancel = new AbortController();
      const report = (event) => event.phase === moment && setTimeout(() => cancel.abort(), 10);
      const result = await fix({
        chat: moment === 'propose' ? { end: 'hang' } : rightReply,
        front: { cancel: cancel.signal, report },
      });
      assert.deepEqual([result.outcome, result.proposals], ['cancelled', []]);
    });
  }

  const stops = {
    'a missing command': [{}, { testCommand: 'no-such-runner-here' }, 'error', /not found/i],
    'a missing dependency': [{ 'fee.js': `require('left-padder');\n${feeSource}` }, {}, 'error', /left-padder/],
    'a command that never ends': [
      {},
      { testCommand: 'node -e "setInterval(() => {}, 99)"', testTimeoutMs: 400 },
      'error',
      /timed out/,
    ],
    'an unknown file': [{}, { files: ['fees.js'] }, 'error', /fees\.js is not a file/],
  };
  for (const [name, [files, request, outcome, message]] of Object.entries(stops)) {
    it(`stops before any model call on ${name}`, async () => {
      const result = await fix({ files, request, chat: rightReply });
      assert.deepEqual([result.outcome, result.prompts], [outcome, []]);
      assert.match(result.message, message);
    });
  }

  it('names weaker evidence, and finds the failure in a long log and the function in a long file', async () => {
    const filler = Array.from({ length: 1000 }, (_, i) => `function step${i}() {\n  return ${i};\n}\n`).join('');
    const log = `for (let i = 0; i < 25000; i++) console.log('progress ' + i);`;
    const check = `${log}\nif (require('./fee').fee(3) !== 5) { console.log('FAILED: fee(3) should be 5'); process.exitCode = 1; }\n${log}\n`;
    const models = [{ name: 'small', contextLength: 2048 }];
    const result = await fix({
      files: { 'fee.js': filler + feeSource, 'check.js': check },
      models,
      chat: rightReply,
      request: { testCommand: 'node check.js' },
    });
    assert.deepEqual([result.outcome, result.evidence], ['fixed', 'exit-code']);
    assert.match(result.message, /weaker/);
    assert.match(result.prompts[0], /fee\(3\) should be 5[^]*return n - 2/);
    assert.ok(result.prompts[0].length < 3000);
  });

  it('tests unsaved typing, and keeps it in the patch', async () => {
    const root = makeRepository({ ...feeProject, 'fee.js': fixedSource });
    const typed = feeSource.replace("'fee'", "'charge'");
    const result = await fix({
      root,
      chat: rightReply,
      request: { unsaved: new Map([[path.join(root, 'fee.js'), Buffer.from(typed)]]) },
    });
    assert.deepEqual(result.patched(), { 'fee.js': typed.replace('n - 2', 'n + 2') });
  });

  it('repairs a file that does not load', async () => {
    const result = await fix({ files: { 'fee.js': feeSource.replace('n - 2', 'n +* 2') }, chat: rightReply });
    assert.deepEqual(result.patched(), { 'fee.js': fixedSource });
    assert.equal(result.proposals[0].proof.fixed.length, 1);
  });

  const twoRed = {
    'fee.test.js': nodeTests(feeTest, `test('label is "$(x) é"', () => {\n  assert.strictEqual(label(), 'FEE');\n});`),
  };
  for (const name of ['fee adds two', 'fee.test.js:5']) {
    it(`requires only the target named as "${name}", and reports the other red test`, async () => {
      const result = await fix({ files: twoRed, chat: rightReply, request: { tests: [name] } });
      assert.equal(result.outcome, 'fixed');
      assert.match(result.proposals[0].proof.stillRed.join(), /label is "\$\(x\) é"/);
    });
  }

  it('offers a patch as partial where another test file still does not load', async () => {
    const result = await fix({ files: { 'other.test.js': 'this is not code' }, chat: rightReply });
    assert.deepEqual([result.outcome, result.patched()], ['partial', { 'fee.js': fixedSource }]);
  });

  it('puts back a branch that the reply dropped beside its fix', async () => {
    const source = feeSource.replace(
      '  return n - 2',
      "  if (n < 0) {\n    throw new Error('negative');\n  }\n  return n - 2",
    );
    const result = await fix({ files: { 'fee.js': source }, chat: rightReply });
    assert.deepEqual([result.proposals.length, result.patched()], [1, { 'fee.js': source.replace('n - 2', 'n + 2') }]);
  });

  it('tells a lint step that fails from one that cannot start', async () => {
    const scripts = { lint: 'no-such-linter . && node -e "process.exit(1)"', test: 'npm run lint && node --test' };
    const result = await fix({ files: { 'package.json': JSON.stringify({ scripts }) }, chat: rightReply });
    assert.deepEqual(
      result.proposals[0].proof.checks.map((check) => check.result),
      ['did-not-run', 'failed-before'],
    );
  });

  it('fixes a test that fails only after another, and does not call it flaky', async () => {
    const files = {
      'fee.js': feeSource.replace(
        'function fee(n) {\n  return n - 2',
        'let sum = 2;\nfunction fee(n) {\n  return (sum += n)',
      ),
      'fee.test.js': nodeTests(`test('first', () => assert.strictEqual(fee(1), 3));`, feeTest),
    };
    assert.equal((await fix({ files, chat: rightReply })).outcome, 'fixed');
  });

  it('adds a function that only the test calls', async () => {
    const files = {
      'fee.js': 'export function label() {}\n',
      'package.json': '{ "type": "module" }',
      'fee.test.js': `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { fee } from './fee.js';\n${feeTest}\n`,
    };
    const added = 'export function fee(n) {\n  return n + 2;\n}';
    assert.deepEqual((await fix({ files, chat: block(added) })).patched(), {
      'fee.js': `${files['fee.js']}\n${added}\n`,
    });
  });

  it('tests an edited proposal again', async () => {
    const root = makeRepository(feeProject);
    const front = { report() {}, cancel: new AbortController().signal };
    const retest = (text: string) =>
      retestChanges(
        { folder: root },
        [{ path: 'fee.js', before: Buffer.from(feeSource), after: Buffer.from(text) }],
        front,
      );
    assert.equal((await retest(feeSource.replace('- 2', '+ 3'))).outcome, 'not-fixed');
    const result = await retest(fixedSource);
    assert.deepEqual([result.outcome, result.proposals[0].proposer], ['fixed', 'person']);
  });
});

describe('cheating', () => {
  it('is no fix where another test breaks, and that failure is fed back', async () => {
    const files = {
      'fee.test.js': nodeTests(
        feeTest,
        `test('zero', () => assert.notStrictEqual(fee(0), 8, 'zero must not cost eight'));`,
      ),
    };
    const result = await fix({
      files,
      chat: [feeReply('return 8 - n;'), 'No idea.'],
      request: { tests: ['fee adds two'] },
    });
    assert.deepEqual(result.results, ['broke-tests', 'no-code']);
    assert.match(result.prompts[1], /zero must not cost eight/);
  });

  it('is no fix where the failing test stops running', async () => {
    const files = { 'fee.test.js': nodeTests(`test('label', () => label());`, `if (fee(0) < 0) ${feeTest}`) };
    const result = await fix({ files, chat: feeReply('return n;') });
    assert.deepEqual([result.outcome, result.attempts[0].detail], ['not-fixed', 'Did not run: fee adds two']);
  });

  it('edits a wrong test when allowed, and says so', async () => {
    const chat = `fee.test.js:\n${block(feeTest.replace('5', '1'))}`;
    const allowed = await fix({ chat, request: { allowTestEdits: true } });
    assert.deepEqual(allowed.patched(), { 'fee.test.js': nodeTests(feeTest.replace('5', '1')) });
    assert.equal(allowed.proposals[0].notes[0].kind, 'edits-test');
  });

  it('never bends a check that the command starts through a script', async () => {
    const files = {
      'run.sh': 'set -e\nnode verify.js\n',
      'verify.js': `if (require('./fee').fee(3) !== 77) throw new Error('wrong');\n`,
    };
    const result = await fix({ files, request: { testCommand: 'sh run.sh', proposers: ['rules'] } });
    assert.deepEqual([result.outcome, result.suspects.filter(({ path }) => path !== 'fee.js')], ['not-fixed', []]);
  });

  it('runs a risky call when allowed, and says so', async () => {
    const chat = feeReply(`return require('node:child_process') && n + 2;`);
    const allowed = await fix({ chat, request: { allowRiskyCalls: true } });
    assert.equal(allowed.proposals[0].notes[0].kind, 'risky-call');
  });

  it('notes a patch that only undoes uncommitted work', async () => {
    const root = makeRepository({ ...feeProject, 'fee.js': fixedSource });
    writeFiles(root, { 'fee.js': feeSource });
    const result = await fix({ root, chat: rightReply });
    assert.deepEqual(
      result.proposals[0].notes.map((note) => note.kind),
      ['undoes-your-work'],
    );
  });
});
