import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { installedPath } from '../../workspace/installation.js';

/**
 * Brings single ports of this machine into a run's own loopback. Inside, runtime/sandbox/bridge.cjs listens on each
 * port. It passes an allowed one on to a socket of ours, and writes the use of any other in the guard's log.
 */
export class Bridge {
  private readonly servers = new Map<string, net.Server>();
  /** A socket's path holds 107 bytes, which a temp folder can pass. So both ends name it through its open folder. */
  private descriptor: number | undefined;

  constructor(private readonly folder: string) {}

  /** The words to put before a command, inside the wall. */
  async prefix(allowed: readonly string[], watched: readonly string[], log: string): Promise<string[]> {
    if (allowed.length + watched.length === 0) return [];
    for (const port of allowed) if (!this.servers.has(port)) await this.serve(port);
    const settings = JSON.stringify({ folder: this.folder, allowed, watched, log });
    const script = installedPath('runtime', 'sandbox', 'bridge.cjs');
    // The run's NODE_OPTIONS are for the tests, and the editor's binary is Node.js only when it is told so.
    const node = 'CLOSED_LOOP_NODE_OPTIONS=$NODE_OPTIONS NODE_OPTIONS= ELECTRON_RUN_AS_NODE=1 exec "$@"';
    return ['/bin/sh', '-c', node, 'sh', process.execPath, script, settings];
  }

  close(): void {
    for (const server of this.servers.values()) server.close();
    if (this.descriptor !== undefined) fs.closeSync(this.descriptor);
  }

  private async serve(port: string): Promise<void> {
    const server = net.createServer({ allowHalfOpen: true }, (inner) => {
      const service = net.connect({ port: Number(port), host: 'localhost', allowHalfOpen: true });
      inner.on('error', () => service.destroy()).pipe(service);
      service.on('error', () => inner.destroy()).pipe(inner);
    });
    this.servers.set(port, server);
    this.descriptor ??= fs.openSync(this.folder, 'r');
    await once(server.listen(`/proc/${process.pid}/fd/${this.descriptor}/port-${port}`).unref(), 'listening');
  }
}
