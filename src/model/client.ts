import http from 'node:http';
import https from 'node:https';
import { codeOf, messageOf } from '../workspace/user-error.js';
import { fieldsOf, textOf, type Fields } from './fields.js';
import { isLoopback, withoutCredentials } from './host.js';
import { ModelFault } from './model.js';
import { secureRoute } from './route.js';

/** The server's own refusal of a request. One that comes within a reply has the status 200. */
export class StatusError extends Error {
  constructor(
    message: string,
    readonly status: number,
    /** What the server calls this kind of error, if it says. */
    readonly type?: string,
  ) {
    super(message);
  }

  get wantsKey(): boolean {
    return this.status === 401 || this.status === 403;
  }
}

export interface ClientOptions {
  /** What messages call the server. */
  name: string;
  key?: string;
  /** Stands in for `key`, but only once the server has asked for one. */
  keyOnDemand?: string;
  proxy?: string;
}

/** Questions about models are answered at once, even while one generates, so this much silence means a fault. */
export const usualPatienceMs = 20_000;
/** Far above the description of any model, which is the longest line that a server sends. */
const maxLineLength = 8 * 1024 * 1024;
/** Of a server's error: how much is read, so that its JSON is whole, and how much is quoted. */
const readErrorLength = 8000;
const maxErrorLength = 500;
const unreachable = /^E(CONNREFUSED|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH|ADDRNOTAVAIL|TIMEDOUT)$/;
const untrusted = /^(UNABLE_TO_|(DEPTH_ZERO_)?SELF_SIGNED_CERT)/;
/** The lines of an event stream that carry nothing: pings, names of events, and its end. */
const filler = /^(:|event:|id:|retry:|data: ?\[DONE\]|$)/;

/**
 * Speaks JSON with one server. It goes through `node:http`, because Node's own fetch gives up after 300 s of silence,
 * and a slow model reading a long prompt is silent for longer.
 */
export class Client {
  /** Without any credentials, so it is fit to show. */
  readonly host: string;

  constructor(
    private readonly url: string,
    private options: ClientOptions,
  ) {
    this.host = withoutCredentials(url);
  }

  get name(): string {
    return this.options.name;
  }

  /** The whole answer, which has no fields unless it is JSON. Rejects with a `StatusError` or a `ModelFault`. */
  async ask(
    path: string,
    { body, signal, patienceMs = usualPatienceMs }: { body?: object; signal?: AbortSignal; patienceMs?: number },
  ): Promise<Fields> {
    const timeout = AbortSignal.timeout(patienceMs);
    try {
      const response = await this.send(path, body, signal ? AbortSignal.any([signal, timeout]) : timeout);
      return parse(await readSome(response, maxLineLength)) ?? {};
    } catch (error) {
      signal?.throwIfAborted();
      if (timeout.aborted) throw serverDown(this.host, `no answer in ${patienceMs / 1000} s`);
      throw error instanceof StatusError ? error : this.fault(error);
    }
  }

  /** The objects of an answer in JSON lines, or in server-sent events. */
  async *stream(path: string, body: object, signal: AbortSignal): AsyncIterable<Fields> {
    let stray = '';
    for await (const line of linesOf(await this.send(path, body, signal))) {
      if (filler.test(line)) continue;
      const json = line.replace(/^data:/, '');
      const fields = parse(json);
      if (fields?.error) throw this.refusal(json, 200);
      if (fields) yield fields;
      else stray += line;
      if (stray.length > readErrorLength) break;
    }
    if (stray) throw this.refusal(stray, 200);
  }

  /** Any fault of a request, in words for the user. */
  fault(error: unknown): ModelFault {
    if (error instanceof ModelFault) return error;
    const who = `${this.name} at ${this.host}`;
    const cause = codeOf(error) === 'ECONNRESET' ? 'it closed the connection' : messageOf(error).replace(/[.\s]+$/, '');
    if (error instanceof StatusError && error.wantsKey) {
      const hasTried = this.options.key !== undefined || this.url !== this.host;
      return new ModelFault(`${who} ${hasTried ? 'refused the key' : 'asks for a key'} (${cause}).`, 'ollama-failed', [
        { goal: 'To give its key', control: 'server-key' },
      ]);
    }
    const next = untrusted.test(codeOf(error) ?? '')
      ? 'Name the file of its certificate authority in NODE_EXTRA_CA_CERTS.'
      : 'Look at its log, then try again.';
    return new ModelFault([`${who} failed: ${cause}.`, next], 'ollama-failed');
  }

  private async send(path: string, body: object | undefined, signal: AbortSignal): Promise<http.IncomingMessage> {
    signal.throwIfAborted();
    const url = new URL(this.url + path);
    const { key, proxy } = this.options;
    // A password in the address takes the same header.
    const authorization = key && !url.username ? { authorization: `Bearer ${key}` } : {};
    const headers = { 'content-type': 'application/json', ...authorization };
    const options = { method: body ? 'POST' : 'GET', headers, signal };
    const route = url.protocol === 'https:' ? await secureRoute(url, proxy, signal) : undefined;
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      const request = (route ? https : http).request(url, { ...options, ...(route ?? { agent: false }) }, resolve);
      request.on('error', (error) => {
        const code = codeOf(error) ?? '';
        const cause = code === 'ECONNREFUSED' ? 'connection refused' : code;
        reject(unreachable.test(code) ? serverDown(this.host, cause) : error);
      });
      request.end(body && JSON.stringify(body));
    });
    const status = response.statusCode ?? 0;
    const { keyOnDemand } = this.options;
    if ((status === 401 || status === 403) && !key && keyOnDemand) {
      response.destroy();
      this.options = { ...this.options, key: keyOnDemand };
      return this.send(path, body, signal);
    }
    // Redirects stop here too: code goes to one host.
    if (status >= 300) throw this.refusal(await readSome(response, readErrorLength), status);
    return response.setEncoding('utf8');
  }

  private refusal(text: string, status: number): StatusError {
    const answer = parse(text) ?? {};
    const { message, type } = { ...answer, ...fieldsOf(answer.error) };
    const said = textOf(answer.error) ?? textOf(message) ?? `HTTP ${status} ${text.replace(/\s+/g, ' ')}`.trim();
    const shown = this.options.key ? said.replaceAll(this.options.key, '[masked key]') : said;
    return new StatusError(shown.slice(0, maxErrorLength), status, textOf(type));
  }
}

export function serverDown(host: string, cause: string): ModelFault {
  const next = isLoopback(host)
    ? howToStart
    : 'Check the address and its port, and that the server listens on the network.';
  return new ModelFault([`No model server is running at ${host} (${cause}).`, next], 'ollama-down');
}

export const howToStart =
  'Start yours, such as with "ollama serve", or install Ollama from https://ollama.com/download.';

async function* linesOf(response: AsyncIterable<string>): AsyncIterable<string> {
  let unended = '';
  for await (const text of response) {
    const [first = '', ...others] = text.split('\n');
    const lines = [unended + first, ...others];
    unended = lines.pop() ?? '';
    if (unended.length > maxLineLength) throw new Error('it sent a line without an end');
    for (const line of lines) yield line.trim();
  }
  yield unended.trim();
}

async function readSome(response: http.IncomingMessage, length: number): Promise<string> {
  let text = '';
  for await (const chunk of response.setEncoding('utf8')) {
    text += String(chunk);
    if (text.length > length) break;
  }
  return text;
}

/** Nothing for a proxy's page, or the words of another kind of server. */
function parse(text: string): Fields | undefined {
  try {
    return fieldsOf(JSON.parse(text));
  } catch {
    return undefined;
  }
}
