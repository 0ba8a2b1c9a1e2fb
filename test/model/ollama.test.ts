import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectModel } from '../../src/model/connect.js';
import { startScriptedOllama, stoppedOllamaHost } from '../support/scripted-ollama.js';

const question = [{ role: 'user' as const, content: 'Fix fee.'.padEnd(400) }];
const options = { maxTokens: 50, temperature: 0, seed: 7, signal: new AbortController().signal };

let server;
const closeServer = () => server?.close();

async function connect(script, model?) {
  server = await startScriptedOllama(script);
  return connectModel({ host: server.host, model });
}

describe('connecting to a model', () => {
  afterEach(closeServer);

  it('says how to start an Ollama that is not running', async () => {
    await assert.rejects(connectModel({ host: await stoppedOllamaHost() }), {
      code: 'ollama-down',
      message: /ollama serve/,
    });
  });

  it('says what to pull when there is no model', async () => {
    await assert.rejects(connect({ models: [] }), { code: 'no-models', message: /ollama pull qwen2.5-coder/ });
  });

  it('says how to pull a missing model', async () => {
    await assert.rejects(connect({}, 'absent:1b'), { code: 'model-missing', message: /ollama pull absent:1b/ });
  });

  for (const name of ['big:cloud', 'big:120b-cloud', 'Big:CLOUD']) {
    it(`refuses ${name} before any request`, async () => {
      await assert.rejects(connect({ models: [name] }, name), { code: 'cloud-model' });
      assert.deepEqual(server.requests, []);
    });
  }

  it('refuses a local name for a remote model without asking about it', async () => {
    const models = [{ name: 'mine:latest', remoteHost: 'https://example.com' }];
    await assert.rejects(connect({ models }, 'mine'), { code: 'cloud-model' });
    assert.ok(server.requests.every(({ path }) => path === '/api/tags'));
  });

  it('refuses a model that only its description shows to be remote', async () => {
    const routes = { '/api/show': (response) => response.end('{"remote_host":"https://example.com"}') };
    await assert.rejects(connect({ routes }, 'scripted'), { code: 'cloud-model' });
  });

  it('refuses an embedding model', async () => {
    const models = [{ name: 'embed:latest', capabilities: ['embedding'] }];
    await assert.rejects(connect({ models }, 'embed'), { code: 'model-unfit' });
  });

  it('picks a local coding model when none is named', async () => {
    const models = [
      'coder:cloud',
      { name: 'code-embed:1', capabilities: ['embedding'] },
      { name: 'general:1b', size: 2e8 },
      { name: 'some-coder:1b', size: 1e8 },
    ];
    assert.equal((await connect({ models })).name, 'some-coder:1b');
    assert.ok(!server.requests.some(({ body }) => body.model === 'coder:cloud'));
  });

  it('works with a server that cannot describe its models', async () => {
    const routes = { '/api/show': (response) => response.writeHead(404).end('404 page not found') };
    const model = await connect({ routes, chat: 'yes' });
    assert.deepEqual(await model.chat(question, options), { ending: 'complete', text: 'yes', forks: [] });
  });

  it('tells another kind of server from Ollama', async () => {
    const routes = { '/api/tags': (response) => response.end('<html></html>') };
    await assert.rejects(connect({ routes }), /does not answer as Ollama, llama-server/);
  });

  it('sends the credentials of a host and never shows them', async () => {
    server = await startScriptedOllama();
    const model = await connectModel({ host: server.host.replace('//', '//me:secret@') });
    assert.equal(model.host, server.host);
    assert.equal(server.requests[0].headers.authorization, `Basic ${btoa('me:secret')}`);
  });
});

describe('a request', () => {
  afterEach(closeServer);

  for (const [contextLength, asked] of [
    [262144, 8192],
    [2048, 2048],
  ]) {
    it(`always asks for a window of ${asked} from a model with ${contextLength}`, async () => {
      const model = await connect({ models: [{ name: 'm:1', contextLength }] });
      await model.preload(options.signal);
      await model.chat(question, options);
      await model.complete('x =', options);
      const sent = server.requests.filter(({ path }) => /chat|generate/.test(path));
      assert.deepEqual(
        sent.map(({ body }) => [body.options.num_ctx, body.truncate, body.shift, body.think, body.stream]),
        Array(3).fill([asked, false, undefined, false, true]),
      );
      assert.equal(model.contextTokens, asked);
      assert.equal(model.use.calls, 2);
    });
  }

  it('sets the sampling, and leaves the stops of the model alone', async () => {
    await (await connect({})).chat(question, { ...options, stop: [] });
    const expected = { num_ctx: 8192, num_predict: 50, temperature: 0, seed: 7, repeat_penalty: 1 };
    assert.deepEqual(server.generating()[0].body.options, { ...expected, presence_penalty: 0, frequency_penalty: 0 });
  });

  for (const [loadedWindow, asked] of [
    [32768, 32768],
    [4096, 8192],
  ]) {
    it(`asks for a window of ${asked} from a model that is loaded with ${loadedWindow}`, async () => {
      await (await connect({ models: [{ name: 'm:1', loadedWindow }] })).chat(question, options);
      assert.equal(server.generating()[0].body.options.num_ctx, asked);
    });
  }

  it("takes the window of the model's own Modelfile", async () => {
    const routes = {
      '/api/show': (response) => response.end(JSON.stringify({ parameters: 'top_k 9\nnum_ctx   65536' })),
    };
    assert.equal((await connect({ routes })).contextTokens, 65536);
  });

  for (const architecture of ['gptoss', 'gpt-oss']) {
    it(`gives ${architecture} the lowest effort, and the rest of the window`, async () => {
      await (await connect({ models: [{ name: 'm:1', architecture }] })).chat(question, options);
      const { think, options: sent } = server.generating()[0].body;
      assert.equal(think, 'low');
      assert.ok(sent.num_predict > 15_000 && sent.num_predict < sent.num_ctx - 100);
    });
  }

  it('completes raw text, with its leading space, up to the stop', async () => {
    const model = await connect({ generate: ' return "<think>"\nmore' });
    const reply = await model.complete('def f():\n   ', { ...options, stop: ['\n'], suffix: '\nrest' });
    assert.deepEqual(reply, { ending: 'complete', text: ' return "<think>"', forks: [] });
    const { body } = server.generating()[0];
    assert.deepEqual([body.raw, body.suffix, body.options.stop], [true, undefined, ['\n']]);
  });

  it('sends a suffix through the template of a model that can insert', async () => {
    const model = await connect({ models: [{ name: 'm:1', capabilities: ['completion', 'insert'] }] });
    await model.complete('a', { ...options, suffix: 'c' });
    await model.complete('a', { ...options, suffix: '' });
    const forms = server.generating().map(({ body }) => `${body.raw} ${body.suffix}`);
    assert.deepEqual(forms, ['undefined c', 'true undefined']);
  });
});

describe('a model that can think', () => {
  afterEach(closeServer);
  const models = [{ name: 'm:1', capabilities: ['completion', 'thinking'] }];
  const limits = () => server.generating().map(({ body }) => (body.options.num_predict > 2500 ? 'roomy' : 'asked'));
  const upToLimit = (chunks) => (body) =>
    chunks.length > body.options.num_predict
      ? { chunks: chunks.slice(0, body.options.num_predict), end: 'length' }
      : { chunks };
  const untagged = [...Array(2500).fill('hm\n'), '</think>\n', 'right'];

  it('gets room once it is cut short in its reasoning, and from then on at once', async () => {
    const model = await connect({ models, chat: upToLimit(untagged) });
    for (let call = 0; call < 2; call++) assert.equal((await model.chat(question, options)).text, 'right');
    assert.deepEqual(limits(), ['asked', 'roomy', 'roomy']);
    assert.equal(model.use.calls, 2);
  });

  it('is not stopped at a draft within its reasoning', async () => {
    const model = await connect({ models, chat: { chunks: ['draft\n', '</think>\n', 'right', ' and prose'] } });
    const onText = (text) => (/draft|right/.test(text) ? 'enough' : undefined);
    assert.equal((await model.chat(question, { ...options, onText })).text, 'right');
  });

  it('is held to the limit once it has answered without reasoning', async () => {
    const model = await connect({ models, chat: ['right', { chunks: ['a'], end: 'length' }] });
    await model.chat(question, options);
    assert.equal((await model.chat(question, options)).ending, 'cut-short');
    assert.deepEqual(limits(), ['asked', 'asked']);
  });

  it('is known by its reasoning where the server does not say so', async () => {
    const model = await connect({ chat: upToLimit(['<think>\n', ...untagged]) });
    assert.equal((await model.chat(question, options)).text, 'right');
  });
});

describe('a reply', () => {
  afterEach(closeServer);

  const endings = [
    ['cut-short', { chunks: ['a'], end: 'length' }],
    ['broken', { chunks: ['a'], end: 'broken' }],
    ['too-long', { status: 400, error: 'the input length exceeds the context length' }],
    ['cut-short', { chunks: ['a'], end: 'endless' }],
  ];
  for (const [ending, chat] of endings) {
    it(`is ${ending} after ${JSON.stringify(chat)}`, async () => {
      assert.equal((await (await connect({ chat })).chat(question, options)).ending, ending);
      await server.generating()[0].closed;
    });
  }

  const faults = [
    ['ollama-failed', /invalid options/, { status: 400, error: 'invalid options' }],
    ['model-missing', /ollama pull/, { status: 404, error: "model 'scripted' not found" }],
  ];
  for (const [code, message, chat] of faults) {
    it(`is the fault ${code} after ${JSON.stringify(chat)}`, async () => {
      await assert.rejects((await connect({ chat })).chat(question, options), { code, message });
      assert.equal(server.generating().length, 1);
    });
  }

  const passing = [
    { status: 503, error: 'server busy' },
    { chunks: ['part'], error: 'error parsing tool call' },
    { chunks: ['part'], end: 'reset' },
  ];
  for (const fault of passing) {
    it(`is asked for again, as the same call, after ${JSON.stringify(fault)}`, async () => {
      const model = await connect({ chat: [fault, 'whole'] });
      assert.deepEqual(await model.chat(question, options), { ending: 'complete', text: 'whole', forks: [] });
      assert.deepEqual(
        server.generating().map(({ body }) => body.options.seed),
        [7, 8],
      );
      assert.equal(model.use.calls, 1);
    });
  }

  it('is given up after three faults in a row', async () => {
    const message = /Ollama at .* failed: it closed the connection/;
    await assert.rejects((await connect({ chat: passing })).chat(question, options), {
      code: 'ollama-failed',
      message,
    });
    assert.equal(server.generating().length, 3);
  });

  it('follows no redirect', async () => {
    const routes = { '/api/chat': (response) => response.writeHead(307, { location: '/elsewhere' }).end() };
    await assert.rejects((await connect({ routes })).chat(question, options), /HTTP 307/);
    assert.ok(!server.requests.some(({ path }) => path === '/elsewhere'));
  });

  it('does not hold a line that never ends', async () => {
    const routes = { '/api/chat': (response) => response.write('x'.repeat(9 * 1024 * 1024)) };
    await assert.rejects((await connect({ routes })).chat(question, options), /line without an end/);
  });

  it('never shows reasoning, wherever the chunks end', async () => {
    const model = await connect({ chat: { chunks: [...'<think>wrong</think>\nright'] } });
    const shown = new Set();
    const reply = await model.chat(question, { ...options, onText: (text) => void shown.add(text) });
    assert.equal(reply.text, 'right');
    assert.deepEqual([...shown], ['', 'r', 'ri', 'rig', 'righ', 'right']);
  });

  it('is counted, and its connection closed, when we have enough', async () => {
    const model = await connect({ chat: ['one two three', { chunks: ['a', 'b'], end: 'hang' }] });
    await model.chat(question, options);
    assert.deepEqual(model.use, { calls: 1, promptTokens: 100, outputTokens: 3 });
    const reply = await model.chat(question, { ...options, onText: (text) => (text === 'ab' ? 'enough' : undefined) });
    assert.deepEqual(reply, { ending: 'complete', text: 'ab', forks: [] });
    assert.deepEqual(model.use, { calls: 2, promptTokens: 200, outputTokens: 5 });
    await server.generating()[1].closed;
  });

  for (const chunks of [[], ['a']]) {
    it(`is aborted, and its connection closed, after ${chunks.length} chunks`, async () => {
      const model = await connect({ chat: { chunks, end: 'hang' } });
      const cancel = new AbortController();
      const reply = model.chat(question, { ...options, signal: cancel.signal });
      while (server.generating().length === 0) await sleep(10);
      await sleep(20);
      cancel.abort();
      assert.equal((await reply).ending, 'aborted');
      await server.generating()[0].closed;
    });
  }
});
