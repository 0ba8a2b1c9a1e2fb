import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { readText } from '../../runners/folder.js';
import { namesIn } from '../../workspace/folders.js';
import { realPathOf } from '../../workspace/paths.js';
import { runProcess } from '../../workspace/process.js';

/** PowerShell can take seconds to start, and a run is better off without a table than waiting for ever. */
const tableTimeoutMs = 10_000;
/** In /proc/net: a TCP socket that listens, and a UDP socket with no peer. */
const waitingStates = { tcp: '0A', tcp6: '0A', udp: '07', udp6: '07' };
/** A container is given its host's sockets here, and its own /proc/net does not list them. */
const socketFolders = ['/run', '/run/postgresql', '/run/mysqld', '/run/redis', '/run/docker'];

/** The ports on which this machine's services wait. Nothing is connected to. */
export async function listeningPorts(): Promise<string[]> {
  const ports = process.platform === 'linux' ? portsInProc() : portsInNetstat(await systemTable(['netstat', '-an']));
  return [...new Set(ports)];
}

/** Reads the tables of macOS (`*.5432`) and of Windows (`0.0.0.0:5432`). The state's word depends on the language. */
export function portsInNetstat(table: string): string[] {
  const withNoPeer = /^\s*(?:tcp|udp)\w*\s+(?:\d+\s+\d+\s+)?\S+[.:](\d+)\s+(?:\*[.:]\*|0\.0\.0\.0:0|\[::\]:0)/gim;
  return [...table.matchAll(withNoPeer)].map(([, port = '']) => port);
}

/** The real paths of Linux's sockets. A read-only mount does not keep a program from connecting to one. */
export function listeningSockets(): string[] {
  const names = [...readText('/proc/net/unix').matchAll(/^(?:\S+ +){7}([^@\n].*)$/gm)].map(([, name = '']) => name);
  const bound = [...new Set(names.filter((name) => name !== 'Path'))];
  // A name is listed as its server gave it, which may be relative to that server's folder.
  const serverFolders = (): string[] =>
    namesIn('/proc').flatMap((pid) => (/^\d+$/.test(pid) ? `/proc/${pid}/cwd` : []));
  const files = [
    ...bound.flatMap((name) => (path.isAbsolute(name) ? name : serverFolders().map((folder) => `${folder}/${name}`))),
    ...socketFolders.flatMap((folder) => namesIn(folder).map((name) => path.join(folder, name))),
  ];
  return [...new Set(files.filter(isSocket).map(realPathOf))];
}

export function isSocket(file: string): boolean {
  try {
    return fs.statSync(file, { throwIfNoEntry: false })?.isSocket() ?? false;
  } catch {
    // What we may not look at, the tests may not connect to.
    return false;
  }
}

function portsInProc(): string[] {
  return Object.entries(waitingStates).flatMap(([table, state]) => {
    const rows = readText(`/proc/net/${table}`).matchAll(/^ *\d+: \w+:(\w+) \S+ (\w+)/gm);
    return [...rows].filter((row) => row[2] === state).map(([, port = '']) => String(parseInt(port, 16)));
  });
}

/** All that one of the system's own listing programs prints, however long. */
export async function systemTable(command: string[]): Promise<string> {
  let table = '';
  const onOutput = (text: string): void => void (table += text);
  await runProcess({ command, onOutput, cwd: os.tmpdir(), env: process.env, timeoutMs: tableTimeoutMs });
  return table;
}
