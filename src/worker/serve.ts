import { messageOf, UserError } from '../workspace/user-error.js';
import { jobs } from './jobs.js';
import type { HostMessage, JobFront, Question, WorkerMessage } from './messages.js';

/** How long a cancelled job has to remove its sandbox once nobody waits for it. */
const orphanGraceMs = 10_000;

/** Runs the one job that the host sends, and exits. */
export function serveJob(): void {
  // It made the editor's binary run this file. The user's tests must not inherit it, as they may start Electron.
  delete process.env.ELECTRON_RUN_AS_NODE;
  const cancel = new AbortController();
  const stopSearch = new AbortController();
  const waiting = new Map<number, (value: unknown) => void>();
  let started = false;

  function ask<T>(question: Question, about: unknown): Promise<T | undefined> {
    if (cancel.signal.aborted) return Promise.resolve(undefined);
    const id = waiting.size;
    send({ kind: 'question', id, question, about });
    return new Promise((resolve) => waiting.set(id, resolve as (value: unknown) => void));
  }

  function frontFor(answers: Question[]): JobFront {
    return {
      report: (event) => send({ kind: 'event', event }),
      cancel: cancel.signal,
      stopSearch: stopSearch.signal,
      chooseTargets: answers.includes('chooseTargets') ? (red) => ask('chooseTargets', red) : undefined,
      confirm: answers.includes('confirm') ? async (question) => (await ask('confirm', question)) === true : undefined,
    };
  }

  cancel.signal.addEventListener('abort', () => waiting.forEach((resolve) => resolve(undefined)));
  process.on('message', (message: HostMessage) => {
    if (message.kind === 'cancel') cancel.abort();
    else if (message.kind === 'stop-search') stopSearch.abort();
    else if (message.kind === 'answer') waiting.get(message.id)?.(message.value);
    else {
      started = true;
      void perform(message.job, message.input, frontFor(message.answers)).then((ending) =>
        send(ending, () => process.exit(0)),
      );
    }
  });
  for (const event of ['disconnect', 'SIGTERM', 'SIGINT', 'SIGHUP']) {
    process.on(event, () => {
      cancel.abort();
      setTimeout(() => process.exit(1), started ? orphanGraceMs : 0);
    });
  }
  // The host reads these pipes, so a write fails once it has gone. That must not cut the clean-up short.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => cancel.abort());
}

async function perform(name: string, input: unknown, front: JobFront): Promise<WorkerMessage> {
  try {
    const job = (await jobs[name as keyof typeof jobs]()) as (input: unknown, front: JobFront) => Promise<unknown>;
    return { kind: 'done', value: await job(input, front) };
  } catch (error) {
    if (error instanceof UserError)
      return { kind: 'refused', message: error.message, code: error.code, remedies: error.remedies };
    return { kind: 'fault', message: messageOf(error), stack: error instanceof Error ? error.stack : undefined };
  }
}

/** With a callback, a closed channel is no error. */
function send(message: WorkerMessage, then: () => void = () => undefined): void {
  process.send?.(message, then);
}
