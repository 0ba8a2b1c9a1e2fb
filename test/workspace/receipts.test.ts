import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { maxReceipts, readReceipts, receiptsFolder, recordReceipt } from '../../src/workspace/receipts.js';
import { git, makeRepository, writeFiles } from '../support/repository.js';

const run = (command: string) =>
  ({
    source: 'verify',
    command,
    outcome: 'green',
    tests: { passed: 1, failed: 0, skipped: 0 },
    fingerprint: 'f',
  }) as const;
const commandsIn = (root: string) => readReceipts(path.join(root, '.git')).receipts.map((receipt) => receipt.command);

describe('receipts', () => {
  it('are read newest first, and leave the tree clean', async () => {
    const root = makeRepository({ a: '1' });
    for (const command of ['one', 'two', 'three']) await recordReceipt(root, run(command));
    assert.deepEqual(commandsIn(root), ['three', 'two', 'one']);
    assert.equal(git(root, 'status', '--porcelain'), '');
  });

  it('lose nothing to writers at the same moment, and stay bounded', async () => {
    const root = makeRepository({ a: '1' });
    await Promise.all(Array.from({ length: maxReceipts }, (_, index) => recordReceipt(root, run(`${index}`))));
    assert.equal(new Set(commandsIn(root)).size, maxReceipts);
    await recordReceipt(root, run('last'));
    assert.equal(commandsIn(root)[0], 'last');
    assert.equal(fs.readdirSync(receiptsFolder(path.join(root, '.git'))).length, maxReceipts);
  });

  it('are ignored with a warning when damaged', async () => {
    const root = makeRepository({ a: '1' });
    await recordReceipt(root, run('good'));
    const future = JSON.stringify({ ...run('future'), time: '', version: 2 });
    writeFiles(receiptsFolder(path.join(root, '.git')), { 'a.json': '{"ver', 'b.json': 'null', 'c.json': future });
    assert.deepEqual(commandsIn(root), ['good']);
    assert.equal(readReceipts(path.join(root, '.git')).warnings.length, 3);
  });
});
