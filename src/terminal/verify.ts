import { createReadStream } from 'node:fs';
import { limits } from '../sandbox/limits.js';
import { patchTooLarge, verify, type VerifyResult } from '../sandbox/verify.js';
import { codeOf, messageOf, UserError } from '../workspace/user-error.js';
import { milliseconds } from './arguments.js';
import { interruptible } from './interrupt.js';
import { hasTerminal, Keyboard } from './keyboard.js';
import { grantedBy, type PermissionFlags } from './permissions.js';
import { withFlags } from './remedies.js';
import { loadNameMask } from './test-names.js';
import { inert, inertLine, jsonLine, painter } from './text.js';

export interface VerifyFlags extends PermissionFlags {
  testCommand?: string;
  /** In seconds. */
  testTimeout?: number;
  json?: boolean;
}

const exitCodes = { green: 0, unproven: 1, red: 1, 'timed-out': 1, error: 2 };
const shownFailures = 20;
const shownOutputLines = 60;

export async function verifyCommand(patchPath: string | undefined, flags: VerifyFlags): Promise<number> {
  const patch = patchPath === undefined ? undefined : await readPatch(patchPath);
  const testTimeoutMs = milliseconds(flags.testTimeout);
  const tell = (message: string): boolean => process.stderr.write(`${inert(message)}\n`);
  return interruptible(async (cancel) => {
    const keyboard = new Keyboard(cancel);
    const canAsk = hasTerminal() && !flags.json && patchPath !== '-';
    const result = await verify(
      { folder: process.cwd(), patch, testCommand: flags.testCommand, testTimeoutMs },
      {
        cancel,
        onProgress: tell,
        onNotice: (message, remedies) => tell(withFlags({ message, remedies })),
        granted: grantedBy(flags),
        confirm: canAsk ? (question) => keyboard.confirm(question) : undefined,
      },
    );
    keyboard.close();
    result.message = withFlags(result);
    if (result.failed.length > 0) {
      const mask = await loadNameMask(flags.testCommand);
      result.failed = result.failed.map((test) => ({ ...test, id: mask(test.id) }));
    }

    if (result.outcome !== 'green' && result.outcome !== 'unproven' && result.output.trim()) tell(endOf(result.output));
    if (result.confinement) tell(result.confinement);
    if (result.outcome === 'error') tell(result.message);
    if (flags.json) process.stdout.write(jsonLine(jsonOf(result)));
    else if (result.outcome !== 'error') process.stdout.write(reportOf(result));
    return exitCodes[result.outcome];
  });
}

async function readPatch(patchPath: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of (patchPath === '-'
      ? process.stdin
      : createReadStream(patchPath)) as AsyncIterable<Buffer>) {
      if ((bytes += chunk.length) > limits.patchBytes) break;
      chunks.push(chunk);
    }
  } catch (error) {
    const cause =
      { ENOENT: 'there is no such file', EISDIR: 'it is a folder' }[codeOf(error) ?? ''] ?? messageOf(error);
    throw new UserError(`The patch ${patchPath} cannot be read: ${cause}. Name a file, or "-" for stdin.`, 'bad-patch');
  }
  if (bytes > limits.patchBytes) throw patchTooLarge();
  return Buffer.concat(chunks);
}

function jsonOf(result: VerifyResult): object {
  const { outcome, message, tests, errorCode, command, evidence, failed, patchedFiles, confinement } = result;
  const { failedStep, notRun, doubts } = result;
  const failedTests = failed.map(({ id, file, line }) => ({ id, file, line }));
  return {
    version: 1,
    outcome,
    message,
    tests,
    errorCode,
    command,
    evidence,
    failedTests,
    patchedFiles,
    failedStep,
    notRun,
    doubts,
    confinement,
  };
}

function reportOf({ outcome, message, failed }: VerifyResult): string {
  const paint = painter(process.stdout);
  const lines = failed.slice(0, shownFailures).map((test) => `  failed: ${inertLine(test.id)}`);
  if (failed.length > shownFailures) lines.push(`  and ${failed.length - shownFailures} more`);
  return [`${paint(outcome === 'green' ? 'green' : 'red', outcome)}: ${inertLine(message)}`, ...lines, ''].join('\n');
}

function endOf(output: string): string {
  const lines = output.trimEnd().split('\n');
  const shown = lines.slice(-shownOutputLines).map((line) => line.slice(0, 500));
  return [...(lines.length > shown.length ? ['[the end of the output]'] : []), ...shown].join('\n');
}
