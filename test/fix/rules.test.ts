import assert from 'node:assert/strict';
import { contextFor, editedTexts } from './context.js';

const wrappers = {
  py: (body: string) => `def f(a, b):\n    ${body.replaceAll('\n', '\n    ')}\n`,
  js: (body: string) => `function f(a, b) {\n${body}\n}\n`,
  go: (body: string) => `package p\n\nfunc f(a, b int) int {\n${body}\n}\n`,
  rs: (body: string) => `fn f(a: i32, b: i32) -> i32 {\n${body}\n}\n`,
};

async function candidates(language: string, body: string, failure = '') {
  const path = `f.${language}`;
  const files = { [path]: wrappers[language](body), [`test_f.${language}`]: 'f(1, 2)\n' };
  return editedTexts(await contextFor(files, failure), path);
}

describe('the repair templates', () => {
  const repairs = [
    ['py', 'return a < b', 'return a <= b'],
    ['py', 'return min(a, b)', 'return max(a, b)'],
    ['py', 'return a[:b]', 'return a[:b + 1]'],
    ['py', 'return a[::-1]', 'return a'],
    ['py', 'return sorted(a, reverse=b)', 'return sorted(a)'],
    ['py', 'return a - b', 'return abs(a - b)'],
    ['py', "return len('a')", 'return len(a)'],
    ['py', "return ''.join(a)", "return ' '.join(a)"],
    ['py', 'return a if b else 7', 'return a'],
    ['py', 'if a:\n    b += 2\nreturn b', 'b += 2\nreturn b'],
    ['py', 'a += 2\nb += a\nreturn b', 'b += a\na += 2\nreturn b'],
    ['js', 'return [a, 7, b];', 'return [a, b];'],
    ['js', 'return a && b > 7;', 'return a;'],
    ['js', 'if (a) return b;', 'if (!a) return b;'],
    ['js', 'return a * 7;', 'return a * b;'],
    ['go', 'x := g(a, 10)\ny := g(a, 10)\nreturn x + y', 'x := g(a, 0)\ny := g(a, 0)\nreturn x + y'],
    ['rs', '(a..b).sum()', '(a..=b).sum()'],
    ['py', 'return a + b / 2', 'return (a + b) / 2'],
    ['py', 'return isinstance(a, str, bytes)', 'return isinstance(a, (str, bytes))'],
    ['py', "return a.split(',', 1)", "return a.rsplit(',', 1)"],
    ['py', 'return g(a)', 'return g(a, b=b)'],
    ['py', 'g(b[0])\nreturn h(a)', 'g(b[0])\nreturn h(b[0])'],
    ['py', "g(a['left'])\nreturn b['lift']", "g(a['left'])\nreturn b['left']"],
    ['py', 'X.a = a', 'X.a = a\nX.b = b'],
    ['py', 'for c in a:\n    g(c)\n    return b', 'for c in a:\n    g(c)\nreturn b'],
    ['py', 'for c in a:\n    g(c)\nh(b)', 'for c in a:\n    g(c)\n    h(b)'],
    ['py', 'n = 0\nfor c in a:\n    b[n] = c', 'n = 0\nfor c in a:\n    b[n] = c\n    n += 1'],
    ['js', 'this.saved = a.values;', 'this.saved = { ...a.values };'],
    [
      'js',
      'for (const c of a) {\nif (c) {\ng(c);\n}\nh(b);\n}',
      'for (const c of a) {\nif (c) {\ng(c);\ncontinue;\n}\nh(b);\n}',
    ],
    ['rs', 'xs[a + b] + ys[b]', 'xs[a + b] + ys[a + b]'],
  ];
  for (const [language, bug, fix] of repairs) {
    it(`turn ${JSON.stringify(bug)} into ${JSON.stringify(fix)}`, async () => {
      assert.ok((await candidates(language, bug)).includes(wrappers[language](fix)));
    });
  }

  it('write nothing that does nothing', async () => {
    const texts = (await candidates('py', 'c = a[-1] ** 2 + 1.0\nreturn c * 2 if a[c] == a[b] else b')).join('');
    assert.doesNotMatch(texts, /-0|\* [01]\b|\+ 0|(a\[\w\]) == \1 /);
    assert.match(texts, /a\[0\] \*\* 2/);
  });

  it('make one repair once where two templates agree on it', async () => {
    const texts = await candidates('js', 'return g(10);');
    assert.ok(texts.includes(wrappers.js('return g(1);')));
    assert.ok(!texts.includes(wrappers.js('return g(1;')));
  });

  it("try a loop's step first only where the test hangs", async () => {
    const body = 'b = a + b\nwhile a > b:\n    a += b\nreturn b';
    const mended = wrappers.py(body.replace('+=', '-='));
    assert.equal((await candidates('py', body, 'Failed: Timeout >3.0s')).indexOf(mended), 0);
    assert.ok((await candidates('py', body)).indexOf(mended) > 3);
  });
});
