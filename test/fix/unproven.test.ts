import assert from 'node:assert/strict';
import { retestChanges } from '../../src/fix/retest.js';
import { makeRepository } from '../support/repository.js';
import { block, feeProject, feeSource, fix, nodeTests } from './fixture.js';

describe('a pass that proves nothing', () => {
  it('is an attempt that names why, which the next prompt holds, and the search goes on', async () => {
    const source = (plans: string, price: string) =>
      `function fee() {\n  return [${plans}].map((plan) => ({ plan, price: ${price} }));\n}`;
    const result = await fix({
      files: {
        'fee.js': `${source("'basic'", '0')}\n\nmodule.exports = { fee };\n`,
        'fee.test.js': nodeTests("test('priced', () => {\n  fee().forEach(({ price }) => assert.ok(price));\n});"),
      },
      chat: [block(source('', '0')), block(source("'basic'", 'plan.length'))],
    });
    assert.deepEqual([result.outcome, result.results], ['fixed', ['unproven', 'passed']]);
    assert.match(result.attempts[0].detail, /fee\.test\.js:5 runs over nothing/);
    assert.match(result.prompts[1], /runs over nothing/);
  });

  it('is no fix when a person has written it', async () => {
    const folder = makeRepository({ ...feeProject, 'spare.js': 'exports.a = 1;\n' });
    const change = (path: string, before: string, after: string) => ({
      path,
      before: Buffer.from(before),
      after: Buffer.from(after),
    });
    const { outcome, message } = await retestChanges(
      { folder },
      [change('fee.js', feeSource, feeSource.replace('- 2', '+ 2')), change('spare.js', 'exports.a = 1;\n', ') (\n')],
      { report() {}, cancel: new AbortController().signal },
    );
    assert.equal(outcome, 'not-fixed');
    assert.match(message, /never load or build spare\.js/);
  });
});
