import assert from 'node:assert/strict';
import { worded } from '../../src/setup/check.js';
import { runDoctor } from '../../src/setup/doctor.js';
import { withFlags } from '../../src/terminal/remedies.js';
import { hashTree, makeFolder, makeRepository } from '../support/repository.js';
import { startScriptedOllama, stoppedOllamaHost } from '../support/scripted-ollama.js';
import { makeFeeProject } from '../terminal/fee-project.js';

describe('the doctor', () => {
  let server;
  afterEach(() => server?.close());

  async function diagnose({ signal: cancel = new AbortController().signal, ...options }, script = {}) {
    server = await startScriptedOllama({ models: [{ name: 'm:1', size: 1e8 }], ...script });
    const checks = (await runDoctor({ host: server.host, ...options }, { cancel })).map((check) =>
      worded(check, withFlags),
    );
    for (const { name, status, next } of checks) assert.equal(Boolean(next), ['fail', 'warn'].includes(status), name);
    return { ...Object.fromEntries(checks.map((check) => [check.name, check])), all: checks.map((c) => c.status) };
  }

  it('passes a sound setup with a red test, changes nothing and generates nothing', async () => {
    const folder = makeFeeProject();
    const before = hashTree(folder);
    const found = await diagnose({ folder });
    assert.deepEqual(found.all, ['pass', 'pass', 'pass', 'pass', 'pass']);
    assert.match(found['test command'].message, /"node --test" \(configured\) runs: 0 passed, 1 failed/);
    assert.match(found.model.message, /m:1 \(100 MB\)/);
    assert.equal(hashTree(folder), before);
    assert.deepEqual(server.generating(), []);
  });

  it('reports faults that do not depend on each other together', async () => {
    const found = await diagnose({ folder: makeFolder(), host: await stoppedOllamaHost() });
    assert.deepEqual(found.all, ['fail', 'fail', 'skip', 'skip', 'skip']);
    assert.match(found.git.next, /git init/);
    assert.match(found.Ollama.next, /ollama serve/);
    assert.equal(found.Ollama.code, 'ollama-down');
  });

  it('checks only Ollama and the model where no folder is open', async () => {
    const found = await diagnose({});
    assert.deepEqual(found.all, ['warn', 'pass', 'pass', 'skip', 'skip']);
    assert.deepEqual([found.git.message, found.git.code], ['No folder is open.', 'no-folder']);
  });

  it('names a missing model and a missing test command', async () => {
    const found = await diagnose({ folder: makeRepository({ 'a.txt': '' }), model: 'absent:1.5b' });
    assert.deepEqual(found.all, ['pass', 'pass', 'fail', 'fail', 'skip']);
    assert.equal(found.model.next, 'Get it with "ollama pull absent:1.5b".');
    assert.equal(found['test command'].code, 'no-test-command');
    assert.match(found['test command'].next, /^To give the test command, .*pass --test-command\.$/);
  });

  it('warns of an old Ollama and of a model that is too large', async () => {
    const routes = { '/api/version': (response) => response.end('{"version":"0.9.1"}') };
    const found = await diagnose({ folder: makeFolder() }, { routes, models: [{ name: 'm:1', size: 1e15 }] });
    assert.deepEqual([found.Ollama.status, found.model.status], ['warn', 'warn']);
  });

  it('does without the version of a server that does not tell it', async () => {
    const routes = { '/api/version': (response) => response.writeHead(404).end() };
    assert.equal((await diagnose({ folder: makeFolder() }, { routes })).Ollama.status, 'pass');
  });

  const commands = [
    ['fail', /no-such-runner/, { testCommand: 'no-such-runner' }],
    ['warn', /only its exit code/, { testCommand: 'node -e 0' }],
    ['warn', /still running after 0.3 s/, { testCommand: 'node -e "setInterval(Date, 99)"', testTimeoutMs: 300 }],
  ];
  for (const [status, message, options] of commands) {
    it(`gives ${status} for ${options.testCommand}`, async () => {
      const found = await diagnose({ folder: makeFeeProject(), ...options });
      assert.equal(found['test command'].status, status);
      assert.match(found['test command'].message, message);
    });
  }

  it('warns of a test file that does not load', async () => {
    const found = await diagnose({ folder: makeFeeProject({ 'other.test.js': 'not JavaScript (' }) });
    assert.equal(found['test command'].status, 'warn');
    assert.match(found['test command'].message, /1 did not load \(other\.test\.js/);
  });

  it('names a broken configuration', async () => {
    const found = await diagnose({ folder: makeFeeProject({ '.closed-loop.json': '{' }) });
    assert.equal(found['test command'].status, 'fail');
    assert.match(found['test command'].message, /\.closed-loop\.json/);
  });

  it('rejects when it is cancelled', async () => {
    await assert.rejects(diagnose({ folder: makeFeeProject(), signal: AbortSignal.abort() }), { name: 'AbortError' });
  });
});
