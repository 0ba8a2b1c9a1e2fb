import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { objectIn, readText, relativeTo } from '../folder.js';
import type { Launch, ReportedTest, RunnerReport } from '../runner.js';
import { type ExecutedLines, type TestResult, unfinished } from '../test-run.js';

/** Tells the hooks in runtime/runners what to run. Test names travel in a file, where no shell sees them. */
export function requestOfHooks({
  scratch,
  root,
  only,
  coverage,
}: Pick<Launch, 'scratch' | 'root' | 'only' | 'coverage'>): NodeJS.ProcessEnv {
  const file = path.join(scratch, 'request.json');
  const tests = only?.map(({ unit, names }) => ({ file: path.join(root, unit), names }));
  writeFileSync(
    file,
    JSON.stringify({ root, only: tests, coverage, hasGuesses: only?.some(({ isGuess }) => isGuess) }),
  );
  return { CLOSED_LOOP_REQUEST: file };
}

/** Reads what they wrote: a file of JSON lines for each runner process, in order of start. */
export function readHookReports(scratch: string, root: string): RunnerReport[] {
  const files = readdirSync(scratch).filter((name) => name.endsWith('.jsonl'));
  return files.sort().map((name) => readReport(readText(scratch, name), root));
}

interface TestRecord {
  file: string;
  line?: number;
  /** The suites around the test, then its name. */
  titles: string[];
  /** What selects it, if not its name. */
  names?: string[];
}

type Lines = Record<string, number[]>;

interface ResultRecord extends TestRecord, Pick<TestResult, 'status' | 'failure' | 'durationMs'> {
  executed?: Lines;
  replaces?: number;
}

type HookRecord =
  | { type: 'start'; runner: string; separator: string; cwd: string }
  | ({ type: 'running' } & TestRecord)
  | ({ type: 'test' } & ResultRecord)
  | { type: 'load-error'; file?: string; message: string }
  | { type: 'end'; executed?: Lines };

function readReport(text: string, root: string): RunnerReport {
  const report: RunnerReport = { tests: [], loadErrors: [], complete: false };
  const records = text.split('\n').flatMap((line) => objectIn<HookRecord>(line) ?? []);
  const start = records.find((record) => record.type === 'start');
  if (!start) return report;
  const relative = (file: string): string => relativeTo(root, file) ?? file;
  const executedOf = (lines: Lines | undefined): ExecutedLines | undefined =>
    lines && new Map(Object.entries(lines).map(([file, numbers]) => [relative(file), new Set(numbers)]));
  const testOf = ({ file, line, titles, names }: TestRecord): Omit<ReportedTest, 'status'> => ({
    id: [relative(file), ...titles].join(start.separator),
    name: titles.at(-1) ?? relative(file),
    suites: titles.slice(0, -1),
    file: relative(file),
    line: line ?? undefined,
    base: start.cwd,
    rerun: { runner: start.runner, unit: relative(file), names: names ?? titles.slice(-1) },
  });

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
