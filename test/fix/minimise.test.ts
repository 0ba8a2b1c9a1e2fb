import assert from 'node:assert/strict';
import { Codebase } from '../../src/fix/codebase.js';
import { minimise } from '../../src/fix/prove/minimise.js';

/** The smallest patch that still holds `needed`. */
async function smallest(before: string, after: string, needed: string) {
  const snapshot = { files: ['a.py'], read: async () => Buffer.from(before), resolve: async () => 'a.py' };
  const codebase = new Codebase(snapshot, new AbortController().signal);
  const texts = await minimise(codebase, new Map([['a.py', after]]), async (t) => t.get('a.py')!.includes(needed));
  return texts.get('a.py');
}

describe('minimising', () => {
  it('puts back a statement that the fix did not need to drop', async () => {
    const before = 'def fee(n):\n    audit()\n    return n - 2\n';
    assert.equal(await smallest(before, 'def fee(n):\n    return n + 2\n', 'n + 2'), before.replace('-', '+'));
  });

  it('does not put back a variable that nothing reads any more', async () => {
    const before = 'def fee(ns):\n    total = 0\n    for n in ns:\n        total += n\n    return total\n';
    const after = 'def fee(ns):\n    return sum(n * 2 for n in ns)\n';
    assert.equal(await smallest(before, after, 'return sum(n * 2 for n in ns)\n'), after);
  });

  it('does not put back half of a rename', async () => {
    const before = 'def fee(n):\n    total = n - 2\n    if n < 0:\n        return -total\n    return total\n';
    const after = before.replace('- 2', '+ 2').replaceAll('total', 'result');
    assert.equal(await smallest(before, after, 'result = n + 2'), after);
    const renamed = before.replace('- 2', '+ 2').replace(/\bn\b/g, 'cents');
    assert.equal(await smallest(before, renamed, 'cents + 2'), renamed);
  });

  it('keeps a helper that a kept line calls', async () => {
    const before = 'import os\n\n\ndef fee(n):\n    return n - 2\n';
    const after = 'import os\n\n\ndef two():\n    return 2\n\n\ndef fee(n):\n    return n + two()\n';
    assert.equal(await smallest(before, after, 'n + two()'), after);
  });
});
