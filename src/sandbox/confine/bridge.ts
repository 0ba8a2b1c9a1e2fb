import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import { installedPath } from '../../workspace/installation.js';

/**
 * Brings single ports of this machine into a run's own loopback. Inside, runtime/sandbox/bridge.cjs listens on each
 * port. It passes an allowed one on to a socket of ours, and writes the use of any other in the guard's log.
 */
export class Bridge {
  private readonly servers = new Map<string, net.Server>();

  constructor(private readonly folder: string) {}

  /** The words to put before a command, inside the wall. */
  async prefix(allowed: readonly string[], watched: readonly string[], log: string): Promise<string[]> {
    if (allowed.length + watched.length === 0) return [];
    for (const port of allowed) if (!this.servers.has(port)) await this.serve(port);
    const sockets = Object.fromEntries(allowed.map((port) => [port, this.socketOf(port)]));
    const script = installedPath('runtime', 'sandbox', 'bridge.cjs');
    // The run's NODE_OPTIONS are for the tests, and the editor's binary is Node.js only when it is told so.
    const node = 'CLOSED_LOOP_NODE_OPTIONS=$NODE_OPTIONS NODE_OPTIONS= ELECTRON_RUN_AS_NODE=1 exec "$@"';
    return ['/bin/sh', '-c', node, 'sh', process.execPath, script, JSON.stringify({ sockets, watched, log })];
  }

  close(): void {
    for (const server of this.servers.values()) server.close();
  }

  private async serve(port: string): Promise<void> {
    const server = net.createServer({ allowHalfOpen: true }, (inner) => {
      const service = net.connect({ port: Number(port), host: 'localhost', allowHalfOpen: true });
      inner.on('error', () => service.destroy()).pipe(service);
      service.on('error', () => inner.destroy()).pipe(inner);
    });
    this.servers.set(port, server);
    await once(server.listen(this.socketOf(port)).unref(), 'listening');
  }

  private socketOf(port: string): string {
    return path.join(this.folder, `port-${port}`);
  }
}
