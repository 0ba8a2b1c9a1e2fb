import { once } from 'node:events';
import net from 'node:net';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { setEnv } from '../sandbox/fixtures.js';
import { makeFolder, writeFiles } from '../support/repository.js';

/** A stand-in for the user's database: a port and a socket on this machine, which answer "12" and count their callers. */
export async function startService() {
  const service = { port: 0, socket: path.join(makeFolder(), 'db.sock'), callers: 0, close };
  const answer = (client: net.Socket) => {
    service.callers++;
    client.on('error', () => undefined).resume();
    client.end('HTTP/1.0 200 OK\r\n\r\n12');
  };
  const servers = [net.createServer(answer).listen(0, '127.0.0.1'), net.createServer(answer).listen(service.socket)];
  await Promise.all(servers.map((server) => once(server.unref(), 'listening')));
  service.port = (servers[0].address() as net.AddressInfo).port;
  function close() {
    for (const server of servers) server.close();
  }
  return service;
}

let toolchains: NodeJS.ProcessEnv | undefined;

/** Makes a scratch folder the user's home, under `isolateSandboxes`. The toolchains stay where they are. */
export function useScratchHome(files: Record<string, string> = {}) {
  toolchains ??= JSON.parse(execFileSync('go', ['env', '-json', 'GOCACHE', 'GOPATH', 'GOENV'], { encoding: 'utf8' }));
  const home = makeFolder();
  writeFiles(home, files);
  setEnv({ ...toolchains, HOME: home });
  return home;
}
