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
const longestTimerMs = 2 ** 31 - 1;
/** Time for the last output to arrive. A process that escaped could hold the pipe open for ever. */
const drainMs = 400;

/** Runs a command with no input. The command's own exit ends the run, and all that it started ends with it. */
export async function runProcess(options: ProcessOptions): Promise<ProcessResult> {
  const { signal } = options;
  const cancelled = { ending: 'cancelled', exitCode: null } as const;
  if (signal?.aborted) return { ...cancelled, output: '', durationMs: 0 };

  const started = performance.now();
  const tree = await startTree(options.command, options.cwd, options.env);
  if (tree.pid) options.onStart?.(tree.pid);
  const output = new BoundedOutput();
  for (const name of ['stdout', 'stderr'] as const) {
    tree[name].setEncoding('utf8').on('data', (text: string) => {
      output.add(text);
      options.onOutput?.(text, name);
    });
  }

  const over = new AbortController();
  const verdict = await new Promise<Pick<ProcessResult, 'ending' | 'exitCode'>>((resolve) => {
    const timeoutMs = Math.min(options.timeoutMs, longestTimerMs);
    const timer = setTimeout(() => resolve({ ending: 'timed-out', exitCode: null }), timeoutMs);
    over.signal.addEventListener('abort', () => clearTimeout(timer));
    signal?.addEventListener('abort', () => resolve(cancelled), { signal: over.signal });
    if (signal?.aborted) resolve(cancelled);
    void tree.exited.then((exitCode) => resolve({ ending: 'exited', exitCode }));
  });
  const durationMs = Math.round(performance.now() - started);
  over.abort();

  await tree.end();
  await Promise.all([drain(tree.stdout), drain(tree.stderr)]);
  return { ...verdict, output: output.text(), durationMs };
}

async function drain(stream: Readable): Promise<void> {
  if (!stream.closed) await Promise.race([once(stream, 'close'), delay(drainMs, undefined, { ref: false })]);
  stream.destroy();
}
