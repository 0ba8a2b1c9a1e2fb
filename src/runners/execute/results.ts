import path from 'node:path';
import { lineAt } from '../../workspace/text.js';
import { readText } from '../folder.js';
import type { ReportedTest, RunnerReport } from '../runner.js';
import type { SourceMaps } from '../source-maps.js';
import { addLines, type ExecutedLines, isRed, type TestResult, type TestRun } from '../test-run.js';
import { cleanFailure } from './failure-text.js';

/** Joins what the runners said: ids become unique, places become source lines, and failures are cleaned. */
export function collectResults(
  reports: readonly RunnerReport[],
  counted: readonly ExecutedLines[],
  maps: SourceMaps,
): Pick<TestRun, 'tests' | 'loadErrors' | 'executed'> {
  const seen = new Map<string, number>();
  const texts = new Map<string, string>();
  const all: ExecutedLines = new Map();
  const byTest = new Map<string, ExecutedLines>();

  const tests: TestResult[] = [];
  for (const reported of reports.flatMap((report) => report.tests)) {
    const { name, status, rerun, isUnfinished, failure = '', base = maps.root } = reported;
    const count = (seen.get(reported.id) ?? 0) + 1;
    seen.set(reported.id, count);
    const id = count > 1 ? `${reported.id} #${count}` : reported.id;
    const test: TestResult = { id, name, ...placeOf(reported, count, maps, texts), status };
    if (isRed(test)) test.failure = cleanFailure(failure, base, maps);
    if (isUnfinished) test.isUnfinished = true;
    if (reported.isHung) test.isHung = true;
    if (reported.durationMs !== undefined) test.durationMs = reported.durationMs;
    if (rerun) test.rerun = rerun;
    if (reported.executed) byTest.set(id, reported.executed);
    tests.push(test);
  }
  const loadErrors = reports
    .flatMap((report) => report.loadErrors)
    .map(({ file, message, base, isHung }) => ({
      ...(isHung && { isHung }),
      ...(file ? { file: maps.sourceOf(file) } : {}),
      message: cleanFailure(message, base ?? maps.root, maps),
    }));

  for (const lines of [...counted, ...reports.map((report) => report.executed), ...byTest.values()]) {
    for (const [file, numbers] of lines ?? []) addLines(all, file, numbers);
  }
  if (all.size === 0) return { tests, loadErrors };
  return { tests, loadErrors, executed: byTest.size > 0 ? { all, byTest } : { all } };
}

/** Runners of compiled JavaScript give lines of code that is never on disk, so the title in the source comes first. */
function placeOf(
  test: ReportedTest,
  occurrence: number,
  maps: SourceMaps,
  texts: Map<string, string>,
): Pick<TestResult, 'file' | 'line'> {
  if (!test.file) return {};
  const file = maps.sourceOf(test.file);
  const mapped = test.line === undefined ? undefined : maps.original(test.file, test.line).line;
  if (!test.suites || (mapped && !/\.[cm]?tsx?$/.test(test.file))) return mapped ? { file, line: mapped } : { file };

  const text = texts.get(file) ?? readText(path.resolve(maps.root, file));
  texts.set(file, text);
  let from = 0;
  for (const suite of test.suites) from = findTitle(text, suite, from) ?? from;
  let index = findTitle(text, test.name, from);
  for (let left = occurrence - 1; left > 0 && index !== undefined; left--) {
    index = findTitle(text, test.name, index + 1) ?? index;
  }
  const line = index === undefined ? mapped : lineAt(text, index);
  return line ? { file, line } : { file };
}

function findTitle(text: string, title: string, from: number): number | undefined {
  const inQuotes = (quote: string): string =>
    quote + title.replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`) + quote;
  const found = ["'", '"', '`'].map((quote) => text.indexOf(inQuotes(quote), from)).filter((index) => index >= 0);
  return found.length > 0 ? Math.min(...found) : undefined;
}
