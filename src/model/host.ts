import { isIPv4, isIPv6 } from 'node:net';
import { ModelFault } from './model.js';

const defaultPort = '11434';
const wildcards: Record<string, string> = { '0.0.0.0': '127.0.0.1', '[::]': '[::1]' };

/** The one address to use, if the user gave one. `OLLAMA_HOST=0.0.0.0` only says where Ollama is to listen. */
export function namedHost(setting?: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const host = resolveHost(setting, env);
  return unquoted(setting) || host !== resolveHost(undefined, {}) ? host : undefined;
}

/** A server's URL: from the setting, else from `OLLAMA_HOST`, else Ollama's default. It takes the forms that Ollama does. */
export function resolveHost(setting?: string, env: NodeJS.ProcessEnv = process.env): string {
  const given = unquoted(setting) || unquoted(env.OLLAMA_HOST) || '127.0.0.1';
  const hasScheme = given.includes('://');
  const address = isIPv6(given) ? `[${given}]` : given.replace(/(?<=^|^https?:\/\/)(?=:\d+(\/|$))/, '127.0.0.1');
  const text = hasScheme ? address : `http://${address}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // A URL parser reads a bare port number as an IPv4 address.
  if (!url || !['http:', 'https:'].includes(url.protocol) || /^[1-9]\d*$/.test(given)) {
    const source = unquoted(setting) ? 'The host' : 'OLLAMA_HOST';
    const shown = given.replace(/^(\w+:\/\/)?.*@/s, '$1');
    const password = shown === given ? '' : ', with any password percent-encoded';
    throw new ModelFault(
      [`${source} "${shown}" is not an address.`, `Write it like http://127.0.0.1:${defaultPort}${password}.`],
      'bad-host',
    );
  }
  const schemePort = url.protocol === 'https:' ? '443' : '80';
  const port = url.port || (hasScheme || /:80(\/|$)/.test(address) ? schemePort : defaultPort);
  const credentials = url.username ? `${url.username}:${url.password}@` : '';
  const hostname = wildcards[url.hostname] ?? url.hostname;
  // Servers show their address with OpenAI's prefix.
  return `${url.protocol}//${credentials}${hostname}:${port}${url.pathname.replace(/(\/v1)?\/*$/, '')}`;
}

/** Whether requests to `host` stay on this machine. */
export function isLoopback(host: string): boolean {
  const { hostname } = new URL(resolveHost(host));
  return ['localhost', '[::1]'].includes(hostname) || (isIPv4(hostname) && hostname.startsWith('127.'));
}

/** The host that got the code, where that is another machine. */
export function remoteHostOf({ host, calls }: { host?: string; calls: number }): string | undefined {
  return host && calls > 0 && !isLoopback(host) ? host : undefined;
}

/** Where a model ran, as the review says it. */
export function placeOf(host: string, server?: string): string {
  if (!isLoopback(host)) return `on ${host}: your code was sent there`;
  if (server === 'LM Studio') return 'in LM Studio on this machine, or on one that its LM Link joins';
  return server && server !== 'Ollama' ? `on this machine, in ${server} at ${host}` : 'on this machine';
}

/** A resolved host as messages and results show it. */
export function withoutCredentials(host: string): string {
  return host.replace(/\/\/[^/]*@/, '//');
}

function unquoted(value = ''): string {
  return value.trim().replace(/^(["'])(.*)\1$/, '$2');
}
