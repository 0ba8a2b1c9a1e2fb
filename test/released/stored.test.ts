import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { cliEnvironment, cliPath, runCli } from '../support/cli.js';
import { writeFiles } from '../support/repository.js';
import { openTerminal } from '../terminal/terminal.js';
import * as shop from './project.js';

const { recorded } = shop;
const read = (root: string, file: string) => fs.readFileSync(path.join(root, file), 'utf8');
const check = async (cwd: string) => JSON.parse((await runCli(['check', '--json'], { cwd })).stdout);

function addReceipt(root: string, kind: string) {
  const [name] = fs.readdirSync(path.join(shop.recordings, 'receipts', kind));
  const file = `.git/closed-loop/receipts/${name}`;
  writeFiles(root, { [file]: recorded(`receipts/${kind}/${name}`) });
  return file;
}

describe('the receipts of 0.1.0', () => {
  const kinds = [
    ['verify-green', shop.fixedFee, 'green'],
    ['verify-red', shop.brokenFee, 'red'],
    ['verify-timed-out', shop.brokenFee, 'timed-out'],
    ['verify-patch', shop.fixedFee, 'green'],
    ['apply', shop.fixedFee, 'green'],
    ['terminal', shop.fixedFee, 'green'],
    ['verify-green', shop.brokenFee, 'stale'],
  ];
  for (const [kind, source, state] of kinds) {
    it(`read ${kind} as ${state}`, async () => {
      const root = shop.makeShop({ 'fee.js': source });
      addReceipt(root, kind);
      const { receipt, warnings } = await check(root);
      assert.deepEqual([receipt, warnings], [state, []]);
    });
  }

  for (const [kind, source, status] of [
    ['verify-green', shop.fixedFee, 'pass'],
    ['verify-red', shop.brokenFee, 'fail'],
  ]) {
    it(`let "All tests pass" ${status} on ${kind}`, async () => {
      const root = shop.makeShop({ 'fee.js': source, [shop.entryPath]: shop.honestEntry });
      addReceipt(root, kind);
      assert.equal((await check(root)).checks.find(({ name }) => name === 'tests').status, status);
    });
  }

  it('give way to a later run of the suite, however it is spelt', async () => {
    const root = shop.makeShop({ 'fee.js': shop.fixedFee });
    const receipt = addReceipt(root, 'verify-green');
    writeFiles(root, { [receipt]: read(root, receipt).replace('"green"', '"red"') });
    assert.equal((await check(root)).receipt, 'red');
    await runCli(['verify', '--test-command', 'node --test'], { cwd: root });
    assert.equal((await check(root)).receipt, 'green');
  });
});

describe('the files of 0.1.0', () => {
  it('obeys both answers in env-files.json, and asks neither again', async () => {
    const root = shop.makeShopWithEnvFiles();
    writeFiles(root, { '.env.production': 'A=2\n', '.git/closed-loop/env-files.json': recorded('env-files.json') });
    const terminal = openTerminal(['verify'], root);
    try {
      assert.match(await terminal.see(/green: |red: |\[y/), /green: /);
    } finally {
      terminal.close();
    }
  });

  it('replaces the handoff block, and no other byte', async () => {
    const [then, after] = [recorded('HANDOFF.md'), '\nWritten later.\n'];
    const cwd = shop.makeShop({ [shop.entryPath]: shop.honestEntry }, { 'HANDOFF.md': then + after });
    await runCli(['check', '--handoff'], { cwd });
    const [head, block, tail, ...rest] = read(cwd, 'HANDOFF.md').split(/<!-- closed-loop:(?:begin|end) -->/);
    assert.deepEqual([head, tail, rest], [`${shop.ownHandoffText}\n`, `\n${after}`, []]);
    assert.deepEqual([then.includes('postage.js'), block.includes('postage.js')], [true, false]);
  });

  it('writes the handoff note where the configuration says', async () => {
    const cwd = shop.makeConfiguredShop();
    await runCli(['check', '--handoff'], { cwd });
    assert.match(read(cwd, 'notes/guidance.md'), /closed-loop:begin/);
  });
});

describe('the hooks of 0.1.0', () => {
  const installation = path.dirname(path.dirname(cliPath)).replaceAll('\\', '/');
  const answers = JSON.parse(recorded('hooks/answers.json'));
  const withoutReason = (answer: string) =>
    JSON.parse(answer || '{}', (key, value) => (key === 'reason' ? value.includes('postage.js') : value));

  for (const [agent, { file, own }] of Object.entries(shop.agentFiles)) {
    it(`runs, recognises and removes that of ${agent}`, async () => {
      const installed = recorded(`hooks/${agent}${path.extname(file)}`).replace('INSTALLATION', installation);
      const cwd = shop.makeShop({ [file]: installed }, { [shop.entryPath]: shop.falseEntry });
      const [, command] = /"(node .* hook run .*?)"/.exec(installed)!;
      const answer = execSync(command, { cwd, input: shop.stopInput, env: cliEnvironment(), encoding: 'utf8' });
      // An answer may have gained the shape that another host reads.
      assert.deepEqual({ ...withoutReason(answer), ...withoutReason(answers[agent]) }, withoutReason(answer));
      assert.equal(answer === '', answers[agent] === '');
      assert.equal(fs.existsSync(path.join(cwd, 'HANDOFF.md')), !command.includes('--no-handoff'));

      await runCli(['hook', 'install', agent], { cwd });
      assert.equal(read(cwd, file).match(/(command|bash)\W+node .* hook run /g)?.length, 1);
      writeFiles(cwd, { [file]: installed });
      assert.equal((await runCli(['hook', 'remove', agent], { cwd })).exitCode, 0);
      assert.equal(fs.existsSync(path.join(cwd, file)) ? read(cwd, file) : undefined, own);
    });
  }

  it("removes the one that the editor installed, which names the editor's launcher", async () => {
    const { file, own } = shop.agentFiles.claude;
    const cwd = shop.makeShop({ [file]: recorded('hooks/claude-from-editor.json') });
    await runCli(['hook', 'remove', 'claude'], { cwd });
    assert.equal(read(cwd, file), own);
  });

  it('does not send the agent back again for an entry that has had its turn', async () => {
    const memory = { '.git/closed-loop/hook.json': recorded('hooks/hook.json') };
    const cwd = shop.makeShop({}, { [shop.entryPath]: shop.falseEntry, ...memory });
    const { stdout, stderr } = await runCli(['hook', 'run', 'claude'], { cwd, input: shop.stopInput });
    assert.deepEqual([stdout, stderr], ['', '']);
  });
});
