import assert from 'node:assert/strict';
import path from 'node:path';
import { recordApply } from '../../src/fix/record-apply.js';
import type { Proof, ProofRun } from '../../src/fix/result.js';
import { fingerprintWorkspace } from '../../src/workspace/fingerprint.js';
import { readReceipts } from '../../src/workspace/receipts.js';
import { makeRepository } from '../support/repository.js';

const run = (whole: boolean, green: boolean): ProofRun => ({
  command: whole ? 'node --test' : 'node --test a.test.js',
  extent: { folder: 'app', whole, suites: ['app'], allSuites: ['app'] },
  evidence: 'per-test',
  tests: { passed: 1, failed: green ? 0 : 1, skipped: 0 },
  green,
});

/** The receipts, oldest first. */
async function record(...runs: ProofRun[]) {
  const root = makeRepository({ 'fee.js': '' });
  const proof = { runs, fingerprint: await fingerprintWorkspace(root) } as Proof;
  assert.equal(await recordApply({ root, proof, patchedFiles: ['fee.js'] }), undefined);
  const { receipts } = readReceipts(path.join(root, '.git'));
  return receipts.reverse().map(({ outcome, extent }) => [outcome, extent?.folder, extent?.whole]);
}

describe('the receipt of an applied patch', () => {
  it('says in which folder the whole suite ran', async () => {
    assert.deepEqual(await record(run(true, true)), [['green', 'app', true]]);
  });

  it('never calls a part the whole suite', async () => {
    assert.deepEqual(await record(run(false, true)), [['green', 'app', false]]);
  });

  it('keeps the red suite beside a green typed line', async () => {
    assert.deepEqual(await record(run(false, true), run(true, false)), [
      ['green', 'app', false],
      ['red', 'app', true],
    ]);
  });
});
