import assert from 'node:assert/strict';
import { isSoundWithinBody } from '../../src/fix/guard/within-body.js';
import { outline } from '../../src/patch/outline.js';
import { unlocatedContext } from '../fix/context.js';

const functions = Array.from({ length: 100 }, (_, n) => `def f${n}(a):\n    """Thé ${n}."""\n    return a + ${n}\n\n`);
const text = functions.join('');

describe('an edit to a long file', () => {
  it('is parsed from the tree of the file, and leaves that tree as it was', async () => {
    const before = await outline('long.py', text);
    const edited = text.replace('return a + 7\n', 'def inner():\n        pass\n    return a\n');
    const after = await outline('long.py', edited);
    assert.deepEqual(
      after.slice(7, 10).map(({ symbol, startRow }) => `${symbol} ${startRow}`),
      ['f7 28', 'f7.inner 30', 'f8 34'],
    );
    assert.equal(edited.slice(after.at(-1).start, after.at(-1).end), functions.at(-1).trimEnd());
    assert.deepEqual(await outline('long.py', text), before);
  });

  it("is taken as sound by one function alone, only if it stays within that function's body", async () => {
    const file = await (await unlocatedContext({ 'long.py': text })).codebase.file('long.py');
    const isSound = (old: string, edit: string) => isSoundWithinBody(file, text.replace(old, edit));
    assert.ok(await isSound('a + 7\n', 'a - 7 * 2\n'));
    assert.ok(!(await isSound('a + 7\n', '(a + 7\n')), 'a syntax error');
    assert.ok(!(await isSound('return a + 7\n', 'return a\n    return 7\n')), 'dead code');
    assert.ok(!(await isSound('def f7(', 'def g7(')), 'a lost name');
    assert.ok(!(await isSound('Thé 7.', '\n    >>> f7(1)\n    ')), 'a doctest');
  });
});
