import assert from 'node:assert/strict';
import { unknownCause } from '../../src/fix/diagnose/cause.js';
import { bearingOn } from '../../src/fix/review/cause-notes.js';
import { readPatchedFile } from '../../src/fix/review/patched-file.js';
import { findRisks } from '../../src/fix/review/risks.js';

const frames = {
  py: (body) => `def fee(n):\n    ${body}\n`,
  js: (body) => `function fee(n) {\n  ${body}\n}\n`,
  go: (body) => `package a\n\nfunc fee(n int) (int, error) {\n\t${body}\n}\n`,
  rs: (body) => `fn fee(n: i32) -> Result<i32, E> {\n    ${body}\n}\n`,
};

/** The kinds of risk in a change of `fee`'s body. The test's function is the last two lines of its file. */
async function risksOf(language, from, to, { test = 'def test():\n    assert fee(3) == 5' } = {}) {
  const [before, after] = [from, to].map((body) => Buffer.from(frames[language](body)));
  const endRow = test.split('\n').length - 1;
  const source = { file: { path: 'test_a.py', text: test }, startRow: endRow - 1, endRow };
  const failures = [{ name: 'test', text: 'assert 1 == 5', frames: [], test: source }];
  const file = await readPatchedFile({ path: `a.${language}`, before, after });
  return (await findRisks([file], failures)).map(({ kind }) => kind).join();
}

describe('the risks of a patch', () => {
  const cases = [
    ['py', 'return n - 2', 'return n + 2', ''],
    ['py', 'return n - 2', 'if n in (3,):\n        return 5\n    return n - 2', 'fitted'],
    ['go', 'return n - 2, nil', 'return 5, nil', 'fitted'],
    ['rs', 'Ok(n - 2)', 'Ok(5)', 'fitted'],
    ['js', 'return n.map((x) => x);', 'return n.map((x) => x * 5);', ''],
    ['py', 'return [x for x in n]', 'return [x * 5 for x in n]', ''],
    ['js', 'return read(n);', 'try {\n    return read(n);\n  } catch {\n    return 0;\n  }', 'swallows-error'],
    ['js', 'return read(n);', 'try {\n    return read(n);\n  } catch (e) {\n    throw wrap(e);\n  }', ''],
    ['py', 'try: a()\n    except KeyError: b()', 'try: a()\n    except Exception: b()', 'swallows-error'],
    ['go', 'return 0, err', 'return 0, nil', 'swallows-error'],
    ['rs', 'Ok(n.max().unwrap())', 'Ok(n.max().unwrap_or(0))', ''],
    ['rs', 'Ok(read(n)?)', 'Ok(read(n).unwrap_or(0))', 'swallows-error'],
    ['py', 'if n < 0:\n        raise ValueError(n)\n    return n', 'return n', 'deletes-behaviour'],
    ['go', 'return 0, fmt.Errorf("bad: %d", n)', 'return max(n, lowest(n, "")), nil', 'deletes-behaviour'],
    ['go', 'return 0, errors.New("bad")', 'return n, nil', 'deletes-behaviour'],
    ['go', 'return 0, ErrEmpty', 'return 0, nil', 'deletes-behaviour'],
    ['go', 'return 0, errors.New("bad")', 'return 0, ErrEmpty', ''],
    ['go', 'return 0, fmt.Errorf("bad: %v", err)', 'return 0, err', ''],
    ['rs', 'Err(E::Empty)', 'Ok(n)', 'deletes-behaviour'],
    ['rs', 'match read(n) { Ok(m) => Ok(m), Err(e) => Err(e) }', 'Ok(read(n)?)', ''],
    ['js', 'return Promise.reject(n);', 'return Promise.resolve(n);', 'deletes-behaviour'],
  ];
  for (const [language, from, to, kinds] of cases) {
    it(`are ${kinds || 'none'} for ${JSON.stringify(to)}`, async () =>
      assert.equal(await risksOf(language, from, to), kinds));
  }

  it("see the test's values in a table outside its function", async () => {
    const test = '@pytest.mark.parametrize("n,want", [(3, 5)])\ndef test(n, want):\n    assert fee(n) == want';
    assert.equal(
      await risksOf('py', 'return n - 2', 'if n == 3:\n        return 5\n    return n - 2', { test }),
      'fitted',
    );
  });

  it("spare Go's usual guard clause", async () => {
    const guarded = 'if n == "" {\n\t\treturn 0, ErrEmpty\n\t}\n\treturn n, nil';
    assert.equal(await risksOf('go', 'return n, nil', guarded, { test: 'def test():\n    assert fee("") == 0' }), '');
  });
});

describe('a patch before the part of a condition that crashed', () => {
  const line = (first) => Buffer.from(`if (${first} && isList(options.sizes)) stop();\n`);
  const failures = [
    {
      name: '',
      text: "TypeError: Cannot read properties of undefined (reading 'sizes')",
      frames: [{ path: 'a.js', row: 0 }],
    },
  ];
  const kindsWith = async (first) => {
    const file = await readPatchedFile({ path: 'a.js', before: line('isInside'), after: line(first) });
    return bearingOn(unknownCause, [file], failures, undefined).losses.map(({ kind }) => kind);
  };

  it('skips the fault, unless it guards what crashed', async () => {
    assert.deepEqual([await kindsWith('max'), await kindsWith('options')], [['skips-the-fault'], []]);
  });
});
