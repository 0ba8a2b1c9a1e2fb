import assert from 'node:assert/strict';
import { tidy } from '../../src/patch/tidy.js';

describe("a changed line's spacing", () => {
  const cases = [
    ['a.py', 'x = n%2 == 0 and n>=8', 'x  = n % 2  == 1 and n >= 9', 'x = n%2 == 1 and n>=9'],
    ['a.py', 'x = f(a)', 'x  =  f(a,  "b  c")', 'x = f(a, "b  c")'],
    ['a.py', 'x = a+b', 'x = a and b', 'x = a and b'],
    ['a.py', 'x = a.b', 'x = a - b', 'x = a - b'],
    ['a.py', 'x = 1', 'x  = 2\ny  =  x', 'x = 2\ny = x'],
    ['a.js', 'let x   = a<b; // why', 'let x = a <= b', 'let x   = a<=b; // why'],
    ['a.js', 'f(a, /* first */ b);', 'f(c, b);', 'f(c, /* first */ b);'],
    ['a.py', 'x = a', 'x = f(a) , b', 'x = f(a), b'],
    ['a.py', 'x = 1', 'x = 2 , 3\ny = x', 'x = 2, 3\ny = x'],
    ['a.js', 'x = a;', 'x = [a , , b];', 'x = [a, , b];'],
    ['a.js', 'x = a-~b;', 'x = a - -b;', 'x = a- -b;'],
    ['a.js', '/* why */ x = a - b;', 'x = a + b;', '/* why */ x = a + b;'],
    ['a.sh', 'x=$((a  - 1))', 'x=$((a  + 1))', 'x=$((a  + 1))'],
  ];
  for (const [path, old, typed, expected] of cases) {
    it(`makes ${JSON.stringify(expected)} of ${JSON.stringify(typed)}`, async () => {
      assert.equal(await tidy(path, `${old}\n`, `${typed}\n`), `${expected}\n`);
    });
  }
});
