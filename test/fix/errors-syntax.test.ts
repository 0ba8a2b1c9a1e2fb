import assert from 'node:assert/strict';
import fc from 'fast-check';
import { readSyntaxError } from '../../src/fix/diagnose/errors/syntax/syntax.js';
import { tokensOf } from '../../src/fix/diagnose/errors/syntax/tokens.js';
import { workSince } from '../../src/fix/diagnose/work.js';
import { admit } from '../../src/fix/guard/guard.js';
import { framesIn } from '../../src/fix/locate/trace.js';
import { languageOf } from '../../src/patch/languages.js';
import { unlocatedContext } from './context.js';

async function mendsOf(path, text, failure, old?: string) {
  const context = await unlocatedContext({ [path]: text }, failure);
  const work = await workSince(new Map(old === undefined ? [] : [[path, old]]), context.codebase);
  const mends = await readSyntaxError({ ...context, work, repair: undefined!, signal: new AbortController().signal });
  return { ...context, mends, texts: mends.map((mend) => mend.texts.get(path)) };
}

const sources = {
  'cart.py': `import math


def total(items, rates):
    """The sum, with tax (rounded up)."""
    prices = [item["price"] for item in items]
    if len(prices) == 0:
        return 0
    tax = rates.get("vat", {"rate": 0})
    for price in prices:
        log(price)
        count(price)
    return math.ceil(sum(prices) * (1 + tax["rate"]))


def label(name):
    return f"{name}: {len(name)}"
`,
  'cart.js': `const rates = {
  vat: 0.2,
  city: 0.01,
};

function total(items) {
  let sum = 0;
  items.forEach((item) => {
    if (/^[(a-z]/.test(item.name)) {
      sum += item.prices[0];
    }
    log('added', item);
  });
  return Math.ceil(sum * (1 + rates.vat));
}

module.exports = { total };
`,
  'cart.ts': `export class Cart {
  private items: string[] = [];

  add(name: string): void {
    if (name) {
      this.items.push(\`\${name.trim()}!\`);
    }
  }

  size(): number {
    return this.items.length;
  }
}
`,
  'cart.go': `package cart

var rates = map[string]int{
	"vat":  20,
	"city": 1,
}

func Total(prices []int) int {
	sum := 0
	for _, price := range prices {
		if price == 0 {
			continue
		}
		sum += min(price, rates["vat"])
	}
	return sum
}
`,
  'cart.rs': `pub fn label<'a>(name: &'a str) -> String {
    let open = '(';
    let text = format!("{open}{name}");
    if text.is_empty() {
        return String::from("none");
    }
    text.repeat(2)
}

#[cfg(test)]
mod tests {
    #[test]
    fn labels() {
        assert_eq!(super::label("a").len(), 4);
    }
}
`,
  'rates.json': `{\n  "vat": 20,\n  "city": 1\n}\n`,
};

const python = (line, error) => `E     File "cart.py", line ${line}\nE   ${error}`;
const node = (line, error) => `cart.js:${line}\n\nSyntaxError: ${error}`;
const rust = (line, error) => `error: ${error}\n --> cart.rs:${line}:5\n`;

/** The file, what was meant, what was typed, the error, and the line of the slip. */
const slips: [string, string, string, string, number][] = [
  ['cart.py', '== 0:', '== 0', python(7, "SyntaxError: expected ':'"), 7],
  ['cart.py', '== 0:', '= 0:', python(7, "SyntaxError: cannot assign to function call here. Maybe you meant '=='"), 7],
  ['cart.py', 'return 0', 'retrun 0', python(8, 'SyntaxError: invalid syntax'), 8],
  ['cart.py', '"vat",', '"vat,', python(9, 'SyntaxError: unterminated string literal (detected at line 9)'), 9],
  ['cart.py', '0})', '0}]', python(9, "SyntaxError: closing parenthesis ']' does not match"), 9],
  ['cart.py', '    tax =', '     tax =', python(9, 'IndentationError: unindent does not match any outer level'), 9],
  ['cart.py', '        return 0', '    return 0', python(8, 'IndentationError: expected an indented block'), 8],
  ['cart.py', '        count', '\t\tcount', python(12, 'TabError: inconsistent use of tabs and spaces'), 12],
  ['cart.py', 'len(name)}', 'len(name}', python(17, "SyntaxError: closing parenthesis '}' does not match"), 17],
  ['cart.js', '0.2,', '0.2', node(3, "Unexpected identifier 'city'"), 2],
  ['cart.js', '    }\n', '', node(12, "Unexpected token ')'"), 11],
  ['cart.js', '  });\n', '', node(14, 'missing ) after argument list'), 13],
  ['cart.js', 'vat));', 'vat)));', node(14, "Unexpected token ')'"), 14],
  ['cart.js', 'name)) {', 'name))', node(12, 'missing ) after argument list'), 9],
  ['cart.js', "'added'", `'added"`, node(12, 'Invalid or unexpected token'), 12],
  ['cart.js', 'function', 'fucntion', node(6, "Unexpected identifier 'total'"), 6],
  ['cart.ts', '    }\n', '', 'cart.ts:9:8: ERROR: Expected ";" but found ":"', 7],
  ['cart.go', '1,\n', '1\n', './cart.go:5:11: syntax error: unexpected newline; possibly missing comma or }', 5],
  ['cart.go', '== 0', '= 0', './cart.go:11:12: syntax error: cannot use assignment price = 0 as value', 11],
  ['cart.go', '\t\t}\n', '', './cart.go:16:3: syntax error: unexpected EOF, expected }', 13],
  ['cart.rs', "'(';", "'('", rust(2, 'expected `;`, found keyword `let`'), 2],
  ['cart.rs', '");\n    }\n', '");\n', rust(15, 'this file contains an unclosed delimiter'), 6],
  ['cart.rs', '{name}")', '{name})', 'error[E0765]: unterminated double quote string\n --> cart.rs:14:35', 3],
  ['rates.json', '20,', '20', "SyntaxError: Expected ',' or '}' after property value in JSON at position 16", 2],
];

describe('a syntax error', () => {
  for (const [path, meant, typed, error, line] of slips) {
    it(`mends ${JSON.stringify(typed)} for ${JSON.stringify(meant)} in ${path} first, and the guard lets it by`, async () => {
      const text = sources[path].replace(meant, typed);
      const { mends, texts, ...rules } = await mendsOf(path, text, error, path.endsWith('.json') ? '' : undefined);
      assert.equal(texts[0], sources[path]);
      assert.deepEqual(mends[0].at, { path, row: line - 1 });
      const admitted = await admit(mends[0], { ...rules, root: '.', mask: (same) => same });
      assert.equal('texts' in admitted ? admitted.texts.get(path) : admitted.detail, sources[path]);
    });
  }

  it('offers the code as it was, whichever closing bracket is lost, though no error names a line', async () => {
    const paths = Object.keys(sources).filter(languageOf);
    const property = fc.asyncProperty(fc.constantFrom(...paths), fc.nat(), async (path, pick) => {
      const lines = sources[path].split('\n');
      const closers = tokensOf(sources[path], languageOf(path)!.family).filter(({ text }) => /^[)\]}]$/.test(text));
      const { row, endColumn } = closers[pick % closers.length];
      fc.pre(!/\w/.test(lines[row][endColumn] ?? ''));
      const line = lines[row].slice(0, endColumn - 1) + lines[row].slice(endColumn);
      const text = lines.toSpliced(row, 1, ...(line.trim() ? [line] : [])).join('\n');
      const { texts } = await mendsOf(path, text, 'SyntaxError: invalid syntax', '');
      assert.ok(texts.length <= 6 && texts.includes(sources[path]), `${path}:${row + 1} gave\n${texts.join('\n')}`);
    });
    await fc.assert(property, { seed: 15, numRuns: 50 });
  });

  it('closes a bracket where the old line did', async () => {
    const source = (call) => `def last(items):\n    return ${call}\n`;
    const failure = python(2, "SyntaxError: '(' was never closed");
    for (const call of ['len(items) - 1', 'len(items - 1)']) {
      const { texts } = await mendsOf('cart.py', source('len(items - 1'), failure, source(call.replace('1', '2')));
      assert.equal(texts[0], source(call));
    }
  });

  it('makes a function async that awaits', async () => {
    const cases = [
      [
        'cart.py',
        'async def load():\n    return await get()\n',
        python(2, "SyntaxError: 'await' outside async function"),
      ],
      [
        'cart.js',
        'class A {\n  static async load() {\n    await get();\n  }\n}\n',
        node(3, 'Unexpected reserved word'),
      ],
      ['cart.js', 'run(async (id) => await get(id));\n', node(1, 'await is only valid in async functions')],
    ];
    for (const [path, meant, failure] of cases)
      assert.deepEqual((await mendsOf(path, meant.replace('async ', ''), failure)).texts, [meant]);
  });

  it("finds the place in Babel's message, before the frames of the test", () => {
    const failure =
      'SyntaxError: src/fee.js: Unexpected token, expected "," (3:25)\n    at Object.require (fee.test.js:1:17)';
    assert.deepEqual(framesIn(failure, ['src/fee.js', 'fee.test.js'])[0], { path: 'src/fee.js', row: 2 });
  });

  it('mends one slip while another function has a second', async () => {
    const second = sources['cart.py'].replace('label(name):', 'label(name)') + '\n\nlabel("a")\n';
    const { texts } = await mendsOf('cart.py', second.replace('== 0:', '== 0'), python(7, "SyntaxError: expected ':'"));
    assert.equal(texts[0], second);
  });

  it('offers nothing for another error, or for a syntax error in data that sound code reads', async () => {
    const broken = sources['cart.py'].replace('== 0:', '== 0');
    assert.deepEqual((await mendsOf('cart.py', broken, python(7, 'KeyError: 1'))).mends, []);
    const failure = node(12, "Expected ',' or '}' after property value in JSON at position 16");
    assert.deepEqual((await mendsOf('cart.js', sources['cart.js'], failure)).mends, []);
  });
});
