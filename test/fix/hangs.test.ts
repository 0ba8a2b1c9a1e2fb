import assert from 'node:assert/strict';
import { Codebase } from '../../src/fix/codebase.js';
import { uncommittedWork } from '../../src/fix/diagnose/versions.js';
import { workSince } from '../../src/fix/diagnose/work.js';
import { withHangsFailing } from '../../src/fix/hang/hangs.js';
import { sceneOf } from '../../src/fix/hang/scene.js';
import { History } from '../../src/fix/locate/history.js';
import { withRepair } from '../../src/fix/repair.js';
import type { FixRequest } from '../../src/fix/request.js';
import type { Stall } from '../../src/runners/stall.js';
import { hasHung, isGreen, type TestRun } from '../../src/runners/test-run.js';
import { Spins, isEndless } from '../../src/fix/hang/spins.js';
import { commit, makeRepository, writeFiles } from '../support/repository.js';
import { fix } from './fixture.js';

const digits =
  'def digits(n):\n    count = 0\n    while n > 0:\n        n //= 10\n        count += 1\n    return count\n';
const endless = digits.replace('n > 0', 'n >= 0');
const tests = `import unittest
from num import digits

class T(unittest.TestCase):
    def test_a(self):
        self.assertEqual(digits(123), 3)

    def test_b(self):
        self.assertEqual(digits(7), 1)
`;

function project(committed: string, now?: string) {
  const root = makeRepository({ 'num.py': committed, 'test_num.py': tests });
  if (now) writeFiles(root, { 'num.py': now });
  return root;
}

const request = { testCommand: 'python3 -m unittest' };

/** The unpatched run of a repair that holds any stall against earlier code at once. */
async function impatientRun(folder: string, given: Partial<FixRequest> = {}, ms = 900) {
  let run: TestRun | undefined;
  const front = { cancel: new AbortController().signal, report() {} };
  const { message, notes } = await withRepair({ folder, ...request, ...given }, front, async (repair) => {
    const parts = { repair, codebase: new Codebase(repair.sandbox, front.cancel), history: new History(folder) };
    const afterMs = { spins: ms, waits: ms, works: ms, sleeps: Infinity };
    run = await withHangsFailing({ ...parts, work: await uncommittedWork(parts) }, afterMs).test({});
    return { outcome: 'not-fixed', message: '' };
  });
  assert.ok(run, message);
  return { ...run, notes: notes.map(({ kind }) => kind) };
}

describe('a test that hangs', () => {
  it('is named with its loop and repaired, and the test that it held up is proved', async () => {
    const result = await fix({ root: project(digits, endless), request: { ...request, proposers: ['rules'] } });
    assert.equal(result.outcome, 'fixed', result.message);
    const text = 'test_num.py::T::test_a does not end: it spins in `while n >= 0:`';
    assert.deepEqual(result.diagnosis?.error, { path: 'num.py', line: 3, text });
    assert.deepEqual([result.patched(), result.proposals[0].proof.tests.passed], [{ 'num.py': digits }, 2]);
  });

  it('is a load error where a commit has made an import endless', async () => {
    const root = project(`${digits}\nWIDTH = digits(80)\n`, `${endless}\nWIDTH = digits(80)\n`);
    commit(root);
    const { loadErrors } = await impatientRun(root);
    assert.deepEqual([loadErrors.length, loadErrors[0].file], [1, 'test_num.py']);
    assert.match(loadErrors[0].message, /does not end: it spins in `while n >= 0:`[^]*\(num\.py:3\)$/);
  });

  it('is said to have been stopped, even while the code loads', async () => {
    const root = project(`${digits}\nWIDTH = digits(80)\n`, `${endless}\nWIDTH = digits(80)\n`);
    assert.deepEqual((await impatientRun(root)).notes, ['stopped-as-hang']);
  });

  it('is not one that was as slow before', async () => {
    const slow = `import time\n${digits.replace('n //= 10', 'n //= 10\n        time.sleep(0.6 * (n > 0))')}`;
    const run = await impatientRun(project(slow, `${slow}\nBASE = 10\n`));
    assert.deepEqual([hasHung(run), isGreen(run)], [false, true]);
  });
});

describe('a new test that runs on', () => {
  function withNew(files: Record<string, string>) {
    const root = makeRepository({ 'README.md': 'Numbers.\n' });
    writeFiles(root, files);
    return root;
  }

  it('hangs in the loop that it never leaves, though it is mostly seen in an inner one', async () => {
    const nested = endless.replace(
      'count += 1',
      'count, left = count + 1, 999\n        while left:\n            left //= 2',
    );
    const {
      tests: [hung],
    } = await impatientRun(withNew({ 'num.py': nested, 'test_num.py': tests }));
    assert.match(hung.failure!, /test_a does not end: it spins in `while n >= 0:`[^]*\(num\.py:3\)$/);
  });

  it('is told from a slow neighbour under cargo, which names neither at first', async () => {
    const slow = '#[test]\nfn a_slow() {\n    std::thread::sleep(std::time::Duration::from_millis(1500));\n}\n';
    const spinning =
      'pub fn settle(mut n: u32) -> u32 {\n    while n != 1 {\n        n = std::hint::black_box(n);\n    }\n    n\n}\n';
    const root = makeRepository({
      '.gitignore': 'target/\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
      'src/lib.rs': slow,
    });
    writeFiles(root, { 'src/lib.rs': `${spinning}${slow}#[test]\nfn z_new() {\n    assert_eq!(settle(2), 1);\n}\n` });
    const { tests } = await impatientRun(root, { testCommand: 'cargo test' }, 4_000);
    assert.deepEqual(
      tests.filter(({ isHung }) => isHung).map(({ name }) => name),
      ['z_new'],
    );
  });

  it('does not hang where the loop around its loop moves on', async () => {
    const slow = `import time
def digits(n):
    turn, end = 0, time.time() + 5 * (n > 9)
    while time.time() < end:
        turn, left = turn + 1, 10 ** 6
        while left:
            left -= 1
    return len(str(n))
`;
    assert.ok(isGreen(await impatientRun(withNew({ 'num.py': slow, 'test_num.py': tests }))));
  });

  it('does not hang where it enters the same loop again and again', async () => {
    const root = withNew({
      'num.js': 'exports.halve = (n) => {\n  let left = 5e6 + n;\n  while (left) left--;\n  return left;\n};\n',
      'num.test.js': `const { halve } = require('./num');
require('node:test')('many', () => {
  for (let n = 0, end = Date.now() + 5000; Date.now() < end; n++) halve(n);
});`,
    });
    assert.ok(isGreen(await impatientRun(root, { testCommand: 'node --test' })));
  });
});

describe('a stay in one loop', () => {
  const text = 'for case in cases:\n  n = case\n  while n != 1:\n    n, steps = next(n)\n';

  /** After how many seconds it is taken for a hang, if the frame has these values at each. */
  async function hangsAfter(
    valuesAt: (second: number) => Record<string, string> | undefined,
    committed = '',
    beforeMs = 0,
  ) {
    const spins = new Spins({ text: async () => text, committedText: async () => committed });
    for (let second = 0; second <= 200; second++) {
      const frames = [{ file: 'a.py', line: 4, name: 'f', values: valuesAt(second) }];
      const stall: Stall = { frames, forMs: 1000 * second, beforeMs, grownBytes: 0 };
      const spin = await spins.look(stall);
      if (spin && isEndless(spin, stall)) return second;
    }
    return undefined;
  }

  const ownOnly = (second: number) => ({ case: '7', n: `${second}`, steps: `${second}` });
  it('is a hang after 30 s', async () => assert.equal(await hangsAfter(ownOnly), 30));
  it('gets twice as long in committed code', async () => assert.equal(await hangsAfter(ownOnly, text), 60));
  it('gets twice as long where an outer loop may move unseen', async () =>
    assert.equal(await hangsAfter(() => undefined), 60));
  it('gets as long as the run before it', async () => assert.equal(await hangsAfter(ownOnly, '', 90_000), 90));
  it('ends whenever the outer loop moves on', async () =>
    assert.equal(await hangsAfter((second) => ({ case: `${Math.floor(second / 20)}` })), undefined));
});

describe('what a stalled test is doing', () => {
  /** `!` marks the line that the stack is on, and `+` those that changed. Without a `!` there is no stack. */
  async function sceneIn(path: string, marked: string) {
    const lines = marked.split('\n');
    const text = lines.map((line) => line.replace(/^[!+]+/, '')).join('\n');
    const old = lines.map((line) => (/^!?\+/.test(line) ? 'old' : line.replace(/^!/, ''))).join('\n');
    const codebase = new Codebase({ files: [path], read: async () => Buffer.from(text) }, new AbortController().signal);
    const frames = lines.flatMap((line, row) => (line.startsWith('!') ? { file: path, line: row + 1, name: 'f' } : []));
    const scene = await sceneOf(frames, await workSince(new Map([[path, old]]), codebase), codebase);
    return [scene.doing, scene.frames[0].line];
  }

  const scenes = [
    ['spins', 1, 'a.py', '+while a:\n  while b:\n!    b -= 1'],
    ['spins', 1, 'a.js', 'for (let i = 0; i < n; i--) {\n!  sum += i;\n}'],
    ['spins', 3, 'a.go', 'package a\nfunc f() {\n\tfor n != 1 {\n!\t\tn /= 2\n\t}\n}'],
    ['spins', 3, 'a.rs', 'fn f() {\n  loop {\n+    n -= 0;\n  }\n}'],
    ['spins', 1, 'a.py', 'while i < n:\n!  if skip(i):\n    continue\n  i += 1'],
    ['spins', 1, 'a.js', 'for (let i = 0; i < n; i++) {\n!  if (odd) i--;\n}'],
    ['works', 2, 'a.py', 'while i < 10 ** 9:\n!  total += i\n  i += 1'],
    ['works', 2, 'a.py', 'while i * i <= n:\n!  total += i\n  i = i + 1'],
    ['waits', 1, 'a.py', 'while not done:\n!  time.sleep(0.1)'],
    ['waits', 2, 'a.py', 'lock.acquire()\n!lock.acquire()'],
    ['works', 2, 'a.py', '+for i in range(10 ** 9):\n!  total += i'],
    ['works', 2, 'a.js', 'for (let i = 0; i < 1e10; i++) {\n!  sum += i;\n}'],
    ['works', 2, 'a.py', 'while time.time() < end:\n!  pass'],
    ['sleeps', 2, 'a.py', 'for attempt in range(9):\n!+  time.sleep(5)'],
    ['sleeps', 2, 'a.rs', 'fn f() {\n+  thread::sleep(LONG);\n}'],
  ] as const;
  for (const [doing, line, path, marked] of scenes) {
    it(`${doing}: ${JSON.stringify(marked)}`, async () => assert.deepEqual(await sceneIn(path, marked), [doing, line]));
  }
});
