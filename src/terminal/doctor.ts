import { worded } from '../setup/diagnosis.js';
import { type Diagnosis, runDoctor } from '../setup/doctor.js';
import { milliseconds } from './arguments.js';
import { interruptible } from './interrupt.js';
import { hasTerminal, Keyboard } from './keyboard.js';
import { grantedBy, type PermissionFlags } from './permissions.js';
import { withFlags } from './remedies.js';
import { inert, jsonLine, type Paint, painter, type Style } from './text.js';

export interface DoctorFlags extends PermissionFlags {
  testCommand?: string;
  testTimeout?: number;
  host?: string;
  model?: string;
  json?: boolean;
}

const statusStyles: Record<Diagnosis['status'], Style> = { pass: 'green', fail: 'red', warn: 'yellow', skip: 'dim' };

export function doctorCommand({ json, testTimeout, ...settings }: DoctorFlags): Promise<number> {
  return interruptible(async (signal) => {
    process.stderr.write('Checking the setup. The tests run once, in a temp copy.\n');
    const testTimeoutMs = milliseconds(testTimeout);
    const keyboard = hasTerminal() && !json ? new Keyboard(signal) : undefined;
    const front = { signal, granted: grantedBy(settings), confirm: keyboard?.confirm.bind(keyboard) };
    const checks = await runDoctor({ ...settings, folder: process.cwd(), testTimeoutMs, ...front })
      .then((all) => all.map((check) => worded(check, withFlags)))
      .catch((error) => {
        if (!signal.aborted) throw error;
        return [];
      })
      .finally(() => keyboard?.close());
    const failed = checks.filter((check) => check.status === 'fail').map((check) => check.name);
    const ready = !signal.aborted && failed.length === 0;
    const message = ready ? 'Ready.' : signal.aborted ? 'Cancelled.' : `Not ready: ${failed.join(', ')}.`;
    const paint = painter(process.stdout);
    process.stdout.write(
      json
        ? jsonLine({ version: 1, ready, message, checks })
        : `${checks.map((check) => formatCheck(check, paint)).join('')}${paint('bold', message)}\n`,
    );
    return ready ? 0 : 1;
  });
}

function formatCheck({ name, status, message, next }: Diagnosis, paint: Paint): string {
  const body = inert(next ? `${message}\nNext: ${next}` : message).replaceAll('\n', `\n${' '.repeat(20)}`);
  return `${paint(statusStyles[status], status)}  ${paint('bold', name.padEnd(12))}  ${body}\n`;
}
