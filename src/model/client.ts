import http from 'node:http';
import https from 'node:https';
import { Ollama } from 'ollama/browser';
import { codeOf, messageOf } from '../workspace/user-error.js';
import { isLoopback, withoutCredentials } from './host.js';
import { ModelFault } from './model.js';

/** The server's own refusal of a request. */
export class StatusError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** Far above the description of any model, which is the longest line that Ollama sends. */
const maxLineBytes = 8 * 1024 * 1024;
/** Of a server's error: how much is read, so that its JSON is whole, and how much is quoted. */
const readErrorLength = 8000;
const maxErrorLength = 500;
const unreachable = /^E(CONNREFUSED|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH|ADDRNOTAVAIL|TIMEDOUT)$/;

/**
 * A client whose requests all end with `signal`, also before the first byte. It goes through `node:http`, because
 * Node's own fetch gives up after 300 s of silence, and a slow model reading a long prompt is silent for longer.
 */
export function openClient(host: string, signal: AbortSignal): Ollama {
  const fetch: typeof globalThis.fetch = async (url, init = {}) => {
    const response = await send(host, String(url), init, signal);
    const status = response.statusCode ?? 0;
    // The client would print to stdout about an error that is not JSON. Redirects stop here too: code goes to one host.
    if (status >= 300) throw new StatusError(await errorText(response), status);
    // Node takes an iterable as a body, which the DOM's types do not know.
    return new Response(bodyOf(response) as unknown as BodyInit);
  };
  return new Ollama({ host, fetch });
}

/** Any fault of a request, in words for the user. */
export function serverFault(host: string, error: unknown): ModelFault {
  if (error instanceof ModelFault) return error;
  const cause = codeOf(error) === 'ECONNRESET' ? 'it closed the connection' : messageOf(error).replace(/[.\s]+$/, '');
  return new ModelFault(
    [`Ollama at ${withoutCredentials(host)} failed: ${cause}.`, 'Look at its log, then try again.'],
    'ollama-failed',
  );
}

export function serverDown(host: string, cause: string): ModelFault {
  const next = isLoopback(host)
    ? 'Start it with "ollama serve", or install it from https://ollama.com/download.'
    : 'Check the address and its port (11434 as a rule), and that Ollama there listens on the network.';
  return new ModelFault([`Ollama is not running at ${withoutCredentials(host)} (${cause}).`, next], 'ollama-down');
}

function send(host: string, url: string, init: RequestInit, signal: AbortSignal): Promise<http.IncomingMessage> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const headers = Object.fromEntries(new Headers(init.headers));
    const options = { method: init.method, headers, signal, agent: false };
    const request = (url.startsWith('https:') ? https : http).request(url, options, resolve);
    request.on('error', (error) => {
      const code = codeOf(error) ?? '';
      const cause = code === 'ECONNREFUSED' ? 'connection refused' : code;
      reject(unreachable.test(code) ? serverDown(host, cause) : error);
    });
    request.end(init.body ?? undefined);
  });
}

/** The client holds a line in memory until it ends, so a line that never does is a fault. */
async function* bodyOf(response: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let lineBytes = 0;
  for await (const chunk of response) {
    lineBytes = chunk.includes('\n') ? 0 : lineBytes + chunk.length;
    if (lineBytes > maxLineBytes) throw new Error('it sent a line without an end');
    yield chunk;
  }
}

async function errorText(response: http.IncomingMessage): Promise<string> {
  let text = '';
  for await (const chunk of response.setEncoding('utf8')) {
    text += String(chunk);
    if (text.length > readErrorLength) break;
  }
  try {
    const { error } = JSON.parse(text) as { error?: unknown };
    if (error) return (typeof error === 'string' ? error : JSON.stringify(error)).slice(0, maxErrorLength);
  } catch {
    // A proxy's page, or another kind of server.
  }
  return `HTTP ${response.statusCode} ${text.replace(/\s+/g, ' ').slice(0, maxErrorLength)}`.trim();
}
