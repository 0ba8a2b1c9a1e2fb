import assert from 'node:assert/strict';
import { startLlamaServer } from '../../scripts/lab/llama-server.mjs';
import { connectModel } from '../../src/model/connect.js';
import { findServers } from '../../src/model/find.js';
import { labOllama } from '../support/lab.js';

const options = { maxTokens: 3, temperature: 0, seed: 1, signal: new AbortController().signal };
const counting = [{ role: 'user' as const, content: 'Count to fifty.' }];

describe('a real Ollama', function () {
  this.timeout(600_000);
  keepsTheContract(labOllama, { server: 'Ollama', contextTokens: 8192, leastBytes: 1e9 });
});

describe('a real llama-server', function () {
  this.timeout(600_000);
  let llama;
  before(async () => (llama = await startLlamaServer(['--ctx-size', '2048', '--api-key', 'open-sesame'])));
  after(() => llama?.stop());

  const request = () => ({ host: llama.host, access: { keys: { [llama.host]: 'open-sesame' } } });
  keepsTheContract(request, { server: 'llama-server', contextTokens: 2048, leastBytes: 2e8 });

  it('asks for its key before any code is sent', async () => {
    await assert.rejects(connectModel({ host: llama.host }), /llama-server at .* asks for a key/);
  });
});

function keepsTheContract(requestFor, { server, contextTokens, leastBytes }) {
  let request, model;

  before(async () => {
    request = await requestFor();
    model = await connectModel(request);
    await model.preload(options.signal);
  });

  it('describes its model, and knows one that it lacks', async () => {
    assert.deepEqual([model.server, model.contextTokens], [server, contextTokens]);
    const [found] = await findServers(request);
    assert.ok((await found.models()).find(({ name }) => name === model.name).sizeBytes > leastBytes);
    await assert.rejects(connectModel({ ...request, model: 'absent:1b' }), { code: 'model-missing' });
  });

  it('cuts a reply at the limit, and counts its tokens', async () => {
    const before = { ...model.use };
    assert.equal((await model.chat(counting, options)).ending, 'cut-short');
    assert.equal(model.use.outputTokens - before.outputTokens, 3);
    assert.ok(model.use.promptTokens > before.promptTokens);
  });

  it('completes a raw line, with its leading space, although it cannot use the suffix', async () => {
    const asked = { ...options, maxTokens: 16, stop: ['\n'], suffix: '\n' };
    const reply = await model.complete('def add(a, b):\n   ', asked);
    assert.equal(reply.ending, 'complete');
    assert.match(reply.text, /^ \S[^\n]*$/);
    assert.ok(reply.forks.length > 0, 'it names no token that it weighed');
    assert.ok(reply.forks.every(({ before, chance }) => reply.text.startsWith(before) && chance > 0 && chance <= 0.5));
  });

  it('refuses a prompt that exceeds the window, instead of cutting it', async () => {
    const long = 'a1 '.repeat(9000);
    assert.equal((await model.chat([{ role: 'user', content: long }], options)).ending, 'too-long');
    assert.equal((await model.complete(long, options)).ending, 'too-long');
  });

  it('stops when we have enough, and answers again', async () => {
    const before = model.use.outputTokens;
    const onText = (text) => (text ? 'enough' : undefined);
    assert.equal((await model.chat(counting, { ...options, maxTokens: 500, onText })).ending, 'complete');
    assert.equal(model.use.outputTokens - before, 1);
    assert.equal((await model.chat(counting, options)).ending, 'cut-short');
  });
}
