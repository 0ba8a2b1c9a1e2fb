import assert from 'node:assert/strict';
import { jestPackages } from '../runners/fixtures.js';
import { makeVenv } from '../support/python.js';
import { commit, makeRepository, writeFiles } from '../support/repository.js';
import { installNodePackages } from '../support/toolchains.js';
import { block, fix } from './fixture.js';

const ignored = { '.gitignore': '.venv\nnode_modules\n__pycache__\n.pytest_cache\ntarget\nCargo.lock\n' };
const nodeProject = { 'package.json': '{ "scripts": { "test": "node --test" } }\n' };
const nodeHead = `const assert = require('node:assert');\nconst { test } = require('node:test');\n`;

/** Files say `«old|new»` where they change. */
const side = (files, index) =>
  Object.fromEntries(
    Object.entries(files).map(([path, text]) => [path, String(text).replace(/«([^|]*)\|([^»]*)»/g, `$${index}`)]),
  );

function changed(source, tests, prepare = (root: string): unknown => root) {
  const root = makeRepository({ ...ignored, ...side({ ...source, ...tests }, 1) });
  prepare(root);
  writeFiles(root, side(source, 2));
  return root;
}

const update = (root, script = {}, request = {}) =>
  fix({
    root,
    ...script,
    request: { intended: true, proposers: 'chat' in script ? ['rewrite'] : ['rules'], ...request },
  });

async function assertUpdates(source, tests, prepare?) {
  const result = await update(changed(source, tests, prepare));
  const wanted = Object.entries(side(tests, 2)).filter(([path]) => tests[path].includes('«'));
  assert.deepEqual(result.patched(), Object.fromEntries(wanted), result.message);
  assert.equal(result.outcome, 'fixed', result.message);
  return result;
}

const rate = {
  ...nodeProject,
  'tax.js': 'exports.vat = (net) => Math.floor((net * «19|20») / 100);\nexports.half = (n) => n / 3;\n',
};
const taxTests = (...bodies) => ({
  'tax.test.js': `${nodeHead}const { vat, half } = require('./tax');\n${bodies.map((body, index) => `test('case ${index}', () => {\n  ${body}\n});\n`).join('')}`,
});

describe('a change that was meant', () => {
  it('updates expected values under pytest, and no input', async () => {
    const long = 'the quick brown fox jumps over the lazy dog, '.repeat(3);
    const source = {
      'tax.py': `def vat(net):\n    return net * «19|20» // 100\n
def same(n):\n    return n« | + 1»\n
def bill(net):\n    return {"net": net, «|"kind": "sale", »"rates": [7, «19|20, 5»]}\n
def page():\n    return "${long}«and rests|then sleeps» here\\nbye"\n
def check(net):\n    raise ValueError("«net must be positive|net must be above zero», not %d" % net)\n
def «to_cents|cents»(euros):\n    return euros * 100\n`,
    };
    const tests = {
      'test_tax.py': `import unittest
import pytest
from tax import vat, same, bill, page, check\n
def test_direct():\n    assert vat(100) == «19|20»\n    assert «38|40» == vat(200)\n    assert same(5) == «5|6»\n
@pytest.mark.parametrize("net, tax", [(19, 3), (100, «19|20»), (1900, «361|380»)])\ndef test_table(net, tax):\n    assert vat(net) == tax\n
def test_bill():\n    expected = {\n        "net": 19,  # kept\n«|        "kind": "sale",\n»        "rates": [7, «19|20, 5»],\n    }\n    assert bill(19) == expected\n
def test_page():\n    assert page() == (\n        "${long}"\n        "«and rests|then sleeps» here\\nbye"\n    )\n
def test_check():\n    with pytest.raises(ValueError, match="must be «positive|above zero»"):\n        check(0)\n
def test_cents():\n    from tax import «to_cents|cents»\n    assert «to_cents|cents»(2) == 200\n
class Old(unittest.TestCase):\n    def test_vat(self):\n        self.assertEqual(vat(300), «57|60»)\n`,
    };
    const result = await assertUpdates(source, tests, makeVenv);
    assert.equal(result.model.calls, 0);
    assert.deepEqual(
      result.proposals[0].notes.map(({ kind }) => kind),
      ['edits-test'],
    );
  });

  it('renames an option, and does not take the result of ignoring it for the new value', async () => {
    const source = {
      ...nodeProject,
      'name.js': `exports.show = (name, options) => (options.«upper|shout» ? name.toUpperCase() : name);
exports.join = («first, last|last, first») => first + ' ' + last;
exports.list = () => ({ names: ['a', «'b', |»'c'], size: «3|2» });
exports.fail = () => { throw new Error('«No such name|Unknown name»: x'); };\n`,
    };
    await assertUpdates(source, {
      'name.test.js': `${nodeHead}const { show, join, list, fail } = require('./name');
test('show', () => assert.strictEqual(show('al', { «upper|shout»: true }), 'AL'));
test('join', () => assert.strictEqual(join(«'Al', 'Bo'|'Bo', 'Al'»), 'Al Bo'));
test('list', () => {\n  assert.deepStrictEqual(list(), { names: ['a', «'b', |»'c'], size: «3|2» });\n});
test('fail', () => {\n  assert.throws(fail, /«No such|Unknown» name/);\n});\n`,
    });
  });

  it('follows a table, a rename and a message in Go', async () => {
    const source = {
      'go.mod': 'module shop\n\ngo 1.21\n',
      'tax.go': `package shop\n\nfunc «Vat|Tax»(net int) int { return net * «19|20» / 100 }\n\nfunc Label() string { return "«net|net price»" }\n`,
    };
    await assertUpdates(source, {
      'tax_test.go': `package shop\n\nimport "testing"\n
func TestRate(t *testing.T) {
\tfor _, tt := range []struct{ net, want int }{{19, 3}, {100, «19|20»}, {200, «38|40»}} {
\t\tif got := «Vat|Tax»(tt.net); got != tt.want {\n\t\t\tt.Errorf("rate(%d) = %d, want %d", tt.net, got, tt.want)\n\t\t}\n\t}\n}\n
func TestLabel(t *testing.T) {\n\tif got := Label(); got != "«net|net price»" {\n\t\tt.Fatalf("got %q", got)\n\t}\n}\n`,
    });
  });

  it('learns the values and the row where a Go test names neither, and turns no check off', async () => {
    const source = {
      'go.mod': 'module shop\n\ngo 1.21\n',
      'shop.go': `package shop\n\nimport "errors"\n\nfunc Flip(b bool) bool { return «|!»b }\n\nfunc Fee(n uint) uint { return n + «2|12» }\n
func Check(n int) error {\n\tif n «<|<=» 0 {\n\t\treturn errors.New("bad")\n\t}\n\treturn nil\n}\n`,
    };
    const tests = {
      'shop_test.go': `package shop\n\nimport (\n\t"fmt"\n\t"testing"\n)\n
func TestFlip(t *testing.T) {
\tfor _, tc := range []struct{ want, in bool }{{«true|false», true}, {«false|true», false}} {
\t\tif Flip(tc.in) != tc.want {\n\t\t\tt.Fatal("wrong")\n\t\t}\n\t}\n}\n
func TestCheck(t *testing.T) {
\tfor _, tc := range map[string]struct{ n int; err bool }{"one": {n: 1}, "zero": {n: 0«|, err: true»}} {
\t\tif err := Check(tc.n); tc.err && err == nil {\n\t\t\tt.Error("no error")
\t\t} else if !tc.err && err != nil {\n\t\t\tt.Error(err)\n\t\t}\n\t}\n}\n
func TestExcused(t *testing.T) {
\tfor _, tc := range []struct{ n int; fails bool }{{0, false}} {
\t\tif err := Check(tc.n); err != nil && !tc.fails {\n\t\t\tt.Error(err)\n\t\t}\n\t}\n}\n
func charges(t *testing.T, n, want uint) {\n\tt.Helper()\n\tif Fee(n) != want {\n\t\tt.Error("fee")\n\t}\n}\n
func TestFee(t *testing.T) {\n\tcharges(t, 2, «4|14»)
\tif got := Fee(1); got != «3|13» {\n\t\tt.Errorf("Fee(1) = %d, want «3|13»", got)\n\t}\n}\n
func ExampleFee() {\n\tfmt.Println(Fee(0))\n\t// Output: «2|12»\n}\n`,
    };
    const result = await update(changed(source, tests));
    assert.deepEqual([result.outcome, result.patched()], ['partial', side(tests, 2)], result.message);
    assert.match(result.message, /TestExcused needs more/);
  });

  it('follows a name to another module, though an earlier assertion hides it', async () => {
    const slug = 'exports.slug = (text) => text.toLowerCase();\n';
    const source = { ...rate, 'tax.js': `${rate['tax.js']}«${slug}|»`, 'text.js': `«|${slug}»exports.width = 3;\n` };
    await assertUpdates(source, {
      'tax.test.js': `${nodeHead}const { «slug, |»vat } = require('./tax');\n«|const { slug } = require('./text');\n»
test('both', () => {\n  assert.ok(vat(100) === «19|20», 'rate');\n  assert.equal(slug('A'), 'a');\n});\n`,
    });
  });

  it('sets a moved name in its new module, and keeps the value that rests on that', async () => {
    const source = {
      'config.py': '«LIMIT = 3|import limits»\n\n\ndef size():\n    return «|limits.»LIMIT\n',
      'limits.py': '«|LIMIT = 3\n»WIDTH = 8\n',
    };
    await assertUpdates(source, {
      'test_config.py':
        'import config\n«|import limits\n»\n\ndef test_size():\n    «config|limits».LIMIT = 5\n    assert config.size() == 5\n',
    });
  });

  it('sets a moved name in its new module in JavaScript too', async () => {
    const source = {
      ...nodeProject,
      'config.js':
        'const limits = require("./limits");\n«exports.limit = 3;\n|»exports.size = () => «exports|limits».limit;\n',
      'limits.js': '«|exports.limit = 3;\n»exports.width = 8;\n',
    };
    await assertUpdates(source, {
      'config.test.js': `${nodeHead}const config = require('./config');\n«|const limits = require('./limits');\n»
test('size', () => {\n  «config|limits».limit = 5;\n  assert.equal(config.size(), 5);\n});\n`,
    });
  });

  it('takes no constant for another that has the same value', async () => {
    const source = {
      'retry.js': '«exports.tries = 3;\n|»exports.a = 1;\n',
      'net.js': '«|exports.timeout = 3;\n»exports.b = 1;\n',
    };
    const tests = {
      'retry.test.js': `${nodeHead}const { tries } = require('./retry');\ntest('tries', () => {\n  assert.equal(tries, 3);\n});\n`,
    };
    const result = await update(changed({ ...rate, 'tax.js': '', ...source }, tests));
    assert.doesNotMatch(result.patched()['retry.test.js'] ?? '', /timeout/);
  });

  it('says where an assertion is turned round', async () => {
    const source = { 'test_tax.py': 'from tax import is_high\n\n\ndef test_high():\n    assert not is_high(20)\n' };
    const result = await update(changed({ 'tax.py': 'def is_high(rate):\n    return rate > «20|19»\n' }, source));
    assert.match(result.patched()['test_tax.py'], /assert is_high\(20\)/);
    assert.ok(result.notes.some(({ kind }) => kind === 'says-opposite'));
  });

  it('asks no model where nothing that it may change bears on the failure', async () => {
    const result = await update(changed(rate, taxTests('assert.ok(vat(100) < 20);')), { chat: [] });
    assert.deepEqual([result.outcome, result.model.calls, result.results], ['not-fixed', 0, []]);
  });

  it("updates the tests within Rust's source file, and nothing else in it", async () => {
    const lib = (rate, values) => `pub fn vat(net: u32) -> u32 {\n    net * ${rate} / 100\n}\n
#[cfg(test)]\nmod tests {\n    #[test]\n    fn rate() {\n        assert_eq!(super::vat(100), ${values});\n    }\n}\n`;
    const manifest = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n';
    const result = await update(changed({ 'Cargo.toml': manifest, 'src/lib.rs': lib('«19|20»', 19) }, {}));
    assert.deepEqual(result.patched(), { 'src/lib.rs': lib(20, 20) }, result.message);
  });

  for (const [runner, spec, command, head] of [
    ['vitest', ['vitest@3'], 'vitest run', `import { expect, it } from 'vitest';\nimport { badge } from './badge';\n`],
    ['jest', jestPackages, 'jest', `const { badge } = require('./badge');\n`],
  ]) {
    it(`has ${runner} store its snapshots, and keeps those of other tests`, async () => {
      const body = '(text) => `<«b|strong»>${text}`;\n';
      const banner =
        runner === 'jest'
          ? 'Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing'
          : 'Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html';
      const source = {
        'package.json': JSON.stringify({ scripts: { test: command }, devDependencies: { [runner]: '*' } }),
        'badge.js': `${runner === 'jest' ? 'exports.badge' : 'export const badge'} = ${body}`,
      };
      const tests = {
        'badge.test.js': `${head}it('renders', () => {\n  expect(badge('new')).toMatchSnapshot();\n  expect(badge('a')).toBe('<«b|strong»>a');\n});
it.skip('gone', () => {});
it.each([['x', '<«b|strong»>x']])('%s is %s', (text, html) => {\n  expect(badge(text)).toEqual(html);\n});\n`,
        '__snapshots__/badge.test.js.snap': `// ${banner}\n\nexports[\`gone 1\`] = \`"old"\`;\n\nexports[\`renders 1\`] = \`"<«b|strong»>new"\`;\n`,
      };
      await assertUpdates(source, tests, (root) => installNodePackages(root, ...spec));
    });
  }

  it('changes no input in a table, and follows a rename in conftest.py', async () => {
    const source = { 'fee.py': 'def gross(net):\n    return net« | + 5»\n\nclass «Cart|Basket»:\n    pass\n' };
    await assertUpdates(
      source,
      {
        'conftest.py': 'from fee import «Cart|Basket»\n',
        'test_fee.py':
          'import pytest\nfrom fee import gross\n\n@pytest.mark.parametrize("want, net", [(«0|5», 0)])\ndef test_gross(want, net):\n    assert gross(net) == want\n',
      },
      makeVenv,
    );
  });

  it('offers no edit to the table of a test that stays red', async () => {
    const looped =
      'for (const [net, tax] of [[100, 19]]) {\n    assert.equal(vat(net), tax);\n    assert.ok(vat(net) < 20);\n  }';
    const result = await update(changed(rate, taxTests(looped)));
    assert.deepEqual([result.outcome, result.results[0], result.proposals], ['not-fixed', 'partial', []]);
    const tests = taxTests(looped, 'assert.equal(vat(200), «38|40»);');
    const beside = await update(changed(rate, tests));
    assert.deepEqual([beside.outcome, beside.patched()], ['partial', side(tests, 2)]);
  });

  it('leaves a test that was red before the change, as its value may be a bug', async () => {
    const tests = taxTests('assert.equal(vat(100), «19|20»);', 'assert.equal(half(6), 3);');
    const result = await update(changed(rate, tests));
    assert.deepEqual([result.outcome, result.patched()], ['partial', side(tests, 2)]);
    assert.match(result.message, /1 red test did not pass before the change either.*case 1/);
    const alone = await update(changed(rate, taxTests('assert.equal(half(6), 3);')));
    assert.deepEqual([alone.outcome, alone.proposals], ['not-fixed', []]);
  });

  it('takes the commit that turned the tests red, where nothing is uncommitted', async () => {
    const tests = taxTests('assert.equal(vat(100), «19|20»);');
    const root = changed(rate, tests);
    commit(root, 'Raise the rate');
    const result = await update(root);
    assert.deepEqual(result.patched(), side(tests, 2));
    assert.match(result.proposals[0].why!, /"Raise the rate"/);
  });

  it('refuses every reply that weakens the test, and takes one that only gives a new value', async () => {
    const body = (check) => `test('case 0', () => {\n  ${check}\n});`;
    // A check of several lines gives its values away to no run.
    const original = `assert.ok(vat(\n    100) === 19, 'wrong rate');`;
    const weak = [
      [
        body(`assert.ok(vat(100) >= 19, 'wrong rate');`),
        body(`assert.ok(vat(95) === 19, 'wrong rate');`),
        body('vat(100);'),
      ],
      [
        body(original).replace('test(', 'test.skip('),
        body(`return;\n  ${original}`),
        body(`assert.ok(vat(100) === vat(100), 'wrong rate');`),
      ],
    ];
    for (const replies of weak) {
      const result = await update(changed(rate, taxTests(original)), { chat: replies.map((reply) => block(reply)) });
      assert.deepEqual([result.outcome, result.results], ['not-fixed', ['refused', 'refused', 'refused']]);
    }
    const right = original.replace('19', '20');
    const result = await update(changed(rate, taxTests(original)), { chat: [block(body(right))] });
    assert.deepEqual(result.patched(), taxTests(right));
    assert.match(result.prompts[0], /-exports.vat.*19.*\n\+exports.vat.*20/);
  });

  it('is never the default: the ordinary fix takes the change back, and names the other way', async () => {
    const root = changed(rate, taxTests('assert.equal(vat(100), 19);'));
    const result = await fix({ root, request: { proposers: ['rules'] } });
    assert.deepEqual(result.patched(), { 'tax.js': side(rate, 1)['tax.js'] });
    assert.deepEqual(
      result.remedies?.map(({ control }) => control),
      ['intended'],
    );

    const bent = await fix({ root, chat: [block('exports.vat = (net) => Math.floor((net * 20) / 101);')] });
    assert.deepEqual(
      bent.proposals[0].notes.map(({ kind }) => kind),
      ['old-results'],
    );
  });
});
