import path from 'node:path';
import type { TestRun } from '../../runners/test-run.js';
import { runProcess } from '../../workspace/process.js';
import type { Prepared } from '../prepare.js';

/** Go and Cargo fetch dependencies as they test. These commands do the same, and run none of the project's code. */
const downloaders = [
  { command: ['go', 'mod', 'download'], sign: /^go: (downloading |could not create module cache)/m },
  { command: ['cargo', 'fetch'], sign: /offline mode|--offline was specified|failed to (unpack|download)/ },
];
const downloadTimeoutMs = 600_000;

/** The command that gets what a confined build could not. */
export function downloaderFor(run: TestRun): string[] | undefined {
  const text = [run.output, ...run.loadErrors.map((error) => error.message)].join('\n');
  return downloaders.find(({ sign }) => sign.test(text))?.command;
}

/** The copy must be clean: only the user's own manifests may choose what is fetched. Gives the output of a failure. */
export async function download(
  { copy, baseEnv, environment }: Prepared,
  command: string[],
  cwd: string,
  signal?: AbortSignal,
): Promise<string | undefined> {
  copy.onNotice?.(`Fetching the project's dependencies with "${command.join(' ')}".`);
  const env = { ...baseEnv, GOWORK: environment().GOWORK };
  const result = await runProcess({
    command,
    cwd: path.join(copy.copyRoot, cwd),
    env,
    timeoutMs: downloadTimeoutMs,
    signal,
  });
  return result.exitCode === 0 ? undefined : result.output.trim().slice(-500);
}
