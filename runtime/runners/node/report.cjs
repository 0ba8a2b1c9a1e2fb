// Reads what Closed Loop asks for, and writes the records that src/runners/reports/hook-report.ts reads.
const { existsSync, openSync, readFileSync, writeSync } = require('node:fs');
const path = require('node:path');
const { inspect } = require('node:util');

// Tests replace these with mocks.
const { stringify } = JSON;

const requestFile = process.env.CLOSED_LOOP_REQUEST;
const request =
  requestFile && existsSync(requestFile)
    ? { ...JSON.parse(readFileSync(requestFile, 'utf8')), folder: path.dirname(requestFile) }
    : undefined;

module.exports = { request, redirect, startReport, isSelected, selectedNames, namePattern, describeError };

/** For a process that runs the same tests again. The next report goes to `folder`. */
function redirect(folder) {
  request.folder = folder;
  process.env.CLOSED_LOOP_REQUEST = path.join(folder, 'request.json');
}

function startReport(runner) {
  // A runner that a test starts is part of that test, and must not report.
  delete process.env.CLOSED_LOOP_REQUEST;
  const file = openSync(path.join(request.folder, `${Date.now()}000-${process.pid}.jsonl`), 'a');
  const write = (type, fields) => writeSync(file, `${stringify({ ...fields, type }, shorten)}\n`);
  write('start', { runner, separator: ' > ', cwd: process.cwd() });
  return write;
}

/** Whether `file` holds a test that was asked for. A unit without names may be a folder. */
function isSelected(file) {
  return request.only.some((test) => file === test.file || file.startsWith(path.join(test.file, path.sep)));
}

/** The names that were asked for, or nothing if whole units were. */
function selectedNames() {
  const { only } = request;
  return only?.every((test) => test.names.length > 0) ? only.flatMap((test) => test.names) : undefined;
}

/** Matches the full title of each test that was asked for, whatever joins it to its suites. */
function namePattern() {
  const escaped = selectedNames()?.map((name) => name.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return escaped && `(^|\\s)(${escaped.join('|')})\\s*$`;
}

function describeError(error, depth = 0) {
  if (typeof error?.message !== 'string') return typeof error === 'string' ? error : inspect(error);
  const stack = typeof error.stack === 'string' ? error.stack : '';
  const frames = stack.search(/^ {2,8}at /m);
  const head = frames < 0 ? stack : stack.slice(0, frames);
  const lines = [(head.includes(error.message) ? head : `${error.name ?? 'Error'}: ${error.message}`).trimEnd()];
  const shown = /^[+-] |[!=]==|\bexpected\b.*\bto\b/m.test(error.message) && !/[…]|\.\.\.|\(\d+\)/.test(error.message);
  if (!shown && (error.expected !== undefined || error.actual !== undefined) && error.expected !== true) {
    const show = (value) => inspect(value, { depth: 4, maxArrayLength: 30, maxStringLength: 600, breakLength: 120 });
    lines.push(`expected: ${show(error.expected)}`, `actual: ${show(error.actual)}`);
  }
  if (frames >= 0) lines.push(stack.slice(frames).replace(/^\n+/, ''));
  if (error.cause !== undefined && depth < 3) lines.push(`Caused by: ${describeError(error.cause, depth + 1)}`);
  return lines.join('\n');
}

function shorten(_key, value) {
  if (typeof value !== 'string' || value.length <= 24_000) return value;
  return `${value.slice(0, 12_000)}\n[…]\n${value.slice(-12_000)}`;
}
