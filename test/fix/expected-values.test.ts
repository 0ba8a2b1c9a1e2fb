import assert from 'node:assert/strict';
import { Codebase } from '../../src/fix/codebase.js';
import { resultUpdates } from '../../src/fix/intended/results.js';
import { updated } from '../../src/fix/intended/update.js';
import { labels } from '../../src/fix/intended/values/mismatches.js';
import { valueUpdates } from '../../src/fix/intended/values/values.js';

const wrappers = {
  py: (code) => `class T(TestCase):\n  def test_it(self):\n    ${code}\n`,
  js: (code) => `it('works', () => {\n\n  ${code}\n});\n`,
  go: (code) => `package shop\nfunc TestIt(t *testing.T) {\n\t${code}\n}\n`,
  rs: (code) => `#[test]\nfn works() {\n    ${code}\n}\n`,
  java: (code) => `class T {\n  @Test void works() {\n    ${code}\n  }\n}\n`,
};

/** The code says `«old|new»` where it changes, and `↯` on the line that fails if that is not its last. */
async function firstUpdate(extension, code, text) {
  const path = `shop_test.${extension}`;
  const [before, after] = ['$1', '$2'].map((side) => wrappers[extension](code.replace(/«([^|]*)\|([^»]*)»/g, side)));
  const row = before.includes('↯')
    ? before.split('↯')[0].split('\n').length - 1
    : 1 + code.replace(/\|[^»]*»/g, '').split('\n').length;
  const snapshot = { files: [path], read: async () => Buffer.from(before.replace('↯', '')), resolve: async () => path };
  const codebase = new Codebase(snapshot, new AbortController().signal);
  const symptom = { id: 'it', name: 'it', file: path, text, frames: [{ path, row }] };
  const updates = [...(await resultUpdates(symptom, codebase)), ...(await valueUpdates(symptom, codebase))];
  return [await (await updated(codebase, updates.slice(0, 1))).text(path), after.replace('↯', '')];
}

const go = (message) => `    shop_test.go:3: ${message}`;
const testify = (...lines) =>
  go(
    `\n        \tError Trace:\tshop_test.go:3\n        \tError:      \t${lines.join('\n        \t            \t')}\n        \tTest:       \tTestIt`,
  );

describe('an expected value', () => {
  for (const [kind, extension, code, failure] of [
    [
      'unittest: a list',
      'py',
      `self.assertEqual(f(1), [1, «2, |»3])`,
      'AssertionError: Lists differ: [1, 3] != [1, 2, 3]\n\nFirst differing element 1:\n3\n2',
    ],
    ['unittest: another type', 'py', `self.assertEqual(«None|'none'», f('a'))`, "AssertionError: None != 'none'"],
    [
      'unittest: a part',
      'py',
      `self.assertIn('«Usage|usage»: tool', out)`,
      "AssertionError: 'Usage: tool' not found in 'Welcome\\nusage: tool [-h]\\n'",
    ],
    ['unittest: a yes', 'py', `self.«assertTrue|assertFalse»(valid('a=1'))`, 'AssertionError: False is not true'],
    [
      'pytest: a tolerance stays',
      'py',
      `assert f(2) == pytest.approx(«0.5|0.75», abs=0.1)`,
      'E   assert 0.75 == 0.5 ± 0.1\nE     comparison failed',
    ],
    [
      'pytest: an object',
      'py',
      `assert bump(v) == Version(1, «2|3», 0)`,
      'E   assert Version(major=1, minor=3, patch=0) == Version(major=1, minor=2, patch=0)',
    ],
    [
      'pytest: indented text',
      'py',
      `↯assert page() == dedent("""\\\n        One\n        «Three|Two»\n    """)`,
      "E   AssertionError: assert 'One\\nTwo\\n' == 'One\\nThree\\n'",
    ],
    ['pytest: no input', 'py', `assert same(5) == «5|6»`, 'E   assert 6 == 5\nE    +  where 6 = same(5)'],
    ['chai', 'js', `expect(f('a')).to.equal('«a|it\\'s»');`, "AssertionError: expected 'it\\'s' to equal 'a'"],
    [
      'jest: a diff with sorted keys',
      'js',
      `expect(f()).toEqual({ size: «1|2», name: 'a' });`,
      'Error: expect(received).toEqual(expected) // deep equality\n\n- Expected  - 1\n+ Received  + 1\n\n  Object {\n    "name": "a",\n-   "size": 1,\n+   "size": 2,\n  }\n    at shop_test.js:3:15',
    ],
    [
      'jest: a new key',
      'js',
      `expect(f()).toEqual({ name: 'a'«|, size: 2» });`,
      'Error: expect(received).toEqual(expected)\n\n- Expected  - 0\n+ Received  + 1\n\n  Object {\n    "name": "a",\n+   "size": 2,\n  }',
    ],
    [
      'jest: an error',
      'js',
      `expect(() => f()).toThrow('«must be|has to be» a number');`,
      'Error: expect(received).toThrow(expected)\n\nExpected substring: "must be a number"\nReceived message:   "has to be a number, not text"',
    ],
    [
      'jest: a length',
      'js',
      `expect(f(2)).toHaveLength(«2|3»);`,
      'Error: expect(received).toHaveLength(expected)\n\nExpected length: 2\nReceived length: 3\nReceived array:  [1, 2, 3]',
    ],
    [
      'jest: a call',
      'js',
      `expect(log).toHaveBeenCalledWith('«on|off»', 1);`,
      'Error: expect(jest.fn()).toHaveBeenCalledWith(...expected)\n\nExpected: "on", 1\nReceived: "off", 1\n\nNumber of calls: 1',
    ],
    [
      'Go: a text of several lines',
      'go',
      'want := `Flags:\n  -a   «all|every»\n`\n\tif got := usage(); got != want {\n\t\t↯t.Errorf("expected\\n%s\\ngot\\n%s", want, got)\n\t}',
      go(
        'expected\n        Flags:\n          -a   all\n        \n        got\n        Flags:\n          -a   every\n        ',
      ),
    ],
    [
      'Go: a slice',
      'go',
      'if got := f(); !reflect.DeepEqual(got, []string{"a"«|, "b"»}) {\n\t\t↯t.Fatalf("got %v, want [a]", got)\n\t}',
      go('got [a b], want [a]'),
    ],
    [
      'testify',
      'go',
      'assert.Equal(t, "«a|b»", f("a"))',
      testify('Not equal: ', 'expected: "a"', 'actual  : "b"', '', 'Diff:', '--- Expected', '+++ Actual'),
    ],
    [
      'Go: one more result',
      'go',
      'v«|, _» := Parse("1")',
      'shop_test.go:3:7: assignment mismatch: 1 variable but Parse returns 2 values',
    ],
    [
      'Go: a pointer',
      'go',
      'all[0] = «|&»v',
      'shop_test.go:3:11: cannot use v (variable of struct type Version) as *Version value in assignment',
    ],
    [
      'Rust',
      'rs',
      'assert_eq!(f(1), vec![1, «2|-4»]);',
      'assertion `left == right` failed\n  left: [1, -4]\n right: [1, 2]\nstack backtrace:',
    ],
    [
      'JUnit 4: marks',
      'java',
      'assertEquals("the message", "Bad «key|name» at 5", e.getMessage());',
      'org.junit.ComparisonFailure: the message expected:<Bad [key] at 5> but was:<Bad [name] at 5>\n\tat T.works(shop_test.java:3)',
    ],
    [
      'JUnit 4: cut short',
      'java',
      '↯assertEquals("A very long text that ends " +\n      "at «5|7» [character 6]", f());',
      'org.junit.ComparisonFailure: expected:<...t that ends at [5] [character 6]> but was:<...t that ends at [7] [character 6]>',
    ],
    [
      'JUnit 5: a long',
      'java',
      'assertEquals(«19|20»L, vat(19));',
      'org.opentest4j.AssertionFailedError: expected: <19> but was: <20>',
    ],
    [
      'JUnit 5: a list',
      'java',
      'assertEquals(List.of("a", "«b|c»"), f());',
      'AssertionFailedError: expected: <[a, b]> but was: <[a, c]>',
    ],
    [
      'JUnit 5: an enum',
      'java',
      'assertEquals(Size.«SMALL|LARGE», f());',
      'AssertionFailedError: expected: <SMALL> but was: <LARGE>',
    ],
    [
      'AssertJ',
      'java',
      'assertThat(f("a")).isEqualTo("«a|b»");',
      'org.opentest4j.AssertionFailedError: \n\nexpected: "a"\n but was: "b"\n\tat T.works(shop_test.java:3)',
    ],
    [
      'AssertJ: a message',
      'java',
      'assertThatThrownBy(() -> f()).hasMessage("«No|Bad» name");',
      'AssertionFailedError: \nExpecting message to be:\n  "No name"\nbut was:\n  "Bad name"\n\nThrowable that failed the check:',
    ],
    [
      'Hamcrest',
      'java',
      'assertThat(f(), is("«a|b»"));',
      'java.lang.AssertionError: \nExpected: is "a"\n     but: was "b"',
    ],
    [
      'pytest: a table, beside a subscript',
      'py',
      `for net, want in [(100, «19|20»)]:\n      result = bill(net)\n      assert result["tax"] == want`,
      'E   assert 20 == 19',
    ],
    [
      'no inclusive bound',
      'java',
      'assertThat(f()).isLessThanOrEqualTo(5);',
      'AssertionError: \nExpecting actual:\n  7\nto be less than or equal to:\n  5',
    ],
    [
      'no search turned round',
      'js',
      `expect(page.find('.total').exists()).toBe(true);`,
      'Expected: true\nReceived: false',
    ],
    [
      'no key of a subset',
      'js',
      `expect(f()).toMatchObject({ a: 1, b: 2 });`,
      'Error\n- Expected  - 1\n+ Received  + 0\n\n  Object {\n    "a": 1,\n-   "b": 2,\n  }',
    ],
    [
      'no fixture',
      'py',
      `self.user = User("al")\n    self.assertEqual(self.user.show(), self.user.name)`,
      "AssertionError: 'Al' != 'al'",
    ],
    [
      'no input that a message starts with',
      'go',
      'for _, tc := range []struct{ in, msg string }{{"2.1.1", "x"}} {\n\t\tif e := f(tc.in); e != tc.msg {\n\t\t\t↯t.Errorf("expected message %q: %s", tc.msg, e)\n\t\t}\n\t}',
      go('expected message "2.1.1 does not have a minor": 2.1.1 is less'),
    ],
    ['pytest: a yes', 'py', `assert «|not »valid('a')`, 'E   AssertionError: assert False'],
    ['no empty result taken for a no', 'py', `assert found('a')`, 'E   assert []'],
    ['no input of a factory', 'java', 'assertEquals(Fee.of(5), «5|6»);', 'AssertionError: expected:<6> but was:<5>'],
    [
      'no input that equals the old value',
      'js',
      `for (const { out, n } of [{ out: «5|-5», n: 5 }])\n    assert.equal(flip(n), out);`,
      'Expected: 5\nReceived: -5',
    ],
    [
      'no value that an input is made of',
      'py',
      `for s in ['a']:\n      given = s + ''\n      assert norm(given) == s`,
      "E   assert 'A' == 'a'",
    ],
    [
      'no diff in the place of none',
      'go',
      'if diff := cmp.Diff(one(), other()); diff != "" {\n\t\t↯t.Errorf("got %s", diff)\n\t}',
      go('got -1 +2'),
    ],
    ['no bound', 'py', 'assert f(1) < 5', 'E   assert 7 < 5'],
    ['no denial', 'js', `expect(f()).not.toBe(5);`, 'Error: expect(received).not.toBe(expected)\n\nExpected: not 5'],
    [
      'no value that is an input too',
      'py',
      `text = "1.0"\n    assert show(parse(text)) == text`,
      "E   assert '1.0.0' == '1.0'",
    ],
    ['no tolerance turned round', 'py', 'assert math.isclose(area(2), 12.56)', 'E   assert False'],
    ['no check of a result turned round', 'py', 'self.assertTrue(is_sorted(f()))', 'AssertionError: False is not true'],
    ['no empty list turned round', 'py', 'self.assertFalse(form.errors)', "AssertionError: ['a'] is not false"],
    ['no "every" turned round', 'js', 'expect(f().every(isOk)).toBeTruthy();', 'Received: false'],
    ['no helper turned round', 'go', 'if !about(got, 1.5) {\n\t\t↯t.Error("off")\n\t}', go('off')],
    ['no comparison in a suite turned round', 'go', 'assert.True(s.T(), len(got) > 0)', testify('Should be true')],
    ['a yes in a suite', 'go', 'assert.«True|False»(s.T(), Valid("a"))', testify('Should be true')],
    ['no call of a mock turned round', 'py', 'self.assertTrue(send.called)', 'AssertionError: False is not true'],
    ['no success turned round', 'py', 'assert response.ok', 'E   assert False'],
    ['no finding turned round', 'java', 'assertTrue(user.isPresent());', 'java.lang.AssertionError'],
    ['a yes behind its message', 'java', '«assertTrue|assertFalse»("why", v.isStable());', 'AssertionError: why'],
    ['a yes that is expected', 'js', `expect(isUrl('a')).«toBeTruthy|toBeFalsy»();`, 'Received: false'],
    ...[
      ['a flag for an error', '{n: 1«|, wantErr: true»}'],
      ['no flag for an error that leaves a value unchecked', '{n: 1, want: 2}'],
      ['no flag for an error that keeps a value from a helper', '{n: 1, want: 2}', 'check(t, got, tc.want)'],
    ].map(([kind, row, check = 'require.Equal(t, tc.want, got)']) => [
      kind,
      'go',
      `for _, tc := range []struct{ n, want int; wantErr bool }{${row}} {
\t\tgot, err := f(tc.n)
\t\tif tc.wantErr {\n\t\t\trequire.Error(t, err)\n\t\t\tcontinue\n\t\t}
\t\t↯require.NoError(t, err)\n\t\t${check}\n\t}`,
      go(`${labels.row}0\n${labels.expected}false\n${labels.received}true`),
    ]),
    ['no comparison turned round', 'java', 'assertTrue(f() == 5);', 'java.lang.AssertionError'],
  ]) {
    it(`is updated from its failure: ${kind}`, async () => {
      const [text, wanted] = await firstUpdate(extension, code, failure);
      assert.equal(text, wanted);
    });
  }
});
