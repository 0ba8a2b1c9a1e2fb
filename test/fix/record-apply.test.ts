import assert from 'node:assert/strict';
import path from 'node:path';
import { recordApply } from '../../src/fix/record-apply.js';
import type { Proof } from '../../src/fix/result.js';
import { loadConfig } from '../../src/workspace/config.js';
import { scanContent } from '../../src/workspace/fingerprint.js';
import { readReceipts } from '../../src/workspace/receipts.js';
import { makeRepository } from '../support/repository.js';

async function record(changed: Partial<Proof>) {
  const root = makeRepository({ 'fee.js': '' });
  const proof: Proof = {
    command: 'node --test',
    evidence: 'per-test',
    fixed: ['adds the fee'],
    stillRed: [],
    tests: { passed: 1, failed: 0, skipped: 0 },
    scope: 'suite',
    green: true,
    checks: [],
    fingerprint: await (await scanContent(root, await loadConfig(root))).fingerprint(),
    ...changed,
  };
  const gap = await recordApply({ root, proof, patchedFiles: ['fee.js'] });
  return { gap, outcomes: readReceipts(path.join(root, '.git')).receipts.map(({ outcome }) => outcome) };
}

describe('the receipt of an applied patch', () => {
  it('is green after the whole suite', async () => {
    assert.deepEqual(await record({}), { gap: undefined, outcomes: ['green'] });
  });

  it('never calls the suite green when only a package ran', async () => {
    const { gap, outcomes } = await record({ scope: 'package' });
    assert.match(gap ?? '', /no receipt was recorded/);
    assert.deepEqual(outcomes, []);
  });

  it('is red when that package was', async () => {
    assert.deepEqual(await record({ scope: 'package', green: false }), { gap: undefined, outcomes: ['red'] });
  });
});
