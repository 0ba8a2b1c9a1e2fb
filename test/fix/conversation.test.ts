import assert from 'node:assert/strict';
import { condense } from '../../src/fix/condense.js';
import { readFailures } from '../../src/fix/failure.js';
import { isGenerated } from '../../src/fix/locate/generated.js';
import { openingOf } from '../../src/fix/propose/rewrite/opening.js';
import { rewritePrompt, scales } from '../../src/fix/propose/rewrite/prompt.js';
import { Requests } from '../../src/fix/propose/rewrite/requests.js';
import { namesAskedFor } from '../../src/fix/reply/asked-for.js';
import { contextFor } from './context.js';
import { block, feeReply, fix } from './fixture.js';

interface Scene {
  files: Record<string, string>;
  name?: string;
  failure: string;
  suspect: string;
}

async function promptFor({ files, name = 'test', failure, suspect }: Scene, scale = scales.quick, last?: object) {
  const located = await contextFor(files, failure);
  const red = [{ id: name, name, status: 'failed' as const, failure }];
  const failures = await readFailures(located.codebase, { loadErrors: [], output: '' }, red, located.protection.isTest);
  const place = located.suspects.find(({ definition }) => definition.name === suspect);
  return (await rewritePrompt({ ...located, red, failures }, [place], last, scale)).text;
}

const rows = (count: number, row: (n: number) => string) => Array.from({ length: count }, (_, n) => row(n)).join('\n');

const shop: Scene = {
  files: {
    'shop/rates.py': `RATES = {'de': 19, 'fr': 2}\nUNUSED = 1\n\ndef percent(n, rate):\n    return n * rate / 100\n`,
    'shop/basket.py': `from .rates import RATES, percent\n\nclass Basket(dict):\n    def tax(self, land):\n        # Not UNUSED\n        return percent(self['net'], RATES[land])\n`,
    'tests/conftest.py': `import pytest\nfrom shop.basket import Basket\n\n@pytest.fixture\ndef basket():\n    return Basket(net=100)\n\n@pytest.fixture\ndef other():\n    return 'idle'\n`,
    'tests/test_basket.py': `import pytest\nimport shop.basket\n\n@pytest.mark.parametrize('land,tax', [\n${rows(150, (n) => (n === 90 ? `    ('fr', 20),` : `    ('land${n}', ${n + 100}),`))}\n])\ndef test_tax(basket, land, tax):\n    assert basket.tax(land) == tax\n`,
  },
  name: 'test_tax[fr-20]',
  failure: 'tests/test_basket.py:157: in test_tax\nE   assert 2.0 == 20',
  suspect: 'tax',
};

describe('the prompt for a quick model', () => {
  it('has the failing row, the fixture, the class line, and the table and callee of another file', async () => {
    const prompt = await promptFor(shop);
    assert.match(prompt, /matches this entry: \('fr', 20\)/);
    assert.match(prompt, /Basket\(net=100\)/);
    assert.match(prompt, /class Basket\(dict\):\n {4}def tax/);
    assert.match(prompt, /shop\/rates.py:\n```python\nRATES = .*\ndef percent/);
    assert.doesNotMatch(prompt, /UNUSED = |idle|land3'/);
    assert.match(prompt, /SHOW name/);
  });

  it("finds a Go subtest's row by its name", async () => {
    const table = rows(80, (n) => `\t\t{"case ${n} here", ${n}},`);
    const prompt = await promptFor({
      files: {
        'fee.go': 'package fee\n\nfunc Fee(n int) int {\n\treturn n\n}\n',
        'fee_test.go': `package fee\n\nfunc TestFee(t *testing.T) {\n\tcases := []row{\n${table}\n\t}\n\tfor _, c := range cases {\n\t\tif Fee(c.n) != 1 {\n\t\t\tt.Error("wrong")\n\t\t}\n\t}\n}\n`,
      },
      name: 'TestFee/case_7_here',
      failure: 'fee_test.go:88: wrong',
      suspect: 'Fee',
    });
    assert.match(prompt, /matches this entry: \{"case 7 here", 7\}/);
    assert.match(prompt, /range cases/);
  });

  it('has the hooks around a test, and the test whose helper failed', async () => {
    const prompt = await promptFor({
      files: {
        'fee.js': 'exports.fee = (n) => n;\n',
        'fee.test.js': [
          `const { fee } = require('./fee');\nfunction check(n) {\n  assert.equal(fee(n), 5);\n}`,
          `describe('other', () => {\n  beforeEach(() => idle());\n});`,
          `describe('fee', () => {\n  let base;\n  beforeEach(() => {\n    base = 3;\n  });\n  it('adds', () => {\n    check(base);\n  });\n});`,
        ].join('\n'),
      },
      name: 'adds',
      failure: 'Error: 3 == 5\n    at check (fee.test.js:3:3)\n    at Context.x (fee.test.js:14:5)',
      suspect: 'fee',
    });
    assert.match(prompt, /it\('adds'[^]*Its set-up:[^]*function check[^]*let base;[^]*base = 3/);
    assert.doesNotMatch(prompt, /idle/);
  });

  it('has the functions that repeat a line of the best suspect', async () => {
    const reader = (name: string, text: string, base: number) =>
      `def ${name}(${text}):\n    return int(${text}.strip().split(',')[0], ${base})\n`;
    const files = { 'a.py': reader('first', 'line', 10) + reader('unlike', 'line', 16) + reader('copy', 'text', 10) };
    const { suspects } = await contextFor(files, 'a.py:2: in first\nE   ValueError');
    const names = openingOf(suspects.slice(0, 1), '').map(({ definition }) => definition.name);
    assert.deepEqual(names, ['first', 'copy']);
  });

  it('keeps the spacing of values, and the place where two long ones differ', () => {
    const start = 'word '.repeat(100);
    const text = `Error: differs\nExpected: "${start}a    b"\nReceived: "${start}a b"`;
    assert.match(condense(text, 600, { isExact: true }), /Expected: ….*a {4}b"\nReceived: ….*a b"/);
  });
});

describe('the prompt for a slow model', () => {
  const failed = { result: 'unchanged' };

  it('is terse for one short function, and never offers more', async () => {
    const scene = {
      files: {
        'fee.py': 'def fee(n):\n    return n - 2\n',
        'test_fee.py': 'from fee import fee\ndef test_fee():\n    assert fee(3) == 5\n',
      },
      failure: 'test_fee.py:3: in test_fee\nE   assert 1 == 5',
      suspect: 'fee',
    };
    const expected = [
      `This test fails:\n${block('def test_fee():\n    assert fee(3) == 5', 'python')}\n${block('E  assert 1 == 5', '')}`,
      `fee.py:\n${block('def fee(n):\n    return n - 2', 'python')}`,
      'The function has a bug. Reply only with the whole corrected function, in one code block, with no docstring or comments. Do not change the test.',
    ];
    assert.equal(await promptFor(scene, scales.slow), expected.join('\n\n'));
    assert.doesNotMatch(await promptFor(scene, scales.slow, failed), /SHOW/);
  });

  it('offers more only after a failed reply on code that uses something unseen', async () => {
    assert.doesNotMatch(await promptFor(shop, scales.slow), /SHOW/);
    assert.match(await promptFor(shop, scales.slow, failed), /SHOW name/);
  });
});

describe('the suspects', () => {
  it("start with the function that holds the error's text", async () => {
    const check = (name: string, text: string) => `def ${name}(n):\n    return f"${text} {n}"\n`;
    const files = { 'a.py': check('one', 'the limit is over by') + check('two', 'over the limit is by') };
    const { suspects } = await contextFor(files, 'over the limit is by 3');
    assert.equal(suspects[0].definition.name, 'two');
  });

  it('leave out generated and minified code, but not a long line of data', async () => {
    const source = 'function fee(n){return n}';
    const files = {
      'fee.js': source,
      'made.js': `// Code generated by x. DO NOT EDIT.\n${source}`,
      'bundle.js': source.repeat(40),
    };
    const { suspects } = await contextFor(files, 'fee is wrong');
    assert.deepEqual([...new Set(suspects.map(({ file }) => file.path))], ['fee.js']);
    const text = `// Checks ids that are generated by the server.\nconst ids = '${'a;'.repeat(900)}';`;
    assert.equal(isGenerated({ path: 'ids.js', text, lines: text.split('\n') }), false);
  });
});

describe('a request for code', () => {
  const replies: [string, string[]][] = [
    ['SHOW rate\n- `SHOW lib/a.js`', ['rate', 'lib/a.js']],
    ['```\nSHOW class Basket, Basket.tax()\n```', ['Basket', 'Basket.tax']],
    ['I need to see the definition of `rate` first. `fee` looks right.', ['rate']],
    ['{"name": "read_file", "arguments": {"path": "lib/a.js"}}', ['lib/a.js']],
    ['{"name": "run_command", "arguments": {"command": "cat lib/a.js"}}', []],
    [block('SHOW_ALL = 1\nSHOW = 2'), []],
  ];
  for (const [reply, names] of replies)
    it(`is read from ${JSON.stringify(reply)}`, () => assert.deepEqual(namesAskedFor(reply), names));

  const files = {
    '.gitignore': 'local.js\n',
    'local.js': 'function hidden() { return "private words"; }\n',
    'fee.js': `const { rate } = require('./rates');\nfunction fee(n) {\n  return n + rate();\n}\nmodule.exports = { fee };\n`,
    'rates.js': 'function rate() {\n  return -2;\n}\nmodule.exports = { rate };\n',
  };

  it('is answered from any model, never from an ignored file, and what it shows may be changed', async () => {
    const result = await fix({
      files,
      chat: ['SHOW local.js\nSHOW hidden\nSHOW ../rates.js\nSHOW rate', block('function rate() {\n  return 2;\n}')],
      request: { files: ['fee.js'] },
    });
    assert.doesNotMatch(result.prompts[0], /return -2/);
    assert.match(result.prompts[1], /has no local\.js/);
    assert.doesNotMatch(result.prompts[1], /private words/);
    assert.deepEqual(result.results, ['passed']);
    assert.deepEqual(result.patched(), { 'rates.js': files['rates.js'].replace('-2', '2') });
  });

  it('for a file lets a quick model change that file', async () => {
    const result = await fix({
      files: {
        ...files,
        'fee.js': files['fee.js'].replace('rate()', "require('./rates.json').base"),
        'rates.json': '{\n  "base": -2\n}\n',
      },
      models: [{ name: 'coder', onGpu: true }],
      chat: ['SHOW rates.json', `rates.json:\n${block('{\n  "base": 2\n}', 'json')}`, feeReply('return n;')],
    });
    assert.deepEqual(result.patched(), { 'rates.json': '{\n  "base": 2\n}\n' });
  });

  it('gets the signatures of a long file, nothing of a file of keys, and no second answer', async () => {
    const long = rows(30, (n) => `def step${n}(a):\n    return '${'x'.repeat(200)}'\n`);
    const requests = new Requests(await contextFor({ 'steps.py': long, '.env': 'API_KEY=hunter2hunter2\n' }));
    assert.equal(await requests.add(['steps.py', '.env']), true);
    const { sections, places } = requests.answers([], 2_000);
    assert.match(sections.join('\n'), /def step29\(a\): \.\.\./);
    assert.doesNotMatch(sections.join('\n'), /xxx|hunter2/);
    assert.deepEqual([places, await requests.add(['steps.py'])], [[], false]);
  });
});
