import { readdirSync } from 'node:fs';
import { readText, relativeTo } from '../folder.js';
import type { RunnerReport, ReportedTest } from '../runner.js';
import type { ExecutedLines, TestResult } from '../test-run.js';

/** Reads what the hooks in runtime/runners wrote: a file of JSON lines for each runner process, in order of start. */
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

type HookRecord =
  | { type: 'start'; runner: string; separator: string; cwd: string }
  | ({ type: 'running' } & TestRecord)
  | ({ type: 'test'; status: TestResult['status']; failure?: string; executed?: Lines; replaces?: number } & TestRecord)
  | { type: 'load-error'; file?: string; message: string }
  | { type: 'end'; executed?: Lines };

function readReport(text: string, root: string): RunnerReport {
  const report: RunnerReport = { tests: [], loadErrors: [], complete: false };
  const records = text.split('\n').flatMap(parseRecord);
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
      const { status, failure, executed } = record;
      const test = { ...testOf(record), status, failure: failure ?? undefined, executed: executedOf(executed) };
      report.tests[record.replaces ?? report.tests.length] = test;
    } else if (record.type === 'load-error') {
      const file = record.file ? relative(record.file) : undefined;
      report.loadErrors.push({ file, message: record.message, base: start.cwd });
    } else if (record.type === 'end') {
      report.complete = true;
      report.executed = executedOf(record.executed);
    }
  }
  if (running) report.tests.push({ ...testOf(running), status: 'failed', failure: unfinished });
  return report;
}

export const unfinished = 'The test did not finish: the process ended, or was stopped, while it ran.';

/** A killed process can leave half a line. */
function parseRecord(line: string): HookRecord[] {
  try {
    return [JSON.parse(line) as HookRecord];
  } catch {
    return [];
  }
}
