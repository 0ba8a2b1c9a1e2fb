import assert from 'node:assert/strict';
import { maskFront, maskResult } from '../../src/fix/masking.js';

describe('a test with a secret for a parameter', () => {
  const mask = (text) => text.replace('s3cret', '[masked KEY]');
  const test = { id: 'a.py::test_login[s3cret]', name: 'test_login[s3cret]' };
  const shown = { id: 'a.py::test_login[[masked KEY]]', name: 'test_login[[masked KEY]]' };

  it('reaches a front masked, and can still be chosen', async () => {
    const seen = [];
    const chooseTargets = async (red) => {
      seen.push(red[0].name);
      return [red[0].id];
    };
    const front = maskFront({ report: (event) => seen.push(...event.tests), chooseTargets }, mask);
    front.report({ kind: 'targets', tests: [test] });
    assert.deepEqual(await front.chooseTargets([test]), [test.id]);
    assert.deepEqual(seen, [shown, shown.name]);
  });

  it('has the same masked id in a proof', () => {
    const proposals = [{ notes: [], proof: { fixed: [test.id], stillRed: [test.id] } }];
    const result = maskResult({ message: '', attempts: [], notes: [], proposals }, mask);
    assert.deepEqual(result.proposals[0].proof, { fixed: [shown.id], stillRed: [shown.id] });
  });
});
