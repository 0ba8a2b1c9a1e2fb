import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import { pipeline } from 'node:stream';
import tls from 'node:tls';
import { MeteredModel } from '../../src/fix/propose/metered-model.js';
import { connectModel } from '../../src/model/connect.js';
import { usualPlaces } from '../../src/model/find.js';
import { placeOf } from '../../src/model/host.js';
import { proxyFor } from '../../src/model/route.js';
import { baseEnvironment } from '../../src/sandbox/environment.js';
import { checkModel } from '../../src/setup/model-checks.js';
import { modelChoices, pullModel } from '../../src/setup/models.js';
import { feeProject, feeTest, nodeTests, rightReply } from '../fix/fixture.js';
import { runCli } from '../support/cli.js';
import { makeFolder, makeRepository } from '../support/repository.js';
import { startScriptedOllama } from '../support/scripted-ollama.js';
import { startLmStudio, startScriptedLlama, startStranger, startVllm } from '../support/scripted-servers.js';

const question = [{ role: 'user' as const, content: 'Fix fee.' }];
const options = { maxTokens: 50, temperature: 0, seed: 7, signal: new AbortController().signal };
const front = { cancel: options.signal, report() {} };
const portOf = ({ host }) => new URL(host).port;
const sentTo = (server, route) => server.requests.filter((request) => request.path === route).map(({ body }) => body);

describe('model servers', () => {
  let running, environment;
  beforeEach(() => {
    [running, environment] = [[], process.env];
    const kept = Object.entries(environment).filter(([name]) => !/OLLAMA|_API_|_proxy/i.test(name));
    process.env = Object.fromEntries(kept);
  });
  afterEach(async () => {
    process.env = environment;
    for (const server of running) await server.close();
  });

  /** Starts it on one of the ports that are looked at. */
  async function start(starting) {
    const server = await starting;
    running.push(server);
    process.env.CLOSED_LOOP_PORTS = running.map(portOf).join(',');
    return server;
  }

  const kinds = [
    ['llama-server', startScriptedLlama, 'coder.gguf', 8192, 'repeat_penalty'],
    ['LM Studio', startLmStudio, 'maker/thinker', 16384, 'repeat_penalty'],
    ['vLLM', startVllm, 'maker/Coder-7B', 20000, 'repetition_penalty'],
  ];
  for (const [name, starter, modelName, window, penalty] of kinds) {
    describe(name, () => {
      it('is found unaided, and is known to the doctor and the picker', async () => {
        const { host } = await start(starter());
        const [server, model] = await checkModel({});
        assert.deepEqual([server.name, server.status, model.status], [name, 'pass', 'pass']);
        assert.ok(model.message.includes(`window of ${window.toLocaleString('en')}`), model.message);
        const { servers, canPull } = await modelChoices({}, front);
        assert.deepEqual([servers[0].host, servers[0].installed[0].name, canPull], [host, modelName, false]);
        await assert.rejects(pullModel({ name: 'm:1' }, front), { code: 'pull-failed', message: /Only Ollama/ });
      });

      it('chats without penalties, and counts as the server does', async () => {
        const server = await start(starter({ tokens: ['a', 'b'] }));
        const model = await connectModel({ host: `${server.host}/v1` });
        assert.deepEqual(await model.chat(question, options), { ending: 'complete', text: 'ab', forks: [] });
        assert.deepEqual(model.use, { calls: 1, promptTokens: 11, outputTokens: 2 });
        const [body] = sentTo(server, '/v1/chat/completions');
        assert.deepEqual([body[penalty], body.presence_penalty, body.frequency_penalty, body.seed], [1, 0, 0, 7]);
      });

      it('has room for reasoning, which is no part of the answer', async () => {
        await start(starter({ reasoning: Array(2500).fill('hm '), tokens: ['right'] }));
        const { ending, text } = await (await connectModel({})).chat(question, options);
        assert.deepEqual([ending, text], ['complete', 'right']);
      });

      it('names its models when another is asked for', async () => {
        await start(starter());
        await assert.rejects(connectModel({ model: 'absent' }), { code: 'model-missing', message: RegExp(modelName) });
      });

      it('takes a key from the editor or the environment, and never shows one', async () => {
        const { host } = await start(starter({ key: 'open-sesame' }));
        const refused = (message) => ({ message, remedies: [{ goal: 'To give its key', control: 'server-key' }] });
        await assert.rejects(connectModel({ host }), refused(/asks for a key/));
        await assert.rejects(
          connectModel({ host, access: { keys: { [host]: 'wrong-one' } } }),
          refused(/refused the key (?!.*wrong-one)/),
        );
        assert.equal((await connectModel({ access: { keys: { [host]: 'open-sesame' } } })).name, modelName);
        process.env.CLOSED_LOOP_API_KEY = 'open-sesame';
        assert.equal((await connectModel({ host })).name, modelName);
      });
    });
  }

  describe('filling a gap', () => {
    const fill = async () => (await connectModel({})).complete('x =', { ...options, suffix: '\nrest' });
    const fork = (before) => ({ before, token: ' other', chance: 0.25 });

    it("goes through llama-server's infill", async () => {
      const server = await start(startScriptedLlama({ tokens: [' a', ' b'] }));
      assert.deepEqual(await fill(), { ending: 'complete', text: ' a b', forks: [fork(''), fork(' a')] });
      const [{ input_prefix: prefix, input_suffix: suffix }] = sentTo(server, '/infill');
      assert.deepEqual([prefix, suffix], ['x =', '\nrest']);
    });

    it('keeps the whole text where a draft model leaves only the first token weighed', async () => {
      const first = {
        content: ' a',
        completion_probabilities: [{ token: ' a', top_logprobs: [{ token: ' other', logprob: Math.log(0.25) }] }],
      };
      const events = [first, { content: ' b', completion_probabilities: [{ token: ' b' }] }, { stop: true }];
      await start(startScriptedLlama({ routes: { '/infill': () => ({ events }) } }));
      assert.deepEqual(await fill(), { ending: 'complete', text: ' a b', forks: [fork('')] });
    });

    it('has alternatives from vLLM, and none from LM Studio', async () => {
      const vllm = await start(startVllm({ tokens: [' a', ' b'] }));
      assert.deepEqual(await fill(), { ending: 'complete', text: ' a b', forks: [fork(''), fork(' a')] });
      await vllm.close();
      await start(startLmStudio({ tokens: [' a', ' b'] }));
      assert.deepEqual(await fill(), { ending: 'complete', text: ' a b', forks: [] });
    });
  });

  describe('the window of LM Studio', () => {
    it('is that of the loaded instance, and a small one is warned of', async () => {
      const server = await start(startLmStudio());
      await (await connectModel({ model: 'small-1b' })).chat(question, options);
      assert.deepEqual(
        [sentTo(server, '/api/v1/models/load'), sentTo(server, '/v1/chat/completions')[0].model],
        [[], 'small-1b:2'],
      );
      const [, { status, message }] = await checkModel({ model: 'small-1b' });
      assert.deepEqual([status, /4,096/.test(message)], ['warn', true]);
    });

    it('is chosen when the model is loaded, once', async () => {
      const server = await start(startLmStudio());
      const model = await connectModel({});
      await model.preload(options.signal);
      await model.chat(question, options);
      assert.deepEqual(sentTo(server, '/api/v1/models/load'), [{ model: 'maker/thinker', context_length: 16384 }]);
    });

    const error = 'The number of tokens to keep is greater than the context length';
    const overflows = [
      { status: 400, json: { error } },
      { json: { error } },
      { events: [{ error: { message: error } }] },
      { events: [] },
    ];
    for (const answer of overflows) {
      it(`is known to overflow from ${JSON.stringify(answer).replace(error, '…')}`, async () => {
        await start(startLmStudio({ routes: { '/v1/completions': () => answer } }));
        const model = await connectModel({ model: 'small-1b' });
        assert.equal((await model.complete('word '.repeat(5000), options)).ending, 'too-long');
      });
    }
  });

  describe('finding one', () => {
    it("looks for each on its own usual port, and at no other program's routes", () => {
      const places = usualPlaces('').map(
        ({ url, kinds }) => `${url.replace('http://127.0.0.1:', '')} ${kinds.map(({ name }) => name)}`,
      );
      assert.deepEqual(places, [
        '11434 Ollama',
        '8080 llama-server',
        '9931 llama-server',
        '1234 LM Studio',
        '8000 vLLM',
      ]);
      assert.throws(() => usualPlaces('box:80'), { code: 'bad-host' });
    });

    it('takes the best model of all, or the server that has the named one', async () => {
      await start(startScriptedOllama({ models: ['tiny:1b'] }));
      await start(startVllm());
      assert.equal((await connectModel({})).server, 'vLLM');
      assert.equal((await connectModel({ model: 'tiny:1b' })).server, 'Ollama');
      assert.match((await checkModel({}))[0].message, /^vLLM answers .* Ollama is running too/);
    });

    it('passes over a server whose key it lacks', async () => {
      await start(startScriptedOllama({ models: ['tiny:1b'] }));
      await start(startScriptedLlama({ key: 'open-sesame' }));
      assert.equal((await connectModel({})).server, 'Ollama');
      process.env.LLAMA_API_KEY = 'open-sesame';
      assert.equal((await connectModel({})).server, 'llama-server');
    });

    it('waits for a llama-server that is loading', async () => {
      let looks = 0;
      const loading = { status: 503, json: { error: { message: 'Loading model', type: 'unavailable_error' } } };
      const ready = { json: { data: [{ id: 'late', owned_by: 'llamacpp' }] } };
      await start(startScriptedLlama({ routes: { '/v1/models': () => (looks++ ? ready : loading) } }));
      assert.equal((await connectModel({})).name, 'late');
    });

    it('does not take a llama-server for the Ollama whose list it copies', async () => {
      const routes = { '/api/tags': () => ({ json: { models: [{ name: 'coder.gguf' }], data: [] } }) };
      const { host } = await start(startScriptedLlama({ routes }));
      assert.equal((await connectModel({ host })).server, 'llama-server');
    });

    it('sends another program neither a key nor a body', async () => {
      process.env.CLOSED_LOOP_API_KEY = 'open-sesame';
      const locked = await start(startStranger({ status: 401, json: {} }));
      const site = await start(startStranger({ json: '<html>' }));
      await assert.rejects(connectModel({}), { code: 'ollama-down', message: RegExp(`${locked.host} asks for a key`) });
      assert.ok(site.requests.length > 0);
      assert.ok([...locked.requests, ...site.requests].every(({ body, authorization }) => !body && !authorization));
    });

    it("refuses a named server that only speaks OpenAI's format", async () => {
      const relay = await start(startStranger({ json: { data: [{ id: 'big', owned_by: 'system' }] } }));
      await assert.rejects(connectModel({ host: relay.host, model: 'big' }), /may pass it on to a cloud/);
      assert.ok(relay.requests.every(({ body }) => !body));
    });
  });

  describe('keys and proxies', () => {
    it('sends OLLAMA_API_KEY to an Ollama that asks for a key, and to no server that does not', async () => {
      process.env.OLLAMA_API_KEY = 'open-sesame';
      const locked = await start(startScriptedOllama({ key: 'open-sesame' }));
      const open = [await start(startScriptedOllama()), await start(startVllm())];
      for (const { host } of running) await (await connectModel({ host })).chat(question, options);
      assert.equal(locked.generating()[0].headers.authorization, 'Bearer open-sesame');
      assert.doesNotMatch(JSON.stringify(open.map(({ requests }) => requests)), /open-sesame/);
    });

    it("tries no other server's key on one that hides its kind", async () => {
      Object.assign(process.env, { OLLAMA_API_KEY: 'one', LLAMA_API_KEY: 'another' });
      const locked = await start(startStranger({ status: 401, json: {} }));
      await assert.rejects(connectModel({ host: locked.host }), /asks for a key/);
      assert.ok(locked.requests.every(({ authorization }) => !authorization));
    });

    it("keeps every key out of the tests' environment", () => {
      const names = ['CLOSED_LOOP_API_KEY', 'OLLAMA_API_KEY', 'LLAMA_API_KEY', 'VLLM_API_KEY', 'LM_API_TOKEN'];
      for (const name of names) process.env[name] = 'open-sesame';
      process.env.OLLAMA_HOST = 'https://me:open-sesame@box';
      assert.doesNotMatch(JSON.stringify(baseEnvironment({})), /open-sesame/);
    });

    it('uses a proxy for another machine, unless NO_PROXY lists it', () => {
      const via = (url, NO_PROXY = '', setting?) => proxyFor(new URL(url), setting, { HTTPS_PROXY: 'env', NO_PROXY });
      assert.deepEqual([via('https://gpu.test'), via('https://gpu.test', 'pu.test', 'editor')], ['env', 'editor']);
      for (const listed of ['*', 'a, gpu.test', '.test', '*.test', 'gpu.test:9'])
        assert.equal(via('https://gpu.test:9', listed), undefined);
      assert.equal(via('https://localhost'), undefined);
    });

    it('asks the proxy for a tunnel, and says when it gives none', async () => {
      const asked = [];
      const proxy = http.createServer().on('connect', ({ url, headers }, socket) => {
        asked.push(url, headers['proxy-authorization']);
        socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
      });
      running.push(proxy);
      await once(proxy.listen(0, '127.0.0.1'), 'listening');
      const access = { proxy: `http://me:p%40ss@127.0.0.1:${proxy.address().port}` };
      await assert.rejects(
        connectModel({ host: 'https://gpu.test', access }),
        /proxy gave no way to gpu.test \(HTTP 403/,
      );
      assert.deepEqual(asked, ['gpu.test:443', `Basic ${btoa('me:p@ss')}`]);
    });

    it("reaches a server through the proxy's tunnel, once its certificate is trusted", async () => {
      const [key, cert] = ['key.pem', 'cert.pem'].map((name) => path.join(makeFolder(), name));
      const making = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=gpu.test -addext subjectAltName=DNS:gpu.test';
      execFileSync('openssl', [...making.split(' '), '-keyout', key, '-out', cert], { stdio: 'pipe' });
      const join = (socket, port) => pipeline(socket, net.connect(port, '127.0.0.1'), socket, () => {});
      const ollama = await start(startScriptedOllama({ models: ['far-coder'] }));
      const secure = tls.createServer({ key: fs.readFileSync(key), cert: fs.readFileSync(cert) }, (socket) =>
        join(socket, portOf(ollama)),
      );
      const proxy = http.createServer().on('connect', (_request, socket) => {
        socket.write('HTTP/1.1 200 OK\r\n\r\n');
        join(socket, secure.address().port);
      });
      running.push(secure, proxy);
      for (const server of [secure, proxy]) await once(server.listen(0, '127.0.0.1'), 'listening');

      const HTTPS_PROXY = `http://127.0.0.1:${proxy.address().port}`;
      const doctor = (NODE_EXTRA_CA_CERTS?) =>
        runCli(['doctor', '--host', 'https://gpu.test'], {
          cwd: makeFolder(),
          env: { HTTPS_PROXY, NODE_EXTRA_CA_CERTS },
        });
      assert.match((await doctor()).stdout, /NODE_EXTRA_CA_CERTS/);
      assert.equal(ollama.requests.length, 0);
      assert.match((await doctor(cert)).stdout, /far-coder/);
    });
  });

  it('says where the code went', () => {
    assert.equal(placeOf('http://box:8000', 'vLLM'), 'on http://box:8000: your code was sent there');
    assert.match(placeOf('http://127.0.0.1:1234', 'LM Studio'), /LM Link/);
  });

  it('does not take the time to load a model for the time to read a prompt', async () => {
    const order = [];
    const preload = async () => void order.push('load');
    const chat = async (_, { onText }) => (order.push('chat'), onText('a'), { ending: 'complete', text: 'a' });
    const allowance = { maxCalls: 2, seed: 1, leftMs: 1000, signal: options.signal };
    const model = new MeteredModel({ preload, chat, use: { calls: 0 } }, allowance, () => {}, String);
    for (const prompt of ['a', 'b']) await model.chat(prompt, options);
    assert.deepEqual(order, ['load', 'chat', 'chat']);
  });

  it('fixes a test through a server that was found, with a key that the test cannot see', async () => {
    const server = await start(startScriptedLlama({ key: 'open-sesame', tokens: [rightReply] }));
    const blind = `test('has no key', () => assert.equal(process.env.LLAMA_API_KEY, undefined));`;
    const cwd = makeRepository({ ...feeProject, 'fee.test.js': nodeTests(feeTest, blind) });
    const env = { OLLAMA_HOST: undefined, LLAMA_API_KEY: 'open-sesame' };
    const { exitCode, stderr } = await runCli(['fix', '--proposers', 'rewrite', '--max-calls', '1'], { cwd, env });
    assert.equal(exitCode, 0, stderr);
    assert.ok(stderr.includes(`1 call to coder.gguf on this machine, in llama-server at ${server.host}`), stderr);
  });
});
