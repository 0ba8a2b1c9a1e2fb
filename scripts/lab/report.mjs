/** A fault of this machine's setup. Its message gives the next step, and is shown without a stack. */
export class SetupError extends Error {}

export function say(message) {
  console.error(`==> ${message}`);
}

export function formatSize(bytes) {
  return bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${Math.round(bytes / 1e6)} MB`;
}

/** Gives a function that shows a download's progress: redrawn in place on a terminal, a line each tenth in a pipe. */
export function showProgress(label) {
  const steps = process.stderr.isTTY ? 100 : 10;
  let shown = 0;
  return (doneBytes, totalBytes) => {
    const step = Math.floor((doneBytes / totalBytes) * steps);
    if (!(step > shown)) return;
    shown = step;
    const line = `    ${label}: ${(step * 100) / steps}% of ${formatSize(totalBytes)}`;
    process.stderr.write(process.stderr.isTTY ? `\r${line}\x1b[K${step === steps ? '\n' : ''}` : `${line}\n`);
  };
}

/** Runs a script's body, and exits with the code that it gives. */
export async function runScript(body) {
  // Node skips its exit handlers, which remove temp folders, when a signal ends it.
  for (const [signal, code] of Object.entries({ SIGHUP: 129, SIGINT: 130, SIGTERM: 143 })) {
    process.on(signal, () => process.exit(code));
  }
  try {
    process.exitCode = (await body()) ?? 0;
  } catch (error) {
    const isUsersFault = error instanceof SetupError || error.code?.startsWith?.('ERR_PARSE_ARGS');
    console.error(isUsersFault ? `\n${error.message}` : error);
    process.exit(2);
  }
}
