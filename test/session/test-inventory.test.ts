import assert from 'node:assert/strict';
import { lostTests, mayHoldTests } from '../../src/session/test-inventory.js';

const py = 'def test_a():\n    run()\n';
const js = "describe('all', () => {\n  it('a', () => {});\n  it('b', () => {});\n});\n";
const go = 'func TestA(t *testing.T) {\n\trun()\n}\n';
const rust = '#[test]\nfn a() {}\n';

describe('lost tests', () => {
  for (const [change, before, after, expected] of [
    ['it.skip', js, js.replace("it('a'", "it.skip('a'"), ['skips a']],
    ['a skip option', js, js.replace("'a',", "'a', { skip: true },"), ['skips a']],
    ['describe.skip', js, js.replace('describe', 'describe.skip'), ['skips all']],
    ['it.only', js, js.replace("it('a'", "it.only('a'"), ['skips the whole file']],
    ['a test put in a comment', js, js.replace("it('b'", "// it('b'"), ['deletes b']],
    ['t.Skip', go, go.replace('run()', 't.Skip("later")'), ['skips TestA']],
    ['#[ignore]', rust, rust.replace('fn', '#[ignore]\nfn'), ['skips a']],
    ['a test hidden by its name', py, py.replace('test_a', '_test_a'), ['deletes test_a']],
    ['skipif', py, `@pytest.mark.skipif(WINDOWS)\n${py}`, ['maybe skips test_a']],
    ['t.Skip under a condition', go, go.replace('run()', 'if short {\n\t\tt.Skip()\n\t}'), ['maybe skips TestA']],
    ['a new test that is skipped', py, `${py}@pytest.mark.skip\ndef test_b(): pass\n`, ['maybe skips test_b']],
    ['two tests made one', js, "it('a and b', () => {});", ['maybe deletes a', 'maybe deletes b']],
    ['a renamed test', py, py.replace('test_a', 'test_b'), []],
    ['a test that is wrapped anew', js, js.replace("it('a'", "it(\n    'a'"), []],
    ['a skip that was there', `@pytest.mark.skip\n${py}`, `@pytest.mark.skip\n${py}\n`, []],
    ['the word skip in a test', js, js.replace("it('b', () => {}", "it('b', () => { list.skip(1) }"), []],
  ] as const) {
    it(`reads ${change}`, () => {
      const lost = lostTests([{ path: 'a', before, after }]);
      assert.deepEqual(
        lost.map(({ how, name, certain }) => `${certain ? '' : 'maybe '}${how} ${name}`),
        expected,
      );
    });
  }

  it('follows a test to another file', () => {
    assert.deepEqual(
      lostTests([
        { path: 'a', before: py, after: '' },
        { path: 'b', before: '', after: py },
      ]),
      [],
    );
  });

  it('looks in test files and Rust files only', () => {
    const paths = [
      'a.test.ts',
      'a_test.go',
      'test_a.py',
      'src/a.rs',
      'src/latest.py',
      'tests/fixtures/test_a.py',
      'tests/a.md',
    ];
    assert.deepEqual(paths.filter(mayHoldTests), paths.slice(0, 4));
  });
});
