import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { runProcess, type ProcessOptions } from '../../src/workspace/process.js';
import { makeFolder } from '../support/repository.js';
import { allEnded } from './processes.js';

const run = (command: string | string[], options: Partial<ProcessOptions> = {}) =>
  runProcess({ command, cwd: makeFolder(), env: process.env, timeoutMs: 60_000, ...options });

// Prints its own id, a child's, and that of a child which left the process group. Then it stays up.
const family = `
  const { spawn } = require('node:child_process');
  const start = (detached) => spawn('sleep', ['300'], { detached, stdio: 'inherit' }).pid;
  console.log(process.pid, start(false), start(true));
  process.on('SIGTERM', () => {});`;
const idsIn = (text: string) => text.split('\n')[0].split(' ').map(Number);

describe('runProcess', () => {
  it('gives the exit code and both streams', async () => {
    const result = await run('echo out; echo err >&2; exit 3');
    assert.deepEqual([result.ending, result.exitCode], ['exited', 3]);
    assert.deepEqual(result.output.split('\n').sort(), ['', 'err', 'out']);
  });

  it('passes arguments as text', async () => {
    const text = `$(exit 1) "é"; * '`;
    assert.equal((await run(['printf', '%s', text])).output, text);
  });

  it('gives 127 for a program that does not exist', async () => {
    assert.equal((await run(['no-such-program-here'])).exitCode, 127);
  });

  it('answers a prompt with the end of input', async () => {
    assert.equal((await run('read answer')).exitCode, 1);
  });

  it('lets the exit decide, not the output or the children', async () => {
    const result = await run([process.execPath, '-e', `${family}; setTimeout(() => process.exit(1), 200)`]);
    assert.deepEqual([result.ending, result.exitCode], ['exited', 1]);
    await allEnded(idsIn(result.output));
  });

  it('ends the whole tree on cancel', async () => {
    const cancel = new AbortController();
    const result = await run([process.execPath, '-e', family], {
      signal: cancel.signal,
      onOutput: () => cancel.abort(),
    });
    assert.equal(result.ending, 'cancelled');
    await allEnded(idsIn(result.output));
  });

  it('ends the whole tree when the caller is killed', async () => {
    const script = `
      const { runProcess } = await import('./src/workspace/process.ts');
      const command = [process.execPath, '-e', ${JSON.stringify(family)}];
      await runProcess({ command, cwd: '.', env: process.env, timeoutMs: 60000, onOutput: console.log });`;
    const caller = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', script]);
    const [printed] = await once(caller.stdout, 'data');
    caller.kill('SIGKILL');
    await allEnded(idsIn(String(printed)));
  });

  it('times out endless output, and keeps its start and its end', async () => {
    const result = await run('echo first; yes again', { timeoutMs: 1000 });
    assert.equal(result.ending, 'timed-out');
    assert.match(result.output, /^first\n[^]*characters left out[^]*again\n/);
    assert.ok(result.output.length < 600_000);
  });

  it('keeps a failure from the middle of a long log, however often the log repeats a complaint', async () => {
    const log = `seq -f 'line %g of a log, no error so far' 50000`;
    const { output } = await run(`${log}; printf 'AssertionError: 7 == 12\\n    at area.js:1\\n'; ${log}`);
    assert.ok(output.includes('\nAssertionError: 7 == 12\n    at area.js:1\n'));
    assert.ok(output.length < 600_000);
  });

  it('starts nothing once cancelled', async () => {
    const result = await run('echo started', { signal: AbortSignal.abort() });
    assert.deepEqual([result.ending, result.output], ['cancelled', '']);
  });
});
