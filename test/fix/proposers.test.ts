import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { codeAfter } from '../../src/fix/propose/retype/prompt.js';
import { rewrite } from '../../src/fix/propose/rewrite/rewrite.js';
import { contextFor } from './context.js';
import { block, feeSource, feeTest, fix, labelReply, nodeTests, rightReply, twoRed } from './fixture.js';

const fixedSource = feeSource.replace('n - 2', 'n + 2');

describe('retype', () => {
  it('gives a model on the CPU only the next few whole lines as its suffix', async () => {
    const lines = Array.from({ length: 20 }, (_, n) => `    total += price_of_item_${n}`);
    const { suspects } = await contextFor({ 'a.py': `def f():\n${lines.join('\n')}\n` }, 'a.py:2: in f');
    assert.equal(codeAfter(suspects[0], 1, false), `\n${lines.slice(1, 7).join('\n')}\n`);
    assert.equal(codeAfter(suspects[0], 1, true), `\n${lines.slice(1).join('\n')}\n`);
  });

  const request = { proposers: ['retype'], maxCalls: 2 };

  it('retypes a hidden line by plain completion', async () => {
    const result = await fix({ generate: ' n + 2;', request: { proposers: ['retype'] } });
    assert.deepEqual(result.patched(), { 'fee.js': fixedSource });
    assert.match(result.prompts[0], /fee\(3\), 5\)[^]*function fee\(n\) \{\n {2}return$/);
    assert.equal(result.ollama.generating()[0].body.raw, true);
  });

  it('inserts a guard that retype types in full', async () => {
    const files = {
      'fee.js': fixedSource,
      'fee.test.js': nodeTests(feeTest, `test('nothing is free', () => assert.strictEqual(fee(-9), 0));`),
    };
    const guard = ' if (n < 0) {\n    return 0;\n  }\n  return n;\n}';
    const result = await fix({
      files,
      generate: ({ prompt }) => (prompt!.endsWith('\n ') ? guard : ' n + 2;'),
      request: { proposers: ['retype'], maxCalls: 5 },
    });
    assert.deepEqual(result.patched(), {
      'fee.js': fixedSource.replace('  return n + 2', '  if (n < 0) {\n    return 0;\n  }\n  return n + 2'),
    });
  });

  it('deletes a line that the model skips', async () => {
    const source = fixedSource.replace('  return n + 2', '  n++;\n  return n + 2');
    const result = await fix({
      files: { 'fee.js': source },
      generate: ' return n + 2;',
      request: { proposers: ['retype'] },
    });
    assert.deepEqual(result.patched(), { 'fee.js': fixedSource });
  });

  it('follows a token that the model weighed and did not write', async () => {
    const copy = { chunks: [' n', ' -', ' 2;'], weighed: [{}, { ' +': 0.3, '-': 0.3, ' %': 0.001 }] };
    const result = await fix({ generate: [copy, ' 2;'], request });
    assert.match(result.prompts[1], /return n \+$/);
    assert.deepEqual(result.patched(), { 'fee.js': fixedSource });
  });

  it('goes on past the point where the model left the line', async () => {
    const result = await fix({ generate: [' Math.PI;', ' + 2;'], request });
    assert.match(result.prompts[1], /return n$/);
    assert.deepEqual(result.patched(), { 'fee.js': fixedSource });
  });

  it("keeps the author's name for a lambda's variable", async () => {
    const source = feeSource.replace('n - 2', '[n].map((each) => each - 2)[0]');
    const result = await fix({ files: { 'fee.js': source }, generate: ' [n].map((x) => x + 2)[0];', request });
    assert.deepEqual(result.patched(), { 'fee.js': source.replace('- 2', '+ 2') });
  });

  for (const onGpu of [true, false]) {
    it(`${onGpu ? 'has a model on a GPU write' : 'lets a model on the CPU rest'} while a candidate is tested`, async () => {
      const generate = [' n + 2;', { end: 'hang' }];
      const result = await fix({ models: [{ name: 'coder', onGpu }], generate, request });
      assert.deepEqual([result.outcome, result.prompts.length], ['fixed', onGpu ? 2 : 1]);
    });
  }
});

describe('rewrite', () => {
  it('shows a model of unknown speed the documentation apart from the code, and the failing assertion alone', async () => {
    const others = [4, 5, 6, 7, 8].map((n) => `  assert.notStrictEqual(fee(${n}), 1000 + ${n});`).join('\n');
    const files = { 'fee.test.js': nodeTests(feeTest.replace('\n', `\n${others}\n`)) };
    const result = await fix({ files, chat: ['No idea.', rightReply] });
    assert.match(result.prompts[0], /fee\(3\), 5[^]*\nFees are in cents\.\n[^]*```javascript\nfunction fee/);
    assert.doesNotMatch(result.prompts[0], /1000/);
    assert.match(result.prompts[1], /1000[^]*\/\/ Fees are in cents\.\nfunction fee/);
  });

  it('ends a reply that goes on explaining after its code', async () => {
    const context = await contextFor({ 'fee.js': feeSource, 'fee.test.js': nodeTests(feeTest) }, 'at fee.test.js:5:3');
    let text = `${rightReply}\n`;
    const chat = async (_, { onText }) => {
      for (; onText(text) !== 'enough'; await setTimeout(50)) {
        text += 'It adds two. ';
        assert.ok(text.length < 2000, 'the reply was not ended');
      }
      return { ending: 'complete', text };
    };
    const model = { chat, callsLeft: 1, contextTokens: 8192, affordableTokens: Infinity };
    const { value: candidate } = await rewrite
      .start(
        context,
        model,
      )(() => false)
      .next();
    assert.equal(candidate.texts.get('fee.js'), fixedSource);
  });

  it('builds on the partial patch of a template', async () => {
    const source = feeSource.replace('fee(n) {\n  return n - 2', 'fee() {\n  return true');
    const result = await fix({
      files: { 'fee.js': source, 'fee.test.js': twoRed['fee.test.js'].replace('fee(3), 5', 'fee(), false') },
      chat: [labelReply],
      request: { proposers: ['rules', 'rewrite'] },
    });
    // How many other edits the templates get through in their turn depends on the clock.
    const gains = result.attempts.filter((attempt) => /partial|passed/.test(attempt.result));
    assert.deepEqual(
      gains.map((attempt) => `${attempt.proposer}, ${attempt.result}: ${attempt.detail}`),
      ['rules, partial: 1 target green. Still red: label shouts', 'rewrite, passed: The tests pass'],
    );
    const mended = source.replace('return true', 'return false').replace("'fee';", "'fee'.toUpperCase();");
    assert.deepEqual([result.outcome, result.patched()], ['fixed', { 'fee.js': mended }]);
    assert.equal(result.message, 'Tests pass with this patch, in a temp copy. 2 tests went from red to green.');
    assert.deepEqual([result.model.calls, result.notes], [1, []]);
    assert.deepEqual(
      result.proposals.map(({ proposer, proof, notes }) => [proposer, proof.fixed, proof.stillRed, notes]),
      [['rewrite', ['fee.test.js > fee adds two', 'fee.test.js > label shouts'], [], []]],
    );
  });

  it('keeps what a reply changed in view until a fix across two files is whole', async () => {
    const filler = Array.from(
      { length: 400 },
      (_, i) => `function feeStep${i}(n) {\n  return n + ${i} + 'fee adds two';\n}\n`,
    );
    const [fee, base] = ['function fee(n) {\n  return base(n) - 1;\n}', 'function base(n) {\n  return n * 7;\n}'];
    const files = {
      'fee.js': `const { base } = require('./base');\n\n${fee}\n\n${filler.join('')}\nmodule.exports = { fee };\n`,
      'base.js': `${base}\n\nmodule.exports = { base };\n`,
    };
    const mended = new Map([
      [fee, fee.replace('- 1', '+ 1')],
      [base, base.replace('* 7', '+ 1')],
    ]);
    const chat = ({ messages }) =>
      [...mended].flatMap(([old, code]) => (messages[0].content.includes(old) ? block(code) : [])).join('\n');
    const result = await fix({ files, chat, request: { maxCalls: 2 } });
    assert.deepEqual(
      [result.results, Object.keys(result.patched())],
      [
        ['still-red', 'passed'],
        ['base.js', 'fee.js'],
      ],
    );
  });
});
