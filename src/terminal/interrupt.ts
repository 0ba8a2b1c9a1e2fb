const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** npm and some shells pass one Ctrl-C on twice, so a second signal counts only after this long. */
const patienceMs = 3000;

/** Runs `work` with a signal that Ctrl-C, SIGTERM and SIGHUP abort, so that it can clean up before the process ends. */
export async function interruptible<T>(work: (cancel: AbortSignal) => Promise<T>): Promise<T> {
  const cancel = new AbortController();
  let firstAt: number | undefined;
  const onSignal = (): void => {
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
