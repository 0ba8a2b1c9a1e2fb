import path from 'node:path';
import { lineAt } from '../../workspace/text.js';
import { cleanFailure } from './failure-text.js';
import { readText } from '../folder.js';
import type { RunnerReport, ReportedTest } from '../runner.js';
import type { SourceMaps } from './source-maps.js';
import type { ExecutedLines, TestResult, TestRun } from '../test-run.js';

/** Joins what the runners said: ids become unique, places become source lines, and failures are cleaned. */
export function collectResults(
  reports: readonly RunnerReport[],
  counted: readonly (ExecutedLines | undefined)[],
  maps: SourceMaps,
): Pick<TestRun, 'tests' | 'loadErrors' | 'executed'> {
  const seen = new Map<string, number>();
  const texts = new Map<string, string>();
  const all: ExecutedLines = new Map();
  const byTest = new Map<string, ExecutedLines>();

  const tests = reports
    .flatMap((report) => report.tests)
    .map((reported) => {
      const count = (seen.get(reported.id) ?? 0) + 1;
      seen.set(reported.id, count);
      const test: TestResult = {
        id: count > 1 ? `${reported.id} #${count}` : reported.id,
        name: reported.name,
        ...placeOf(reported, count, maps, texts),
        status: reported.status,
      };
      if (test.status === 'failed')
        test.failure = cleanFailure(reported.failure ?? '', reported.base ?? maps.root, maps);
      if (reported.rerun) test.rerun = reported.rerun;
      if (reported.executed) byTest.set(test.id, reported.executed);
      return test;
    });
  const loadErrors = reports
    .flatMap((report) => report.loadErrors)
    .map(({ file, message, base }) => ({
      ...(file ? { file: maps.sourceOf(file) } : {}),
      message: cleanFailure(message, base ?? maps.root, maps),
    }));

  for (const lines of [...counted, ...reports.map((report) => report.executed), ...byTest.values()]) {
    for (const [file, numbers] of lines ?? []) addLines(all, file, numbers);
  }
  if (all.size === 0) return { tests, loadErrors };
  return { tests, loadErrors, executed: byTest.size > 0 ? { all, byTest } : { all } };
}

export function addLines(executed: ExecutedLines, file: string, numbers: Iterable<number>): void {
  const lines = executed.get(file) ?? new Set();
  for (const number of numbers) lines.add(number);
  if (lines.size > 0) executed.set(file, lines);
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
  for (let left = occurrence - 1; left > 0 && index !== undefined; left--)
    index = findTitle(text, test.name, index + 1) ?? index;
  const line = index === undefined ? mapped : lineAt(text, index);
  return line ? { file, line } : { file };
}

function findTitle(text: string, title: string, from: number): number | undefined {
  const found = ["'", '"', '`']
    .map((quote) => text.indexOf(quote + title.replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`) + quote, from))
    .filter((index) => index >= 0);
  return found.length > 0 ? Math.min(...found) : undefined;
}
