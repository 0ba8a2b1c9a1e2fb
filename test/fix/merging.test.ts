import assert from 'node:assert/strict';
import fc from 'fast-check';
import { admit } from '../../src/fix/guard/guard.js';
import { readReply } from '../../src/fix/reply/read-reply.js';
import { candidatesFor } from '../../src/fix/propose/retype/candidates.js';
import { Blanks } from '../../src/fix/propose/retype/blanks.js';
import { Sight } from '../../src/fix/reply/sight.js';
import { contextFor, unlocatedContext } from './context.js';
import { block, feeTest, fix, nodeTests } from './fixture.js';

/** The file after a reply, or why the reply fell. The model was asked about the definition that holds `shown`. */
async function merged(path: string, source: string, shown: string, code: string, { prompt = '', failure = '' } = {}) {
  const context = await unlocatedContext({ [path]: source }, failure);
  const file = (await context.codebase.file(path))!;
  const at = source.indexOf(shown);
  const definition = file.definitions.findLast(({ start, end }) => start <= at && at < end)!;
  const candidate = await readReply(block(code, ''), context, new Sight([{ file, definition }], prompt));
  const outcome = await admit(candidate, { ...context, mask: (text) => text });
  return 'result' in outcome ? `${outcome.result}: ${outcome.detail}` : outcome.texts.get(path)!;
}

const fee = {
  py: 'def fee(n):\n    return n - 2\n',
  js: 'function fee(n) {\n  return n - 2;\n}\n',
  go: 'func fee(n int) int {\n\treturn n - 2\n}\n',
  rs: 'fn fee(n: i32) -> i32 {\n    n - 2\n}\n',
};
const mend = (code: string, sum = 'n + 2') => code.replace('n - 2', sum);

describe('merging a reply', () => {
  const pages = 'PAGES += [\n    page("/cart/edit", views.edit),\n    page("/cart/drop", views.drop),\n]\n';
  const newPage = 'PAGES += [\n    page("/cart", views.cart),\n]\n';
  const csv = "register('csv', writeCsv);\n";
  const xml = "register('xml', writeXml);\n";
  const siblings = {
    'an unseen statement': ['a.py', `${fee.py}\n${pages}`, 'def fee', newPage, `\n${newPage}`],
    'a shown statement': ['a.py', pages, 'PAGES', newPage, `\n${newPage}`],
    'a call of one line': ['a.js', csv, 'register', xml, xml],
    'a statement that it repeats later': ['a.js', csv, 'register', xml + csv, xml],
  };
  for (const [name, [path, source, shown, code, added]] of Object.entries(siblings)) {
    it(`puts a look-alike after ${name}`, async () =>
      assert.equal(await merged(path, source, shown, code), source + added));
  }

  it('mends a shown statement in place', async () => {
    for (const code of [pages.replace('views.drop', 'views.remove'), pages.replace('\n]', '\n    page("/", home),\n]')])
      assert.equal(await merged('a.py', pages, 'PAGES', code), code);
  });

  it('replaces a shown look-alike only after the tests have refused both', async () => {
    const source = "const rates = [];\nrates.push(['none', 0]);\nexports.fee = (n) => n + rates[0][1];\n";
    const mended = "rates.push(['flat', 2]);";
    const request = { selection: { path: 'fee.js', startLine: 2, endLine: 2 } };
    const result = await fix({
      files: { 'fee.js': source, 'fee.test.js': nodeTests(feeTest) },
      chat: block(mended),
      request,
    });
    assert.deepEqual(result.results, ['still-red', 'passed']);
    assert.deepEqual(result.patched(), { 'fee.js': source.replace("rates.push(['none', 0]);", mended) });
  });

  const guesses = {
    'a function': ['py', 'def rate():\n    audit()\n    return 2\n\n', 'def rate():\n    return 3\n\n'],
    'a constant': ['go', 'package a\n\nvar rates = []int{1, 2}\n\n', 'var rates = []int{3}\n\n'],
    'a struct': ['rs', 'struct Till {\n    cents: i32,\n    tax: i32,\n}\n\n', 'struct Till {\n    cents: i32,\n}\n\n'],
    "a class's base": ['py', 'class Till(Ledger):\n    rate = 1\n\n', 'class Till(Model):\n    rate = 2\n\n'],
    'the module of a name': ['js', "const { two } = require('./rates');\n", "const { two } = require('./two');\n"],
    'a main block': ['py', 'if __name__ == "__main__":\n    serve()\n', 'if __name__ == "__main__":\n    print(1)\n'],
  };
  for (const [name, [language, own, guess]] of Object.entries(guesses)) {
    it(`drops its guess at ${name}`, async () => {
      const mended = mend(fee[language], 'n + two');
      assert.equal(await merged(`a.${language}`, own + fee[language], 'n - 2', guess + mended), own + mended);
    });
  }

  it('changes a definition that the prompt quoted, and says so of one that it did not', async () => {
    const source = `RATE = 1\n\n${fee.py}`;
    assert.equal(
      await merged('a.py', source, 'n - 2', 'RATE = 2', { prompt: 'See:\nRATE = 1\n' }),
      source.replace('1', '2'),
    );
    assert.equal(
      await merged('a.py', source, 'n - 2', 'RATE = 2', { prompt: 'RATE = 10' }),
      'refused: It rewrites RATE, which it was not shown',
    );
  });

  it('adds to an unseen list of exports', async () => {
    const [list, two] = ['module.exports = {\n  label,\n  fee,\n};\n', 'function two() {}\n\n'];
    assert.equal(
      await merged('a.js', fee.js + list, 'n - 2', `${two}${mend(fee.js, 'n + two()')}module.exports = { fee, two };`),
      two + mend(fee.js, 'n + two()') + list.replace('fee,', 'fee,\n  two,'),
    );
  });

  it('refuses a whole file that loses unseen lines, where there is no grammar', async () => {
    const source = Array.from({ length: 12 }, (_, index) => `def step${index}(n)\n  n - ${index}\nend\n`).join('\n');
    const reply = source.replace('n - 2', 'n + 2');
    assert.equal(await merged('a.rb', source, 'n - 2', reply), reply);
    assert.match(await merged('a.rb', source, 'n - 2', reply.replace('  n - 11\n', '')), /^refused.*not shown/);
  });

  const imports = [
    ['py', 'import os, math', 'math.floor(n)', 'import math\n\n'],
    ['py', 'from math import ceil, floor as down', 'down(n)', 'from math import floor as down\n\n'],
    ['py', 'from math import *\nimport floor', 'n.floor("floor")  # floor', ''],
    ['js', "import a, { b, c } from './c.js';\nimport './setup.js';", 'c(n)', "import { c } from './c.js';\n\n"],
    ['js', "const { b, c } = require('./c');", 'b(n)', "const { b } = require('./c');\n\n"],
    ['go', 'import (\n\t"math/bits"\n\t"shop/rates"\n)', 'bits.Len(n)', 'import "math/bits"\n\n'],
    [
      'rs',
      'use std::collections::{HashMap, HashSet};\nuse std::cmp::{max, min};',
      'max(n, 2)',
      'use std::cmp::max;\n\n',
    ],
    ['rs', 'use std::str::FromStr;', 'i32::from_str("2").unwrap()', 'use std::str::FromStr;\n\n'],
  ];
  for (const [language, statements, sum, kept] of imports) {
    it(`keeps of ${JSON.stringify(statements)} what ${sum} uses`, async () => {
      const head = language === 'go' ? 'package a\n\n' : '';
      const result = await merged(
        `a.${language}`,
        head + fee[language],
        'n - 2',
        `${statements}\n\n${mend(fee[language], sum)}`,
      );
      assert.equal(result, head + kept + mend(fee[language], sum.replace('  # floor', '')));
    });
  }

  it('drops an unused import within a function, and keeps one that a package must offer', async () => {
    assert.equal(await merged('a.py', fee.py, 'n - 2', 'def fee(n):\n    import os\n    return n + 2'), mend(fee.py));
    const failure = "ImportError: cannot import name 'tax' from 'shop'";
    assert.equal(
      await merged('shop/__init__.py', fee.py, 'n - 2', 'from .rates import tax, toll', { failure }),
      `from .rates import tax\n\n${fee.py}`,
    );
  });

  it('never lets retype put a few lines in the place of a long block', async () => {
    const source = `function fee(n) {\n  each(n, () => {\n${'    add(n);\n'.repeat(30)}  });\n}\n`;
    const blanks = new Blanks(await contextFor({ 'fee.js': source }));
    let candidates = 0;
    for (let blank = await blanks.next(); blank; blank = await blanks.next()) {
      for (const candidate of candidatesFor(blank, { lines: ['  each(n, add);'], isEmpty: false, forks: [] })) {
        assert.ok(candidate.texts.get('fee.js').split('add(n)').length >= 30);
        candidates++;
      }
    }
    assert.ok(candidates > 30);
  });

  /** Each makes one of a few versions of one of a few definitions, so that a file and a reply often share names. */
  const grammars = {
    py: {
      imports: (name, from) => `from lib${from} import ${name}`,
      pieces: [
        (id, word) => `def step${id}(n):\n    log${id}(${word})\n    return n`,
        (id, word) => `RATE${id} = [${word}]`,
        (id, word) => `PAGES += [\n    page("/${id}", ${word}),\n]`,
        (id, word) => `register("${id}", ${word})`,
        (id, word) => `class Till${id}(Base_${word}):\n    def ring(self):\n        return ${word}`,
      ],
    },
    js: {
      imports: (name, from) => `const { ${name} } = require('lib${from}');`,
      pieces: [
        (id, word) => `function step${id}(n) {\n  log${id}(${word});\n  return n;\n}`,
        (id, word) => `const rate${id} = [${word}];`,
        (id, word) => `app.get('/${id}', () => {\n  send(${word});\n});`,
        (id, word) => `const till${id} = {\n  cents: ${word},\n  ring${id}() {\n    return ${word};\n  },\n};`,
      ],
    },
    go: {
      imports: (name, from) => `import "lib${from}/${name}"`,
      pieces: [
        (id, word) => `func step${id}(n int) int {\n\treturn ${word}.Of(n)\n}`,
        (id, word) => `var rate${id} = ${word}.Rate`,
        (id, word) => `type Till${id} struct {\n\tcents ${word}.Cents\n}`,
      ],
    },
    rs: {
      imports: (name, from) => `use lib${from}::${name};`,
      pieces: [
        (id, word) => `fn step${id}(n: i32) -> i32 {\n    ${word}(n)\n}`,
        (id, word) => `const RATE${id}: i32 = ${word}();`,
        (id, word) => `impl Till${id} {\n    fn ring() {\n        ${word}();\n    }\n}`,
        (id, word) => `register!("${id}", ${word});`,
      ],
    },
  };
  for (const [language, { imports, pieces }] of Object.entries(grammars)) {
    it(`keeps every unseen line and adds no unused import, whatever a reply in .${language} holds`, async () => {
      const words = ['alpha', 'beta', 'gamma', 'delta'];
      const [word, id] = [fc.constantFrom(...words), fc.nat(1)];
      const parts = fc.record({
        imported: fc.uniqueArray(fc.tuple(word, id), { selector: ([name]) => name, maxLength: 3 }),
        defined: fc.uniqueArray(fc.tuple(fc.nat(pieces.length - 1), id, word), {
          selector: ([kind, id]) => `${kind} ${id}`,
          minLength: 1,
          maxLength: 5,
        }),
      });
      const textOf = ({ imported, defined }, own: string) =>
        [
          ...(language === 'go' ? ['package a'] : []),
          ...imported.map(([name, from]) => imports(name, from)),
          ...defined.map(([kind, id, word]) => pieces[kind](id, word)),
          own,
        ].join('\n\n');
      let admitted = 0;
      const property = fc.asyncProperty(parts, parts, word, async (ours, theirs, used) => {
        // Go refuses a file with an unused import, so there the file starts with none.
        if (language === 'go')
          ours = { ...ours, imported: ours.imported.filter(([name]) => ours.defined.some((one) => one[2] === name)) };
        const source = textOf(ours, fee[language]);
        const result = await merged(
          `a.${language}`,
          source,
          'n - 2',
          textOf(theirs, mend(fee[language], `${used}.Of(n)`)),
        );
        if (/^[\w-]+: /.test(result)) return;
        admitted++;
        const lines = result.split('\n');
        let from = 0;
        for (const line of textOf({ ...ours, imported: [] }, '')
          .split('\n')
          .filter(Boolean)) {
          from = lines.indexOf(line, from) + 1;
          assert.ok(from > 0, `lost ${line} in\n${result}`);
        }
        const [importLines, code] = [true, false].map((is) => lines.filter((line) => /lib\d/.test(line) === is));
        for (const name of words) {
          const old = ours.imported.find(([one]) => one === name);
          const holders = importLines.filter((line) => line.includes(name));
          if (old) assert.ok(holders.length === 1 && holders[0].includes(`lib${old[1]}`), result);
          else if (holders.length > 0) assert.match(code.join('\n'), new RegExp(`\\b${name}\\b`));
        }
      });
      await fc.assert(property, { seed: 3, numRuns: 60 });
      assert.ok(admitted > 50, `${admitted} replies were admitted`);
    });
  }
});
