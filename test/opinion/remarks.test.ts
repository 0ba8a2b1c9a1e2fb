import assert from 'node:assert/strict';
import { readRemarks } from '../../src/fix/opinion/remarks.js';

describe("reading a persona's reply", () => {
  const changed = [
    { path: 'src/fee.py', line: 12, code: 'return total / len(items)', removed: false },
    { path: 'src/tax.py', line: 12, code: 'rate = 2 ** n', removed: false },
    { path: 'src/tax.py', line: 30, code: 'check(rate)', removed: true },
  ];
  const read = (reply) => readRemarks(reply, changed).map(({ at, message }) => `${at.path}:${at.line} ${message}`);

  it('takes the forms that models write', () => {
    for (const reply of [
      'Line 12: It fails on [].',
      'line 12 - It fails on [].',
      '12: It fails on [].',
      '- L12: It fails on [].',
      '1. **Line 12:** It fails on [].',
      '* **Line 12**: It fails on [].\r\n',
      '[Line 12] It fails on [].',
      'On line 12, It fails on [].',
      'Lines 10-14: It fails on [].',
      'Line 12 of fee.py: It fails on [].',
      'src/fee.py:12: It fails on [].',
      'b/src/fee.py:12:5: It fails on [].',
      '`fee.py:12` — It fails on [].',
      'src\\fee.py, line 12: It fails on [].',
      'Here is my review:\n\n### Line 12\n```py\nreturn total / len(items)\n```\nIt fails on [].\n\nThat is all.',
      '- Line 12: It fails\n  on [].',
      '```\nLine 12: It fails on [].\n```',
      '| Line | Problem |\n|---|---|\n| 12 | It fails on []. |',
      '[{"line": 12, "message": "It fails on []."}]',
      '{"line": 3, "issue": "Elsewhere."}\n{"line": "12", "issue": "It fails on []."}',
      'Sure:\n```json\n{"findings": [{"file": "src/fee.py", "line": 12, "description": "It fails on []."}]}\n```',
      '{"findings": [{"location": "fee.py:12", "problem": "It fails on []."}, {"line": 12, "problem": ',
    ]) {
      assert.deepEqual(read(reply), ['src/fee.py:12 It fails on [].'], reply);
    }
  });

  it('tells files apart, and ties a remark with a wrong number or none by the code that it quotes', () => {
    for (const [reply, expected] of [
      ['tax.py:12: Too large.', 'src/tax.py:12 Too large.'],
      ['**src/tax.py**\n- Line 12: Too large.', 'src/tax.py:12 Too large.'],
      ['Line 12: `2 ** n` and 3 ** n overflow.', 'src/tax.py:12 `2 ** n` and 3 ** n overflow.'],
      ['Line 7: `len(items)` may be 0.', 'src/fee.py:12 `len(items)` may be 0.'],
      ['Without check(rate) it goes negative.', 'src/tax.py:30 Without check(rate) it goes negative.'],
      ['Line 30 drops the check.', 'src/tax.py:30 Line 30 drops the check.'],
      ['Line 30: No check is left.', 'src/tax.py:30 No check is left.'],
      ['Line 30: No test covers this bug.', 'src/tax.py:30 No test covers this bug.'],
      ['Line 30: Looks fine, but 0 gets in.', 'src/tax.py:30 Looks fine, but 0 gets in.'],
      ['Line 30: There is a correct way.', 'src/tax.py:30 There is a correct way.'],
    ]) {
      assert.deepEqual(read(reply), [expected], reply);
    }
  });

  it('drops what names no changed line, and what finds no fault', () => {
    for (const reply of [
      'No issues.',
      'Line 12: No issues.',
      '- **Line 12**: no security concerns found',
      'Line 12: None',
      'Line 12: The change looks correct.',
      'Line 12 looks good.',
      'No issues on line 12.',
      'Line 12: return total / len(items)',
      '12 + return total / len(items)',
      'Line 120: It fails.',
      'test_fee.py:12: It fails.',
      'The code could be clearer, and `total` is 12.',
      'Here it is:\n```py\nreturn total / len(items)\n```',
      '{"findings": []}',
      '[{"line": 99, "message": "It fails."}]',
    ]) {
      assert.deepEqual(read(reply), [], reply);
    }
  });
});
