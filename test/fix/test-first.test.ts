import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { admit } from '../../src/fix/guard/guard.js';
import { findMissing } from '../../src/fix/missing/find.js';
import { symbolOf } from '../../src/fix/missing/missing.js';
import { placesFor } from '../../src/fix/propose/rewrite/creation.js';
import { readReply } from '../../src/fix/reply/read-reply.js';
import { Sight } from '../../src/fix/reply/sight.js';
import { applyChanges, removeNewFolders } from '../../src/patch/apply.js';
import { foldersAddedBy } from '../../src/patch/apply-journal.js';
import { reversed } from '../../src/patch/carry-over.js';
import { git, makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { unlocatedContext } from './context.js';
import { block, fix, type FixCase } from './fixture.js';

type Files = Record<string, string>;

/** `tests` are uncommitted, over the committed `files`. */
function testFirst(files: Files, tests: Files, options: FixCase) {
  const root = makeRepository({ '.gitignore': '__pycache__/\ntarget/\nCargo.lock\n', ...files });
  writeFiles(root, tests);
  return fix({ root, ...options });
}

const reply = (heading: string, code: string) => `${heading}:\n${block(code, '')}\n`;
const unittest = (imports: string, name: string, ...lines: string[]) =>
  `import unittest\n${imports}\n\n\nclass Tests(unittest.TestCase):\n    def test_${name}(self):\n${lines.map((line) => `        ${line}\n`).join('')}`;
const python = { '.closed-loop.json': '{ "testCommand": "python3 -m unittest" }' };
const total = 'def total(prices):\n    return sum(prices)\n';
const postage = 'def postage(weight):\n    return 2 + weight // 300';
const postageTest = (imports: string) =>
  unittest(imports, 'postage', 'self.assertEqual(postage(100), 2)', 'self.assertEqual(postage(900), 5)');
const nodeTest = (imports: string, body: string) =>
  `import assert from 'node:assert';\nimport { test } from 'node:test';\n${imports}\n\ntest('works', () => {\n  ${body}\n});\n`;

describe('a test that came first', function () {
  this.timeout(120_000);

  it('gets a module in a new package, after a stub is refused, and Apply and Undo take the folder along', async () => {
    const result = await testFirst(
      { ...python, 'shop/__init__.py': '', 'shop/cart.py': total },
      { 'test_shipping.py': postageTest('from shop.post.shipping import postage') },
      {
        chat: [
          block('def postage(weight):\n    if weight == 100:\n        return 2\n    return 5', 'python'),
          block(`from shop.post.shipping import postage\n\n${postage}\n\n# Try it\nprint(postage(3))`, 'python'),
        ],
      },
    );
    assert.deepEqual(result.results, ['refused', 'passed']);
    assert.deepEqual(result.patched(), { 'shop/post/__init__.py': '', 'shop/post/shipping.py': `${postage}\n` });
    assert.match(result.prompts[0], /assertEqual\(postage\(900\), 5\)[^]*^shop\/post\/shipping\.py:$/m);
    assert.doesNotMatch(result.prompts[0], /\bbug\b/);
    assert.ok(result.prompts[0].length < 800, result.prompts[0]);

    const { root, proposals } = result;
    const [{ changes, patch }] = proposals;
    const file = path.join(makeFolder(), 'fix.patch');
    fs.writeFileSync(file, patch);
    git(root, 'apply', '--check', file);
    const folders = foldersAddedBy(root, changes);
    await applyChanges(root, changes);
    await assert.rejects(applyChanges(root, changes), /__init__\.py has appeared since the patch was tested/);
    writeFiles(root, { 'shop/post/__pycache__/shipping.cpython-311.pyc': '' });
    await applyChanges(root, changes.map(reversed));
    await removeNewFolders(root, folders);
    assert.deepEqual(fs.readdirSync(path.join(root, 'shop')), ['__init__.py', 'cart.py']);
  });

  it("gets a function behind a package's index, a method, and a change to old code, over three turns", async () => {
    const basket = 'class Basket:\n    def __init__(self):\n        self.items = []\n';
    const coupon = 'class Coupon:\n    def is_empty(self):\n        return not self.code\n';
    const cart = (code: string) => `__all__ = [${code}]\n\n\n${basket}\n\n${coupon}\n\n${total}`;
    const result = await testFirst(
      {
        ...python,
        'shop/__init__.py': 'from .cart import Basket, total\nfrom .tax import vat\n',
        'shop/cart.py': cart('"Basket", "total"'),
        'shop/tax.py': 'def vat(net):\n    return net // 5\n',
      },
      {
        'test_cart.py': unittest(
          'from shop import Basket, postage, total',
          'all',
          'self.assertEqual(postage(900), 5)',
          'self.assertTrue(Basket().is_empty())',
          'self.assertEqual(total([1, None]), 1)',
        ),
      },
      {
        chat: [
          block(postage, 'python'),
          block('    def is_empty(self):\n        return not self.items', 'python'),
          block('def total(prices):\n    return sum(filter(None, prices))', 'python'),
        ],
      },
    );
    assert.deepEqual(result.results, ['partial', 'partial', 'passed']);
    assert.match(result.prompts[1], /^shop\/cart\.py \(Basket\.is_empty\):$/m);
    assert.doesNotMatch(result.prompts[2], /\bbug\b/);
    assert.deepEqual(result.patched(), {
      'shop/__init__.py': 'from .cart import Basket, total, postage\nfrom .tax import vat\n',
      'shop/cart.py': `${cart('"Basket", "postage", "total"')}\n\n${postage}\n`
        .replace('= []\n', '= []\n\n    def is_empty(self):\n        return not self.items\n')
        .replace('sum(prices)', 'sum(filter(None, prices))'),
    });
  });

  it('leaves new code that is wrong to the model, and does not edit it blindly until it passes', async () => {
    const result = await testFirst(
      { ...python, 'shop/__init__.py': '', 'shop/cart.py': total },
      { 'test_cart.py': postageTest('from shop.cart import postage') },
      { chat: [block(postage.replace('2 +', '3 +'), 'python')], request: { proposers: ['rules', 'rewrite'] } },
    );
    assert.deepEqual([result.outcome, result.results[0]], ['not-fixed', 'partial']);
  });

  it("still mends the user's own slip in the file that gained the new code", async () => {
    const tests = ['self.assertEqual(postage(900), 5)', 'self.assertEqual(net(5, 2), 3)'];
    const result = await testFirst(
      { ...python, 'cart.py': 'def net(price, discount):\n    return price + discount\n' },
      { 'test_cart.py': unittest('from cart import net, postage', 'both', ...tests) },
      { chat: [block(postage, 'python')], request: { proposers: ['rules', 'rewrite'] } },
    );
    assert.match(result.patched()['cart.py'], /price - discount[^]*def postage/);
  });

  it('says what to write and where, with no model', async () => {
    const result = await testFirst(
      { ...python, 'cart.py': total },
      { 'test_shipping.py': postageTest('from shipping import postage') },
      { request: { proposers: ['revert', 'rules'] } },
    );
    assert.deepEqual([result.outcome, result.attempts], ['not-fixed', []]);
    assert.match(result.message, /Write the function `postage` in the new file shipping\.py\./);
    assert.match(result.diagnosis!.cause.message, /does not exist yet/);
  });

  it('gets a template that the source reads, beside the others', async () => {
    const mail =
      'def mail(kind, name):\n    with open(f"mails/{kind}.txt") as file:\n        return file.read().format(name)\n';
    const result = await testFirst(
      { ...python, 'mail.py': mail, 'mails/hello.txt': 'Hello, {}.\r\n' },
      { 'test_mail.py': unittest('from mail import mail', 'bye', 'self.assertIn("Bye, Ann", mail("bye", "Ann"))') },
      { chat: [block('Bye, {}.', 'text')] },
    );
    assert.deepEqual(result.patched(), { 'mails/bye.txt': 'Bye, {}.\r\n' });
  });

  it('reports a package that is not installed, and never fakes it', async () => {
    const files = { ...python, 'cart.py': total, 'requirements-dev.txt': 'shipping>=2\n' };
    const tests = { 'test_shipping.py': postageTest('from shipping import postage') };
    assert.equal((await testFirst(files, tests, {})).errorCode, 'missing-dependency');

    const more = { ...tests, 'test_cart.py': unittest('from cart import count', 'count', 'assert count([7]) == 1') };
    const count = 'def count(prices):\n    return len(prices)';
    const chat = [
      ['shipping.py', postage],
      ['json.py', postage],
      ['../out.py', postage],
    ].map(([name, code]) => reply('cart.py', count) + reply(name, code));
    const { attempts } = await testFirst(files, more, { chat });
    assert.deepEqual(
      attempts.map(({ detail }) => detail),
      [
        'It creates shipping.py, which would stand in for the package "shipping"',
        'It creates json.py, which would stand in for the package "json"',
        'It writes ../out.py, which no patch can',
      ],
    );
  });

  it("gets an ES module with its line in the barrel, in the project's indentation", async () => {
    const result = await testFirst(
      {
        'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }',
        'lib/index.js': "export * from './cart.js';\n",
        'lib/cart.js': 'export function total(prices) {\n\treturn prices.length;\n}\n',
      },
      { 'shipping.test.js': nodeTest("import { postage } from './lib/shipping.js';", 'assert.equal(postage(9), 18);') },
      { chat: [block('function postage(weight) {\n  return weight * 2;\n}\n\nmodule.exports = { postage };')] },
    );
    assert.deepEqual(result.patched(), {
      'lib/index.js': "export * from './cart.js';\nexport * from './shipping.js';\n",
      'lib/shipping.js': 'export function postage(weight) {\n\treturn weight * 2;\n}\n',
    });
  });

  it('gets a function in module.exports, and a method in its class', async () => {
    const cart = 'class Cart {\n  items = [];\n}\n\nmodule.exports = { Cart };\n';
    const test = `const { Cart, twice } = require('./cart');
require('node:test')('works', () => {
  const cart = new Cart();
  require('node:assert').equal(cart.size() + twice(4), 8);
});\n`;
    const result = await testFirst(
      { 'package.json': '{ "scripts": { "test": "node --test" } }', 'cart.js': cart },
      { 'cart.test.js': test },
      {
        chat: [
          block('size() {\n  return this.items.length;\n}') +
            '\n' +
            block('export function twice(n) {\n  return n * 2;\n}'),
        ],
      },
    );
    assert.equal(
      result.patched()['cart.js'],
      'class Cart {\n  items = [];\n\n  size() {\n    return this.items.length;\n  }\n}\n\nfunction twice(n) {\n  return n * 2;\n}\n\nmodule.exports = { Cart, twice };\n',
    );
  });

  it('names what a second test file misses, behind many red tests of the first', async () => {
    const tests = (name: string, amount: number) =>
      `const { ${name} } = require('./cart');\n` +
      `for (let n = 0; n < ${amount}; n++) require('node:test')('case ' + n, () => {\n  new ${name}();\n});\n`;
    const { diagnosis } = await testFirst(
      { 'package.json': '{ "scripts": { "test": "node --test" } }', 'cart.js': 'module.exports = {};\n' },
      { 'a.test.js': tests('Cart', 9), 'b.test.js': tests('Coupon', 1) },
      { request: { proposers: ['rules'] } },
    );
    assert.match(diagnosis.summary, /the class `Cart`, the class `Coupon` in cart\.js/);
  });

  it('gets a Go package, and then the method and the field that the compiler names', async () => {
    const cart = 'package shop\n\ntype Cart struct {\n\tItems []int\n}\n';
    const test = `package shop\n\nimport (\n\t"testing"\n\n\t"example.com/shop/ship"\n)\n
func TestCart(t *testing.T) {\n\tc := Cart{Grams: 4}\n\tif ship.Postage(c.Weight()) != 8 {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;
    const [struct, weight] = [
      'type Cart struct {\n\tItems []int\n\tGrams int\n}',
      '// Weight is in grams.\nfunc (c Cart) Weight() int {\n\treturn c.Grams\n}',
    ];
    const result = await testFirst(
      { 'go.mod': 'module example.com/shop\n\ngo 1.19\n', 'cart.go': cart },
      { 'cart_test.go': test },
      {
        chat: [
          block('package main\n\nfunc Postage(grams int) int {\n    return grams * 2\n}', 'go'),
          reply('cart.go', `${struct}\n\n${weight}`),
        ],
      },
    );
    assert.deepEqual(result.patched(), {
      'cart.go': `package shop\n\n${struct}\n\n${weight}\n`,
      'ship/ship.go': 'package ship\n\nfunc Postage(grams int) int {\n\treturn grams * 2\n}\n',
    });
  });

  it('gets a Rust module with its `mod`, and a function behind a `pub use`', async () => {
    const cart = 'pub fn total(n: u32) -> u32 {\n    n\n}\n\n#[cfg(test)]\nmod tests {}\n';
    const parcel =
      'struct Parcel(pub u32);\n\nimpl Parcel {\n    pub fn postage(&self) -> u32 {\n        self.0 * 2\n    }\n}';
    const result = await testFirst(
      {
        'Cargo.toml': '[package]\nname = "my-shop"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
        'src/lib.rs': 'mod cart;\n\npub use cart::total;\n',
        'src/cart.rs': cart,
      },
      {
        'tests/cart.rs':
          'use my_shop::{half, ship::Parcel};\n\n#[test]\nfn works() {\n    assert_eq!(half(Parcel(4).postage()), 4);\n}\n',
      },
      { chat: [reply('src/cart.rs', 'fn half(n: u32) -> u32 {\n    n / 2\n}') + reply('src/ship.rs', parcel)] },
    );
    assert.deepEqual(result.patched(), {
      'src/cart.rs': cart.replace('#[cfg', 'pub fn half(n: u32) -> u32 {\n    n / 2\n}\n\n#[cfg'),
      'src/lib.rs': 'mod cart;\npub mod ship;\n\npub use cart::total;\npub use cart::half;\n',
      'src/ship.rs': `pub ${parcel}\n`,
    });
  });

  it('gets a Java class in its package and folder, and an overload beside the old method', async () => {
    const [feePath, testPath] = ['src/main/java/shop/Fee.java', 'src/test/java/shop/FeeTest.java'];
    const licence = '/* Copyright The Shop. */\n';
    const fee = `${licence}package shop;\n\npublic class Fee {\n  public static int of(int n) {\n    return n + 2;\n  }\n}\n`;
    const test = `package shop;\nimport shop.post.Parcel;\nimport org.other.Scale;\nclass FeeTest {\n  int n = Fee.of(3, 3);\n}\n`;
    // A build takes longer than all the tests above, so this starts from what the runner makes of javac's errors.
    const errors = `${testPath}:2:17: error: package shop.post does not exist\n  | import shop.post.Parcel;
${testPath}:3:17: error: package org.other does not exist\n  | import org.other.Scale;
${testPath}:5:14: error: method of in class shop.Fee cannot be applied to given types;\n  | int n = Fee.of(3, 3);`;
    const files = { [feePath]: fee, [testPath]: test };
    const context = await unlocatedContext(files, errors);
    const root = makeRepository(files);
    const problem = { ...context, work: [], testFiles: [testPath], repair: { root, request: {} } };
    const missing = await findMissing(problem, problem);
    assert.deepEqual(missing.map(symbolOf), ['Parcel', 'Fee.of']);

    const parcel = 'class Parcel {\n  private final List<String> items = List.of();\n}';
    const overload = '  /** With more. */\n  public static int of(int n, int more) {\n    return of(n + more);\n  }';
    const sight = new Sight(placesFor(missing), '', missing);
    const candidate = await readReply(`${block(parcel, 'java')}\n${block(overload, 'java')}`, context, sight);
    const { texts } = await admit(candidate, { ...context, root, missing, mask: String });
    assert.deepEqual(Object.fromEntries(texts), {
      [feePath]: fee.replace(/\}\n$/, `\n${overload}\n}\n`),
      'src/main/java/shop/post/Parcel.java': `${licence}package shop.post;\n\nimport java.util.List;\n\npublic ${parcel}\n`,
    });
  });
});
