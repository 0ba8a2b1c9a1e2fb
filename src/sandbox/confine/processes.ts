import path from 'node:path';
import { readText } from '../../runners/folder.js';
import type { Processes } from '../../runners/stall.js';
import { systemTable } from './services.js';
import { familyOf } from './usage.js';

/** The process `pid`, and all that it has started. */
export function processesOf(pid: number): Processes {
  const strangers = new Set<string>();
  return {
    bytes: async () => (await familyOf(pid, strangers)).reduce((sum, { bytes }) => sum + bytes, 0),

    async quit(program) {
      if (process.platform === 'win32') return false;
      for (const member of await familyOf(pid, strangers)) {
        if (path.basename(await programOf(member.pid)) === program) return process.kill(member.pid, 'SIGQUIT');
      }
      return false;
    },
  };
}

async function programOf(pid: number): Promise<string> {
  if (process.platform === 'linux') return readText(`/proc/${pid}/cmdline`).split('\0', 1).join();
  return (await systemTable(['ps', '-o', 'comm=', '-p', String(pid)])).trim();
}
