import assert from 'node:assert/strict';
import { contextFor } from './context.js';

const ranked = async (...given: Parameters<typeof contextFor>) =>
  (await contextFor(...given)).suspects.map(({ file, definition }) => `${file.path} ${definition.symbol}`);
const ran = (path: string, ...lines: number[]) => new Map([[path, new Set(lines)]]);

describe('locating', () => {
  const shop = {
    'shop.py': [
      'LIMIT = 5',
      'UNREAD = 6',
      'def common(n):',
      '    return n',
      'def rare(n):',
      '    return n > LIMIT',
      'def idle(n):',
      '    return n',
    ].join('\n'),
    'test_it.py': 'import shop\ndef test_it():\n    assert run()\n',
  };

  it('puts first what only failing tests run, and the constant that it reads', async () => {
    const spectrum = { failing: [ran('shop.py', 1, 2, 4, 6)], passing: Array(9).fill(ran('shop.py', 1, 2, 4)) };
    const order = await ranked(shop, 'test_it.py:3: AssertionError', spectrum);
    assert.deepEqual(order.slice(0, 3), ['shop.py rare', 'shop.py LIMIT', 'shop.py common']);
  });

  it('gives no credit for passing tests where there are none', async () => {
    const { suspects } = await contextFor(shop, 'test_it.py:3: AssertionError', {
      failing: [ran('shop.py', 6)],
      passing: [],
    });
    assert.equal(suspects[0].reason, 'the failing test runs it');
  });

  it("follows a call to the test's own file, and not to its namesakes, where there is no coverage", async () => {
    const module = 'pub fn walk() -> u8 {\n    step()\n}\n\nfn step() -> u8 {\n    1\n}\n';
    const files = {
      'src/a.rs': module,
      'src/b.rs': `${module}\n#[test]\nfn ends() {\n    assert_eq!(walk(), 2);\n}\n`,
      'src/c.rs': module,
    };
    const order = await ranked(files, "thread 'ends' panicked at src/b.rs:11:5:");
    assert.deepEqual([order[0], order.find((name) => name.endsWith('step'))], ['src/b.rs walk', 'src/b.rs step']);
  });

  it('prefers the file that the test is named after', async () => {
    const method = (type: string) => `package p\n\nfunc (v ${type}) String() string {\n\treturn ""\n}\n`;
    const files = {
      'bool.go': method('b'),
      'time.go': method('d'),
      'time_test.go': 'package p\n\nfunc TestZero(t *testing.T) {\n\tcheck(usage())\n}\n',
    };
    const { suspects } = await contextFor(files, 'time_test.go:4: wrong');
    assert.deepEqual([suspects[0].file.path, suspects[0].score > 2 * (suspects[1]?.score ?? 0)], ['time.go', true]);
  });
});
