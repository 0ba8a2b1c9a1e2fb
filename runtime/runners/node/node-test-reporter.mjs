import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import report from './report.cjs';

const { request, startReport, describeError } = report;

/** Records each test of node:test, and prints a short account for people. */
export default async function* reporter(events) {
  const write = request ? startReport('node:test') : () => {};
  /** The tests and suites that have started and not ended, outermost first. */
  const open = [];
  const stderr = new Map();
  const failedFiles = new Set();
  let finished = [];
  let complete = true;

  for await (const { type, data } of events) {
    const file = data?.file?.startsWith('file:') ? fileURLToPath(data.file) : data?.file && path.resolve(data.file);
    if (type === 'test:start') open.splice(data.nesting, Infinity, { name: data.name, first: finished.length });
    if (type === 'test:stderr') stderr.set(file, `${stderr.get(file) ?? ''}${data.message}`.slice(-8000));
    if (type === 'test:stdout' || type === 'test:stderr') yield data.message;
    if (type === 'test:diagnostic' && /^(Error|Warning): /.test(data.message)) yield `${data.message}\n`;
    if (type !== 'test:pass' && type !== 'test:fail') continue;

    const { error, duration_ms: durationMs } = data.details ?? {};
    if (data.nesting === 0 && path.resolve(data.name) === file) {
      const ending = endingOf(file);
      const failure = ending?.early ?? stderr.get(file)?.replace(/\nNode\.js v[\d.]+\s*$/, '') ?? error?.message;
      const isScript = ending && !ending.declaresTests && !ending.early;
      if (isScript && (!error || /AssertionError/.test(failure))) {
        write('test', { file, titles: [], status: error ? 'failed' : 'passed', failure, durationMs });
      } else if (error && !(error.failureType === 'subtestsFailed' && failedFiles.has(file))) {
        write('load-error', { file, message: failure });
      }
      if (ending?.early) complete = false;
      continue;
    }

    const titles = [...open.slice(0, data.nesting).map(({ name }) => name), data.name];
    const inner = finished.slice(open[data.nesting]?.first ?? finished.length);
    const ownError = error && error.failureType !== 'subtestsFailed';
    const failure = error && describeError(error.cause ?? error);
    // Tests under a hook that failed only say that they were cancelled.
    for (const test of inner) if (test.cancelled && ownError) test.failure = failure;
    if (data.details?.type === 'suite') {
      if (ownError && !inner.some((test) => test.status === 'failed')) write('load-error', { file, message: failure });
    } else {
      for (const test of inner) test.names.push(data.name);
      const status = data.skip || data.todo ? 'skipped' : error ? 'failed' : 'passed';
      const cause = ownError ? failure : inner.find((test) => test.status === 'failed')?.failure;
      const cancelled = error?.failureType === 'cancelledByParent';
      const names = [data.name];
      finished.push({ file, line: data.line, titles, names, status, failure: cause, durationMs, cancelled });
    }
    if (data.nesting > 0) continue;
    for (const test of finished) {
      write('test', { ...test, file: test.file ?? process.argv[1] });
      if (test.status === 'failed') failedFiles.add(file);
      if (test.status !== 'skipped') yield `${test.status === 'passed' ? '✔' : '✖'} ${test.titles.join(' > ')}\n`;
      if (test.status === 'failed') yield `${test.failure}\n`;
    }
    finished = [];
  }
  if (complete) write('end');
}

/** What node-test-file.cjs saw at the end of the file's process. */
function endingOf(file) {
  if (!request || !existsSync(request.folder)) return undefined;
  return readdirSync(request.folder)
    .filter((name) => name.endsWith('.ending'))
    .map((name) => JSON.parse(readFileSync(path.join(request.folder, name), 'utf8') || '{}'))
    .find((ending) => ending.file === file);
}
