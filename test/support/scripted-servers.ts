import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';

/** A status and JSON, or the events of a stream. */
type Answer = { status?: number; json: unknown } | { events: object[] };
type Route = (body) => Answer;

export interface ServerScript {
  /** The tokens of each reply. */
  tokens?: string[];
  /** Tokens that come before them, in the field for reasoning. */
  reasoning?: string[];
  key?: string;
  /** By path, in place of the server's own. */
  routes?: Record<string, Route>;
}

/** As LM Studio 0.4 documents itself. */
export function startLmStudio(script: ServerScript = {}) {
  const llm = { type: 'llm', format: 'gguf', max_context_length: 131072, loaded_instances: [] };
  const instance = { id: 'small-1b:2', config: { context_length: 4096 } };
  const thinking = { reasoning: { allowed_options: ['off', 'on'], default: 'on' } };
  const models = [
    { ...llm, key: 'small-1b', size_bytes: 6e8, params_string: '1B', loaded_instances: [instance] },
    { ...llm, key: 'maker/thinker', size_bytes: 9e8, params_string: '26B-A4B', capabilities: thinking },
    { type: 'embedding', key: 'vectors', size_bytes: 2e8, loaded_instances: [] },
  ];
  const routes = {
    '/api/v1/models': () => ({ json: { models } }),
    '/api/v1/models/load': ({ model }) => ({ json: { type: 'llm', instance_id: `${model}:1`, status: 'loaded' } }),
    '/v1/models': () => ({ json: { data: models.map(({ key }) => ({ id: key, owned_by: 'organization_owner' })) } }),
    '/v1/chat/completions': chat(script, 'reasoning_content'),
    '/v1/completions': completion(script, () => null),
  };
  return serve(script, routes, { json: { error: 'Unexpected endpoint or method.' } }, /^/);
}

/** As vLLM documents itself, with a parser for reasoning. */
export function startVllm(script: ServerScript = {}) {
  const weigh = (token) => ({ tokens: [token], top_logprobs: [{ [token]: -0.3, ' other': Math.log(0.25) }] });
  const routes = {
    '/v1/models': () => ({ json: { data: [{ id: 'maker/Coder-7B', owned_by: 'vllm', max_model_len: 20000 }] } }),
    '/v1/chat/completions': chat(script, 'reasoning'),
    '/v1/completions': (body) =>
      body.suffix
        ? { status: 400, json: { error: { message: 'suffix is not currently supported', code: 400 } } }
        : completion(script, weigh)(body),
  };
  return serve(script, routes, { status: 404, json: { detail: 'Not Found' } }, /^\/v1/);
}

/** For what test/real-model cannot show with its model: filling in, loading, and a draft model. */
export function startScriptedLlama(script: ServerScript = {}) {
  const weighed = (token) => [{ token, top_logprobs: [{ token: ' other', logprob: Math.log(0.25) }] }];
  const generate = () => ({
    events: [
      ...(script.tokens ?? []).map((content) => ({ content, completion_probabilities: weighed(content) })),
      { content: '', stop: true, stop_type: 'eos' },
    ],
  });
  const routes = {
    '/v1/models': () => ({ json: { data: [{ id: 'coder.gguf', owned_by: 'llamacpp', meta: { n_params: 3e9 } }] } }),
    '/props': () => ({ json: { default_generation_settings: { n_ctx: 8192 }, build_info: 'b1' } }),
    '/v1/chat/completions': chat(script, 'reasoning_content'),
    '/completion': generate,
    '/infill': generate,
  };
  return serve(script, routes, { status: 404, json: { error: { message: 'File Not Found' } } }, /^(?!\/v1\/models)/);
}

/** Any other program. */
export function startStranger(answer: Answer) {
  return serve({}, {}, answer, /^/);
}

function chat({ tokens = [], reasoning = [] }: ServerScript, field: string): Route {
  const deltas = [...reasoning.map((token) => ({ [field]: token })), ...tokens.map((content) => ({ content }))];
  return (body) =>
    streamOf(
      deltas.map((delta) => ({ delta })),
      body,
    );
}

function completion({ tokens = [] }: ServerScript, weigh): Route {
  return (body) =>
    streamOf(
      tokens.map((text) => ({ text, logprobs: body.logprobs ? weigh(text) : null })),
      body,
    );
}

function streamOf(choices: object[], { max_tokens: limit = 16, stream_options: options }) {
  const sent = choices.slice(0, limit);
  const last = { finish_reason: sent.length < choices.length ? 'length' : 'stop' };
  const usage = { choices: [], usage: { prompt_tokens: 11, completion_tokens: sent.length } };
  return {
    events: [...[...sent, last].map((choice) => ({ choices: [choice] })), ...(options?.include_usage ? [usage] : [])],
  };
}

async function serve({ key, routes }: ServerScript, own: Record<string, Route>, unknown: Answer, guarded: RegExp) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    const [path, body] = [request.url!.split('?')[0], text ? JSON.parse(text) : undefined];
    const { authorization } = request.headers;
    requests.push({ path, body, authorization });
    const isRefused = key && guarded.test(path) && authorization !== `Bearer ${key}`;
    const refusal = { status: 401, json: { error: `Unauthorized: ${authorization}` } };
    const answer = isRefused ? refusal : ((routes?.[path] ?? own[path])?.(body) ?? unknown);
    if ('json' in answer) return response.writeHead(answer.status ?? 200).end(JSON.stringify(answer.json, null, 2));
    const events = answer.events.map((event) => `data: ${JSON.stringify(event)}\r\n\r\n`);
    response.end(`: ping\n\n${events.join('')}data: [DONE]\n\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    host: `http://127.0.0.1:${port}`,
    requests,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
