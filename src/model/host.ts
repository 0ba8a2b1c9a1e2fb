import { isIPv4, isIPv6 } from 'node:net';
import { ModelFault } from './model.js';

const defaultPort = '11434';
const wildcards: Record<string, string> = { '0.0.0.0': '127.0.0.1', '[::]': '[::1]' };

/** Ollama's URL: from the setting, else from `OLLAMA_HOST`, else its default. The forms are those that Ollama takes. */
export function resolveHost(setting?: string, env: NodeJS.ProcessEnv = process.env): string {
  const given = unquoted(setting) || unquoted(env.OLLAMA_HOST) || '127.0.0.1';
  const hasScheme = given.includes('://');
  const address = isIPv6(given) ? `[${given}]` : given.replace(/^(?=:\d+$)/, '127.0.0.1');
  const text = hasScheme ? given : `http://${address}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // A URL parser reads a bare port number as an IPv4 address.
  if (!url || !['http:', 'https:'].includes(url.protocol) || /^\d+$/.test(given)) {
    const source = unquoted(setting) ? 'The Ollama host' : 'OLLAMA_HOST';
    throw new ModelFault(
      [`${source} "${given}" is not an address.`, `Write it like http://127.0.0.1:${defaultPort}.`],
      'bad-host',
    );
  }
  const schemePort = url.protocol === 'https:' ? '443' : '80';
  const port = url.port || (hasScheme || /:80(\/|$)/.test(address) ? schemePort : defaultPort);
  const credentials = url.username ? `${url.username}:${url.password}@` : '';
  const hostname = wildcards[url.hostname] ?? url.hostname;
  return `${url.protocol}//${credentials}${hostname}:${port}${url.pathname.replace(/\/+$/, '')}`;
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

/** A resolved host as messages and results show it. */
export function withoutCredentials(host: string): string {
  return host.replace(/\/\/[^/]*@/, '//');
}

function unquoted(value = ''): string {
  return value.trim().replace(/^(["'])(.*)\1$/, '$2');
}
