import { titleOf } from '../runners/test-run.js';
import { limits } from '../sandbox/limits.js';
import { patchTooLarge, verify, type VerifyResult } from '../sandbox/verify.js';
import { firstOf } from '../workspace/wording.js';
import { withFront, type TestFlags } from './front.js';
import { readFileOrStdin } from './input.js';
import { withFlags } from './remedies.js';
import { inertLine, jsonLine, painter, tell } from './text.js';

const exitCodes = { green: 0, unproven: 1, red: 1, 'timed-out': 1, error: 2 };
/** About two screens in all: enough to see why the tests fail, without scrolling the verdict away. */
const shown = { failures: 20, outputLines: 60, lineLength: 500 };

export async function verifyCommand(patchPath: string | undefined, flags: TestFlags): Promise<number> {
  const patch = patchPath === undefined ? undefined : await readPatch(patchPath);
  const request = { folder: process.cwd(), patch, testCommand: flags.testCommand, testTimeoutMs: flags.testTimeout };
  return withFront({ ...flags, readsStdin: patchPath === '-' }, async (front) => {
    const verified = await verify(request, {
      ...front,
      onProgress: tell,
      onNotice: (message, remedies) => tell(withFlags({ message, remedies })),
    });
    const result = { ...verified, message: withFlags(verified) };
    if (result.outcome !== 'green' && result.outcome !== 'unproven' && result.output.trim()) tell(endOf(result.output));
    if (result.confinement) tell(result.confinement);
    if (result.outcome === 'error') tell(result.message);
    if (flags.json) process.stdout.write(jsonLine(jsonOf(result)));
    else if (result.outcome !== 'error') process.stdout.write(reportOf(result));
    return exitCodes[result.outcome];
  });
}

async function readPatch(patchPath: string): Promise<Buffer> {
  const patch = await readFileOrStdin(patchPath, limits.patchBytes, 'The patch', 'bad-patch');
  if (patch.length > limits.patchBytes) throw patchTooLarge();
  return patch;
}

function jsonOf(result: VerifyResult): object {
  const { outcome, message, tests, errorCode, command, evidence } = result;
  const { patchedFiles, failedStep, notRun, doubts, confinement } = result;
  const failedTests = result.failed.map(({ id, file, line, checker, name }) => ({
    id,
    file,
    line,
    ...(checker && { checker, message: name }),
  }));
  const details = { failedTests, patchedFiles, failedStep, notRun, doubts, confinement };
  return { version: 1, outcome, message, tests, errorCode, command, evidence, ...details };
}

function reportOf({ outcome, message, failed }: VerifyResult): string {
  const paint = painter(process.stdout);
  const failures = failed.map((test) => `failed: ${inertLine(titleOf(test))}`);
  const lines = firstOf(failures, shown.failures).map((line) => `  ${line}`);
  return [`${paint(outcome === 'green' ? 'green' : 'red', outcome)}: ${inertLine(message)}`, ...lines, ''].join('\n');
}

function endOf(output: string): string {
  const lines = output.trimEnd().split('\n');
  const last = lines.slice(-shown.outputLines).map((line) => line.slice(0, shown.lineLength));
  return [...(lines.length > last.length ? ['[the end of the output]'] : []), ...last].join('\n');
}
