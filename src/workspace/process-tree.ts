import { spawn, type ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';

/** A command and every process that it starts. */
export interface ProcessTree {
  child: ChildProcess;
  end(): Promise<void>;
}

export const startTree = process.platform === 'win32' ? startOnWindows : startOnPosix;

// A daemon leaves the process group but keeps its environment, so a variable of this run's own finds it.
const listMarked =
  process.platform === 'linux'
    ? 'grep -lsF "$mark=1" /proc/[0-9]*/environ | cut -d/ -f3'
    : `ps -axEww -o pid=,command= | grep "[ ]$mark=1" | awk '{print $1}'`;

// The watcher waits on a pipe from us. The system closes it however we die, so the tree never outlives us.
const watched = `mark=$1; shift
( (
  trap '' HUP INT TERM
  read -r _ <&3
  for _ in 1 2 3 4 5; do
    marked=$(${listMarked})
    [ -n "$marked" ] || break
    kill -KILL $marked
  done
  kill -KILL 0
) >/dev/null 2>&1 & )
export "$mark=1"
exec "$@" 3<&-`;

/** Time for the watcher's few rounds. If a test has stopped it, every run pays this before we end the group ourselves. */
const watcherPatienceMs = 400;

async function startOnPosix(command: string | string[], cwd: string, env: NodeJS.ProcessEnv): Promise<ProcessTree> {
  const mark = `CLOSED_LOOP_RUN_${randomBytes(8).toString('hex')}`;
  const argv = typeof command === 'string' ? ['/bin/sh', '-c', command] : command;
  const child = spawn('/bin/sh', ['-c', watched, 'sh', mark, ...argv], {
    cwd,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  await once(child, 'spawn');
  const lifeline = child.stdio[3] as Duplex;
  const watcherGone = new Promise((resolve) => lifeline.on('error', resolve).on('close', resolve).resume());

  return {
    child,
    async end() {
      lifeline.end();
      await Promise.race([watcherGone, delay(watcherPatienceMs, undefined, { ref: false })]);
      try {
        if (child.pid) process.kill(-child.pid, 'SIGKILL');
      } catch {
        // The watcher has ended the group, as it does unless a test killed it first.
      }
      lifeline.destroy();
    },
  };
}

async function startOnWindows(command: string | string[], cwd: string, env: NodeJS.ProcessEnv): Promise<ProcessTree> {
  // execa finds and quotes the `.cmd` launchers that Node refuses to start.
  const { execa } = await import('execa');
  const shell = typeof command === 'string';
  const [program = '', ...args] = shell ? [command] : command;
  const child = execa(program, args, {
    cwd,
    env,
    shell,
    extendEnv: false,
    stdin: 'ignore',
    buffer: false,
    reject: false,
  });
  return {
    child: child as ChildProcess,
    async end() {
      if (child.exitCode === null) await execa('taskkill', ['/pid', `${child.pid}`, '/t', '/f'], { reject: false });
    },
  };
}
