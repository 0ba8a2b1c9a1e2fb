import assert from 'node:assert/strict';
import { workSince } from '../../src/fix/diagnose/work.js';
import { followSignatures, type FollowOptions } from '../../src/fix/signatures/follow.js';
import { unlocatedContext } from './context.js';

/** In a case's files, `«old¦now»` is the user's work, and `‹stale¦followed›` what is to be done about it. */
function version(files: Record<string, string>, work: number, following: number) {
  const pick = (index: number) => (_: string, parts: string) => parts.split('¦')[index];
  const texts = Object.entries(files).map(([path, text]) => [
    path,
    text.replace(/«(.*?)»/gs, pick(work)).replace(/‹(.*?)›/gs, pick(following)),
  ]);
  return Object.fromEntries(texts);
}

async function follow(files: Record<string, string>, options?: FollowOptions) {
  const { codebase } = await unlocatedContext(version(files, 1, 0));
  const work = await workSince(new Map(Object.entries(version(files, 0, 0))), codebase);
  const following = await followSignatures(codebase, work, options);
  assert.deepEqual({ ...version(files, 1, 0), ...Object.fromEntries(following.texts) }, version(files, 1, 1));
  return { ...following, codebase, work };
}

function follows(title: string, files: Record<string, string>, unsolved: string[] = []) {
  it(title, async () => {
    const following = await follow(files);
    assert.deepEqual(following.unsolved.map(placeOf), unsolved);
  });
}

const placeOf = ({ path, row }) => `${path}:${row + 1}`;
const link = (old: string, now: string, type = '') => ({
  'link.ts': `${type}export function link(«${old}¦${now}»): string {\n  return '';\n}\n`,
});
const user = (code: string) => ({ 'use.ts': `import { link } from './link';\n${code}\n` });
const two = 'path: string, label: string';
const swapped = 'label: string, path: string';
const goMod = { 'go.mod': 'module example.test/shop\n' };

describe('following a signature', () => {
  describe('in TypeScript and JavaScript', () => {
    follows('reorders, also a call within a call', {
      ...link(two, swapped),
      ...user("link(‹link('/a', 'a'), 'b'¦'b', link('a', '/a')›);"),
    });
    follows('keeps comments between the arguments', {
      ...link(two, swapped),
      ...user('link(\n  ‹a¦b›, // first\n  ‹b¦a›,\n);'),
    });
    follows('drops what was removed', { ...link(`${two}, bold: boolean`, two), ...user('link(a, b‹, true¦›);') });
    follows('has nothing to do for a rename', { ...link(two, 'href: string, text: string'), ...user('link(a, b);') });
    follows('gathers into an object', {
      ...link(two, '{ path, label }: { path: string, label: string }'),
      ...user("link(‹path, 'a'¦{ path, label: 'a' }›);\nlink(‹\n  a,\n  b,\n¦{\n  path: a,\n  label: b,\n}›);"),
    });
    follows('gathers the options into a type of another file', {
      ...link(`${two}, bold = false`, 'path: string, options: Options', "import type { Options } from './types';\n"),
      'types.ts': '«¦interface Base { bold?: boolean }\nexport interface Options extends Base { label: string }»\n',
      ...user("link(a, ‹'b'¦{ label: 'b' }›);\nlink(a, ‹'b', true¦{ label: 'b', bold: true }›);"),
    });
    follows('moves a parameter into the options that were there', {
      ...link('a: string, wait: number, o?: { bold?: boolean }', 'a: string, o?: { bold?: boolean; wait?: number }'),
      ...user('link(a, ‹5, { bold }¦{ wait: 5, bold }›);\nlink(a, ‹5¦{ wait: 5 }›);'),
    });
    follows('spreads out of an object', {
      ...link('o: { path: string; label?: string; bold?: boolean }', 'path: string, label?: string, bold?: boolean'),
      ...user('link(‹{ bold: true, path }¦path, undefined, true›);\nlink(‹o¦o.path, o.label, o.bold›);'),
    });
    follows('renames a key', {
      ...link('{ path, label }: { path: string; label: string }', '{ href, label }: { href: string; label: string }'),
      ...user('link({ ‹path¦href: path›, label });'),
    });
    follows(
      'passes a new parameter where the caller has it',
      {
        ...link('path: string', 'locale: Locale, path: string'),
        ...user(
          [
            'const a = (locale) => link(‹¦locale, ›p);',
            'const b = (own: Locale) => link(‹¦own, ›p);',
            'class C { constructor(private locale: Locale) {} m() { link(‹¦this.locale, ›p); } }',
            'const d = (other) => link(p);',
          ].join('\n'),
        ),
      },
      ['use.ts:5'],
    );
    follows('passes the default that was taken away', {
      ...link("path: string, label = 'here'", two),
      ...user("link(a‹¦, 'here'›);"),
    });
    follows(
      'awaits, and makes the callers async in turn',
      {
        'a.ts': 'export «¦async »function load(): «number¦Promise<number>» {\n  return 1;\n}\n',
        'b.ts':
          "import { load } from './a';\nexport ‹¦async ›function twice(): ‹number¦Promise<number>› {\n  return ‹¦await ›load() + ‹load()¦(await load())›.valueOf();\n}\n[1].map(() => load() + 1);\n",
        'b.test.ts': "import { twice } from './b';\ntest('x', ‹¦async ›() => {\n  is(‹¦await ›twice(), 2);\n});\n",
      },
      ['b.ts:5'],
    );
    follows('through an index, an alias, a namespace and a package, but not to a namesake', {
      ...link(two, swapped),
      'package.json': '{ "name": "links" }',
      'index.ts': "export * from './link';\n",
      'a.ts': "import { link as to } from './index';\nto(‹1, 2¦2, 1›);\n",
      'b.ts': "import * as all from './link.js';\nall.link(‹1, 2¦2, 1›);\n",
      'c.ts': "import { link } from 'links';\nlink(‹1, 2¦2, 1›);\n",
      'd.ts': "import { link } from 'node:fs';\nlink(1, 2);\n",
      'e.ts': 'const link = (a, b) => a;\nlink(1, 2);\n',
    });
    follows('of a default export, and in CommonJS', {
      'a.js': 'export default function pad(«a, b¦b, a») {}\n',
      'b.js': "import fill from './a.js';\nfill(‹1, 2¦2, 1›);\n",
      'c.cjs': 'function cut(«text, n¦text, options») {\n  return «n¦options.n»;\n}\nmodule.exports = { cut };\n',
      'd.cjs': "const { cut } = require('./c.cjs');\ncut('a', ‹2¦{ n: 2 }›);\n",
    });
    follows('of a constructor and a method, and not on an object of another kind', {
      'a.ts': 'export class Cart {\n  constructor(«a, b¦b, a») {}\n  put(«x, y¦y, x») {}\n}\n',
      'b.ts':
        "import { Cart } from './a';\nconst mine = new Cart(‹1, 2¦2, 1›);\nmine.put(‹1, 2¦2, 1›);\nhttp.put(1, 2);\nclass Big extends Cart {\n  constructor() { super(‹1, 2¦2, 1›); this.put(‹1, 2¦2, 1›); }\n}\n",
    });
    follows('leaves the calls that the work has brought up to date', {
      ...link(two, swapped),
      ...user('link(«1, 2¦2, 1»);\n\nconst «x¦y» = link(‹3, 4¦4, 3›);«¦\nlink(5, 6);»'),
    });
    follows('cannot see into a spread', { ...link(two, swapped), ...user('link(...both);') }, ['use.ts:2']);
    follows('in the script and the template of a Vue component', {
      ...link(two, '{ path, label }: { path: string, label: string }'),
      'A.vue': [
        '<template>',
        `  <a :title="link(‹'/é', a¦{ path: '/é', label: a }›)">link(1, 2) {{ link(‹b, c¦{ path: b, label: c }›) }}</a>`,
        '</template>',
        '<script setup lang="ts">',
        "import { link } from '@/link'",
        'const a = link(‹d, e¦{ path: d, label: e }›)',
        '</script>',
      ].join('\n'),
    });
  });

  describe('in Python', () => {
    follows('by place and by keyword', {
      'a.py': 'def pad(«text, width, fill=0, old=1¦width, text, *, filler=0»): pass\n',
      'b.py':
        'import a\nfrom a import pad\npad(‹"a", 2, "-", 3¦2, "a", filler="-"›)\na.pad(‹"a", width=2, fill=1¦text="a", width=2, filler=1›)\n',
    });
    follows('where a new parameter has shifted the others', {
      'a.py': 'def pad(text, «¦side=0, »fill=0, **more): pass\n',
      'b.py': 'from a import pad\npad("", ‹¦fill=›"-", **rest)\npad("", fill = 1)\n',
    });
    follows('into a dataclass, with its import', {
      'a.py': '«¦@dataclass\nclass Box:\n    w: int\n    h: int = 1\n»def area(«w, h=1¦box: Box»): pass\n',
      'b.py': 'from a import area‹¦, Box›\narea(‹2, h=3¦Box(w=2, h=3)›)\n',
    });
    follows('of methods', {
      'a.py':
        'class A:\n    def __init__(self, «a, b¦b, a»): pass\n    def go(self, «x, y¦y»): pass\nclass B(A):\n    def __init__(self):\n        super().__init__(‹1, 2¦2, 1›)\n        A.go(self, ‹1, ¦›2)\nA(‹1, 2¦2, 1›).go(‹1, ¦›2)\n',
    });
    follows(
      "but not to what may be a library's method of that name",
      {
        'jar.py': 'class Jar:\n    def set_cookie(self, «name, value¦value, name»): pass\n',
        'views.py': 'def home(response):\n    response.set_cookie("a", 1)\n',
      },
      ['views.py:2'],
    );
    follows(
      'but makes nothing async that a framework calls',
      {
        'a.py':
          '«¦async »def send(): pass\nclass Command(Base):\n    def handle(self):\n        send()\n@task\ndef job():\n    send()\n',
      },
      ['a.py:4', 'a.py:7'],
    );
    follows(
      'but drops no argument that does something',
      { 'a.py': 'def log(text«, extra¦»): pass\nlog("a", queue.pop())\n' },
      ['a.py:2'],
    );
    follows('that became async', {
      'a.py': '«¦async »def load(): pass\n‹¦async ›def twice():\n    return ‹¦await ›load() * 2\n',
      'test_a.py':
        'from a import twice\n‹¦import asyncio\n›def test_it():\n    assert ‹twice()¦asyncio.run(twice())› == 2\n',
    });
  });

  describe('in Go', () => {
    follows('passes the context that the caller has', {
      ...goMod,
      'db/a.go': 'package db\n\nfunc Load(«¦ctx context.Context, »id int) int { return id }\n',
      'db/b.go': 'package db\n\nfunc f(ctx context.Context) { Load(‹¦ctx, ›1) }\n',
      'a.go': 'package shop\n\nimport "example.test/shop/db"\n\nfunc g(c context.Context) { db.Load(‹¦c, ›1) }\n',
    });
    follows('gathers into a struct, and reorders for a method', {
      ...goMod,
      'db/a.go':
        'package db\n\n«¦type Options struct {\n\tHost string\n\tPort int\n}\n»func Open(«host string, port int¦o *Options») {}\nfunc (s *Store) Put(«k, v¦v, k» string) {}\n',
      'a.go':
        'package shop\n\nimport "example.test/shop/db"\n\nfunc g(s *db.Store) {\n\tdb.Open(‹"h", 1¦&db.Options{Host: "h", Port: 1}›)\n\ts.Put(‹"k", "v"¦"v", "k"›)\n}\n',
    });
    follows('spreads out of a struct', {
      ...goMod,
      'a.go':
        'package shop\n\ntype O struct {\n\tHost string\n\tPort int\n}\n\nfunc Open(«o O¦host string, port int») {}\nfunc g() { Open(‹O{Port: 1}¦"", 1›) }\n',
    });
  });

  follows('in Rust, also within a macro', {
    'src/lib.rs':
      'pub fn fee(«net: i32, rate: &str¦rate: &str, net: i32») -> i32 { net }\nimpl Cart {\n    fn add(&self, «a: i32, b: u8¦b: u8») {}\n}\n',
    'tests/a.rs':
      'use shop::{fee, Cart};\nfn t() {\n    let n = fee(‹1, "a"¦"a", 1›);\n    assert_eq!(fee(‹-f(1, 2), &"a,b"¦&"a,b", -f(1, 2)›), 3);\n    let c = Cart::new();\n    assert!(c.add(‹1, ¦›2));\n}\n',
  });

  follows('in Java, and not to an overload or a list', {
    'src/main/java/shop/Cart.java':
      'package shop;\npublic class Cart {\n  public Cart(«int a, String b¦String b, int a») {}\n  Cart() { this(‹1, "b"¦"b", 1›); }\n  public void add(«int n, String id¦String id, int n») {}\n  public void add(String id) { add(‹1, id¦id, 1›); }\n}\n',
    'src/test/java/shop/CartTest.java':
      'package shop;\nclass CartTest {\n  void t(List<String> names) {\n    Cart mine = new Cart(‹1, "b"¦"b", 1›);\n    mine.add(‹2, "x"¦"x", 2›);\n    mine.add("x");\n    names.add(0, "x");\n  }\n}\n',
  });

  it('lists the calls that it may not edit', async () => {
    const files = {
      'src/lib.rs':
        'fn fee(«a: i32, b: u8¦b: u8») {}\nfn g() { fee(‹1, ¦›2) }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() { fee(1, 2) }\n}\n',
    };
    const { barred, followed } = await follow(files, { mayEdit: ({ isInlineTest }) => !isInlineTest });
    assert.deepEqual([followed.map(placeOf), barred.map(placeOf)], [['src/lib.rs:2'], ['src/lib.rs:6']]);
  });

  it('takes the word of a checker for what a call means', async () => {
    const files = {
      'a.ts': 'export class Cart {\n  add(«x, y¦y, x») {}\n}\n',
      'b.ts': 'find().add(‹1, 2¦2, 1›);\nother().add(1, 2);\n',
    };
    await follow(files, { flagged: [{ path: 'b.ts', row: 0 }] });
  });

  it('does not follow twice', async () => {
    const { codebase, work, texts } = await follow({ ...link(two, swapped), ...user('link(‹1, 2¦2, 1›);') });
    assert.equal((await followSignatures(codebase.keeping(texts), work)).texts.size, 0);
  });
});
