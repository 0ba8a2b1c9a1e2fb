import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export interface RequestBody {
  model?: string;
  messages?: { role: string; content: string }[];
  prompt?: string;
  options?: Record<string, unknown>;
  [field: string]: unknown;
}

export interface RecordedRequest {
  path: string;
  body: RequestBody;
  headers: http.IncomingHttpHeaders;
  /** Settles when the answer has ended or the client has hung up. */
  closed: Promise<unknown>;
}

/** A string is a whole reply, streamed a word at a time. */
export type ScriptedReply =
  | string
  | {
      chunks?: string[];
      /** By chunk, the other tokens that the model weighed, with their chances. */
      weighed?: Record<string, number>[];
      /** Before the first byte. */
      delayMs?: number;
      /** What follows the chunks: a last chunk with that reason, none, silence, a reset, or the chunks for ever. */
      end?: 'stop' | 'length' | 'broken' | 'hang' | 'reset' | 'endless';
      /** Sent after the chunks or, with a `status`, instead of them. */
      error?: string;
      status?: number;
    };

/** The last reply of a list repeats. `index` counts the requests to that endpoint, preloads aside. */
export type Script =
  ScriptedReply | ScriptedReply[] | ((body: RequestBody, index: number) => ScriptedReply | Promise<ScriptedReply>);

export interface ScriptedModel {
  name: string;
  size?: number;
  capabilities?: string[];
  architecture?: string;
  contextLength?: number;
  remoteHost?: string;
  onGpu?: boolean;
  /** The window that it is loaded with. */
  loadedWindow?: number;
}

export interface ScriptedOllamaOptions {
  chat?: Script;
  generate?: Script;
  models?: (string | ScriptedModel)[];
  /** The lines of a pull, sent `pullStepMs` apart. A `success` line installs the model. */
  pull?: object[];
  pullStepMs?: number;
  /** Answers a path in place of the script. */
  routes?: Record<string, (response: http.ServerResponse) => void>;
  /** As behind a proxy that asks for it. */
  key?: string;
}

/** An Ollama on a free loopback port, which says what the script says and records what it was asked. */
export async function startScriptedOllama(options: ScriptedOllamaOptions = {}) {
  const models = (options.models ?? ['scripted:latest']).map((model) =>
    typeof model === 'string' ? { name: model } : model,
  );
  const requests: RecordedRequest[] = [];
  const generating = () => requests.filter(({ body }) => body.prompt || body.messages?.length);

  async function answer({ path, body, headers }: RecordedRequest, response: http.ServerResponse) {
    if (options.key && headers.authorization !== `Bearer ${options.key}`) return response.writeHead(401).end();
    if (options.routes?.[path]) return options.routes[path](response);
    if (path === '/api/version') return sendJson(response, 200, { version: '0.24.0' });
    if (path === '/api/tags') return sendJson(response, 200, { models: models.map(listing) });
    if (path === '/api/ps')
      return sendJson(response, 200, { models: models.filter((one) => one.onGpu || one.loadedWindow).map(loaded) });
    if (path === '/api/pull') return pull(response, options, () => models.push({ name: String(body.model) }));
    const model = models.find(({ name }) => name === body.model || name === `${body.model}:latest`);
    if (!model) return sendJson(response, 404, { error: `model '${body.model}' not found` });
    if (path === '/api/show') return sendJson(response, 200, description(model));
    if (!body.prompt && !body.messages?.length) return sendJson(response, 200, { done: true, done_reason: 'load' });

    const script = (path === '/api/chat' ? options.chat : options.generate) ?? '';
    const index = generating().filter((request) => request.path === path).length - 1;
    const replies = typeof script === 'function' ? [await script(body, index)] : [script].flat();
    return stream(response, path, body, replies[Math.min(index, replies.length - 1)]!);
  }

  const server = http.createServer(async (request, response) => {
    const closed = new Promise((resolve) => response.on('close', resolve));
    const text = Buffer.concat(await request.toArray().catch(() => [])).toString();
    const recorded = { path: request.url!, body: text ? JSON.parse(text) : {}, headers: request.headers, closed };
    requests.push(recorded);
    await answer(recorded, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    host: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    /** The requests that asked for text. */
    generating,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

export type ScriptedOllama = Awaited<ReturnType<typeof startScriptedOllama>>;

/** The address of an Ollama that has just stopped. */
export async function stoppedOllamaHost() {
  const server = await startScriptedOllama();
  await server.close();
  return server.host;
}

async function stream(response: http.ServerResponse, path: string, body: RequestBody, scripted: ScriptedReply) {
  const reply = typeof scripted === 'string' ? { chunks: scripted.match(/\s*\S+|\s+/g) ?? [] } : scripted;
  const { chunks = [], end = 'stop' } = reply;
  if (reply.delayMs) await sleep(reply.delayMs, undefined, { ref: false });
  if (reply.status) return sendJson(response, reply.status, { error: reply.error });

  const line = (text: string, rest: object) =>
    JSON.stringify({
      ...(path === '/api/chat' ? { message: { role: 'assistant', content: text } } : { response: text }),
      ...rest,
    }) + '\n';
  response.setHeader('content-type', 'application/x-ndjson');
  do {
    chunks.forEach((token, index) => {
      const top_logprobs = Object.entries(reply.weighed?.[index] ?? {}).map(([token, chance]) => ({
        token,
        logprob: Math.log(chance),
      }));
      response.write(line(token, { done: false, logprobs: body.logprobs && [{ token, logprob: 0, top_logprobs }] }));
    });
    await sleep(1);
  } while (end === 'endless' && !response.destroyed);

  const promptLength = (body.prompt ?? body.messages!.map(({ content }) => content).join('')).length;
  const counts = { prompt_eval_count: Math.ceil(promptLength / 4), eval_count: chunks.length };
  if (reply.error) response.end(JSON.stringify({ error: reply.error }) + '\n');
  else if (end === 'reset') response.destroy();
  else if (end === 'broken') response.end();
  else if (end === 'stop' || end === 'length') response.end(line('', { done: true, done_reason: end, ...counts }));
}

async function pull(response: http.ServerResponse, options: ScriptedOllamaOptions, install: () => void) {
  for (const line of options.pull ?? [{ status: 'success' }]) {
    if (response.destroyed) return;
    if ('status' in line && line.status === 'success') install();
    response.write(JSON.stringify(line) + '\n');
    await sleep(options.pullStepMs ?? 0);
  }
  response.end();
}

function listing({ name, size = 1e9, remoteHost }: ScriptedModel) {
  return { name, model: name, size, remote_host: remoteHost, details: { parameter_size: '1B' } };
}

function loaded({ name, size = 1e9, onGpu, loadedWindow }: ScriptedModel) {
  return { name, size, size_vram: onGpu ? size : 0, context_length: loadedWindow };
}

function description({ capabilities = ['completion'], architecture = 'llama', ...model }: ScriptedModel) {
  return {
    capabilities,
    remote_host: model.remoteHost,
    model_info: {
      'general.architecture': architecture,
      [`${architecture}.context_length`]: model.contextLength ?? 32768,
    },
  };
}

function sendJson(response: http.ServerResponse, status: number, body: object) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}
