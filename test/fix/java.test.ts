import assert from 'node:assert/strict';
import { readSyntaxError } from '../../src/fix/diagnose/errors/syntax/syntax.js';
import { readJavac } from '../../src/fix/diagnose/errors/tools/javac.js';
import { workSince } from '../../src/fix/diagnose/work.js';
import { admit } from '../../src/fix/guard/guard.js';
import { framesIn } from '../../src/fix/locate/trace.js';
import { readReply } from '../../src/fix/reply/read-reply.js';
import { Sight } from '../../src/fix/reply/sight.js';
import { languageOf } from '../../src/patch/languages.js';
import { outline } from '../../src/patch/outline.js';
import { withTree } from '../../src/patch/syntax.js';
import { findSites } from '../../src/sandbox/doubts/sites.js';
import { contextFor, editedTexts, unlocatedContext } from './context.js';
import { block } from './fixture.js';

const path = 'src/main/java/shop/Fee.java';
const testPath = 'src/test/java/shop/FeeTest.java';
const inClass = (members: string, head = '') => `package shop;\n${head}\nclass Fee {\n${members}\n}\n`;
const inMethod = (body: string, head = '') => inClass(`  int of(String a, int b) {\n    ${body}\n  }`, head);

async function admitted(candidate, context) {
  const outcome = await admit(candidate, { ...context, mask: (text) => text });
  return 'result' in outcome ? outcome.detail : outcome.texts.get(path);
}

describe('repairing Java', () => {
  it('outlines enums, records and interfaces as classes, and knows a test by its annotation', async () => {
    const text = `enum Size { S; int n = 1; int of() { return n; } }
record Point(int x) { Point { check(x); } }
interface Shape { default int area() { return 0; } }
class T { @DisplayName("a") @ParameterizedTest void many(int n) {} }`;
    const functions = (await outline(path, text)).filter(({ kind }) => kind === 'function');
    const names = functions.map(({ symbol, isTest }) => (isTest ? `test ${symbol}` : symbol));
    assert.deepEqual(names, ['Size.of', 'Point.Point', 'Shape.area', 'test T.many']);
  });

  it("finds a raw frame's file by its package", () => {
    const trace = `\tat java.base/java.util.Fee.get(Fee.java:9)\n\tat app//shop.Fee$1.lambda$of$0(Fee.java:4)
[ERROR] ${testPath}:[7,2] no`;
    const places = [
      { path, row: 3 },
      { path: testPath, row: 6 },
    ];
    assert.deepEqual(framesIn(trace, ['a/Fee.java', path, testPath]), places);
  });

  it('ranks first the method that the failing test calls', async () => {
    const files = {
      [path]: inClass('  static int tax(int n) { return n / 5; }\n  static int shipping(int n) { return n - 2; }'),
      'src/main/java/shop/Cart.java': 'package shop;\nclass Cart {\n  int size() { return 0; }\n}\n',
      [testPath]: 'package shop;\nclass FeeTest {\n  @Test void adds() { assertEquals(5, Fee.shipping(3)); }\n}\n',
    };
    const { suspects } = await contextFor(files, `AssertionError\n    at FeeTest.adds (${testPath}:3)`);
    assert.equal(suspects[0].definition.symbol, 'Fee.shipping');
  });

  it('sees the assertions and the loops of a test', async () => {
    const text = 'class T {\n@Test void adds() {\nfor (int n : all())\nassertThat(of(n)).isEqualTo(5);\n} }';
    const sites = await withTree(languageOf(path)!, text, (root) =>
      findSites(root, [{ row: 3, hasFailed: true }], 'java'),
    );
    const found = sites.map(({ kind, row, hasFailed }) => `${kind} ${row} ${hasFailed}`);
    assert.deepEqual(found, ['start 2 false', 'loop 2 true', 'check 3 true']);
  });

  for (const [bug, fix] of [
    ['return a == "x" ? 7 : b;', 'return a.equals("x") ? 7 : b;'],
    ['return g(a.substring(b));', 'return g(a.substring(b + 1));'],
    ['return g(a.trim());', 'return g(a);'],
    ['return a.length();', 'return a.length() - 1;'],
    ['return Math.min(b, 7);', 'return Math.max(b, 7);'],
    ['for (int c : g()) b += b; return 7;', 'for (int c : g()) b += c; return 7;'],
  ]) {
    it(`turns ${bug} into ${fix}`, async () => {
      const context = await contextFor({ [path]: inMethod(bug), [testPath]: 'class FeeTest {}' });
      assert.ok((await editedTexts(context, path)).includes(inMethod(fix)));
    });
  }

  for (const [body, refusal] of [
    ['new java.io.File(a).delete();', /deletes files/],
    ['new Socket(a, b);', /uses the network/],
    ['Runtime.getRuntime().halt(0);', /ends a process/],
    ['org.junit.Assume.assumeTrue(false);', /reaches into the test run/],
  ] as const) {
    it(`refuses ${body}`, async () => {
      const context = await unlocatedContext({ [path]: inMethod('return b;') });
      assert.match(await admitted({ texts: new Map([[path, inMethod(`${body} return b;`)]]) }, context), refusal);
    });
  }

  describe('a reply', () => {
    async function merged(source: string, code: string) {
      const context = await unlocatedContext({ [path]: source });
      const file = (await context.codebase.file(path))!;
      const definition = file.definitions.findLast(({ kind }) => kind === 'function')!;
      return admitted(await readReply(block(code, ''), context, new Sight([{ file, definition }], '')), context);
    }

    it('keeps the annotation that it leaves out, and mends the overload that was shown', async () => {
      const source = inClass('  int of() { return 1; }\n\n  @Override\n  public int of(int n) { return n - 2; }');
      assert.equal(await merged(source, 'public int of(int n) { return n + 2; }'), source.replace('- 2', '+ 2'));
    });

    it('may be a constructor without its class', async () => {
      const source = inClass('  public Fee(int n) { this.n = n - 2; }');
      assert.equal(await merged(source, 'public Fee(int n) { this.n = n + 2; }'), source.replace('- 2', '+ 2'));
    });

    it('has its helper put in the class, and its standard class imported in order', async () => {
      const [of, two] = ['int of() { return two(); }', 'int two() { return List.of(1, 2).size(); }'];
      const source = inClass('  int of() { return 1; }', '\nimport java.util.Map;\n');
      const expected = inClass(`  ${of}\n\n  ${two}`, '\nimport java.util.List;\nimport java.util.Map;\n');
      assert.equal(await merged(source, `${of}\n\n${two}`), expected);
    });
  });

  describe("javac's error", () => {
    const unknown = (line: number, symbol: string) => `${path}:${line}:5: error: cannot find symbol: ${symbol}`;

    async function mended(files, failure: string, olds = {}, read = readJavac) {
      const context = await unlocatedContext(files, failure);
      const [best] = await read({ ...context, work: await workSince(new Map(Object.entries(olds)), context.codebase) });
      return Object.fromEntries(best?.texts ?? []);
    }

    it('gives an import and a spelling in one mend', async () => {
      const files = {
        [path]: inMethod('return Tax.on(a.lenght());'),
        'src/main/java/law/Tax.java': 'package law;\npublic class Tax { int n = "".length(); }',
      };
      const failure = `${unknown(5, 'variable Tax')}\n${unknown(5, 'method lenght()')}`;
      assert.deepEqual(await mended(files, failure), {
        [path]: inMethod('return Tax.on(a.length());', '\nimport law.Tax;\n'),
      });
    });

    it('finishes a rename, and mends a definition that was mistyped', async () => {
      const named = (definition: string, call: string) =>
        inClass(`  int ${definition}() { return 1; }\n  int of() { return ${call}(); }`);
      const after = (now: string) =>
        mended({ [path]: named(now, 'total') }, unknown(5, 'method total()'), { [path]: named('total', 'total') });
      assert.deepEqual(await after('sum'), { [path]: named('sum', 'sum') });
      assert.deepEqual(await after('totla'), { [path]: named('total', 'total') });
    });

    it('gives a lost semicolon', async () => {
      const failure = `${path}:5:13: error: ';' expected\n  | return b`;
      const texts = await mended({ [path]: inMethod('return b') }, failure, {}, readSyntaxError);
      assert.deepEqual(texts, { [path]: inMethod('return b;') });
    });
  });
});
