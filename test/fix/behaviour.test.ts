import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { withBehaviour } from '../../src/fix/behaviour/behaviour.js';
import { isSame } from '../../src/fix/behaviour/calls.js';
import { onlyComputes, remembers } from '../../src/fix/behaviour/harmless.js';
import { unknownCause } from '../../src/fix/diagnose/cause.js';
import { callBearingOut } from '../../src/fix/opinion/borne-out.js';
import { retestChanges } from '../../src/fix/retest.js';
import { describeProposal } from '../../src/fix/review-text.js';
import { outline } from '../../src/patch/outline.js';
import { fixJson } from '../../src/terminal/fix-json.js';
import { makeFolder, makeRepository } from '../support/repository.js';
import { block, fix } from './fixture.js';

const pythonProject = (source: string, ...checks: string[]) => ({
  '.closed-loop.json': '{ "testCommand": "python3 -m unittest" }',
  'lib.py': source,
  'test_lib.py': `import unittest\nfrom lib import *\n\nclass Lib(unittest.TestCase):\n${checks
    .map((check, index) => `    def test_${index}(self):\n        self.assertEqual(${check})\n`)
    .join('')}`,
});
const nodeProject = (source: string, ...checks: string[]) => ({
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }',
  'lib.js': source,
  'lib.test.js': `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport * as lib from './lib.js';\n${checks
    .map((check, index) => `test('case ${index}', () => {\n  assert.deepEqual(${check});\n});\n`)
    .join('')}`,
});

async function patch(files: Record<string, string>, ...replies: string[]) {
  const language = 'lib.py' in files ? 'python' : 'js';
  const result = await fix({ root: makeRepository(files), chat: replies.map((code) => block(code, language)) });
  assert.equal(result.outcome, 'fixed', result.message);
  const [proposal] = result.proposals;
  return { result, proposal, kinds: proposal.notes.map(({ kind }) => kind) };
}

describe('the behaviour of a patch', () => {
  it('shows a call that worked and now raises, in the review, the JSON and the second opinion', async () => {
    const files = pythonProject('def title(s):\n    return s.upper()\n', "title('word'), 'Word'", "title('A'), 'A'");
    const { result, proposal, kinds } = await patch(files, 'def title(s):\n    return s[0].upper() + s[1:]');
    const line = "`title('')` returned `''`, and now raises IndexError";
    assert.deepEqual(kinds, ['breaks-a-call']);
    assert.equal(describeProposal(proposal, result).find(({ title }) => title === 'Behaviour')?.lines[1], line);
    assert.equal(JSON.parse(JSON.stringify(fixJson(result, ''))).behaviour.calls[0].message, line);

    const at = { path: 'lib.py', line: 2, code: '', removed: false };
    const borneOut = (message: string, where = at) =>
      callBearingOut({ at: where, message }, proposal.behaviour)?.message;
    assert.equal(borneOut('An empty string gives an IndexError.'), line);
    assert.equal(borneOut('None raises a TypeError.'), undefined);
    assert.equal(borneOut('The name is unclear.'), undefined);
    assert.equal(borneOut('It crashes.', { ...at, line: 9 }), undefined);
  });

  it('says where the time limit left no time for it', async () => {
    const files = pythonProject('def double(n):\n    return n\n', 'double(2), 4');
    const { proposal } = await patch(files, 'def double(n):\n    return 2 * n');
    const notesWith = async (limit) => {
      const problem = { repair: { limit }, judge: { targetsMs: 100 }, protection: { isTest: () => false } };
      const [{ notes }] = await withBehaviour(problem as never, unknownCause, [proposal]);
      return notes.map(({ kind }) => kind);
    };
    assert.deepEqual(await notesWith({ signal: new AbortController().signal, leftMs: 2000 }), ['not-checked']);
    assert.deepEqual(await notesWith({ signal: AbortSignal.abort(), leftMs: 0 }), ['not-checked']);
  });

  it('has no note for a right patch of a method', async () => {
    const cart = (sum: string) =>
      `export class Cart {\n  constructor(fee) {\n    this.fee = fee;\n  }\n\n  total(price) {\n    return ${sum};\n  }\n}\n`;
    const files = nodeProject(cart('price - this.fee'), 'new lib.Cart(2).total(30), 32');
    const { proposal, kinds } = await patch(files, cart('price + this.fee'));
    assert.deepEqual(kinds, []);
    assert.equal(proposal.behaviour?.calls[0].message, '`Cart { fee: 2 }.total(1)` returned `-1`, and now returns `3`');
  });

  it('finds a loop that no longer ends', async () => {
    const pairs = (goesOn: string) =>
      `export const pairs = (n) => {\n  let found = 0;\n  for (let i = 0; ${goesOn}; i += 2) found++;\n  return found;\n};\n`;
    const { proposal } = await patch(nodeProject(pairs('i <= n'), 'lib.pairs(6), 3'), pairs('i !== n'));
    assert.match(proposal.notes[0].message, /`pairs\(\d\)` returned `\d`, and now runs on and on/);
  });

  it('notes a patch that changes the failing input alone, and prefers one that does not', async () => {
    const files = pythonProject('def area(w, h):\n    return w + h\n', 'area(3, 4), 12');
    const fitted = 'def area(w, h):\n    if (w, h) == (3, 4):\n        return 12\n    return w + h';
    const { result, proposal } = await patch(files, fitted, 'def area(w, h):\n    return w * h');
    assert.match(proposal.patch, /w \* h/);
    assert.match(proposal.behaviour!.calls[0].message, /With another patch that passes, it returns/);
    assert.ok(result.proposals[1].notes.some(({ kind }) => kind === 'only-the-test'));
  });

  it("holds a patch to its docstring's examples", async () => {
    const double = (body: string) =>
      `def double(n):\n    """\n    >>> double(5)\n    10\n    """\n    return ${body}\n`;
    const { proposal } = await patch(pythonProject(double('n'), 'double(2), 4'), double('n * n'));
    assert.match(proposal.notes[0].message, /`double\(5\)` gives `10`. With the patch it returns `25`/);
  });

  it("holds a patch to its comment's examples", async () => {
    const double = (body: string) =>
      `/**\n * @example\n * double(5);\n * // => 10\n * double(count) // => 1\n */\nexport function double(n) {\n  return ${body};\n}\n`;
    const { proposal } = await patch(nodeProject(double('n'), 'lib.double(2), 4'), double('n * n'));
    assert.match(proposal.notes[0].message, /`double\(5\)` gives `10`. With the patch it returns `25`/);
  });

  it('has no note for an example with an escape, or of what a function prints', async () => {
    const lines = (body: string) =>
      `def lines(s):\n    """\n    >>> lines('a\\\\nb')\n    2\n    """\n    return ${body}\n`;
    const counted = await patch(pythonProject(lines('len(s)'), "lines('one'), 1"), lines('len(s.splitlines())'));
    assert.deepEqual(counted.kinds, []);
    const note = (sum: string) =>
      `def note(ns):\n    """\n    >>> note([3])\n    6\n    """\n    ns.append(${sum})\n    print(ns[-1])\n`;
    const check = '[note(ns := [4]), ns], [None, [4, 8]]';
    const printed = await patch(pythonProject(note('sum(ns)'), check), note('2 * sum(ns)'));
    assert.ok(printed.proposal.behaviour);
    assert.deepEqual(printed.kinds, []);
  });

  it('does not take costly code for a loop that never ends', async () => {
    const orders = (test: string) =>
      `def orders(ns):\n    if len(ns) ${test} 1:\n        return [ns]\n    return [[n] + rest for i, n in enumerate(ns) for rest in orders(ns[:i] + ns[i + 1:])]\n`;
    const { proposal, kinds } = await patch(pythonProject(orders('>='), 'len(orders([1, 2, 3, 4])), 24'), orders('<='));
    assert.ok(proposal.behaviour);
    assert.deepEqual(kinds, []);
  });

  it('takes equal numbers within a list for the same, and not within a string', () => {
    const list = (text: string) => ({ kind: 'returned' as const, type: 'list', text, ways: [] });
    assert.equal(isSame(list('[2.0, 0.30000000000000004]'), list('[2, 0.3]')), true);
    assert.equal(isSame(list("['2.0']"), list("['2']")), false);
  });

  it('compares with the committed code, where the work broke the test', async () => {
    const fee = (first: string, last: string) =>
      `def fee(n):\n    if ${first}:\n        return 0\n    return ${last}\n`;
    const root = makeRepository(pythonProject(fee('n >= 50', '5'), 'fee(50), 0', 'fee(20), 5'));
    fs.writeFileSync(path.join(root, 'lib.py'), fee('n > 50', '5'));
    const { proposals } = await fix({ root, chat: [block(fee('n > 45', '5'), 'python')] });
    const note = proposals[0].notes.find(({ kind }) => kind === 'new-behaviour');
    assert.match(note?.message ?? '', /`fee\(49\)` returned `5`, and now returns `0`/);
  });

  it('notes a condition that no longer decides anything', async () => {
    const order = (test: string) => `def order(a, b):\n    if ${test}:\n        return [b, a]\n    return [a, b]\n`;
    const { proposal } = await patch(pythonProject(order('a % 2 == 1'), 'order(3, 8), [3, 8]'), order('a % 2 < 0'));
    assert.match(proposal.notes[0].message, /`a % 2 < 0` is false in all \d+ calls/);
  });

  it('notes an argument that no longer matters', async () => {
    const price = (sum: string) => `export const price = (net, tax) => ${sum};\n`;
    const { proposal } = await patch(nodeProject(price('net - tax'), 'lib.price(9, 9), 18'), price('net + net'));
    assert.match(proposal.notes[0].message, /an argument makes no difference any more: `price\(9, \d\)`/);
  });

  it('shows where a rival on another line parts from the patch, and keeps quiet about one that never does', async () => {
    const notesOn = async (source: string, check: string) => {
      const root = makeRepository(pythonProject(source, check));
      const { proposals } = await fix({ root, request: { proposers: ['rules'] } });
      return proposals[0].notes.map(({ message }) => message).join();
    };
    const twoWays = await notesOn(
      'def cost(n, m):\n    a = n - 2\n    b = m - 2\n    return a * b\n',
      'cost(7, 7), 45',
    );
    assert.match(
      twoWays,
      /also pass with "b = m \+ 2". With that, `cost\(\d, \d\)` returns `-?\d+`, and with this patch/,
    );
    assert.equal(await notesOn('def is_even(n):\n    return n % 2 != 0\n', 'is_even(12), True'), '');
  });

  it('notes a guard in the caller of the function that crashed', async () => {
    const mean = 'def mean(items):\n    return sum(items) / len(items)\n\n\n';
    const files = pythonProject(`${mean}def score(items):\n    return round(mean(items))\n`, 'score([]), 0');
    const before = Buffer.from(files['lib.py']);
    const after = Buffer.from(files['lib.py'].replace('round(mean(items))', '$& if items else 0'));
    const front = { report() {}, cancel: new AbortController().signal };
    const { proposals } = await retestChanges(
      { folder: makeRepository(files) },
      [{ path: 'lib.py', before, after }],
      front,
    );
    assert.match(proposals[0].notes[0].message, /^It works around mean, which failed at lib.py:2/);
  });

  it('says nothing of a function that chance decides', async () => {
    const token = (size: string) =>
      `import random\n\n\ndef token(n):\n    return random.choices('abcdef', k=${size})\n`;
    const { proposal } = await patch(pythonProject(token('n - 1'), 'len(token(9)), 9'), token('n'));
    assert.equal(proposal.behaviour, undefined);
  });

  it('shows nothing that was made of a secret', async () => {
    const secret = 'hunter2-Zq81-plover';
    process.env.SHOP_API_TOKEN = secret;
    try {
      const header = (word: string) => `import os\n\n\ndef header(token):\n    return '${word} ' + token\n`;
      const check = "header(os.environ.get('SHOP_API_TOKEN', 'hunter2' + '-Zq81-plover'))[:6], 'Bearer'";
      const { proposal } = await patch(pythonProject(header('Basic'), check), header('Bearer'));
      assert.equal(proposal.behaviour, undefined);
    } finally {
      delete process.env.SHOP_API_TOKEN;
    }
  });

  it('makes up no input for code that writes, where a real folder is open to it', async () => {
    const folder = makeFolder();
    const save = (result: string) =>
      `def save(name):\n    open(${JSON.stringify(folder + path.sep)} + name, 'w').close()\n    return ${result}\n`;
    const root = makeRepository(pythonProject(save('name'), "save('note'), 'NOTE'"));
    const front = { granted: [{ kind: 'folder' as const, target: folder }] };
    const { outcome } = await fix({ root, front, chat: [block(save('name.upper()'), 'python')] });
    assert.deepEqual([outcome, fs.readdirSync(folder)], ['fixed', ['note']]);
  });

  for (const [expected, file, text] of [
    [true, 'a.py', 'import math\nimport os\nRATE = 2\ndef f(n):\n    return math.floor(n * RATE)\n'],
    [false, 'a.py', 'from shutil import rmtree as tidy\ndef g(n):\n    tidy(n)\ndef f(n):\n    return g(n)\n'],
    [false, 'a.py', 'try:\n    import db\nexcept ImportError:\n    pass\ndef f(n):\n    return db.run(n)\n'],
    [false, 'a.py', 'pending = []\ndef f(n):\n    pending.append(n)\n'],
    [false, 'a.py', 'db = None\ndef f(n):\n    return db.run(n)\n'],
    [false, 'a.py', 'db = 0\ndef start(one):\n    global db\n    db = one\ndef f(n):\n    return db.run(n)\n'],
    [false, 'a.js', 'const state = { db: null };\nconst f = (n) => state.db.run(n);\n'],
    [true, 'a.js', "const fs = require('fs');\nconst f = (n) => n + 1;\n"],
    [false, 'a.js', "const { rmSync } = require('fs');\nconst f = (n) => rmSync(n);\n"],
    [false, 'a.js', 'export function f(n) {\n  return fetch(n);\n}\n'],
  ] as const) {
    it(`with no wall, ${expected ? 'calls' : 'leaves out'} ${JSON.stringify(text)}`, async () => {
      assert.equal(onlyComputes({ text, definitions: await outline(file, text) }, 'f'), expected);
    });
  }

  for (const [expected, file, text] of [
    [true, 'a.py', 'memo = {}\ndef f(n):\n    if n not in memo:\n        memo[n] = n + 1\n    return memo[n]\n'],
    [true, 'a.py', '@lru_cache(None)\ndef f(n):\n    return n and f(n - 1)\n'],
    [true, 'a.js', 'const seen = new Map();\nconst f = (n) => seen.get(n) ?? seen.set(n, 1).get(n);\n'],
    [false, 'a.py', 'RATES = {}\ndef f(n):\n    return RATES[n] == 2\n'],
  ] as const) {
    it(`finds ${expected ? 'a' : 'no'} cache in ${JSON.stringify(text)}`, async () => {
      assert.equal(remembers({ text, definitions: await outline(file, text) }, 'f'), expected);
    });
  }
});
