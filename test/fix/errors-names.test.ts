import assert from 'node:assert/strict';
import { readNames } from '../../src/fix/diagnose/errors/names/read-names.js';
import { staleNames } from '../../src/fix/diagnose/errors/names/stale-names.js';
import { workSince } from '../../src/fix/diagnose/work.js';
import { unlocatedContext } from './context.js';

/** In a case's files, `«old¦now¦mended»` is what differs: before the work, after it, and after the best mend. */
function version(files, index) {
  const texts = Object.entries<string>(files).map(([path, text]) => [
    path,
    text.replace(/«(.*?)»/gs, (_, parts) => parts.split('¦')[index]),
  ]);
  return Object.fromEntries(texts.filter(([, text]) => text !== ''));
}

async function leadsFor(files, failure) {
  const [old, context] = [version(files, 0), await unlocatedContext(version(files, 1), failure)];
  const olds = new Map(Object.keys(files).map((path) => [path, old[path] ?? null]));
  return { ...context, work: await workSince(olds, context.codebase) };
}

function mends(title, failure, files) {
  it(title, async () => {
    const [best] = await readNames(await leadsFor(files, failure));
    assert.deepEqual({ ...version(files, 1), ...Object.fromEntries(best?.texts ?? []) }, version(files, 2));
  });
}

const python = (line, error, file = 'a.py') => `${file}:${line}: in f\n    code\nE   ${error}`;
const node = (line, error, file = 'a.js') => `${error}\n    at f (${file}:${line}:3)`;
const go = (line, error) => `# shop\n./a.go:${line}:2: ${error}`;
const goMod = { 'go.mod': 'module example.test/shop\n' };

describe('reading an error about names', () => {
  describe('a value of another type', () => {
    const inGo = (code) => ({
      ...goMod,
      'a.go': `package shop\n\nfunc f(s string, n int, x float64) {\n\t${code}\n}\n`,
    });
    mends(
      'is converted',
      go(4, 'cannot use s (variable of type string) as []byte value in argument to write'),
      inGo('write(«nil¦s¦[]byte(s)»)'),
    );
    mends(
      'is widened, not cut',
      go(4, 'invalid operation: x * n (mismatched types float64 and int)'),
      inGo('use(x * «2¦n¦float64(n)»)'),
    );
    mends(
      'never turns a number into a character',
      go(4, 'cannot use n (variable of type int) as string value in argument to write'),
      inGo('write(«"1"¦n¦n»)'),
    );
    mends('gives pairs to a loop', python(2, 'ValueError: too many values to unpack (expected 2)'), {
      'a.py': 'def f(d):\n    for «k¦k, v¦k, v» in «d¦d¦d.items()»:\n        print(k, «0¦v¦v»)\n',
    });
  });

  describe('a missing import', () => {
    mends('of a standard module', python(2, "NameError: name 'math' is not defined"), {
      'a.py': '«¦¦import math\n\n»def root(n):\n    return math.sqrt(n)\n',
    });
    mends('joins the list of its module', python(4, "NameError: name 'partial' is not defined"), {
      'a.py': 'from functools import «¦¦partial, »reduce\n\ndef f(g):\n    return «g¦partial(g)¦partial(g)»\n',
    });
    mends('is the line that the work removed', python(3, "NameError: name 'np' is not defined"), {
      'a.py': 'import os\n«import numpy as np\n¦¦import numpy as np\n»def f():\n    return np.ones(os.n)\n',
    });
    mends(
      'is written as another file writes it, from here',
      python(3, "NameError: name 'rate' is not defined", 'p/q/a.py'),
      {
        'p/__init__.py': '\n',
        'p/q/__init__.py': '\n',
        'p/rates.py': 'rate = 2\ncap = 3\n',
        'p/b.py': 'from .rates import cap, rate\n',
        'p/q/a.py': '«¦¦from ..rates import rate\n»from .c import c\ndef f():\n    return «c¦rate¦rate»\n',
      },
    );
    mends('of a function that its file must export too', node(2, 'ReferenceError: tax is not defined'), {
      'a.js': '«¦¦import { tax } from "./lib/tax.js"\n»import { z } from "./z.js"\nexport const f = () => tax(z)\n',
      'lib/tax.js': '«¦¦export »function tax(n) {}\n',
    });
    mends('in CommonJS', node(2, 'ReferenceError: readFileSync is not defined'), {
      'a.js':
        "const { existsSync«¦¦, readFileSync» } = require('fs');\nexports.f = (p) => existsSync(p) && readFileSync(p);\n",
    });
    mends('that takes a named export for the default', node(2, 'TypeError: (0 , default) is not a function'), {
      'a.js': "«¦import tax from './b.js';¦import { tax } from './b.js';»\ntax();\n",
      'b.js': 'export const tax = () => 3;\n',
    });
    mends('in Go', go(7, 'undefined: utf8'), {
      ...goMod,
      'a.go': 'package shop\n\nimport (\n\t"fmt"\n«¦¦\t"unicode/utf8"\n»)\n\nvar n = fmt.Sprint(utf8.RuneError)\n',
    });
    mends('of a name that moved', python(1, "ImportError: cannot import name 'tax' from 'b' (b.py)"), {
      'a.py': 'from b import fee«, tax¦, tax¦\nfrom c import tax»\n',
      'b.py': 'fee = 1\n«def tax(): pass\n¦¦»',
      'c.py': 'x = 1\n«¦def tax(): pass\n¦def tax(): pass\n»',
    });
  });

  describe('a missing export', () => {
    mends('in `__all__`', python(2, "AttributeError: module 'p' has no attribute 'b'", 'test_a.py'), {
      'p/__init__.py': 'from .more import *\n',
      'p/more.py': "__all__ = [\n    'a',\n«¦¦    'b',\n»    'c',\n]\n«¦def b(): pass\n¦def b(): pass\n»",
      'test_a.py': 'import p\np.b()\n',
    });
    mends('in `module.exports`', node(2, 'TypeError: tax is not a function', 'a.test.js'), {
      'a.js': 'function fee() {}\nfunction tax() {}\nmodule.exports = { fee«¦¦, tax» };\n',
      'a.test.js': "const { tax } = require('./a');\ntax();\n",
    });
    mends(
      'in an index',
      "a.test.js:1\nSyntaxError: The requested module './index.js' does not provide an export named 'tax'",
      {
        'index.js': "export { fee } from './fee.js';\n«¦¦export { tax } from './tax.js';\n»",
        'tax.js': 'export function tax() {}\n',
        'a.test.js': "import { tax } from './index.js';\n",
      },
    );
  });

  describe('a misspelling', () => {
    mends('at the use', python(3, "NameError: name 'totl' is not defined"), {
      'a.py': 'def mean(values):\n    total = sum(values)\n    return «totl¦totl¦total» / len(values)\n',
    });
    mends('at the definition', python(3, "NameError: name 'total' is not defined"), {
      'a.py': 'def mean(values):\n    «total¦toatl¦total» = sum(values)\n    return total / len(values)\n',
    });
    mends(
      'at a definition that a test names',
      python(1, "ImportError: cannot import name 'receive' from 'a'", 'test_a.py'),
      {
        'a.py': '«¦def recieve(): pass\n¦def receive(): pass\n»x = 1\n',
        'test_a.py': 'from a import receive\n',
      },
    );
    mends('of an attribute', python(5, "AttributeError: 'Cart' object has no attribute 'itmes'"), {
      'a.py':
        'class Cart:\n    def __init__(self):\n        self.items = []\n    def f(self):\n        return self.«x¦itmes¦items»\n',
    });
    mends('of a keyword', python(2, "TypeError: pad() got an unexpected keyword argument 'widht'"), {
      'a.py': 'def pad(s, width=1): pass\npad("", «¦widht=2¦width=2»)\n',
    });
    mends('of a key', python(2, "KeyError: 'nmae'"), { 'a.py': "d = {'name': 1}\nd['«x¦nmae¦name»']\n" });
    mends('that raises nothing', 'AssertionError: false == true', {
      'a.js': 'export const f = (list) => «list¦list.lenght > 0¦list.length > 0»;\n',
    });
    mends('before the dot that failed', node(2, "TypeError: Cannot read properties of undefined (reading 'size')"), {
      'a.js': 'const o = { options: {} };\no.«options¦optoins¦options».size;\n',
    });
    mends('of a field in Go', go(3, 'c.Totl undefined (type *Cart has no field or method Totl)'), {
      'a.go': 'package shop\n\nfunc f(c *Cart) int { return c.«N¦Totl¦Total» }\n',
      'b.go': 'package shop\n\ntype Cart struct{ N, Total int }\n',
    });
    mends(
      'that is another word for an unused variable',
      `${go(4, 'declared and not used: sum')}\n./a.go:5:9: undefined: total`,
      {
        'a.go': 'package shop\n\nfunc f() int {\n«\treturn 1¦\tsum := 1\n\treturn total¦\tsum := 1\n\treturn sum»\n}\n',
      },
    );
    mends('of a module', python(1, "ModuleNotFoundError: No module named 'p.utlis'", 'p/a.py'), {
      'p/a.py': 'from .«x¦utlis¦utils» import f\n',
      'p/utils.py': 'f = 1\n',
    });
  });

  describe('a wrong form', () => {
    mends('without `self.`', python(4, "NameError: name 'fee' is not defined"), {
      'a.py': 'class A:\n    def fee(self): pass\n    def f(self):\n        return «1¦fee()¦self.fee()»\n',
    });
    mends(
      'without `nonlocal`',
      python(4, "UnboundLocalError: cannot access local variable 'n' where it is not associated with a value"),
      {
        'a.py': 'def f(n):\n    def g():\n        """Counts."""\n        «pass¦n += 1¦nonlocal n\n        n += 1»\n',
      },
    );
    mends('that assigns a variable for a member', python(4, "AttributeError: 'A' object has no attribute 'n'"), {
      'a.py': 'class A:\n    def __init__(self, n):\n        «pass¦n = n¦self.n = n»\nA(1).n\n',
    });
    mends('that assigns a constant', node(2, 'TypeError: Assignment to constant variable.'), {
      'a.js': '«const¦const¦let» n = 1;\n«¦n += 2;¦n += 2;»\n',
    });
    mends('that takes the value of a sort in place', 'E   assert None == [1]', {
      'a.py': 'def f(xs):\n    return «xs¦xs.sort(key=len)¦sorted(xs, key=len)»\n',
    });
    mends('without its receiver', go(3, 'undefined: total'), {
      'a.go': 'package shop\ntype Cart struct{ total int }\nfunc (c *Cart) F() int { return «1¦total¦c.total» }\n',
    });
    mends('without its module', python(2, "NameError: name 'sqrt' is not defined"), {
      'a.py': 'import math\nx = «1¦sqrt(2)¦math.sqrt(2)»\n',
    });
    mends("of another language's method", python(1, "AttributeError: 'list' object has no attribute 'push'"), {
      'a.py': 'xs.«x¦push¦append»(1)\n',
    });
    mends('of a method that is a function here', python(1, "AttributeError: 'list' object has no attribute 'length'"), {
      'a.py': 'n = «0¦xs.length¦len(xs)»\n',
    });
    mends('in JavaScript', node(1, 'TypeError: xs.contains is not a function'), {
      'a.js': 'xs.«x¦contains¦includes»(1);\n',
    });
  });

  describe('a rename', () => {
    const renamedFunction = {
      'money.py':
        '__all__ = ["«fmt¦fmt¦format_cents»"]\ndef «fmt¦format_cents¦format_cents»(cents):\n    return "fmt"\n',
      'a.py': 'import money\ndef f(c):\n    return money.«fmt¦fmt¦format_cents»(c)\n',
      'b.py': 'from money import «fmt¦fmt¦format_cents»\nx = «fmt¦fmt¦format_cents»(1)\ndef g(fmt):\n    return fmt\n',
      'c.py': 'from money import «fmt¦fmt¦format_cents» as show\nimport dates\nshow(dates.fmt(1))\n',
      'dates.py': 'def fmt(day): pass\nfmt(1)\n',
      'test_b.py': 'from money import fmt\n',
    };
    mends(
      'is finished wherever the function is meant',
      python(3, "AttributeError: module 'money' has no attribute 'fmt'"),
      renamedFunction,
    );
    it('is listed with the places that still have the old name', async () => {
      const { codebase, work } = await leadsFor(renamedFunction, '');
      const [{ from, to, sites }, ...others] = await staleNames(codebase, work);
      assert.deepEqual([from, to, others], ['fmt', 'format_cents', []]);
      const places = sites.map(({ path, row }) => `${path}:${row + 1}`).sort();
      assert.deepEqual(places, ['a.py:3', 'b.py:1', 'b.py:2', 'c.py:1', 'money.py:1', 'test_b.py:1']);
    });
    mends('follows exports', node(2, 'ReferenceError: fmt is not defined'), {
      'a.js': 'function «fmt¦show¦show»() {}\nmodule.exports = { «fmt¦fmt¦show» };\n',
      'b.js':
        "const { «fmt¦fmt¦show» } = require('./a');\nconst o = { «fmt¦fmt¦fmt: show» };\no.fmt(require('./a').«fmt¦fmt¦show»);\n",
    });
    mends('follows an index', "SyntaxError: The requested module './a.js' does not provide an export named 'fmt'", {
      'a.ts': 'export const «fmt¦show¦show» = () => 1;\n',
      'index.ts': "export { «fmt¦fmt¦show» } from './a.js';\n",
      'b.ts': "import { «fmt¦fmt¦show» } from './index.js';\n«fmt¦fmt¦show»();\n",
    });
    mends("leaves other types' methods alone", python(4, "AttributeError: 'Store' object has no attribute 'get'"), {
      'a.py':
        'class Store:\n    def «get¦fetch¦fetch»(self): pass\n    def f(self):\n        return self.«get¦get¦fetch»() or self.cache.get(1)\n',
      'b.py':
        'from a import Store\ns = Store()\ns.«get¦get¦fetch»()\n{}.get(1)\nclass Other:\n    def get(self): self.get()\n',
    });
    mends('of an attribute', 'AssertionError: NaN == 1', {
      'a.js':
        'export class A {\n  constructor() { this.«qty¦amount¦amount» = 1; }\n  f() { return this.«qty¦qty¦amount»; }\n}\n',
      'b.js': 'export const g = (a) => { const { «qty¦qty¦amount: qty» } = a; return a.«qty¦qty¦amount» + qty; };\n',
    });
    mends('of a parameter', python(2, "NameError: name 'n' is not defined"), {
      'a.py': 'def f(«n¦size¦size»):\n    return «n¦n¦size»\ndef g(n):\n    return f(«n¦n¦size»=n)\n',
    });
    mends('where the import has the new name and a use the old', node(2, 'ReferenceError: fmt is not defined'), {
      'a.js': "import { «fmt¦show¦show» } from './b.js';\n«fmt¦fmt¦show»();\n",
      'b.js': 'export function «fmt¦show¦show»() {}\n',
      'c.js': "import { «fmt¦show¦show» } from './b.js';\n«fmt¦fmt¦show»();\n",
    });
    mends('reaches an override', 'E   assert 1 == 2', {
      'a.py': 'class A:\n    def «cost¦price¦price»(self): pass\nclass B(A): pass\n',
      'b.py': 'class C(B):\n    def «cost¦cost¦price»(self): pass\n',
    });
    mends('is not seen in an import that gave way to another', python(3, "NameError: name 'json' is not defined"), {
      'a.py': '«import json¦import yaml¦import json\nimport yaml»\n\njson.dumps(«1¦yaml.x¦yaml.x»)\n',
    });
    mends('that began at the uses', python(3, "NameError: name 'show' is not defined"), {
      'a.py': 'def «fmt¦fmt¦show»(): pass\ndef f():\n    return «fmt¦show¦show»() + «fmt¦show¦show»()\n',
    });
    mends('in Go', go(2, 'undefined: Fmt'), {
      ...goMod,
      'a.go': 'package shop\nvar s = «Fmt¦Fmt¦Show»()\n',
      'b.go': 'package shop\nfunc «Fmt¦Show¦Show»() {}\n',
      'cmd/main.go': 'package main\nimport "example.test/shop"\nvar s = shop.«Fmt¦Fmt¦Show»()\nfunc Fmt() {}\n',
    });
    mends('in Rust', 'error[E0432]: unresolved import `crate::money::fmt`\n --> src/lib.rs:2:5', {
      'src/money.rs': 'pub fn «fmt¦show¦show»() {}\n',
      'src/lib.rs':
        'mod money;\nuse crate::money::«fmt¦fmt¦show»;\nfn f() { «fmt¦fmt¦show»(); println!("{}", money::«fmt¦fmt¦show»()); }\n',
      'src/other.rs': 'use std::fmt;\nfn g(f: fmt::Error) {}\n',
    });
    mends('of a field in Rust', 'error[E0560]: struct `Cart` has no field named `qty`\n --> src/lib.rs:2:16', {
      'src/lib.rs':
        'pub struct Cart { «qty¦amount¦amount»: u32 }\nimpl Cart { fn new() -> Self { Self { «qty¦qty¦amount»: 0 } } }\nfn f(qty: u32) -> u32 { Cart { «qty¦qty¦amount: qty» }.«qty¦qty¦amount» }\n',
    });
    mends(
      'of a member of an interface',
      "a.ts(2,36): error TS2353: Object literal may only specify known properties, and 'qty' does not exist in type 'Line'.",
      {
        'line.ts':
          'export interface Line { «qty¦amount¦amount»: number }\nexport const n = (l: Line) => l.«qty¦qty¦amount»;\n',
        'a.ts': "import type { Line } from './line.js';\nexport const one = (): Line => ({ «qty¦qty¦amount»: 3 });\n",
      },
    );
    mends('of a module', python(1, "ModuleNotFoundError: No module named 'money'"), {
      'money.py': '«def fmt(): pass\n¦¦»',
      'cash.py': '«¦def fmt(): pass\n¦def fmt(): pass\n»',
      'a.py': 'import «money¦money¦cash»\n«money¦money¦cash».fmt("money")\n',
      'b.py': 'from «money¦money¦cash» import fmt\n',
    });
  });

  describe('a call', () => {
    mends('without `await`', python(4, "TypeError: unsupported operand type(s) for *: 'coroutine' and 'int'"), {
      'a.py': 'async def load(): pass\nasync def f():\n    n = «¦¦await »load()\n    return n * 2\n',
    });
    mends('without `await`, in a function that is not async', 'AssertionError: undefined == 1', {
      'a.js': 'async function load() {}\nexport «¦¦async »function f() {\n  return «1¦load().n¦(await load()).n»;\n}\n',
    });
    mends('without `return`', 'E   assert None == 3', {
      'a.py': 'def f(xs):\n    «pass¦max(xs)¦return max(xs)»\n',
    });
    mends('whose result is built and not returned', 'AssertionError: undefined == 3', {
      'a.js':
        'function f(xs) {\n«¦  const all = [];\n  for (const x of xs) all.push(x);\n¦  const all = [];\n  for (const x of xs) all.push(x);\n  return all;\n»}\n',
    });
    mends('whose result Go wants kept', go(3, 'append(xs, 1) (value of type []int) is not used'), {
      'a.go': 'package shop\nfunc f(xs []int) []int {\n\t«¦append(xs, 1)¦xs = append(xs, 1)»\n\treturn xs\n}\n',
    });
    mends('without `raise`', 'E   Failed: DID NOT RAISE', {
      'a.py': 'def f(n):\n    if n:\n        «pass¦ValueError(n)¦raise ValueError(n)»\n    return n\n',
    });
    mends('without `()`', 'E   assert <bound method A.total> == 3', {
      'a.py': 'class A:\n    def total(self): pass\n    def f(self):\n        return «0¦self.total¦self.total()»\n',
    });
    mends('without `new`', node(2, "TypeError: Class constructor A cannot be invoked without 'new'"), {
      'a.js': 'class A {}\nconst a = «1¦A()¦new A()»;\n',
    });
    mends('with its arguments swapped', 'E   assert 1 == 3', {
      'a.py': 'def pad(text, width): pass\ndef f(text, width):\n    return «0¦pad(width, text)¦pad(text, width)»\n',
    });
    mends('that lacks an argument', python(3, "TypeError: pad() missing 1 required positional argument: 'fill'"), {
      'a.py':
        'def pad(text, width, fill): pass\ndef f(text, width, fill):\n    return «0¦pad(text, fill)¦pad(text, width, fill)»\n',
    });
    mends('that does not hand an option on', 'E   assert 1 == 3', {
      'a.py': 'def pad(text, fill=0): pass\ndef f(text«¦, fill=0¦, fill=0»):\n    return pad(text«¦¦, fill=fill»)\n',
    });
    mends('whose argument is for a later parameter', 'E   assert 1 == 3', {
      'a.py':
        'def pad(text, width=0, fill=0): pass\ndef f(text, my_fill):\n    return pad(text«¦, my_fill¦, fill=my_fill»)\n',
    });
    mends('of a function that gained a parameter, in every file', go(2, 'not enough arguments in call to pad'), {
      'a.go': 'package shop\nfunc f(s string, n int) { pad(s«¦¦, n») }\n',
      'b.go': 'package shop\nfunc pad(s string«¦, n int¦, n int») {}\n',
      'c.go': 'package shop\nfunc g(s string, n int) { pad(s«¦¦, n») }\n',
    });
    mends('that answers and runs on', 'E   assert [1, 1] == [1]', {
      'a.py':
        'def f(xs):\n«¦    if xs:\n        yield from xs\n¦    if xs:\n        yield from xs\n        return\n»    yield 1\n',
    });
    mends('of a method without `self`', python(3, 'TypeError: A.f() takes 1 positional argument but 2 were given'), {
      'a.py': 'class A:\n    def f(«¦n¦self, n»): pass\nA().f(1)\n',
    });
  });

  mends('uses a variable that the work made and left unused', 'E   assert 4 == 3', {
    'a.py':
      'def f(total):\n«¦    net_total = total - 1\n¦    net_total = total - 1\n»    return «total¦total¦net_total»\n',
  });
  mends('has nothing for a wrong value', 'E   assert 4 == 3', {
    'a.py': 'def add(a, b):\n    total = a «+¦*¦*» b\n    return total\n',
  });
  mends(
    'does not take back a rename that only a test has missed',
    python(1, "ImportError: cannot import name 'fmt' from 'a'", 'test_a.py'),
    {
      'a.py': 'def «fmt¦show¦show»(): pass\n',
      'test_a.py': 'from a import fmt\n',
    },
  );
});
