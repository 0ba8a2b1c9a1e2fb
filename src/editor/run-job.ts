import { fork } from 'node:child_process';
import os from 'node:os';
import type { jobs } from '../worker/jobs.js';
import type { HostMessage, JobFront, Question, WorkerMessage } from '../worker/messages.js';
import { installedPath } from '../workspace/installation.js';
import { UserError } from '../workspace/user-error.js';

export type JobName = keyof typeof jobs;
type Job<Name extends JobName> = Awaited<ReturnType<(typeof jobs)[Name]>>;
export type JobInput<Name extends JobName> = Parameters<Job<Name>>[0];
export type JobOutput<Name extends JobName> = Awaited<ReturnType<Job<Name>>>;

const questions: Question[] = ['chooseTargets', 'confirm'];
/** Time for a cancelled job to end its tests and remove its sandbox, before it is killed. */
const cancelGraceMs = 15_000;
/** Room for the stack of a crash. */
const keptErrorCharacters = 4000;

/** Runs one job in a process of its own, so that nothing heavy is loaded into the extension host. */
export function runJob<Name extends JobName>(
  job: Name,
  input: JobInput<Name>,
  front: Partial<JobFront> = {},
): Promise<JobOutput<Name>> {
  const worker = fork(installedPath('dist', 'worker.js'), {
    serialization: 'advanced',
    cwd: os.tmpdir(),
    // The host's own flags, such as its inspector port, are not the worker's.
    execArgv: [],
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  const send = (message: HostMessage): void => void worker.send(message, () => undefined);
  let stderr = '';
  worker.stderr?.on('data', (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(-keptErrorCharacters)));

  let killTimer: NodeJS.Timeout | undefined;
  send({ kind: 'start', job, input, answers: questions.filter((question) => front[question]) });
  whenAborted(front.stopSearch, () => send({ kind: 'stop-search' }));
  whenAborted(front.cancel, () => {
    if (!worker.connected) return;
    send({ kind: 'cancel' });
    killTimer = setTimeout(() => worker.kill('SIGKILL'), cancelGraceMs);
  });

  return new Promise((resolve, reject) => {
    worker.on('message', (message: WorkerMessage) => {
      if (message.kind === 'event') front.report?.(message.event);
      else if (message.kind === 'done') resolve(message.value as JobOutput<Name>);
      else if (message.kind === 'refused') reject(new UserError(message.message, message.code, message.remedies));
      else if (message.kind === 'fault') reject(Object.assign(new Error(message.message), { stack: message.stack }));
      else {
        front[message.question]?.(message.about as never).then(
          (value) => send({ kind: 'answer', id: message.id, value }),
          (error: unknown) => {
            send({ kind: 'cancel' });
            reject(error);
          },
        );
      }
    });
    worker.on('error', reject);
    worker.on('close', (code, signal) => {
      clearTimeout(killTimer);
      reject(new Error(`The worker process ended early (${signal ?? `exit code ${code}`}).`, { cause: stderr }));
    });
  });
}

function whenAborted(signal: AbortSignal | undefined, listener: () => void): void {
  if (signal?.aborted) listener();
  else signal?.addEventListener('abort', listener, { once: true });
}
