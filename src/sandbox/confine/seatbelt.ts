import type { RunPolicy, Wall } from './policy.js';
import { listeningPorts } from './services.js';

export const seatbelt: Wall = {
  name: 'sandbox-exec',
  hasNamespaces: false,
  prefix: async (policy) => ['/usr/bin/sandbox-exec', '-p', profileFor(policy, await listeningPorts())],
};

/**
 * The last rule that matches decides. macOS has one loopback, so a test's own server works because only the ports that
 * were in use before the run are closed.
 */
export function profileFor({ access, hasNetwork, services }: RunPolicy, usedPorts: readonly string[]): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&')}"`;
  const files = access.map((one) => `(${one.isWritable ? 'allow' : 'deny'} file-write* (subpath ${quoted(one.path)}))`);
  const writable = access.filter((one) => one.isWritable).map((one) => one.path);
  const sockets = [...writable, ...services.filter((service) => service.startsWith('/'))];
  const network = [
    '(deny network-outbound)',
    '(allow network-outbound (remote ip "localhost:*"))',
    ...usedPorts
      .filter((port) => !services.includes(port))
      .map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
    ...sockets.map((socket) => `(allow network-outbound (remote unix-socket (subpath ${quoted(socket)})))`),
  ];
  return [
    '(version 1)',
    '(allow default)',
    '(deny appleevent-send)',
    '(deny signal)',
    '(allow signal (target same-sandbox))',
    '(deny file-write*)',
    '(allow file-write* (regex #"^/dev/(null|zero|tty.*|ptmx|fd/.*|std.*|dtracehelper)$"))',
    ...files,
    ...(hasNetwork ? [] : network),
  ].join('\n');
}
