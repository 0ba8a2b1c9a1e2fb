import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { isIP, type Socket } from 'node:net';
import tls from 'node:tls';
import { messageOf } from '../workspace/user-error.js';
import { isLoopback } from './host.js';
import { ModelFault } from './model.js';

/** Node gives the system's certificates from 22.15. */
const { getCACertificates } = tls as { getCACertificates?(store: 'default' | 'system'): string[] };

/**
 * How a request reaches an https server: trusting what the system trusts, and through a proxy's tunnel where one is
 * set. Plain http never goes through a proxy, which could read the code.
 */
export async function secureRoute(
  url: URL,
  setting: string | undefined,
  signal: AbortSignal,
): Promise<https.RequestOptions> {
  const ca = getCACertificates && [...getCACertificates('default'), ...getCACertificates('system')];
  const proxy = proxyFor(url, setting);
  if (!proxy) return { ca, agent: false };
  const socket = await tunnel(proxy, url, signal);
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const servername = isIP(host) ? undefined : host;
  return { defaultPort: 443, createConnection: () => tls.connect({ socket, host, servername, ca }) };
}

export function proxyFor(url: URL, setting?: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const exceptions = (env.no_proxy || env.NO_PROXY || '').toLowerCase().split(/[\s,]+/);
  const isExcepted = exceptions.some((entry) => {
    const ending = entry.replace(/^\*?\.?/, '.');
    return entry === '*' || [url.hostname, url.host].some((name) => `.${name}`.endsWith(ending));
  });
  return isExcepted || isLoopback(url.origin) ? undefined : setting || env.https_proxy || env.HTTPS_PROXY || undefined;
}

async function tunnel(proxy: string, { hostname, port }: URL, signal: AbortSignal): Promise<Socket> {
  try {
    const { protocol, origin, username, password } = new URL(proxy.includes('://') ? proxy : `http://${proxy}`);
    const path = `${hostname}:${port || 443}`;
    const credentials = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
    const headers = { host: path, ...(username && { 'proxy-authorization': `Basic ${credentials}` }) };
    const options = { method: 'CONNECT', path, headers, signal, agent: false };
    const request = (protocol === 'https:' ? https : http).request(origin, options).end();
    const [{ statusCode }, socket] = (await once(request, 'connect')) as [http.IncomingMessage, Socket];
    if (statusCode === 200) return socket;
    socket.destroy();
    throw new Error(`HTTP ${statusCode}`);
  } catch (error) {
    signal.throwIfAborted();
    throw new ModelFault(
      [
        `The proxy gave no way to ${hostname} (${messageOf(error)}).`,
        'Check the proxy, or list that host in NO_PROXY.',
      ],
      'ollama-failed',
    );
  }
}
