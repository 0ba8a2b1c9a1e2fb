import { worded, type SetupCheck } from '../setup/check.js';
import { runDoctor } from '../setup/doctor.js';
import { withFront, type TestFlags } from './front.js';
import { withFlags } from './remedies.js';
import { inert, jsonLine, type Paint, painter, type Style, tell } from './text.js';

const statusStyles: Record<SetupCheck['status'], Style> = { pass: 'green', fail: 'red', warn: 'yellow', skip: 'dim' };
const nameWidth = 'test command'.length;
const indent = ' '.repeat('pass  '.length + nameWidth + '  '.length);

export function doctorCommand(flags: TestFlags & { host?: string; model?: string }): Promise<number> {
  return withFront(flags, async (front) => {
    tell('Checking the setup. The tests run once, in a temp copy.');
    const request = { ...flags, folder: process.cwd(), testTimeoutMs: flags.testTimeout };
    const found = await runDoctor(request, front).catch((error) => {
      if (!front.cancel.aborted) throw error;
      return [];
    });
    const checks = found.map((check) => worded(check, withFlags));
    const failed = checks.filter((check) => check.status === 'fail').map((check) => check.name);
    const ready = !front.cancel.aborted && failed.length === 0;
    const verdict = ready ? 'Ready.' : `Not ready: ${failed.join(', ')}.`;
    const message = front.cancel.aborted ? 'Cancelled.' : verdict;
    const paint = painter(process.stdout);
    const report = `${checks.map((check) => formatCheck(check, paint)).join('')}${paint('bold', message)}\n`;
    process.stdout.write(flags.json ? jsonLine({ version: 1, ready, message, checks }) : report);
    return ready ? 0 : 1;
  });
}

function formatCheck({ name, status, message, next }: SetupCheck, paint: Paint): string {
  const body = inert(next ? `${message}\nNext: ${next}` : message).replaceAll('\n', `\n${indent}`);
  return `${paint(statusStyles[status], status)}  ${paint('bold', name.padEnd(nameWidth))}  ${body}\n`;
}
