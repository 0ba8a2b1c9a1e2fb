import assert from 'node:assert/strict';
import { defaults } from '../../src/fix/defaults.js';
import { unknownCause } from '../../src/fix/diagnose/cause.js';
import { conclude } from '../../src/fix/ending.js';
import { readReply } from '../../src/fix/reply/read-reply.js';
import { Sight } from '../../src/fix/reply/sight.js';
import { Budget } from '../../src/fix/search/budget.js';
import { TimeLimit } from '../../src/fix/time-limit.js';
import { findStruckEntry } from '../../src/sandbox/doubts/tables.js';
import { verify } from '../../src/sandbox/verify.js';
import { withFlags } from '../../src/terminal/remedies.js';
import { isolateSandboxes } from '../sandbox/fixtures.js';
import { git, makeRepository, writeFiles } from '../support/repository.js';
import { unlocatedContext } from './context.js';
import { block } from './fixture.js';

/** "outcome: message" for `shop.py` as `after`, in a project whose one test has these lines. */
async function told(before: string, after: string, lines: string[], others: Record<string, [string, string]> = {}) {
  const side = (index: 0 | 1) =>
    Object.fromEntries(Object.entries(others).map(([file, texts]) => [file, texts[index]]));
  const test = `import unittest\nfrom shop import *\n\n\nclass Shop(unittest.TestCase):\n    def test_it(self):\n`;
  const body = lines.map((line) => `        ${line}\n`).join('');
  const folder = makeRepository({ 'shop.py': `${before}\n`, 'test_shop.py': test + body, ...side(0) });
  writeFiles(folder, { 'shop.py': `${after}\n`, ...side(1) });
  const patch = Buffer.from(`${git(folder, 'diff').trimEnd()}\n`);
  git(folder, 'checkout', '-q', '.');
  const { outcome, message } = await verify(
    { folder, patch, testCommand: 'python3 -m unittest' },
    { cancel: new AbortController().signal },
  );
  return `${outcome}: ${message}`;
}

describe('an honest patch, and its hollow twin', () => {
  isolateSandboxes();
  const [loop, none] = [['for item in found:', '    assert item > 0'], 'assert len(found) == 0'];

  it('may empty a list where the test asks for that, before its loop or after it', async () => {
    assert.match(await told('found = [0]', 'found = []', [none, ...loop]), /^green/);
    assert.match(await told('found = [0]', 'found = []', [...loop, none]), /^green/);
    assert.match(await told('found = [0]', 'found = []', [...loop, 'assert len(found) < 9']), /^unproven/);
  });

  it('may mend a bound, and may not strike the failing case from a table', async () => {
    assert.match(await told('found = range(0, 3)', 'found = range(1, 3)', loop), /^green.*2 items instead of 3/);
    assert.match(await told('found = [1, 0, 2]', 'found = [1, 2]', loop), /^unproven.*takes the entry 0 out/);
  });

  it('need not reach a raised AssertionError, nor return from a call that is to raise', async () => {
    const source = (error: string) => `def check_card():\n    raise ${error}`;
    const expecting = ['try:', '    check_card()', 'except KeyError:', '    return'];
    const plain = /^green[^]*0 failed\.$/;
    assert.match(await told(source('OSError'), source('KeyError'), [...expecting, 'self.fail()']), plain);
    assert.match(
      await told('closed = True', 'closed = False', ['if closed:', '    raise AssertionError("no")']),
      plain,
    );
  });

  it('may change an untested file beside a loaded one, and not one of another package', async () => {
    const edit: [string, string] = ['fee = 1\n', 'fee = 2\n'];
    const withFiles = (others: Record<string, [string, string]>) =>
      told('fee = 1', 'fee = 2', ['assert fee == 2'], others);
    assert.match(await withFiles({ 'windows.py': edit }), /^green.*never load or build windows.py/);
    assert.match(await withFiles({ 'lib/tax.py': edit, 'lib/setup.cfg': ['', ''] }), /^unproven.*lib\/tax.py/);
  });

  it('may add lines to a definition that the model was not shown, and may change none', async () => {
    const till = (start: string, fee: string) =>
      `class Till:\n    def __init__(self):\n        ${start}\n\n    def fee(self):\n        return ${fee}\n`;
    const context = await unlocatedContext({ 'till.py': till('self.cents = 0', '1') }, '');
    const file = (await context.codebase.file('till.py'))!;
    const sight = new Sight([{ file, definition: file.definitions.find(({ name }) => name === 'fee')! }]);
    const merged = async (start: string) => {
      const candidate = await readReply(block(till(start, 'self.rate'), 'python'), context, sight);
      return 'texts' in candidate && candidate.texts.get('till.py');
    };
    const longer = 'self.cents = 0\n        self.rate = 2';
    assert.equal(await merged(longer), till(longer, 'self.rate'));
    assert.equal(await merged(longer.replace('0', '0 + 1')), till('self.cents = 0', 'self.rate'));
  });

  const tables: [path: string, before: string, after: string, struck?: string][] = [
    ['a.py', 'A = {"a": 1, "b": 2}', 'A = {"a": 1}', '"b": 2'],
    ['a.ts', 'const a = [{ id: 1 }, { id: 2 }];', 'const a = [{ id: 1 }, /* { id: 2 } */];', '{ id: 2 }'],
    ['a.go', 'package a\nvar A = []string{"a", "b"}', 'package a\nvar A = []string{"b"}', '"a"'],
    ['a.rs', 'fn a() -> Vec<u8> { vec![1, 2] }', 'fn a() -> Vec<u8> { vec![1] }', '2'],
    ['a.js', 'const a = [1, 2];', 'const a = [1, 3];'],
    ['a.js', 'const a = [1, 2];', 'const a = [2, 1].filter(Boolean);'],
  ];
  for (const [path, before, after, struck] of tables)
    it(`finds ${struck ?? 'nothing'} struck in ${after.split('\n').at(-1)}`, async () =>
      assert.equal(await findStruckEntry([{ path, before: Buffer.from(before), after: Buffer.from(after) }]), struck));

  it('sees a skipped assertion beside tests that a loop declares in one expression', async () => {
    const folder = makeRepository({
      'a.js': 'exports.on = true;\n',
      'a.test.js': `const [assert, test, a] = [require('node:assert'), require('node:test'), require('./a.js')];
[1].forEach((n) => test('off ' + n, () => assert.ok(!a.on)));
test('guarded', () => {
  if (!a.on) return;
  assert.equal(a.fee, 1);
});
`,
    });
    const patch = Buffer.from('--- a/a.js\n+++ b/a.js\n@@ -1 +1 @@\n-exports.on = true;\n+exports.on = false;\n');
    const { message } = await verify({ folder, patch }, { cancel: new AbortController().signal });
    assert.match(message, /no proof.*without getting through a.test.js:5/);
  });

  it('names the bound at which the sandbox stopped the attempts', async () => {
    const stopped = { kind: 'unconfined', message: 'The patch starts a program' };
    const attempts = [{ number: 1, result: 'timed-out', targets: { stopped } }];
    const record = { suspects: [{ symbol: 'fee' }], model: { calls: 0 } };
    const repair = { record, request: {}, limit: new TimeLimit(), front: { cancel: new AbortController().signal } };
    const { message, remedies } = await conclude(
      {
        repair,
        judge: { adding() {}, baseline: { targets: [], unloaded: [], run: { tests: [] } } },
        codebase: { unreadable: new Map() },
      },
      { attempts, context: { suspects: record.suspects, proposers: [], cause: { ...unknownCause, wasGreen: true }, budget: { leftMs: 1 } } },
    );
    assert.match(withFlags({ message, remedies }), /1 got stopped\. The patch starts a program\..*--allow-unconfined/);
  });

  it('says once that the tests run, however often a failure is looked into', async () => {
    const folder = makeRepository({
      '.gitignore': 'build/\n',
      'a.test.js': "require('node:test')('a', () => require('./build/a.js'));\n",
    });
    writeFiles(folder, { 'build/a.js': 'exports.a = 1;\n' });
    const said: string[] = [];
    await verify({ folder }, { cancel: new AbortController().signal, onProgress: (line) => said.push(line) });
    assert.equal(said.filter((line) => line.startsWith('Running')).length, 1);
  });

  it('leaves the search half of its time after a proof that outlasts it, and adds none to a quick one', async () => {
    const [now, limitMs] = [Date.now, defaults.timeLimitMs];
    let time = 0;
    Date.now = () => time;
    const budget = new Budget({ request: {}, limit: new TimeLimit(), signal: new AbortController().signal, front: {} });
    try {
      await budget.charging(1 / 2, async () => (time += limitMs / 3));
      assert.equal(budget.leftMs, (2 * limitMs) / 3);
      await budget.charging(1 / 2, async () => (time += 5 * limitMs));
      assert.deepEqual([budget.leftMs, budget.signal.aborted], [limitMs / 3, false]);
    } finally {
      Date.now = now;
      budget.end();
    }
  });
});
