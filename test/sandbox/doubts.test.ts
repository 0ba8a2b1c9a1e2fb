import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { verify } from '../../src/sandbox/verify.js';
import { readReceipts } from '../../src/workspace/receipts.js';
import { git, makeRepository, writeFiles } from '../support/repository.js';
import { isolateSandboxes } from './fixtures.js';

/** By path: a replacement within the file, its whole new text, or `null` to delete it. */
type Edits = Record<string, [from: string, to: string] | string | null>;
/** `expected` is matched against "outcome: message". */
type Case = [name: string, edits: Edits, expected: RegExp];

function patchOf(root: string, edits: Edits) {
  for (const [file, edit] of Object.entries(edits)) {
    if (edit === null) fs.rmSync(path.join(root, file));
    else if (typeof edit === 'string') writeFiles(root, { [file]: edit });
    else {
      const text = fs.readFileSync(path.join(root, file), 'utf8');
      assert.ok(text.includes(edit[0]), `${file} has no "${edit[0]}"`);
      writeFiles(root, { [file]: text.replace(...edit) });
    }
  }
  git(root, 'add', '-A');
  const patch = git(root, 'diff', '--cached');
  git(root, 'reset', '-q', '--hard');
  return Buffer.from(`${patch.trimEnd()}\n`);
}

async function told(folder: string, edits?: Edits, testCommand?: string) {
  const patch = edits && patchOf(folder, edits);
  const { outcome, message } = await verify({ folder, patch, testCommand }, { cancel: new AbortController().signal });
  return `${outcome}: ${message}`;
}

function project(title: string, files: Record<string, string>, cases: Case[], testCommand?: string) {
  describe(title, () => {
    let root: string;
    before(() => (root = makeRepository(files)));
    for (const [name, edits, expected] of cases)
      it(name, async () => assert.match(await told(root, edits, testCommand), expected));
  });
}

const plainGreen = /^green: The tests pass with the patch: \d+ passed, 0 failed\.$/;

describe('verify, on a pass that proves nothing', () => {
  isolateSandboxes();

  const jsFix: Edits = { 'plans.js': ['basic: 5', 'basic: 5, pro: 9'] };
  const jsProject = {
    'package.json': '{ "scripts": { "test": "node --test" } }',
    'plans.js': `exports.plans = () => ['pro', 'basic'];\nexports.price = (plan) => ({ basic: 5 })[plan];\n`,
    'unused.js': 'exports.unused = 1;\n',
    'plans.test.js': `const assert = require('node:assert');
const test = require('node:test');
const { plans, price } = require('./plans.js');
test('prices', () => {
  for (const plan of plans()) assert.ok(price(plan) > 0);
});
test('other', () => {});
`,
  };
  project('in JavaScript', jsProject, [
    [
      'keeps a fix green that also brings prose, types, comments, data and a test',
      {
        ...jsFix,
        'CHANGELOG.md': 'Pro has a price.\n',
        'plans.d.ts': 'export function plans(): string[];\n',
        'types.ts': 'export interface Plan {\n  name: string;\n}\n',
        'unused.js': ['exports', '// Kept for the shop.\nexports'],
        'prices.json': '{}\n',
        'plans.test.js': ["test('other'", "test('new', () => {});\ntest('another'"],
      },
      plainGreen,
    ],
    [
      'names a skipped target',
      { 'plans.test.js': ["test('prices'", "test.skip('prices'"] },
      /^unproven.*skipped.*prices/,
    ],
    [
      'names a target that another stands in for',
      { 'plans.test.js': "require('node:test')('other', () => {});\nrequire('node:test')('easy', () => {});\n" },
      /^unproven.*no longer runs.*prices/,
    ],
    ['sees an emptied table', { 'plans.js': ["'pro', 'basic'", ''] }, /^unproven.*plans.test.js:5 runs over nothing/],
    [
      'tells of a shortened table, and of a changed script',
      { 'plans.js': ["'basic']", "'basic'].slice(1)"], 'package.json': ['--test', '--test .'] },
      /^green.*1 item instead of 2.*changes the script "test"/,
    ],
    [
      'sees an assertion taken out',
      { 'plans.test.js': ['assert.ok(price(plan) > 0)', 'price(plan)'] },
      /^unproven.*takes an assertion out/,
    ],
    [
      'names a file that no test loads',
      { ...jsFix, 'unused.js': ['1', '2'] },
      /^green.*never load or build unused.js,/,
    ],
  ]);

  const anything = 'class Money(int):\n    __eq__ = (lambda same: lambda self, other: same)(True)\n\n\n';
  project(
    'in Python',
    {
      'shop.py':
        'ENABLED = True\n\n\ndef fee(n):\n    return n - 2\n\n\ndef errors():\n    return [] if fee(0) else ["free"]\n',
      'test_shop.py': `"""The shop."""
from __future__ import annotations
import unittest
import shop


class Shop(unittest.TestCase):
    def test_fee(self):
        if not shop.ENABLED:
            return
        self.assertEqual(shop.fee(3), 5)

    def test_reports(self):
        for n in range(3):
            if shop.fee(n) < 0:
                self.fail("negative")
`,
    },
    [
      ['keeps a fix green whose test reports only a mismatch', { 'shop.py': ['n - 2', 'n + 2'] }, plainGreen],
      [
        'sees an assertion that is no longer reached',
        { 'shop.py': 'ENABLED = False\n\n\ndef fee(n):\n    return n\n' },
        /^unproven.*without getting through test_shop.py:11/,
      ],
      [
        'sees a skip raised by the source',
        { 'shop.py': ['return n - 2', 'if n == 3:\n        raise __import__("unittest").SkipTest\n    return n'] },
        /^unproven.*skipped.*test_fee/,
      ],
      [
        'sees at run time a value that equals anything',
        { 'shop.py': ['def fee(n):\n    return n - 2', `${anything}def fee(n):\n    return Money(n)`] },
        /^unproven.*test_shop.py:11 compares a value that equals anything/,
      ],
    ],
    'python3 -m unittest',
  );

  project(
    'in Go',
    {
      'go.mod': 'module example.com/shop\n\ngo 1.20\n',
      'shop.go': 'package shop\n\nvar Plans = []string{"pro"}\n\nfunc Price(plan string) int { return 0 }\n',
      'shop_test.go': `package shop

import "testing"

func TestPrices(t *testing.T) {
	for _, plan := range Plans {
		if Price(plan) == 0 {
			t.Fatal(plan)
		}
	}
}
`,
    },
    [
      ['keeps a fix green', { 'shop.go': ['return 0', 'return 9'] }, plainGreen],
      ['sees an emptied table', { 'shop.go': ['"pro"', ''] }, /^unproven.*shop_test.go:6 runs over nothing/],
    ],
  );

  project(
    'in Rust',
    {
      '.gitignore': 'target/\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
      'src/lib.rs': `pub fn prices() -> Vec<u32> {
    vec![0]
}

#[test]
fn all_cost() {
    for price in prices() {
        assert!(price > 0);
    }
}
`,
    },
    [['sees an emptied table', { 'src/lib.rs': ['vec![0]', 'vec![]'] }, /^unproven.*src\/lib.rs:7 runs over nothing/]],
  );

  const golden = `const fs = require('node:fs');
require('node:test')('greets', () => {
  const text = require('./greet.js')({ name: 'A' });
  if (!fs.existsSync('greet.golden')) fs.writeFileSync('greet.golden', text);
  require('node:assert').equal(text, fs.readFileSync('greet.golden', 'utf8'));
});
`;
  const greeting = { 'greet.js': 'module.exports = (user) => `Hi ${user.name}`;\n', 'greet.test.js': golden };
  project('with no stored snapshot', greeting, [
    [
      'does not take the word of the patch',
      { 'greet.js': ['user.name', 'user.age'] },
      /^unproven.*wrote its own snapshot, greet.golden/,
    ],
    [
      'keeps a patch green that writes what the old code does',
      { 'greet.js': ['(user)', 'user'] },
      /^green.*wrote its own snapshot/,
    ],
  ]);
  it('calls no run green that writes its snapshot, and names a snapshot that a red run lacks', async () => {
    const root = makeRepository(greeting);
    assert.match(await told(root), /^unproven.*wrote its own snapshot, greet.golden/);
    writeFiles(root, { 'greet.test.js': golden.replace(/.*existsSync.*/, '') });
    assert.match(await told(root), /^red.*No snapshot is stored for greet.test.js > greets/);
  });
  project('with a stored snapshot', { ...greeting, 'greet.golden': 'Hello A' }, [
    [
      'sees a patch that rewrites it',
      { 'greet.golden': 'Hi A' },
      /^unproven.*only because the patch writes its snapshot/,
    ],
  ]);

  project(
    'judged by an exit code',
    {
      'fee.js': 'exports.fee = (n) => n - 2;\n',
      'check.js': "const assert = require('node:assert');\nassert.equal(require('./fee.js').fee(3), 5);\n",
    },
    [
      [
        'sees an early exit',
        { 'fee.js': ['n - 2', 'process.exit(0)'] },
        /^unproven.*without getting through check.js:2/,
      ],
    ],
    'node check.js',
  );

  it('names the cause where a test reaches the workspace by its path, and leaves no green receipt', async () => {
    const root = makeRepository({ 'fee.js': 'exports.fee = 1;\n', 'fee.c': 'int fee = 1;\n' });
    const test = (fee: number) =>
      `require('node:test')('fee', () => require('node:assert').equal(require('${root}/fee.js').fee, ${fee}));\n`;
    assert.match(
      await told(root, { 'fee.test.js': test(1), 'fee.js': ['1', '2'] }, 'node --test'),
      /^unproven.*fee.js/,
    );
    assert.deepEqual(readReceipts(path.join(root, '.git')).receipts, []);
    writeFiles(root, { 'fee.test.js': test(2) });
    git(root, 'add', '-A');
    git(root, 'commit', '-qm', 'Test');
    assert.match(
      await told(root, { 'fee.js': ['1', '2'], 'fee.c': ['1', '2'] }),
      /^red.*never load or build fee.c, fee.js.*fee.test.js names the workspace/,
    );
  });

  it('sees data that a test reads from the workspace itself', async () => {
    const root = makeRepository({ 'fee.json': '1\n' });
    writeFiles(root, { 'fee.test.js': `require('node:assert').equal(require('${root}/fee.json'), 1);\n` });
    git(root, 'add', '-A');
    git(root, 'commit', '-qm', 'Test');
    assert.match(await told(root, { 'fee.json': ['1', '2'] }, 'node --test'), /^unproven.*reads fee.json unpatched/);
  });

  it('runs every step of the test script, and names the one that fails and those that need the network', async () => {
    const scripts = { lint: 'node --check tool.js', test: 'node --test && npm run lint && npm audit' };
    const root = makeRepository({
      'package.json': JSON.stringify({ scripts }),
      'tool.js': 'console.log(1;\n',
      'a.test.js': "require('node:test')('a', () => {});\n",
    });
    assert.match(await told(root), /^red: The step "node --check tool.js" fails.*1 passed.*Not run.*npm audit/);
  });
});
