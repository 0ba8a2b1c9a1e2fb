import { codeOf, messageOf, UserError } from '../workspace/user-error.js';
import { withFlags } from './remedies.js';
import { jsonLine, tell } from './text.js';

/** The fields that each command's JSON always has, so that a script needs no second shape for errors. */
const emptyFields: Record<string, object> = {
  fix: {
    diagnosis: null,
    patch: '',
    patchEncoding: 'utf8',
    evidence: 'exit-code',
    suspects: [],
    attempts: [],
    notes: [],
    model: { calls: 0, promptTokens: 0, outputTokens: 0 },
  },
  diagnose: { diagnosis: null, notes: [] },
  verify: { tests: { passed: 0, failed: 0, skipped: 0 } },
  check: { closed: false, checks: [] },
  doctor: { ready: false, checks: [] },
};

/** Runs a command line to the end of the process: shows its fault, if any, and exits once all output is out. */
export async function runToExit(args: string[], run: () => Promise<number>): Promise<never> {
  let outputFault: Error | undefined;
  // A reader that has left, as `head` does or a closed terminal, is no fault.
  process.stdout.on('error', (error) => {
    if (!['EPIPE', 'EIO', 'EOF', 'ERR_STREAM_DESTROYED'].includes(codeOf(error) ?? '')) outputFault ??= error;
  });
  process.stderr.on('error', () => undefined);

  const exitCode = await run().catch((error: unknown) => showFault(error, args));
  await flushed(process.stdout);
  if (outputFault) tell(`closed-loop: The result could not be written (${outputFault.message}).`);
  await flushed(process.stderr);
  process.exit(outputFault ? 2 : exitCode);
}

function showFault(error: unknown, args: string[]): number {
  const expected = error instanceof UserError;
  const message = expected ? withFlags(error) : messageOf(error);
  const stack = !expected && error instanceof Error ? error.stack : undefined;
  tell(`closed-loop: ${stack ?? message}`);
  if (args.includes('--json')) {
    const fields = Object.entries(emptyFields).find(([name]) => name === args.find((arg) => !arg.startsWith('-')));
    const errorCode = expected ? error.code : undefined;
    process.stdout.write(jsonLine({ version: 1, outcome: 'error', message, errorCode, ...fields?.[1] }));
  }
  return 2;
}

/** Waits a turn more, as a stream tells its listeners of an error after it has called back. */
function flushed(stream: NodeJS.WriteStream): Promise<void> {
  return new Promise((resolve) => stream.write('', () => setImmediate(resolve)));
}
