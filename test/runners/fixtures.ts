import { execFileSync } from 'node:child_process';
import { makeVenv } from '../support/python.js';
import { installNodePackages } from '../support/toolchains.js';
import { pom, useCachedPackages } from './maven.js';
import { packageJson } from './project.js';

/**
 * The same small project for each runner. `fee` returns `n - 2` on line 2 of `source`, and `unused` never runs.
 * One test of `fee` fails, one test passes and one is skipped. Another file has a test that passes.
 */
export interface Fixture {
  runner: string;
  files: Record<string, string>;
  install?: (root: string) => unknown;
  source: string;
  target: { id: string; file: string; line: number };
  /** The line of `unused` that a report of executed lines must leave out. None if the runner has no such report. */
  unusedLine?: number;
  /** Statements that stand in for `return n - 2`. */
  raises: string;
  exits: string;
  spins: string;
}

export const awkwardName = `adds "two" à $(touch x) & [3]; it's \`5\`?`;

const pythonSource = 'def fee(n):\n    return n - 2\n\n\ndef unused():\n    return 0\n';
const python = {
  source: 'shop.py',
  unusedLine: 6,
  raises: 'raise KeyError("boom")',
  exits: '__import__("os")._exit(0)',
  spins: 'while n: pass',
};

const functions = (typed = '') =>
  `function fee(n${typed}) {\n  return n - 2;\n}\nfunction unused() {\n  return 0;\n}\n`;
const commonSource = `${functions()}module.exports = { fee, unused };\n`;
const javascript = {
  source: 'src/fee.js',
  unusedLine: 5,
  raises: 'throw new Error("boom")',
  exits: 'process.exit(0)',
  spins: 'while (n) n = 3',
};
const javascriptTarget = (file: string) => ({ id: `${file} > fee > ${awkwardName}`, file, line: 3 });

function suite(header: string, check: string) {
  return `${header}
describe('fee', () => {
  it(${JSON.stringify(awkwardName)}, () => {
    ${check};
  });
  it('passes', () => {});
  it.skip('waits', () => {});
});
`;
}

const requires = "const assert = require('node:assert'); const { fee } = require('../src/fee');";
const nodeTest = "const { describe, it } = require('node:test');";
const other = "it('stands apart', () => {});\n";
export const jestPackages = ['jest@30', 'ts-jest@29', 'typescript@5.9', '@types/jest@30'];

export const fixtures: Fixture[] = [
  {
    runner: 'pytest',
    ...python,
    install: makeVenv,
    target: { id: 'tests/test_fee.py::TestFee::test_adds[a b;$(x)]', file: 'tests/test_fee.py', line: 6 },
    files: {
      'shop.py': pythonSource,
      'tests/test_other.py': 'def test_apart():\n    pass\n',
      'tests/test_fee.py': `import pytest
from shop import fee


class TestFee:
    @pytest.mark.parametrize("n", [3], ids=["a b;$(x)"])
    def test_adds(self, n):
        assert fee(n) == 5


def test_passes():
    pass


@pytest.mark.skip
def test_waits():
    pass
`,
    },
  },
  {
    runner: 'unittest',
    ...python,
    install: (root) => execFileSync('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd: root }),
    target: { id: 'tests/test_fee.py::FeeTest::test_adds', file: 'tests/test_fee.py', line: 6 },
    files: {
      'shop.py': pythonSource,
      'tests/test_other.py':
        'import unittest\nclass Other(unittest.TestCase):\n    def test_apart(self):\n        pass\n',
      'tests/test_fee.py': `import unittest
from shop import fee


class FeeTest(unittest.TestCase):
    def test_adds(self):
        with self.subTest(n=3):
            self.assertEqual(fee(3), 5)

    def test_a_passes(self):
        pass

    @unittest.skip("later")
    def test_waits(self):
        pass
`,
    },
  },
  {
    runner: 'node:test',
    ...javascript,
    target: javascriptTarget('test/fee.test.js'),
    files: {
      'package.json': packageJson({ test: 'node --test --watch --test-reporter spec test/*.test.js' }),
      'src/fee.js': commonSource,
      'test/fee.test.js': suite(nodeTest + requires, 'assert.strictEqual(fee(3), 5)'),
      'test/other.test.js': nodeTest + other,
    },
  },
  {
    runner: 'mocha',
    ...javascript,
    install: (root) => installNodePackages(root, 'mocha@11'),
    target: javascriptTarget('test/fee.test.js'),
    files: {
      'package.json': packageJson({
        test: 'npm run unit',
        unit: 'cross-env NODE_OPTIONS=--no-warnings mocha -R dot --bail --watch',
      }),
      'src/fee.js': commonSource,
      'test/fee.test.js': suite(requires, 'assert.strictEqual(fee(3), 5)'),
      'test/other.test.js': other,
    },
  },
  {
    runner: 'jest',
    ...javascript,
    install: (root) => installNodePackages(root, ...jestPackages),
    target: javascriptTarget('test/fee.test.js'),
    files: {
      'package.json': packageJson({ test: 'jest --watchAll --bail 1 -i test' }, { jest: { transform: {} } }),
      'src/fee.js': commonSource,
      'test/fee.test.js': suite(requires, 'expect(fee(3)).toBe(5)'),
      'test/other.test.js': `it('stands apart', () => expect(process.argv.slice(2)).toEqual(['--watchAll', '--bail', '1', '-i', 'test']));`,
    },
  },
  {
    runner: 'vitest',
    ...javascript,
    install: (root) => installNodePackages(root, 'vitest@3'),
    target: javascriptTarget('test/fee.test.js'),
    files: {
      'package.json': packageJson({ test: 'vitest --watch --globals' }, { type: 'module' }),
      'src/fee.js': `${functions()}export { fee, unused };\n`,
      'test/fee.test.js': suite("import { fee } from '../src/fee.js';", 'expect(fee(3)).toBe(5)'),
      'test/other.test.js': other,
    },
  },
  {
    runner: 'go test',
    source: 'fee/fee.go',
    unusedLine: 5,
    raises: 'panic("boom")',
    exits: 'syscall.Exit(0); return 0',
    spins: 'for n > 0 { n = n%2 + 1 }; return 0',
    target: { id: 'fee::TestFee', file: 'fee/fee_test.go', line: 7 },
    files: {
      'go.mod': 'module example.com/shop\n\ngo 1.20\n',
      'fee/fee.go':
        'package fee; import "syscall"; func Fee(n int) int {\n\treturn n - 2\n}\nfunc unused() int {\n\treturn syscall.Getpid()\n}\n',
      'other/other_test.go': 'package other\n\nimport "testing"\n\nfunc TestApart(t *testing.T) {}\n',
      'fee/fee_test.go': `package fee

import "testing"

func TestPasses(t *testing.T) {}
func TestWaits(t *testing.T)  { t.Skip() }
func TestFee(t *testing.T) {
\tif got := Fee(3); got != 5 {
\t\tt.Fatalf("got %d, want 5", got)
\t}
}
`,
    },
  },
  {
    runner: 'cargo test',
    source: 'src/fee.rs',
    raises: 'panic!("boom {n}")',
    exits: 'std::process::exit(n - 3)',
    spins: 'loop { std::hint::black_box(n); }',
    target: { id: 'src/lib.rs::fee::tests::adds', file: 'src/fee.rs', line: 8 },
    files: {
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
      'src/lib.rs': 'pub mod fee;\n',
      'tests/other.rs': '#[test]\nfn apart() {}\n',
      'src/fee.rs': `pub fn fee(n: i32) -> i32 {
    return n - 2;
}

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(super::fee(3), 5);
    }
    #[test]
    fn passes() {}
    #[test]
    #[ignore]
    fn waits() {}
}
`,
    },
  },
  {
    runner: 'Maven',
    install: useCachedPackages,
    source: 'src/main/java/shop/Fee.java',
    raises: 'throw new IllegalStateException("boom")',
    exits: 'System.exit(0); return 0',
    spins: 'while (n > 0) n = 3; return 0',
    target: { id: 'shop.FeeTest#adds', file: 'src/test/java/shop/FeeTest.java', line: 6 },
    files: {
      'pom.xml': pom,
      'src/main/java/shop/Fee.java': 'package shop; class Fee { static int of(int n) {\n  return n - 2;\n} }\n',
      'src/test/java/shop/OtherTest.java':
        'package shop; public class OtherTest { @org.junit.Test public void apart() {} }',
      'src/test/java/shop/FeeTest.java': `package shop;

import org.junit.*;

public class FeeTest {
  @Test public void adds() { Assert.assertEquals(5, Fee.of(3)); }
  @Test public void passes() {}
  @Test @Ignore public void waits() {}
}
`,
    },
  },
];
