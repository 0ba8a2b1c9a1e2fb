import assert from 'node:assert/strict';
import { listModels } from '../../src/model/installed.js';
import { formatSize, pullModel, suggestModel } from '../../src/setup/models.js';
import { startScriptedOllama, stoppedOllamaHost } from '../support/scripted-ollama.js';

describe('choosing a model', () => {
  let server;
  afterEach(() => server?.close());
  const front = { cancel: new AbortController().signal, report: () => undefined };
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
    const models = await listModels(server.host);
    assert.deepEqual(
      models.map(({ name, sizeBytes }) => `${name} ${formatSize(sizeBytes)}`),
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
    assert.equal((await listModels(server.host))[0].name, 'm:1');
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
