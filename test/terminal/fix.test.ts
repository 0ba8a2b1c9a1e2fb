import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runCli, startCli } from '../support/cli.js';
import { hashTree, makeFolder } from '../support/repository.js';
import { startScriptedOllama } from '../support/scripted-ollama.js';
import { feeReply, feeSource, makeFeeProject } from './fee-project.js';

describe('closed-loop fix, without a terminal', () => {
  let server;
  afterEach(() => server?.close());

  async function rewriting(chat) {
    server = await startScriptedOllama({ chat });
    return ['fix', '--host', server.host, '--proposers', 'rewrite'];
  }

  it('changes nothing, and prints only the bytes that git applies', async () => {
    const source = (body) => Buffer.from(`// caf\xe9\n${feeSource(body)}`.replaceAll('\n', '\r\n'), 'latin1');
    const cwd = makeFeeProject({ 'fee.js': source('return n - 2;') });
    const before = hashTree(cwd);
    const args = await rewriting([feeReply('return n * 2;'), feeReply('return n + 2;')]);
    const { exitCode, stdoutBytes, stderr } = await runCli(args, { cwd, input: 'y\n' });

    assert.equal(exitCode, 0, stderr);
    assert.equal(hashTree(cwd), before);
    assert.match(stderr, /Failing tests:\n.*adds the fee[^]*Suspects:\n {2}fee \(fee\.js:2\)/);
    assert.match(stderr, /Attempt 1 \(rewrite\) Still red.*\n[^]*Attempt 2 \(rewrite\) passed[^]*Red to green/);
    assert.doesNotMatch(stderr, /--- prompt ---|\r/);
    execFileSync('git', ['apply'], { cwd, input: stdoutBytes, stdio: 'pipe' });
    assert.deepEqual(fs.readFileSync(path.join(cwd, 'fee.js')), source('return n + 2;'));
  });

  it('passes its flags on, and gives the fix as JSON', async () => {
    const flags = ['--json', '--verbose', '--seed', '41', '--hint', 'mind the sign', '--test', 'adds the fee'];
    const args = await rewriting(`\x1b]0;title\x07Here:\n${feeReply('return n + 2;')}`);
    const { exitCode, stdout, stderr } = await runCli([...args, ...flags], { cwd: makeFeeProject() });
    const result = JSON.parse(stdout);

    assert.deepEqual([exitCode, result.version, result.outcome, result.evidence], [0, 1, 'fixed', 'per-test']);
    assert.match(result.patch, /^- {2}return n - 2;\n\+ {2}return n \+ 2;$/m);
    assert.deepEqual([result.patchEncoding, result.files, result.command], ['utf8', ['fee.js'], 'node --test']);
    assert.deepEqual([result.suspects[0].path, result.suspects[0].symbol], ['fee.js', 'fee']);
    assert.deepEqual([result.attempts[0].proposer, result.attempts[0].result], ['rewrite', 'passed']);
    assert.deepEqual([result.proof.tests.passed, result.blastRadius.linesAdded], [1, 1]);
    assert.equal(result.model.calls, server.generating().length);
    assert.equal(server.generating()[0].body.options.seed, 41);
    assert.match(stderr, /--- prompt ---[^]*mind the sign[^]*--- reply ---\n\\x1b]0;title/);
    assert.ok(!stderr.includes('\x1b'));
  });

  it('prints no patch, ends with the diagnosis and exits with 1 when the calls are spent', async () => {
    const args = await rewriting('I do not know.');
    const { exitCode, stdout, stderr } = await runCli([...args, '--max-calls', '2'], { cwd: makeFeeProject() });
    assert.deepEqual([exitCode, stdout, server.generating().length], [1, '', 2]);
    assert.match(
      stderr,
      /^Error: fee\.test\.js:3\n[^]*Attempt 1[^]*\nError: fee\.test\.js:3\n( .*\n)+Cause:.*\n( .*\n)+$/m,
    );
  });

  it('exits with 0 when the tests already pass', async () => {
    const cwd = makeFeeProject({ 'fee.js': feeSource('return n + 2;') });
    const { exitCode, stdout } = await runCli(['fix', '--json'], { cwd });
    const { outcome, patch } = JSON.parse(stdout);
    assert.deepEqual([exitCode, outcome, patch], [0, 'already-green', '']);
  });

  it('exits with 2 when Ollama is not running', async () => {
    const { exitCode, stdout } = await runCli(['fix', '--json', '--proposers', 'rewrite'], { cwd: makeFeeProject() });
    const { outcome, errorCode, diagnosis } = JSON.parse(stdout);
    assert.deepEqual([exitCode, outcome, errorCode], [2, 'error', 'ollama-down']);
    assert.deepEqual([diagnosis.error.path, diagnosis.error.line], ['fee.test.js', 3]);
  });

  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    it(`cancels on ${signal}, and leaves nothing behind`, async () => {
      const [cwd, temp] = [makeFeeProject(), makeFolder()];
      const before = hashTree(cwd);
      const copies = () => fs.readdirSync(temp, { recursive: true }).filter((name) => name.endsWith('fee.js'));
      const { child, done } = startCli([...(await rewriting({ end: 'hang' })), '--json'], {
        cwd,
        env: { TMPDIR: temp },
      });
      while (server.generating().length === 0 && child.exitCode === null) await sleep(20);
      assert.notDeepEqual(copies(), []);
      child.kill(signal);

      const { exitCode, stdout } = await done;
      assert.deepEqual([exitCode, JSON.parse(stdout).outcome], [1, 'cancelled']);
      assert.deepEqual(copies(), []);
      assert.equal(hashTree(cwd), before);
    });
  }
});
