import assert from 'node:assert/strict';
import { History } from '../../src/fix/locate/history.js';
import { locate } from '../../src/fix/locate/locate.js';
import { readReply } from '../../src/fix/reply/read-reply.js';
import { Blanks } from '../../src/fix/propose/retype/blanks.js';
import { rules } from '../../src/fix/propose/rules/rules.js';
import { Sight } from '../../src/fix/reply/sight.js';
import { applyHunks, hunksBetween } from '../../src/patch/line-hunks.js';
import { stoppable } from '../../src/workspace/pause.js';
import { makeFolder } from '../support/repository.js';
import { contextFor, editedTexts } from './context.js';
import { feeSource, fix, rightReply } from './fixture.js';

const repeated = (count: number, part: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => part(index)).join('');
const feeWith = (code: string) => feeSource.replace('  return n - 2', `${code}\n  return n - 2`);
const sumOf = (terms: number) => `  const sum = n${repeated(terms, (index) => `\n    + ${index}`)};`;
const isOver = () => false;

describe('planning edits', () => {
  const bulky = {
    'a long sum': sumOf(1000),
    'deep nesting': `  const nested = ${'[('.repeat(400)}n${')]'.repeat(400)};`,
    'a table on one line': `  const table = [${repeated(20_000, (index) => `${index}, `)}];`,
  };
  for (const [name, code] of Object.entries(bulky)) {
    it(`still reaches the line after ${name}`, async () => {
      const source = feeWith(code);
      const context = await contextFor({ 'fee.js': source }, `at fee (fee.js:${code.split('\n').length + 3}:3)`);
      assert.ok((await editedTexts(context, 'fee.js')).some((text) => text.includes('n + 2;')));
    });
  }

  it('passes over a file that is nested too deeply, and says so', async () => {
    const { suspects, codebase } = await contextFor({ 'fee.js': feeWith(sumOf(5000)) });
    assert.deepEqual(suspects, []);
    assert.match(codebase.unreadable.get('fee.js')!, /too deep to patch/);
  });

  it('makes one hunk of lists that differ everywhere', () => {
    const [before, after] = ['old', 'new'].map((word) => ['top', ...repeated(3000, (i) => `${word} ${i} `).split(' ')]);
    const hunks = hunksBetween(before, after);
    assert.deepEqual(hunks, [{ start: 1, end: 6000, newStart: 1, newEnd: 6000 }]);
    assert.deepEqual(applyHunks(before, after, hunks), after);
  });

  it('stops in every step once the search is over', async () => {
    const context = await contextFor({ 'fee.js': feeSource });
    const spectrum = { failing: [], passing: [] };
    const steps = [
      () => locate({ ...context, hint: '', files: [], history: new History(makeFolder()), testFiles: [], spectrum }),
      () => rules.start(context)(isOver).next(),
      () => new Blanks(context).next(),
      () => readReply(rightReply, context, new Sight(context.suspects)),
    ];
    const over = AbortSignal.abort(new Error('Over'));
    for (const step of steps) await assert.rejects(stoppable(over, step), over.reason);
  });

  it('hears a timer while it computes', async () => {
    const context = await contextFor({ 'fee.js': feeWith(repeated(400, (index) => `  n += g(n, ${index}) * n;\n`)) });
    const clock = new AbortController();
    setTimeout(() => clock.abort(new Error('Over')));
    await assert.rejects(
      stoppable(clock.signal, () => rules.start(context)(isOver).next()),
      /Over/,
    );
  });

  it('ends as not fixed where the time limit falls before the first candidate', async () => {
    const result = await fix({ request: { proposers: ['rules'], timeLimitMs: 1 } });
    assert.equal(result.outcome, 'not-fixed');
    assert.match(result.message, /time limit of 0.001 s ran out while the workspace was copied/);
    assert.equal(result.remedies[0].control, 'time-limit');
  });
});
