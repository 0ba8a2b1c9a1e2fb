import assert from 'node:assert/strict';
import { connectModel } from '../../src/model/ollama.js';
import { listModels } from '../../src/model/installed.js';
import { labOllama } from '../support/lab.js';

describe('a real Ollama', function () {
  this.timeout(600_000);
  const options = { maxTokens: 3, temperature: 0, seed: 1, signal: new AbortController().signal };
  const counting = [{ role: 'user' as const, content: 'Count to fifty.' }];
  let lab, model;

  before(async () => {
    lab = await labOllama();
    model = await connectModel(lab);
    await model.preload(options.signal);
  });

  it('describes its model, and knows one that it lacks', async () => {
    assert.equal(model.contextTokens, 8192);
    assert.ok((await listModels(lab.host)).find(({ name }) => name === lab.model).sizeBytes > 1e9);
    await assert.rejects(connectModel({ ...lab, model: 'absent:1b' }), { code: 'model-missing' });
  });

  it('cuts a reply at the limit, and counts its tokens', async () => {
    const before = { ...model.use };
    assert.equal((await model.chat(counting, options)).ending, 'cut-short');
    assert.equal(model.use.outputTokens - before.outputTokens, 3);
    assert.ok(model.use.promptTokens > before.promptTokens);
  });

  it('completes a raw line, with its leading space', async () => {
    const reply = await model.complete('def add(a, b):\n   ', { ...options, maxTokens: 16, stop: ['\n'] });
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
    const reply = await model.chat(counting, { ...options, maxTokens: 500, onText: () => 'enough' });
    assert.equal(reply.ending, 'complete');
    assert.equal(model.use.outputTokens - before, 1);
    assert.equal((await model.chat(counting, options)).ending, 'cut-short');
  });
});
