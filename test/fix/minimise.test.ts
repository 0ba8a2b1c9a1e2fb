import assert from 'node:assert/strict';
import { Codebase } from '../../src/fix/codebase.js';
import { minimise } from '../../src/fix/prove/minimise.js';
import { dropStrays } from '../../src/fix/prove/strays.js';

function codebaseOf(files: Record<string, string>) {
  const snapshot = {
    files: Object.keys(files),
    read: async (path) => Buffer.from(files[path]),
    resolve: async (path) => path,
  };
  return new Codebase(snapshot, new AbortController().signal);
}

/** The smallest patch that still holds `needed`. */
async function smallest(before: string, after: string, needed: string) {
  const codebase = codebaseOf({ 'a.py': before });
  const texts = await minimise(codebase, new Map([['a.py', after]]), async (t) => t.get('a.py')!.includes(needed));
  return texts.get('a.py');
}

describe('minimising', () => {
  it('spends no run on dropping a definition that the tests were seen to miss', async () => {
    const codebase = codebaseOf({ 'a.py': 'def old():\n    return 1\n' });
    const [wanted, spare] = ['def wanted():\n    return 2\n\n\n', '\n\ndef spare():\n    return 3\n'];
    const tried = [];
    const texts = new Map([['a.py', `${wanted}def old():\n    return 1\n${spare}`]]);
    const least = await minimise(codebase, texts, async (smaller) => tried.push(smaller.get('a.py')) > 0, ['wanted']);
    assert.deepEqual(tried, [`${wanted}def old():\n    return 1\n`]);
    assert.equal(least.get('a.py'), tried[0]);
  });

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

describe('an edit that no test needs', () => {
  const pair = (one: string, other: string) => `def one(a):\n    ${one}\n\n\ndef other(b):\n    ${other}\n`;
  const cases: [name: string, stays: boolean, one: [string, string], other: [string, string]][] = [
    [
      'the same rename',
      true,
      ['return "A" + m.fmt(a)', 'return "A" + m.show(a)'],
      ['print(m.fmt(b), 1)', 'print(m.show(b), 1)'],
    ],
    ['the same fix in a copy', true, ['return a > 18', 'return a >= 18'], ['return b > 18', 'return b >= 18']],
    [
      'the same operator in other code',
      false,
      ['return a > 18', 'return a >= 18'],
      ['return len(b) > 0', 'return len(b) >= 0'],
    ],
    ['another edit to a copy', false, ['return a > 18', 'return a >= 18'], ['return b > 18', 'return b > 17']],
  ];
  for (const [name, stays, one, other] of cases) {
    it(`${stays ? 'stays' : 'goes'} where it is ${name}`, async () => {
      const result = await smallest(pair(one[0], other[0]), pair(one[1], other[1]), one[1]);
      assert.equal(result, pair(one[1], other[stays ? 1 : 0]));
    });
  }

  it('stays in another file that has the same rename', async () => {
    const files = { 'a.py': 'A = m.fmt(1)\n', 'b.py': 'print(m.fmt(2))\n' };
    const texts = new Map(Object.entries(files).map(([path, text]) => [path, text.replace('fmt', 'show')]));
    assert.deepEqual(await minimise(codebaseOf(files), texts, async (smaller) => smaller.has('a.py')), texts);
  });

  it('goes with its twin where neither is needed, and takes its import along', async () => {
    const before = `from m import f\nN = 1\n\n\n${pair('return f(a)', 'return f(b)')}`;
    const after = before.replace('import f', 'import f, g, h').replace('1', 'h()').replaceAll('f(', 'g(');
    const passes = async (texts) => /import.* h\nN = h\(\)/.test(texts.get('a.py'));
    const texts = await minimise(codebaseOf({ 'a.py': before }), new Map([['a.py', after]]), passes);
    assert.equal(texts.get('a.py'), before.replace('import f', 'import f, h').replace('1', 'h()'));
  });
});

describe('the strays of a reply', () => {
  const python = (body: string, head = 'def fee(n):') => `${head}\n    ${body.replaceAll('\n', '\n    ')}\n`;
  const js = (body: string) => `function fee(n) {\n  ${body.replaceAll('\n', '\n  ')}\n}\n`;
  const go = (body: string) => `package a\n\nfunc Fee(n int) int {\n\t${body.replaceAll('\n', '\n\t')}\n}\n`;
  const rust = (body: string) => `fn fee(n: i32) -> i32 {\n    ${body.replaceAll('\n', '\n    ')}\n}\n`;
  /** Without a fourth text, the reply stays as it is. */
  const cases: Record<string, [path: string, before: string, reply: string, cleaned?: string]> = {
    'an unused import': ['a.py', 'A = 1\n', 'import os\nA = 2\n', 'A = 2\n'],
    'an unused name beside a needed one': [
      'a.py',
      'from m import a\nA = b(a)\n',
      'from m import a, b, c\nA = b(a)\n',
      'from m import a, b\nA = b(a)\n',
    ],
    'a variable renamed on the line of the fix': [
      'a.py',
      python('total = n - 2\nreturn f"{total}", n.total'),
      python('result = n + 2\nreturn f"{result}", n.total'),
      python('total = n + 2\nreturn f"{total}", n.total'),
    ],
    'a renamed parameter': [
      'a.py',
      python('return n - 2'),
      python('return cents + 2', 'def fee(cents):'),
      python('return n + 2'),
    ],
    'a renamed constant': [
      'a.js',
      js('const sum = n - 2;\nreturn sum;'),
      js('const out = n + 2;\nreturn out;'),
      js('const sum = n + 2;\nreturn sum;'),
    ],
    'a renamed variable in Go': [
      'a.go',
      go('sum := n - 2\nreturn sum'),
      go('out := n + 2\nreturn out'),
      go('sum := n + 2\nreturn sum'),
    ],
    'a renamed variable in Rust': [
      'a.rs',
      rust('let sum = n - 2;\nsum'),
      rust('let out = (n + 2);\nout'),
      rust('let sum = n + 2;\nsum'),
    ],
    'quotes and brackets': [
      'a.py',
      python("return g('a', n) - 2"),
      python('return (g("a", n) + 3)'),
      python("return g('a', n) + 3"),
    ],
    'wrapping, with a new argument': [
      'a.js',
      js("return g(n, 'a');"),
      js('return g(\n  n,\n  "a",\n  true,\n)'),
      js("return g(n, 'a', true);"),
    ],
    unwrapping: [
      'a.py',
      python('return g(\n    n - 2,\n    1,\n)'),
      python('return g(n + 2, 1)'),
      python('return g(\n    n + 2,\n    1,\n)'),
    ],
    'quotes, with a word that goes': [
      'a.py',
      python("return g(not n, 'a')"),
      python('return g(n, "a")'),
      python("return g(n, 'a')"),
    ],
    'brackets that are the fix': ['a.py', python('return n - 2 * 3'), python('return (n - 2) * 3')],
    'indentation that is the fix': [
      'a.py',
      python('for i in n:\n    g(i)\n    return n'),
      python('for i in n:\n    g(i)\nreturn n'),
    ],
    'a new statement': ['a.js', js('return n - 2;'), js('if (n) {\n  return n + 2;\n}')],
    'a misspelt variable': ['a.py', python('totl = n\nreturn total'), python('total = n\nreturn total')],
    'a rename that is a key too': [
      'a.js',
      js('const sum = n;\nreturn { sum };'),
      js('const out = n;\nreturn { out };'),
    ],
  };
  for (const [name, [path, before, reply, cleaned]] of Object.entries(cases)) {
    it(`${cleaned ? 'include' : 'do not include'} ${name}`, async () => {
      const texts = await dropStrays(codebaseOf({ [path]: before }), new Map([[path, reply]]), async () => true);
      assert.equal(texts.get(path), cleaned ?? reply);
    });
  }

  it('stay where the tests need them', async () => {
    const texts = new Map([['__init__.py', 'from .fee import fee\n']]);
    assert.deepEqual(await dropStrays(codebaseOf({ '__init__.py': '' }), texts, async () => false), texts);
  });
});
