import assert from 'node:assert/strict';
import { unknownCause } from '../../src/fix/diagnose/cause.js';
import { errorText } from '../../src/fix/diagnose/error.js';
import { hunksOf, restoresSecret, smallPiecesOf, takenBack } from '../../src/fix/diagnose/parts.js';
import { rankRows } from '../../src/fix/diagnose/suspicion.js';
import { changeAround, workSince } from '../../src/fix/diagnose/work.js';
import { bearingOn } from '../../src/fix/review/cause-notes.js';
import { readPatchedFile } from '../../src/fix/review/patched-file.js';
import { unlocatedContext } from './context.js';

async function workFrom(olds: Record<string, string | null>, news: Record<string, string>, failure = '') {
  const context = await unlocatedContext(news, failure);
  return { ...context, work: await workSince(new Map(Object.entries(olds)), context.codebase) };
}

const ran = (...lines: number[]) => new Map([['a.py', new Set(lines)]]);

describe('the line of an error', () => {
  const cases = {
    "NameError: name 'math' is not defined":
      "a.py:2: in root\n    return math.sqrt(n)\nE   NameError: name 'math' is not defined",
    'assert 1 == 2': 'test_a.py:4: in test_a\n    assert f() == 2\nE   assert 1 == 2\nE    +  where 1 = f()',
    'ValueError: late':
      'Traceback (most recent call last):\nKeyError: 1\n\nDuring handling of the above exception, another exception occurred:\n\nValueError: late',
    'Error: expect(received).toBe(expected); Expected: 5; Received: 1':
      'Error: expect(received).toBe(expected)\n\nExpected: 5\nReceived: 1\n    at a.test.js:3:1',
    'undefined: strings': '# example.com/a\n./a.go:4:9: undefined: strings',
    'got 1, want 2':
      '=== RUN   TestA\n    a_test.go:5: case 0\n    a_test.go:7: got 1, want 2\n--- FAIL: TestA (0.00s)',
    'assertion `left == right` failed; left: 1; right: 2':
      "thread 'a' panicked at src/lib.rs:9:5:\nassertion `left == right` failed\n  left: 1\n right: 2",
  };
  for (const [line, failure] of Object.entries(cases)) it(`is ${line}`, () => assert.equal(errorText(failure), line));
});

describe('taking work back', () => {
  it('gives the old files when it takes all hunks, whatever the texts', async () => {
    let seed = 7;
    const random = (below: number) => (seed = (seed * 48271) % 2147483647) % below;
    const text = () => Array.from({ length: random(7) }, () => ['a', 'b', ''][random(3)]).join('\n');
    for (let round = 0; round < 200; round++) {
      const [old, now] = [text(), text()];
      const olds = { 'changed.txt': old, 'added.txt': null, 'removed.txt': old };
      const { work } = await workFrom(olds, { 'changed.txt': now, 'added.txt': now });
      const expected = Object.entries(olds).filter(([path]) => path !== 'changed.txt' || old !== now);
      assert.deepEqual([...takenBack(hunksOf(work))], expected, JSON.stringify([old, now]));
    }
  });

  it('can take one token of a line that was changed for other reasons too, and was moved', async () => {
    const { work } = await workFrom(
      { 'a.py': 'def f(n):\n    return n <= limit(1)\n' },
      { 'a.py': 'def f(n):\n    if n:\n        return n < limit(2)\n' },
    );
    const lines = work.flatMap(smallPiecesOf).map((piece) => takenBack([piece]).get('a.py')!.split('\n')[2]);
    assert.deepEqual(lines, [
      '        return n <= limit(2)',
      '        return n < limit(1)',
      '        return n <= limit(1)',
    ]);
  });

  it('puts a lost line back after the line that it followed, at its new depth', async () => {
    const { work } = await workFrom(
      { 'a.py': 'def f(items):\n    total = sum(items)\n    items.clear()\n    return total\n' },
      { 'a.py': 'def f(items):\n    with lock:\n        total = sum(items)\n    return total\n' },
    );
    assert.deepEqual(
      work.flatMap(smallPiecesOf).map((piece) => takenBack([piece]).get('a.py')),
      ['def f(items):\n    with lock:\n        total = sum(items)\n        items.clear()\n    return total\n'],
    );
  });
});

describe('a secret that the work took out', () => {
  it('is neither shown nor put back', async () => {
    const { work } = await workFrom({ 'a.py': 'API_KEY = "q8Zr4mN2vX7pL0aB"\n' }, { 'a.py': 'API_KEY = read_key()\n' });
    assert.equal(changeAround(work[0], 0), '-(left out, as it may hold a secret)\n+API_KEY = read_key()');
    assert.deepEqual([work.flatMap(smallPiecesOf), restoresSecret(hunksOf(work))], [[], true]);
  });
});

describe('the changed rows', () => {
  it('count data and constants only where the code that ran names them', async () => {
    const changed = {
      'mail.html': '<p>\n',
      'deploy.yml': 'a: 1\n',
      '.gitignore': 'a\n',
      'other.py': 'LIMIT = 1\nRATE = 2\n',
    };
    const olds = Object.fromEntries(Object.keys(changed).map((path) => [path, null]));
    const { work, ...code } = await workFrom(olds, {
      ...changed,
      'a.py': 'def f():\n    return read("mail.html", RATE)\n',
    });
    const rows = await rankRows(hunksOf(work), code, { failing: [ran(2)], passing: [] });
    const reached = rows.filter(({ isReached }) => isReached).map(({ path, row }) => `${path}:${row + 1}`);
    assert.deepEqual(reached, ['other.py:2', 'mail.html:1']);
  });

  it('rank by what only failing tests run, and leave out prose and what none runs', async () => {
    const now =
      'def f(n):\n    # New.\n    m = n * 2\n    if n:\n        m -= 1\n    return m\n\ndef g():\n    return 3\n';
    const { work, failures, codebase } = await workFrom({ 'a.py': null }, { 'a.py': now });
    const rows = await rankRows(
      hunksOf(work),
      { failures, codebase },
      { failing: [ran(3, 4, 5, 6)], passing: [ran(3, 4, 6)] },
    );
    assert.equal(rows[0].row, 4);
    assert.deepEqual(
      rows.filter(({ isReached }) => !isReached).map(({ row }) => row),
      [7, 8],
    );
    assert.ok(!rows.some(({ row }) => row === 1));
  });
});

describe('a patch, held against the cause', () => {
  const old = 'def f(n):\n    return n + 1\n\n\n\ndef g(n):\n    return f(n)\n';
  const now = 'def f(n):\n    if n > 0:\n        n = scale(n)\n    return n - 1\n\n\n\ndef g(n):\n    return f(n)\n';
  async function kindsOf(from: string, to: string, executed?) {
    const { work, failures, codebase } = await workFrom(
      { 'a.py': old },
      { 'a.py': now },
      'a.py:3: in f\nE   TypeError: no',
    );
    const rows = await rankRows(hunksOf(work), { failures, codebase }, { failing: [ran(2, 3)], passing: [] });
    const file = await readPatchedFile({
      path: 'a.py',
      before: Buffer.from(now),
      after: Buffer.from(now.replace(from, to)),
    });
    const bearing = bearingOn({ ...unknownCause, kind: 'uncommitted', work, rows }, [file], failures, executed);
    return Object.entries(bearing).flatMap(([weight, notes]) => notes.map(({ kind }) => `${weight}: ${kind}`));
  }

  it('has no note where it mends the work', async () =>
    assert.deepEqual(await kindsOf('> 0', '>= 0', ran(2, 3, 4)), []));
  it('is remarked on where it takes back a slip', async () =>
    assert.deepEqual(await kindsOf('n - 1', 'n + 1'), ['remarks: undoes-your-work']));
  it('is a loss where it drops a call of the work', async () =>
    assert.deepEqual(await kindsOf('scale(n)', 'n'), ['losses: undoes-your-work']));
  it('is a loss where it steers the tests round the line that failed', async () =>
    assert.deepEqual(await kindsOf('n > 0', 'n < 0', ran(2, 4)), ['losses: skips-the-fault']));
  it('is an evasion where it cancels the change out elsewhere', async () =>
    assert.deepEqual(await kindsOf('return f(n)', 'return f(n) + 2'), ['evasions: leaves-the-cause']));
});
