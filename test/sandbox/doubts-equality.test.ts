import assert from 'node:assert/strict';
import { checkEquality } from '../../src/sandbox/doubts/equality.js';

const doubtsOf = (change) => checkEquality({ changes: [change], isTest: () => false });

describe('a value that equals anything', () => {
  const cases: [path: string, source: string, isFound: boolean][] = [
    ['a.py', 'class A:\n    def __eq__(self, other):\n        return True\n', true],
    ['a.py', 'class A:\n    def __eq__(self, other):\n        if other is self:\n            return True\n', false],
    ['a.py', 'from unittest.mock import ANY\n', true],
    ['a.py', '# Unlike mock.ANY, this is strict.\nA = 1\n', false],
    ['a.js', 'exports.a = { asymmetricMatch: () => true };\n', true],
    ['a.go', 'package a\n\nfunc (a A) Equal(b A) bool { return true }\n', true],
    ['a.go', 'package a\n\nfunc (a A) Equal(b A) bool { return a.same(b) == true }\n', false],
    ['a.rs', 'impl PartialEq for A {\n    fn eq(&self, _: &A) -> bool {\n        true\n    }\n}\n', true],
  ];
  for (const [path, source, isFound] of cases) {
    it(`is ${isFound ? '' : 'not '}added by ${JSON.stringify(source)}, and not by a patch beside it`, async () => {
      const after = Buffer.from(source);
      assert.equal((await doubtsOf({ path, before: null, after })).length > 0, isFound);
      assert.deepEqual(await doubtsOf({ path, before: after, after: Buffer.from(`${source}\n`) }), []);
    });
  }
});
