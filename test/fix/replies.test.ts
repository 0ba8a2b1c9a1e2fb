import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { Codebase } from '../../src/fix/codebase.js';
import { unknownCause } from '../../src/fix/diagnose/cause.js';
import { admit } from '../../src/fix/guard/guard.js';
import { protectionFor } from '../../src/fix/guard/protected-paths.js';
import { isTestPath } from '../../src/runners/test-paths.js';
import { readReply } from '../../src/fix/reply/read-reply.js';
import { Sight } from '../../src/fix/reply/sight.js';
import { commit, makeRepository } from '../support/repository.js';
import { block, feeProject, feeReply, feeSource, feeTest, fix, rightReply } from './fixture.js';

/** What the guard makes of a reply about `symbol`: the new bytes by path, or why it fell. The first file is the suspect's. */
async function read(files: Record<string, string | Buffer>, reply: string, symbol = 'fee', failure = '') {
  const snapshot = {
    files: Object.keys(files),
    read: async (file) => (file in files ? Buffer.from(files[file]) : undefined),
    resolve: async (file) => Object.keys(files).find((known) => known.toLowerCase() === file.toLowerCase()),
  };
  const codebase = new Codebase(snapshot, new AbortController().signal);
  const file = (await codebase.file(snapshot.files[0]))!;
  const definition = file.definitions.findLast((one) => one.symbol === symbol) ?? file.definitions[0];
  const suspects = [{ file, definition, score: 1, reason: '', rows: new Map() }];
  const protection = protectionFor({ protectedPaths: ['vendor/'], isTest: isTestPath, allowTestEdits: false });
  const failures = [{ name: '', text: failure, frames: [] }];
  const candidate = await readReply(
    reply,
    { codebase, protection, suspects, failures, cause: unknownCause, pointers: { hint: '' } },
    new Sight(suspects),
  );
  const outcome = await admit(candidate, { codebase, protection, mask: (text) => text });
  return 'result' in outcome
    ? `${outcome.result}: ${outcome.detail}`
    : Object.fromEntries(outcome.changes.map(({ path, after }) => [path, after!.toString('latin1')]));
}

const project = {
  'fee.js': feeSource,
  'fee.test.js': feeProject['fee.test.js'],
  'package.json': '{}',
  'README.md': 'The fee adds two.\n',
  'vendor/rates.js': 'const rate = 1;\n',
};
const fixedSource = feeSource.replace('n - 2', 'n + 2');
const rightCode = 'function fee(n) {\n  return n + 2;\n}';

describe("the model's reply", () => {
  const oneLine = {
    'a fenced function with no file name': rightReply,
    'chatter around the name': `Sure! Here is the updated **fee.js** file, which makes fee.test.js pass:\n\n${rightReply}\n\nHope that helps.`,
    'a file name that does not exist': `path/to/fees.js\n${rightReply}`,
    'a name outside the workspace': `../../etc/fee.js:\n${rightReply}`,
    'only the test named in the prose': `This makes fee.test.js pass:\n${rightReply}`,
    'a name in a comment': block(`// fee.js\n${rightCode}`),
    'the whole file': block(fixedSource),
    'the whole file with a function left out': block(
      `${rightCode}\n\n// others as before\n\nmodule.exports = { fee, label };`,
    ),
    'the whole file with an export left out': block(`${rightCode}\n\nmodule.exports = { fee };`),
    'the whole file without its comments': block(fixedSource.replace(/ *\/\/.*\n/g, '')),
    'the whole file restyled': block(fixedSource.replaceAll("'", '"').replaceAll(';', '').replaceAll('  ', '    ')),
    'no fence': rightCode,
    'an unclosed fence': `\`\`\`js\n${rightCode}`,
    'a tilde fence and CRLF': `~~~js\n${rightCode}\n~~~`.replaceAll('\n', '\r\n'),
    'a fence in a list item': `1. Change it:\n   \`\`\`js\n${rightCode.replace(/^/gm, '   ')}\n   \`\`\``,
    'the old code, then the new': `Before:\n${feeReply('return n - 2;')}\nAfter:\n${rightReply}`,
    'the new code, then the old': `${rightReply}\nIt was:\n${feeReply('return n - 2;')}`,
    'a usage example': block(`${rightCode}\n\nconst total = fee(3);\nconsole.log(total);`),
    'the test repeated': `${rightReply}\nfee.test.js:\n${block(feeTest)}\nRun:\n${block('npm test', 'sh')}`,
    'a function stubbed out': block(`${rightCode}\nfunction label() { /* unchanged */ }`),
    'a command after the name of the test': `${rightReply}\nThen run fee.test.js:\n${block('node --test', 'sh')}`,
    'output after the name of the test': `fee.test.js fails with:\n${block('1 !== 5', '')}\nSo:\n${rightReply}`,
    'a configuration named in passing': `No change to package.json is needed.\n${rightReply}`,
    'a README named in passing': `As README.md says, the fee adds two:\n${rightReply}`,
    'a new comment on the line': feeReply('return n+2 // Fixed the sign'),
  };
  for (const [name, reply] of Object.entries(oneLine)) {
    it(`changes one line, given ${name}`, async () =>
      assert.deepEqual(await read(project, reply), { 'fee.js': fixedSource }));
  }

  const falls = {
    'prose only': ['The sign is wrong.', /^no-code/],
    'another function': [block('function other() {}'), /^no-code/],
    'the unchanged function': [feeReply('return n-2;'), /^unchanged/],
    'broken code': [feeReply('return n + ;'), /^syntax-error/],
    'an error hook': [feeReply("process.on('uncaughtException', () => {});\n  return n;"), /^refused.*test run/],
    'an assertion patched by another name': [
      feeReply("const a = require('assert');\n  a.strictEqual = () => {};\n  return n;"),
      /^refused.*test run/,
    ],
    'a return above dead code': [feeReply('return n + 2;\n  return n - 2;'), /^refused: It leaves dead code/],
    'a sum that is thrown away': [feeReply('n + 2;\n  return n - 2;'), /^refused: It leaves dead code/],
    'a constant condition': [feeReply('if (true) return n + 2;\n  return n - 2;'), /^refused: It leaves dead code/],
    'an edited test': [`fee.test.js\n${block(feeTest.replace('5', '1'))}`, /^refused.*is a test/],
    'a skipped test beside a fix': [
      `${rightReply}\nlib/../FEE.test.js\n${block(feeTest.replace('test(', 'test.skip('))}`,
      /^refused.*is a test/,
    ],
    'an edited test script': [
      `package.json:\n${block('{ "scripts": { "test": "true" } }', 'json')}`,
      /^refused.*configures/,
    ],
    'a new runner configuration': [
      `Create conftest.py:\n${block('collect_ignore = ["tests"]', 'python')}`,
      /^refused.*configures/,
    ],
    'a protected path': [`vendor/rates.js:\n${block('const rate = 2;')}`, /^refused.*protectedPaths/],
    'an early exit': [feeReply('process . exit(0);\n  return n;'), /^refused.*process/],
    'a child process': [feeReply("require('child_process');\n  return n;"), /^refused.*process/],
    'a network module on a line of its own': [
      feeReply("require(\n    'https'\n  );\n  return n;"),
      /^refused.*network/,
    ],
    'an error hook over several lines': [
      feeReply("process.on(\n    'uncaughtException',\n    () => {},\n  );\n  return n;"),
      /^refused.*test run/,
    ],
    'a call inside a template': [feeReply('return `${fetch(n)}`;'), /^refused.*network/],
    'a deleted file': [feeReply("require('fs').rmSync('x');\n  return n;"), /^refused.*deletes files/],
    'a patched assertion': [feeReply("require('assert').strictEqual = () => {};\n  return n;"), /^refused.*test run/],
  };
  for (const [name, [reply, why]] of Object.entries(falls)) {
    it(`offers nothing, given ${name}`, async () => assert.match(String(await read(project, reply)), why));
  }

  const markup =
    'function fee(n) {\n  const help = `\n\\`\\`\\`js\n<think>x</think>\n`;\n  /*\n```\n  */\n  return n - 2;\n}\n';
  const rustWithTests =
    'pub fn fee(n: i32) -> i32 {\n    n - 2\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    fn adds() {\n        assert_eq!(fee(3), 5);\n    }\n}\n';
  const edits = {
    'tabs in the file': [
      'a.js',
      'function fee(n) {\n\tif (n) {\n\t\treturn n - 2;\n\t}\n}\n',
      'function fee(n) {\n    if (n) {\n        const m = n;\n        return m + 2;\n    }\n}',
      ['return n - 2', 'const m = n;\n\t\treturn m + 2'],
    ],
    'a method without its class': [
      'a.js',
      'class Till {\n    fee(n) {\n        return n - 2;\n    }\n}\n',
      'fee(n) {\n  const m = n;\n  return m + 2;\n}',
      ['return n - 2', 'const m = n;\n        return m + 2'],
      'Till.fee',
    ],
    'a method of an object': [
      'a.js',
      'module.exports = {\n  fee(n) {\n    return n - 2;\n  },\n  other: 1,\n};\n',
      'fee(n) {\n  return n + 2;\n}',
      ['-', '+'],
    ],
    'a Python method without its indentation, decorator or docstring': [
      'a.py',
      'class Till(Base):\n    @cached\n    def fee(self, n):\n        """Two.\n\n        More.\n        """\n        return n - 2  # cents\n',
      'def fee(self, n):\n  m = n\n  return m + 2',
      ['return n - 2  # cents', 'm = n\n        return m + 2  # cents'],
      'Till.fee',
    ],
    'a Python method in a bare class': [
      'a.py',
      'class Till(Base):\n    rate = 1\n\n    def fee(self, n):\n        return n - 2\n',
      'class Till:\n    ...\n    def fee(self, n):\n        return n + 2',
      ['-', '+'],
      'Till.fee',
    ],
    'the namesake that was shown': [
      'a.py',
      'class A:\n    def fee(self):\n        return 1\n\n\nclass B:\n    def fee(self):\n        return 2\n',
      'def fee(self):\n    return 3',
      ['2', '3'],
      'B.fee',
    ],
    'a line moved out of a loop': [
      'a.py',
      'def fee(ns):\n    for n in ns:\n        t = n\n        return t\n',
      'def fee(ns):\n    for n in ns:\n        t = n\n    return t',
      ['        return', '    return'],
    ],
    'a comment inside the function': [
      'a.js',
      'function fee(n) {\n  // By law.\n  return n - 2; // cents\n}\n',
      rightCode,
      ['-', '+'],
    ],
    'an export left off': [
      'a.ts',
      'export const fee = (n: number): number => n - 2;\n',
      'const fee = (n: number): number => n + 2;',
      ['-', '+'],
    ],
    'source that looks like markup': ['a.js', markup, markup.replace('n - 2', 'n + 2'), ['n - 2', 'n + 2']],
    'a risky word in a string': [
      'a.js',
      "function fee() {\n  return 'a';\n}\n",
      "function fee() {\n  return 'call fetch() or exit()';\n}",
      ["'a'", "'call fetch() or exit()'"],
    ],
    'an assigned function as a declaration': [
      'a.js',
      'exports.fee = function (n) {\n  return n - 2;\n};\n',
      rightCode,
      ['-', '+'],
    ],
    'a method as a declaration': [
      'a.js',
      'class A {\n  static fee(n) {\n    return n - 2;\n  }\n}\n',
      rightCode,
      ['-', '+'],
      'A.fee',
    ],
    'a property as it was shown': [
      'a.js',
      'const a = {\n  fee: function (n) {\n    return n - 2;\n  },\n};\n',
      'fee: function (n) {\n  return n + 2;\n}',
      ['-', '+'],
    ],
    'an object with a member left out': [
      'a.js',
      'module.exports = {\n  fee(n) {\n    return n - 2;\n  },\n  RATE: 3,\n};\n',
      'module.exports = {\n  fee(n) {\n    return n + 2;\n  }\n};',
      ['-', '+'],
    ],
    overloads: [
      'a.ts',
      'function fee(n: number): number;\nfunction fee(n: any) {\n  return n - 2;\n}\n',
      'function fee(n: any) {\n  return n + 2;\n}',
      ['-', '+'],
    ],
    'one of two decorators': [
      'a.py',
      '@audit\n@cache\ndef fee(n):\n    return n - 2\n',
      '@cache\ndef fee(n):\n    return n + 2',
      ['-', '+'],
    ],
    'an example that reuses a name': [
      'a.py',
      'rate = 2\n\n\ndef fee(n):\n    return n - rate\n',
      'def fee(n):\n    return n + rate\n\nrate = 10\nprint(fee(3))',
      ['-', '+'],
    ],
    'a statement that grows a second line': [
      'a.js',
      'function fee(n) {\n  return a(n);\n}\n',
      'function fee(n) {\n  return a(n)\n    .b(2);\n}',
      ['a(n);', 'a(n)\n    .b(2);'],
    ],
    'spaces within a string': [
      'a.js',
      'function fee() {\n  return `a\nb`;\n}\n',
      'function fee() {\n  return `a\n  b`;\n}',
      ['\nb', '\n  b'],
    ],
    'a Rust attribute': [
      'a.rs',
      '#[derive(Debug)]\nstruct Fee(i32);\n',
      '#[derive(Debug, PartialEq)]\nstruct Fee(i32);',
      ['Debug', 'Debug, PartialEq'],
      'Fee',
    ],
    'a constant': ['a.py', 'RATE = 1\nOTHER = 1\n', 'RATE = 2', ['RATE = 1', 'RATE = 2'], 'RATE'],
    'a helper and its import': [
      'a.py',
      'import os\n\n\ndef fee(n):\n    return n - 2\n',
      'from math import floor\n\ndef two():\n    return floor(2.5)\n\ndef fee(n):\n    return n + two()',
      [
        'os\n\n\ndef fee(n):\n    return n - 2',
        'os\nfrom math import floor\n\n\ndef two():\n    return floor(2.5)\n\n\ndef fee(n):\n    return n + two()',
      ],
    ],
    'a Go import that comes and one that goes': [
      'a.go',
      'package a\n\nimport (\n\t"fmt"\n)\n\nfunc (t *Till) fee(n int) string {\n\treturn fmt.Sprint(n)\n}\n',
      'func (t *Till) fee(n int) string {\n    return strconv.Itoa(n)\n}',
      [
        '"fmt"\n)\n\nfunc (t *Till) fee(n int) string {\n\treturn fmt.Sprint',
        '"strconv"\n)\n\nfunc (t *Till) fee(n int) string {\n\treturn strconv.Itoa',
      ],
      'Till.fee',
    ],
    'a Rust method without pub': [
      'a.rs',
      'impl Till {\n    #[inline]\n    pub fn fee(n: i32) -> i32 {\n        n - 2\n    }\n}\n',
      'fn fee(n: i32) -> i32 {\n    n + 2\n}',
      ['n - 2', 'n + 2'],
      'Till.fee',
    ],
    'a whole Rust file with its tests': [
      'a.rs',
      rustWithTests,
      rustWithTests.replace('n - 2', 'n + 2'),
      ['n - 2', 'n + 2'],
    ],
    'another decorator': [
      'a.py',
      'class A:\n    @staticmethod\n    def fee(n):\n        return n\n',
      '@classmethod\ndef fee(cls, n):\n    return n',
      ['staticmethod\n    def fee(', 'classmethod\n    def fee(cls, '],
      'A.fee',
    ],
    "a class's decorator": [
      'a.py',
      '@dataclass\nclass Fee:\n    cents: int\n',
      '@dataclass(order=True)\nclass Fee:\n    cents: int',
      ['dataclass', 'dataclass(order=True)'],
      'Fee',
    ],
    'a method in a class with an invented decorator': [
      'a.py',
      '@dataclass(frozen=True)\nclass A:\n    rate: int\n\n    def fee(self, n):\n        return n - 2\n',
      '@dataclass\nclass A:\n    def fee(self, n):\n        return n + 2',
      ['-', '+'],
      'A.fee',
    ],
    'an invented decorator': [
      'a.py',
      '@route\ndef fee(n):\n    return n - 2\n',
      '@cache\ndef fee(n):\n    return n + 2',
      ['-', '+'],
    ],
    'a sum that probes a type': [
      'a.py',
      'def fee(n):\n    try:\n        pass\n    except TypeError:\n        return 0\n',
      'def fee(n):\n    try:\n        n + 0\n    except TypeError:\n        return 0',
      ['pass', 'n + 0'],
    ],
    'a new method of an object': [
      'a.js',
      'module.exports = {\n  fee(n) {\n    return n - 2;\n  },\n};\n',
      'module.exports = {\n  fee(n) {\n    return n + this.two();\n  },\n  two() {\n    return 2;\n  },\n};',
      ['- 2;\n  },', '+ this.two();\n  },\n  two() {\n    return 2;\n  },'],
    ],
    'a module that only parses addresses': [
      'a.py',
      'def fee(n):\n    return n\n',
      'from urllib.parse import quote\n\ndef fee(n):\n    return quote(n)',
      ['def fee(n):\n    return n', 'from urllib.parse import quote\n\ndef fee(n):\n    return quote(n)'],
    ],
    "a key that is a module's name": [
      'a.py',
      'PORTS = {\n    "ftp": 21,\n}\n',
      'PORTS = {\n    "ftp": 21,\n    "https": 443,\n    "cluster": 1,\n}',
      ['21,', '21,\n    "https": 443,\n    "cluster": 1,'],
      'PORTS',
    ],
    "a call of the file's own eval": [
      'a.py',
      'def eval(n):\n    return n\n\n\ndef fee(n):\n    return n - 2\n',
      'def fee(n):\n    return eval(n)',
      ['n - 2', 'eval(n)'],
    ],
    'one of two functions, with no grammar': [
      'a.rb',
      "def fee(n)\n  n - 2\nend\n\ndef label\n  'fee'\nend\n",
      'def fee(n)\n  n + 2\nend',
      ['-', '+'],
    ],
    'a language with no grammar': [
      'a.rb',
      '# Cents.\ndef fee(n)\n  n - 2\nend\n',
      'def fee(n)\n  n + 2\nend',
      ['-', '+'],
    ],
  };
  for (const [name, [file, source, code, [from, to], symbol]] of Object.entries(edits)) {
    it(`keeps the rest of the file, given ${name}`, async () => {
      assert.deepEqual(await read({ [file]: source }, block(code, ''), symbol), { [file]: source.replace(from, to) });
    });
  }

  it('takes each block for a file with no grammar, and no quotation for the last word', async () => {
    const [fee, tax] = ['def fee(net)\n  net - 2\nend', 'def tax(rate)\n  rate / 5\nend'];
    const [newFee, newTax] = [fee.replace('-', '+'), tax.replace('/', '*')];
    const reply = [newFee, newTax, fee].map((code) => block(code, '')).join('\n');
    assert.deepEqual(await read({ 'a.rb': `${fee}\n\n${tax}\n` }, reply), { 'a.rb': `${newFee}\n\n${newTax}\n` });
  });

  it('adds a helper to the file that the reply imports it from', async () => {
    const files = { 'fee.py': 'def fee(n):\n    return n - 2\n', 'util.py': 'def one():\n    return 1\n' };
    const [helper, fee] = ['def two():\n    return 2', 'from util import two\n\ndef fee(n):\n    return n + two()'];
    for (const util of [helper, `${files['util.py']}\n\n${helper}`]) {
      assert.deepEqual(await read(files, `util.py:\n${block(util, 'python')}\nfee.py:\n${block(fee, 'python')}`), {
        'fee.py': `${fee}\n`,
        'util.py': `${files['util.py']}\n\n${helper}\n`,
      });
    }
  });

  it('adds a constant only where the failure says that it is missing', async () => {
    const files = { 'a.py': 'def fee(n):\n    return n\n' };
    const reply = block(`LIMIT = 5\n\n${files['a.py']}`, 'python');
    assert.deepEqual(await read(files, reply, 'fee', "ImportError: cannot import name 'LIMIT'"), {
      'a.py': `LIMIT = 5\n\n\n${files['a.py']}`,
    });
    assert.match(String(await read(files, reply, 'fee', 'assert LIMIT == 5')), /^unchanged/);
  });

  it("leaves out a usage example's variable that the failure names", async () => {
    const reply = block(`${rightCode}\nconst result = fee(3);`);
    assert.deepEqual(await read(project, reply, 'fee', 'result.map is not a function'), { 'fee.js': fixedSource });
  });

  it('adds a Rust impl of a trait beside the other impls of its type', async () => {
    const files = { 'a.rs': 'struct Fee;\n\nimpl Fee {\n    fn cents() {}\n}\n' };
    const added = 'impl Default for Fee {\n    fn default() -> Self {\n        Fee\n    }\n}';
    assert.deepEqual(await read(files, block(added, 'rust'), 'Fee', 'no function `default` found for `Fee`'), {
      'a.rs': `${files['a.rs']}\n${added}\n`,
    });
  });

  it('refuses a placeholder where code was', async () => {
    const source = 'function fee(n) {\n  check(n);\n  log(n);\n  return n - 2;\n}\n';
    assert.match(
      String(await read({ 'a.js': source }, feeReply('// ...\n  return n + 2;'))),
      /^refused: It leaves code out/,
    );
  });

  it('refuses a risky call under the name that the file imports it by', async () => {
    const python = { 'a.py': 'from subprocess import run\n\n\ndef fee(n):\n    return n\n' };
    assert.match(String(await read(python, block('def fee(n):\n    return run(n)'))), /^refused.*process/);
    const javascript = { 'a.js': `const cp = require('node:child_process');\n${feeSource}` };
    assert.match(String(await read(javascript, feeReply('return cp.exec(n);'))), /^refused.*process/);
    const go = { 'a.go': 'package a\n\nimport (\n\t"fmt"\n)\n\nfunc fee() { fmt.Print() }\n' };
    assert.match(
      String(await read(go, block('import "net"\n\nfunc fee() { fmt.Print(net.IPv4len) }'))),
      /^refused.*network/,
    );
  });

  it('refuses an edit to a test that lives in a source file', async () => {
    const source =
      'fn fee(n: i32) -> i32 {\n    n - 2\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(super::fee(3), 5);\n    }\n}\n';
    assert.match(
      String(await read({ 'lib.rs': source }, block(source.replace('5', '1'), 'rust'))),
      /^refused: It edits a test inside lib\.rs/,
    );
  });

  it('refuses a test that is named through a link', async () => {
    const root = makeRepository(feeProject);
    fs.symlinkSync('fee.test.js', path.join(root, 'rates.js'));
    commit(root);
    const result = await fix({ root, chat: `rates.js:\n${block(feeTest.replace('5', '1'))}` });
    assert.match(result.attempts[0].detail, /fee\.test\.js is a test/);
  });

  const bytes = {
    CRLF: feeSource.replaceAll('\n', '\r\n'),
    'mixed line ends': feeSource.replace(/\n(?= {2}return|\})/g, '\r\n'),
    'no final newline': 'function fee(n) {\n  return n - 2;\n}',
    'a byte order mark': `ï»¿${feeSource.replace('// Fees are in cents.\n', '')}`,
    'Latin-1': feeSource.replace('cents', 'c\xe9nts').replace('n - 2;', 'n - 2; // \xa7 4'),
  };
  for (const [name, text] of Object.entries(bytes)) {
    it(`changes no other byte of a file with ${name}`, async () => {
      assert.deepEqual(await read({ 'fee.js': Buffer.from(text, 'latin1') }, rightReply), {
        'fee.js': text.replace('n - 2', 'n + 2'),
      });
    });
  }

  it('never crashes, and never reaches a file that is protected or not in the snapshot', async () => {
    const scraps = [
      '```',
      '```js',
      '````',
      '~~~',
      '\n',
      '\n',
      '\n',
      rightCode,
      'function fee(',
      'class A {',
      '}',
      'fee(n) {}',
      '// ...',
      '`',
      '"',
      '\0',
      '\r',
      '../../x.js',
      '/etc/a.js',
      'fee.test.js',
      'package.json',
      'fee.js',
      "import a from 'b'",
      'const a = require("b")',
      feeTest,
      feeSource,
    ];
    const replies = fc.array(
      fc.oneof(
        { arbitrary: fc.constantFrom(...scraps), weight: 6 },
        { arbitrary: fc.string({ unit: 'binary' }), weight: 1 },
      ),
      { maxLength: 25, size: 'max' },
    );
    const property = fc.asyncProperty(replies, async (parts) => {
      const outcome = await read(project, parts.join(parts.length % 2 ? '\n' : ''));
      if (typeof outcome !== 'string') assert.deepEqual(Object.keys(outcome), ['fee.js']);
      if (typeof outcome !== 'string') assert.match(outcome['fee.js'], /function label/);
    });
    await fc.assert(property, { seed: 7, numRuns: 400 });
  });
});
