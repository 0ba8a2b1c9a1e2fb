import assert from 'node:assert/strict';
import { rankModels } from '../../src/model/choice.js';
import { modelChoices, pullModel, suggestModel } from '../../src/setup/models.js';
import { startScriptedOllama, stoppedOllamaHost } from '../support/scripted-ollama.js';

describe('choosing a model', () => {
  let server;
  afterEach(() => server?.close());
  const front = { cancel: new AbortController().signal, report: () => undefined };
  const listed = async () => (await modelChoices({ host: server.host }, front)).servers[0].installed;
  const installed = (sizes) => Object.entries(sizes).map(([name, gb]) => ({ name, sizeBytes: gb * 1e9 }));

  it('lists only local models that write text, best first, with their sizes', async () => {
    server = await startScriptedOllama({
      models: [
        { name: 'general:1', size: 3e8 },
        { name: 'a-coder:1', size: 2e8 },
        { name: 'embed:1', capabilities: ['embedding'] },
        { name: 'alias:1', remoteHost: 'https://example.com' },
        'big:cloud',
      ],
    });
    const models = await listed();
    assert.deepEqual(
      models.map(({ name, size }) => `${name} ${size}`),
      ['a-coder:1 200 MB', 'general:1 300 MB'],
    );
  });

  it('suggests a download that suits the memory', () => {
    const general = installed({ 'general:8b': 4, 'text-encoder:1': 1 });
    assert.deepEqual(suggestModel(general, 16e9), { name: 'qwen2.5-coder:7b', sizeBytes: 4.7e9, installed: false });
    assert.equal(suggestModel(general, 8e9).name, 'qwen2.5-coder:1.5b');
  });

  it('puts first the largest installed coding model that fits and takes instructions', () => {
    const models = installed({ 'a-coder:1b': 1, 'a-coder:7b': 4, 'a-coder:9b-base': 6, 'a-coder:32b': 20 });
    assert.deepEqual(suggestModel(models, 16e9), { name: 'a-coder:7b', sizeBytes: 4e9, installed: true });
    assert.equal(suggestModel(models, 64e9).name, 'a-coder:32b');
    assert.equal(suggestModel(installed({ 'a-coder:32b': 20 }), 16e9).installed, false);
  });

  const machines = [
    [64, { 'qwen2.5-coder:1.5b-base': 1, 'gemma4:26b': 18, 'qwen3.5:27b': 17, 'gpt-oss:20b': 14 }, 'qwen3.5:27b'],
    [64, { 'starcoder2:3b': 1.7, 'gpt-oss:20b': 14 }, 'gpt-oss:20b'],
    [64, { 'starcoder2:15b': 9, 'llama3.2:3b': 2 }, 'llama3.2:3b'],
    [64, { 'qwen2.5-coder:1.5b': 1, 'llama3.3:70b': 43 }, 'llama3.3:70b'],
    [16, { 'qwen3-coder:30b': 19, 'gpt-oss:20b': 14, 'llama3.2:1b': 1.3 }, 'gpt-oss:20b'],
    [16, { 'qwen3-coder:30b': 19, 'gpt-oss:20b': 14, 'qwen2.5-coder:7b': 4.7 }, 'qwen2.5-coder:7b'],
    [64, { 'codellama:34b': 19, 'qwen3-coder:30b': 19 }, 'qwen3-coder:30b'],
    [64, { 'qwen2.5-coder:32b': 20, 'qwen2.5-coder:7b': 4.7, 'qwen3-coder:30b': 19 }, 'qwen3-coder:30b'],
    [32, { 'deepseek-r1-distill-qwen-7b': 4.7, 'gemma-7b-it': 5, 'qwen2.5-coder:7b': 4.7 }, 'qwen2.5-coder:7b'],
    [32, { 'llava:13b': 8, 'qwen3.5:9b': 6.6 }, 'qwen3.5:9b'],
    [Infinity, { 'llama3.1:405b': 243, 'gpt-oss:20b': 14 }, 'gpt-oss:20b'],
  ];
  for (const [gb, sizes, best] of machines) {
    it(`takes ${best} with ${gb} GB, of ${Object.keys(sizes).join(', ')}`, () => {
      assert.equal(rankModels(installed(sizes), gb * 1e9)[0].name, best);
    });
  }

  it('takes a loaded model to fit, as on a GPU or through a tunnel', () => {
    const [small, large] = installed({ 'qwen2.5-coder:7b': 4.7, 'qwen3-coder:30b': 19 });
    assert.equal(rankModels([small, { ...large, isLoaded: true }], 8e9)[0].name, large.name);
  });

  it('never suggests a base model', () => {
    const base = { 'qwen2.5-coder:1.5b-base': 1 };
    assert.equal(suggestModel(installed(base), 64e9).installed, false);
    assert.equal(suggestModel(installed({ ...base, 'gemma4:26b': 18 }), 64e9).name, 'gemma4:26b');
  });

  it('sums the progress of a pull over its layers', async () => {
    server = await startScriptedOllama({
      models: [],
      pull: [
        { status: 'pulling manifest' },
        { status: 'pulling a', digest: 'a', total: 100 },
        { status: 'pulling a', digest: 'a', total: 100, completed: 100 },
        { status: 'pulling b', digest: 'b', total: 10, completed: 4 },
        { status: 'pulling b', digest: 'b', total: 10 },
        { status: 'success' },
      ],
    });
    const seen = [];
    const report = ({ message, fraction }) => seen.push(fraction ?? message);
    await pullModel({ host: server.host, name: 'm:1' }, { ...front, report });
    assert.deepEqual(seen, ['pulling manifest', 0, 1, 104 / 110, 104 / 110, 104 / 110]);
    assert.equal((await listed())[0].name, 'm:1');
  });

  it('refuses a pulled model that cannot write fixes', async () => {
    const models = [
      { name: 'embed:1', capabilities: ['embedding'] },
      { name: 'alias:1', remoteHost: 'https://example.com' },
    ];
    server = await startScriptedOllama({ models });
    await assert.rejects(pullModel({ host: server.host, name: 'embed:1' }, front), { code: 'model-unfit' });
    await assert.rejects(pullModel({ host: server.host, name: 'alias:1' }, front), { code: 'cloud-model' });
  });

  it('closes the connection when a pull is cancelled', async () => {
    server = await startScriptedOllama({ routes: { '/api/pull': (response) => response.write('{"status":"a"}\n') } });
    const cancel = new AbortController();
    const pull = pullModel({ host: server.host, name: 'm:1' }, { cancel: cancel.signal, report: () => cancel.abort() });
    await assert.rejects(pull, { name: 'AbortError' });
    await server.requests[0].closed;
  });

  it('says why a pull failed', async () => {
    server = await startScriptedOllama({ pull: [{ error: 'pull model manifest: file does not exist' }] });
    await assert.rejects(pullModel({ host: server.host, name: 'm:1' }, front), {
      code: 'pull-failed',
      message: /does not exist/,
    });
    await assert.rejects(pullModel({ host: server.host, name: 'm:cloud' }, front), { code: 'cloud-model' });
    await assert.rejects(pullModel({ host: await stoppedOllamaHost(), name: 'm:1' }, front), { code: 'ollama-down' });
  });
});
