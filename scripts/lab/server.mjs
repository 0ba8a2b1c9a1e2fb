import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from './report.mjs';

const startLimitMs = 120_000;

/** Starts a server that cannot outlive this process, and waits until `readyUrl` answers. */
export async function startServer({ name, command, env, logFile, readyUrl }) {
  const log = fs.openSync(logFile, 'w');
  const tether = spawn(process.execPath, [path.join(import.meta.dirname, 'tether.mjs'), ...command], {
    env,
    detached: true,
    windowsHide: true,
    stdio: ['pipe', log, log],
  });
  fs.closeSync(log);
  const exit = once(tether, 'exit');
  const ended = async () => {
    tether.ref();
    await exit;
  };
  const stop = () => {
    tether.stdin.destroy();
    return ended();
  };

  const deadline = Date.now() + startLimitMs;
  while (!(await answers(readyUrl))) {
    if (tether.exitCode !== null || Date.now() > deadline) {
      await stop();
      throw new SetupError(`${name} did not start. Its log ends:\n${fs.readFileSync(logFile, 'utf8').slice(-2000)}`);
    }
    await sleep(150);
  }
  tether.unref();
  tether.stdin.unref();
  return { stop, ended };
}

export async function answers(url) {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(5000) });
    await response.arrayBuffer();
    return response.ok;
  } catch {
    return false;
  }
}

export async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
