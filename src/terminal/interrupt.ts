const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** npm and some shells pass one Ctrl-C on twice, so a second signal counts only after this long. */
const patienceMs = 3000;
/** After a skip, a Ctrl-C this soon is that same one again. */
const echoMs = 300;

let skip: AbortController | undefined;
let skippedAt = -Infinity;

/** Runs `work` with a signal that Ctrl-C, SIGTERM and SIGHUP abort, so that it can clean up before the process ends. */
export async function interruptible<T>(work: (cancel: AbortSignal) => Promise<T>): Promise<T> {
  const cancel = new AbortController();
  let firstAt: number | undefined;
  const onSignal = (signal: NodeJS.Signals): void => {
    if (signal === 'SIGINT' && performance.now() - skippedAt < echoMs) return;
    if (signal === 'SIGINT' && skip?.signal.aborted === false) {
      skippedAt = performance.now();
      return skip.abort();
    }
    firstAt ??= performance.now();
    if (performance.now() - firstAt > patienceMs) process.exit(1);
    cancel.abort();
  };
  for (const signal of signals) process.on(signal, onSignal);
  try {
    return await work(cancel.signal);
  } finally {
    if (!cancel.signal.aborted) for (const signal of signals) process.off(signal, onSignal);
  }
}

/** Within `interruptible`: a step that Ctrl-C ends by itself, so that the command goes on. */
export async function skippable<T>(step: (skip: AbortSignal) => Promise<T>): Promise<T> {
  skip = new AbortController();
  try {
    return await step(skip.signal);
  } finally {
    skip = undefined;
  }
}
