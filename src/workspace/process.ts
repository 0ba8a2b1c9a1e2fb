import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { BoundedOutput } from './process-output.js';
import { startTree } from './process-tree.js';

export interface ProcessOptions {
  /** A string is for the shell. An array is a program and its arguments, which no shell reads as syntax. */
  command: string | string[];
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal?: AbortSignal;
  onStart?(pid: number): void;
  /** Sees all of the output, however long. */
  onOutput?(text: string, stream: 'stdout' | 'stderr'): void;
}

export interface ProcessResult {
  ending: 'exited' | 'timed-out' | 'cancelled';
  /** Null when a signal ended the command, ours or another's. */
  exitCode: number | null;
  /** Both streams as they arrived. The middle of a long output is left out. */
  output: string;
  durationMs: number;
}

/** Node fires a longer timer at once. */
export const longestTimerMs = 2 ** 31 - 1;
/** Time for the last output to arrive. A process that escaped could hold the pipe open for ever. */
const drainMs = 400;

/** Runs a command with no input. The command's own exit ends the run, and all that it started ends with it. */
export async function runProcess(options: ProcessOptions): Promise<ProcessResult> {
  const { signal } = options;
  if (signal?.aborted) return { ending: 'cancelled', exitCode: null, output: '', durationMs: 0 };

  const started = performance.now();
  const tree = await startTree(options.command, options.cwd, options.env);
  const { child } = tree;
  if (child.pid) options.onStart?.(child.pid);
  const output = new BoundedOutput();
  for (const name of ['stdout', 'stderr'] as const) {
    child[name]?.setEncoding('utf8').on('data', (text: string) => {
      output.add(text);
      options.onOutput?.(text, name);
    });
  }

  const timeout = AbortSignal.timeout(Math.ceil(Math.max(0, Math.min(options.timeoutMs, longestTimerMs))));
  // A command that cannot start counts as exited, with no code.
  await once(child, 'exit', { signal: signal ? AbortSignal.any([signal, timeout]) : timeout }).catch(() => undefined);
  const uncancelled = timeout.aborted ? 'timed-out' : 'exited';
  const ending = signal?.aborted ? 'cancelled' : uncancelled;
  const exitCode = ending === 'exited' && child.pid ? child.exitCode : null;
  const durationMs = Math.round(performance.now() - started);

  await tree.end();
  await Promise.all([drain(child.stdout), drain(child.stderr)]);
  return { ending, exitCode, output: output.text(), durationMs };
}

async function drain(stream: Readable | null): Promise<void> {
  if (stream?.closed === false) await Promise.race([once(stream, 'close'), delay(drainMs, undefined, { ref: false })]);
  stream?.destroy();
}
