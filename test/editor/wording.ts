import assert from 'node:assert/strict';
import { offersOf } from '../../src/editor/review/offer.js';
import { reviewMessage, reviewRows } from '../../src/editor/review/review-rows.js';
import { describeResult } from '../../src/worker/fix-jobs.js';
import { findEditFault } from '../../src/worker/edit-fault.js';
import { wrapRow } from '../../src/editor/rows.js';
import type { FixResult, Proposal } from '../../src/fix/result.js';

describe("the editor's wording", () => {
  it('names the host only where code left the machine', () => {
    assert.match(reviewMessage(offerFrom('http://gpu.invalid:11434', 1)), /sent to http:\/\/gpu\.invalid:11434\./);
    assert.doesNotMatch(reviewMessage(offerFrom('http://gpu.invalid:11434', 0)), /sent/);
    assert.doesNotMatch(reviewMessage(offerFrom('http://127.0.0.1:11434', 1)), /sent/);
  });

  it('wraps a long row without losing a letter, and reads it out once', () => {
    const label = `tests/billing/test_fees.py::test_adds_the_fee[${'9'.repeat(50)}] is red`;
    const rows = wrapRow({ id: 'long', label, description: 'fee.py:1 · in the traceback', icon: 'beaker' });
    const lines = rows.map((row) => row.label + (row.description ?? ''));
    assert.equal(lines.join('').replaceAll(' ', ''), `${label}fee.py:1·inthetraceback`.replaceAll(' ', ''));
    assert.ok(lines.every((line) => line.length <= 35));
    assert.equal(new Set(rows.map((row) => row.id)).size, rows.length);
    assert.equal(rows.filter((row) => row.spoken?.includes('test_fees')).length, 1);
  });

  it('keeps a file and its line on one row', () => {
    const rows = wrapRow({ id: 'cause', label: 'The cause is at billing/parcels.py:7: a name is missing' });
    assert.match(rows[1].label, /^parcels\.py:7:/);
  });

  it("finds an edit's faulty line in the tests' output where our parser sees no fault", async () => {
    const before = 'def fee(n):\n    n += 2\n    return n\n';
    const edits = [{ path: 'shop/fee.py', before, after: before.replace('    return', '      return') }];
    const output = 'E     File "shop/fee.py", line 3\nE       return n\nE   IndentationError: unexpected indent';
    assert.deepEqual(await findEditFault({ edits, output }), { path: 'shop/fee.py', line: 3, isSyntax: false });
  });

  it('begins the review with the slip that the patch mends', () => {
    const first = reviewRows(offerFrom('localhost', 1)).find((row) => row.children);
    assert.deepEqual([first.label, first.children[0].label], ['What it mends', 'the sign is wrong']);
  });

  it('offers the whole suite where it timed out', () => {
    assert.equal(reviewRows(offerFrom('localhost', 1))[0].onClick?.command, 'closedLoop.runWholeSuite');
  });
});

/** Only described: nothing connects to `host`. */
function offerFrom(host: string, calls: number) {
  const proposal: Proposal = {
    changes: [],
    patch: '',
    patchEncoding: 'utf8',
    proposer: 'rules',
    attempt: 1,
    why: 'the sign is wrong',
    proof: {
      command: 'node --test',
      evidence: 'per-test',
      fixed: ['adds the fee'],
      stillRed: [],
      tests: { passed: 1, failed: 0, skipped: 0 },
      scope: 'package',
      gap: { kind: 'timed-out', message: '' },
      runs: [],
      green: true,
      checks: [],
      fingerprint: '',
    },
    blastRadius: { linesAdded: 1, linesRemoved: 1, symbols: [], signatures: [], callers: [] },
    notes: [],
  };
  const result: FixResult = {
    outcome: 'fixed',
    message: '',
    root: '/fees',
    evidence: 'per-test',
    proposals: [proposal],
    suspects: [],
    attempts: [],
    notes: [],
    model: { host, calls, promptTokens: 0, outputTokens: 0 },
    durationMs: 0,
  };
  return offersOf(describeResult(result), { folder: '/fees' }, [])[0];
}
