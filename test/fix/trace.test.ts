import assert from 'node:assert/strict';
import { framesIn } from '../../src/fix/locate/trace.js';

describe('a frame whose file has a namesake beside the test', () => {
  it("is read from the package's folder in JavaScript", () => {
    const files = ['package.json', 'num.js', 'test/num.js'];
    const frames = framesIn('Error\n    at digits (num.js:4:3)\n    at test/num.js:9:1', files, 'test/num.js');
    assert.deepEqual(
      frames.map(({ path }) => path),
      ['num.js', 'test/num.js'],
    );
  });

  it("is read from the test's folder in Go", () => {
    const frames = framesIn('    num_test.go:4: wrong', ['num_test.go', 'big/num_test.go'], 'big/num_test.go');
    assert.deepEqual(frames, [{ path: 'big/num_test.go', row: 3 }]);
  });
});
