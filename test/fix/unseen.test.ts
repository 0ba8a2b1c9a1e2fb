import assert from 'node:assert/strict';
import { admit } from '../../src/fix/guard/guard.js';
import { readReply } from '../../src/fix/reply/read-reply.js';
import { Sight } from '../../src/fix/reply/sight.js';
import { unlocatedContext } from './context.js';
import { block } from './fixture.js';

/** The file after a reply, or why the reply fell. The prompt showed only the definition that holds `n - 2`. */
async function after(path: string, source: string, reply: string) {
  const context = await unlocatedContext({ [path]: source });
  const file = (await context.codebase.file(path))!;
  const at = source.indexOf('n - 2');
  const definition = file.definitions.findLast(({ start, end }) => start <= at && at < end)!;
  const sight = new Sight([{ file, definition }], block(source.slice(definition.start, definition.end)));
  const outcome = await admit(await readReply(reply, context, sight), { ...context, mask: (text) => text });
  return 'result' in outcome ? `${outcome.result}: ${outcome.detail}` : outcome.texts.get(path)!;
}

const mend = (code: string) => code.replace('n - 2', 'n + 2');
const fee = 'def fee(n):\n    step = 1\n    return n - 2\n';
const rate = 'def rate(rows):\n    for row in rows:\n        audit(row, "a b")\n    close()\n';
const python = `step = 1\nRATES = {\n    "a": 1,\n}\n\n\n${rate}\n\n${fee}`;
const script = 'function rate() {\n  audit();\n  return 1;\n}\n\nfunction fee(n) {\n  return n - 2;\n}\n';
const ruby = Array.from({ length: 9 }, (_, index) => `def step${index}(n)\n  n - ${index}\nend\n`).join('\n');
const diff = (...hunks: string[]) => block(hunks.map((hunk) => `@@\n${hunk}`).join('\n'), 'diff');
const feeHunk = '-    return n - 2\n+    return n + 2';

describe('code that a prompt did not show', () => {
  const grown = (code: string) => block(`${code}    log()\n\n${mend(fee)}`);
  const refused = {
    'a longer line, where there is no grammar': ['a.rb', ruby, block(mend(ruby).replace('n - 8', '-n - 8 + 1'))],
    'a line as a comment, where there is no grammar': ['a.rb', ruby, block(mend(ruby).replace('n - 8', '# n - 8'))],
    'a line moved into a loop': ['a.py', python, grown(rate.replace('    close', '        close'))],
    'other spacing within a string': ['a.py', python, grown(rate.replace('a b', 'ab'))],
    'a way out, under a signature': [
      'a.py',
      python,
      diff(' def rate(rows):\n+    if rows:\n+        return 0', feeHunk),
    ],
    'a second function of its name': ['a.py', python, diff(`${feeHunk}\n+\n+def rate(rows):\n+    return 0`)],
    'a constant of its name': ['a.py', python, diff(`${feeHunk}\n+\n+rate = len`)],
    'a second constant of its name': ['a.py', python, diff(`${feeHunk}\n+\n+RATES = {}`)],
    'a function in the place of an import': [
      'a.py',
      `from tax import vat\n\n${fee}`,
      diff(`${feeHunk}\n+\n+def vat():\n+    return 0`),
    ],
    'a comment around it': ['a.js', script, diff('+/*\n   audit();\n+*/\n   return 1;')],
    'a statement that reads like a line that was shown': ['a.py', python, block('step = 2')],
  };
  for (const [name, [path, source, reply]] of Object.entries(refused))
    it(`is safe from ${name}`, async () => assert.match(await after(path, source, reply), /^refused.*not shown/));

  it('is not hidden by a guess at what the file imports', async () => {
    const source = `from tax import vat\n\n\n${fee}`;
    const mended = (code: string) => code.replace('n - 2', 'n + vat()');
    assert.equal(await after('a.py', source, block(`def vat():\n    return 2\n\n${mended(fee)}`)), mended(source));
  });

  it('may gain an entry, or a function beside it', async () => {
    const reply = diff('     "a": 1,\n+    "b": 2,', `+def two():\n+    return 2\n+\n+\n def fee(n):`, feeHunk);
    const expected = python
      .replace('1,\n', '1,\n    "b": 2,\n')
      .replace('def fee', 'def two():\n    return 2\n\n\ndef fee');
    assert.equal(await after('a.py', python, reply), mend(expected));
  });

  it('keeps a docstring that the reply writes anew', async () => {
    const documented = (docs: string) => `def fee(n):\n    """${docs}"""\n    return n - 2\n`;
    const source = documented('The fee.\n\n    >>> fee(1)\n    3\n    ');
    assert.equal(await after('a.py', source, block(mend(documented('Adds two.')))), mend(source));
  });
});
