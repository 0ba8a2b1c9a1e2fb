import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';

/** Fails unless every one of the processes ends. One that only waits to be reaped has ended. */
export async function allEnded(ids: number[]) {
  assert.ok(ids.length > 0 && ids.every((id) => id > 0), `no process ids in ${ids}`);
  const living = () =>
    spawnSync('ps', ['-o', 'stat=,pid=', '-p', ids.join(',')], { encoding: 'utf8' })
      .stdout.split('\n')
      .filter((line) => /^\s*[^Z\s]/.test(line));
  for (let tries = 0; tries < 50 && living().length > 0; tries++) await delay(100);
  assert.deepEqual(living(), []);
}

/** The processes with exactly this command line. A confined one does not know the id that it has here. */
export function idsOf(command: string) {
  const lines = spawnSync('ps', ['-axo', 'pid=,args='], { encoding: 'utf8' }).stdout.split('\n');
  return lines.filter((line) => line.replace(/^\s*\d+ /, '') === command).map((line) => parseInt(line));
}
