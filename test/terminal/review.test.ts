import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadConfig } from '../../src/workspace/config.js';
import { scanContent } from '../../src/workspace/fingerprint.js';
import { readReceipts } from '../../src/workspace/receipts.js';
import { git, hashTree, writeFiles } from '../support/repository.js';
import { startScriptedOllama } from '../support/scripted-ollama.js';
import { feeReply, feeSource, makeFeeProject } from './fee-project.js';
import { openTerminal } from './terminal.js';

describe('closed-loop fix, on a terminal', () => {
  const question = /Apply this patch\?.*: $/;
  let server, terminal, root;
  const fee = () => fs.readFileSync(path.join(root, 'fee.js'), 'utf8');
  const receipts = () => readReceipts(path.join(root, '.git')).receipts;
  const fingerprint = async () => (await scanContent(root, await loadConfig(root))).fingerprint();

  async function start({ chat = feeReply('return n + 2;'), files = {}, flags = [] } = {}) {
    server = await startScriptedOllama({ chat });
    root = makeFeeProject(files);
    terminal = openTerminal(['fix', '--host', server.host, '--proposers', 'rewrite', ...flags], root);
  }

  afterEach(() => {
    terminal.close();
    return server.close();
  });

  it('asks before it copies .env, shows the review, applies on yes, and records a receipt', async () => {
    await start({ files: { '.gitignore': '.env\n', '.env': 'API_KEY=made-up-4711\n' } });
    await terminal.see(/\.env[^]*\[y\/N\] $/);
    terminal.type('n\n');
    assert.match(await terminal.see(question), /Red to green\s+.*adds the fee[^]*Blast radius/);
    assert.ok(terminal.raw().includes('\x1b[32m+  return n + 2;'));
    terminal.type('\n');
    await terminal.see(question);
    assert.equal(fee(), feeSource('return n - 2;'));

    terminal.type('Y\n');
    assert.equal(await terminal.exitCode, 0);
    assert.doesNotMatch(await terminal.see(/Applied to fee\.js/), /closed-loop verify/);
    assert.equal(fee(), feeSource('return n + 2;'));
    const [receipt] = receipts();
    assert.deepEqual([receipt.source, receipt.outcome, receipt.fingerprint], ['apply', 'green', await fingerprint()]);
  });

  it('offers to keep a change that turned an old test red, and then updates the test', async () => {
    server = await startScriptedOllama({});
    root = makeFeeProject({ 'fee.js': feeSource('return n + 2;') });
    writeFiles(root, { 'fee.js': feeSource('return n + 3;') });
    terminal = openTerminal(['fix', '--proposers', 'revert'], root);
    assert.match(await terminal.see(question), /\+ {2}return n \+ 2[^]*answer \[u\] to keep it and update the tests/);
    terminal.type('u\n');
    assert.doesNotMatch(await terminal.see(/fee\(3\), 6[^]*Apply this patch\?.*: $/), /answer \[u\]/);
    terminal.type('y\n');
    assert.equal(await terminal.exitCode, 0);
    assert.equal(fee(), feeSource('return n + 3;'));
    assert.match(fs.readFileSync(path.join(root, 'fee.test.js'), 'utf8'), /fee\(3\), 6/);
  });

  it('steps through the proposals, applies the one in view, and says that other files have changed', async () => {
    await start({ chat: [feeReply('if (n === 3) return 5;\n  return n - 2;'), feeReply('return n + 2;')] });
    assert.match(await terminal.see(question), /Patch 1 of 2[^]*n \+ 2/);
    terminal.type('2\n');
    assert.match(await terminal.see(question), /Patch 2 of 2[^]*n === 3/);
    writeFiles(root, { 'other.js': '' });
    terminal.type('y\n');
    await terminal.see(/Other files have changed/);
    assert.match(fee(), /n === 3/);
    assert.notEqual(receipts()[0].fingerprint, await fingerprint());
  });

  it('tests the patch again on a file that has changed, and asks again', async () => {
    await start();
    await terminal.see(question);
    writeFiles(root, { 'fee.js': `${fee()}// mine\n` });
    terminal.type('y\n');
    assert.match(await terminal.see(question), /Testing the same edit/);
    assert.match(fee(), /n - 2/);
    terminal.type('y\n');
    assert.equal(await terminal.exitCode, 0);
    assert.equal(fee(), `${feeSource('return n + 2;')}// mine\n`);
  });

  it('refuses when the same line has changed, and can still save the patch', async () => {
    await start();
    await terminal.see(question);
    writeFiles(root, { 'fee.js': feeSource('return 0;'), 'closed-loop.patch': 'mine' });
    terminal.type('y\n');
    assert.match(await terminal.see(question), /fee\.js has changed/);
    terminal.type('s\nn\n');
    assert.equal(await terminal.exitCode, 2);
    assert.deepEqual([fee(), receipts()], [feeSource('return 0;'), []]);
    git(root, 'checkout', 'fee.js');
    git(root, 'apply', 'closed-loop-2.patch');
    assert.equal(fee(), feeSource('return n + 2;'));
  });

  it('skips a second opinion on Ctrl-C, gives one on demand, and applies in spite of it', async () => {
    await start({ chat: [feeReply('return n + 2;'), { end: 'hang' }, 'Line 2: Do not apply.'], flags: ['--review'] });
    await terminal.see(/n \+ 2[^]*waiting for the model.*Second opinion/);
    while (server.generating().length < 2) await sleep(10);
    terminal.type('\x03');
    assert.match(await terminal.see(question), /no second opinion\. It was cancelled/);
    terminal.type('r\n');
    assert.match(await terminal.see(question), /fee\.js:2 \(correctness, security, tests, maintainability\): Do not/);
    terminal.type('y\n');
    assert.equal(await terminal.exitCode, 0);
    assert.equal(fee(), feeSource('return n + 2;'));
  });

  it('shows the wait, ends the search on Enter, and changes nothing on Ctrl-C', async () => {
    await start({ chat: [feeReply('if (n === 3) return 5;\n  return n - 2;'), { end: 'hang' }] });
    const before = hashTree(root);
    await terminal.see(/press Enter to review · waiting for the model/);
    terminal.type('\n');
    await terminal.see(question);
    terminal.type('\x03');
    assert.equal(await terminal.exitCode, 1);
    assert.equal(hashTree(root), before);
  });
});
