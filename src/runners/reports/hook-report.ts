import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { objectIn, readText, relativeTo } from '../folder.js';
import type { Launch, ReportedTest, RunnerReport } from '../runner.js';
import { sampleMsOf } from '../stall.js';
import { type ExecutedLines, type TestResult, unfinished } from '../test-run.js';

/** Tells the hooks in runtime/runners what to run. Test names travel in a file, where no shell sees them. */
export function requestOfHooks({
  scratch,
  root,
  only,
  coverage,
  watch,
}: Pick<Launch, 'scratch' | 'root' | 'only' | 'coverage' | 'watch'>): NodeJS.ProcessEnv {
  const file = path.join(scratch, 'request.json');
  const tests = only?.map(({ unit, names }) => ({ file: path.join(root, unit), names }));
  const hasGuesses = only?.some(({ isGuess }) => isGuess);
  const sampling = watch && { sampleMs: sampleMsOf(watch), valuesAfterMs: watch.valuesAfterMs };
  writeFileSync(file, JSON.stringify({ root, only: tests, coverage, hasGuesses, ...sampling }));
  // The workers of a runner are not given the request.
  return { CLOSED_LOOP_REQUEST: file, CLOSED_LOOP_WATCH: watch && JSON.stringify({ folder: scratch, ...sampling }) };
}

/** Reads what they wrote: a file of JSON lines for each runner process, in order of start. */
export function readHookReports(scratch: string, root: string): RunnerReport[] {
  const files = readdirSync(scratch).filter((name) => name.endsWith('.jsonl'));
  return files.sort().map((name) => readReport(readText(scratch, name), root));
}

export interface TestRecord {
  file: string;
  line?: number;
  /** The suites around the test, then its name. */
  titles: string[];
  /** What selects it, if not its name. */
  names?: string[];
}

type Lines = Record<string, number[]>;

interface ResultRecord extends TestRecord, Pick<TestResult, 'status' | 'failure' | 'durationMs' | 'isUnfinished'> {
  executed?: Lines;
  replaces?: number;
}

export interface HookStart {
  runner: string;
  separator: string;
  cwd?: string;
}

export type HookRecord =
  | ({ type: 'start' } & HookStart)
  | ({ type: 'running' } & TestRecord)
  | ({ type: 'test' } & ResultRecord)
  | { type: 'load-error'; file?: string; message: string }
  | { type: 'end'; executed?: Lines };

export function testOfRecord(record: TestRecord, start: HookStart, root: string): Omit<ReportedTest, 'status'> {
  const { line, titles, names } = record;
  const file = relativeTo(root, record.file) ?? record.file;
  return {
    id: [file, ...titles].join(start.separator),
    name: titles.at(-1) ?? file,
    suites: titles.slice(0, -1),
    file,
    line: line ?? undefined,
    base: start.cwd,
    rerun: { runner: start.runner, unit: file, names: names ?? titles.slice(-1) },
  };
}

function readReport(text: string, root: string): RunnerReport {
  const report: RunnerReport = { tests: [], loadErrors: [], complete: false };
  const records = text.split('\n').flatMap((line) => objectIn<HookRecord>(line) ?? []);
  const start = records.find((record) => record.type === 'start');
  if (!start) return report;
  const relative = (file: string): string => relativeTo(root, file) ?? file;
  const executedOf = (lines: Lines | undefined): ExecutedLines | undefined =>
    lines && new Map(Object.entries(lines).map(([file, numbers]) => [relative(file), new Set(numbers)]));
  const testOf = (record: TestRecord): Omit<ReportedTest, 'status'> => testOfRecord(record, start, root);

  let running: TestRecord | undefined;
  for (const record of records) {
    if (record.type === 'running') running = record;
    else if (record.type === 'test') {
      running = undefined;
      report.tests[record.replaces ?? report.tests.length] = {
        ...testOf(record),
        status: record.status,
        failure: record.failure ?? undefined,
        durationMs: record.durationMs ?? undefined,
        isUnfinished: record.isUnfinished,
        executed: executedOf(record.executed),
      };
    } else if (record.type === 'load-error') {
      const file = record.file ? relative(record.file) : undefined;
      report.loadErrors.push({ file, message: record.message, base: start.cwd });
    } else if (record.type === 'end') {
      report.complete = true;
      report.executed = executedOf(record.executed);
    }
  }
  if (running) report.tests.push({ ...testOf(running), status: 'failed', failure: unfinished, isUnfinished: true });
  return report;
}
