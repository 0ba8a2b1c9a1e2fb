import { type FinalResults, Parser, type Result } from 'tap-parser';
import { stringify } from 'yaml';
import { isRed } from '../test-run.js';
import { existingFile } from '../folder.js';
import type { Launch, Listener, RunnerReport, ReportedTest } from '../runner.js';

/** The parser keeps what stands between two results, and a test can print without end. */
const longestDetail = 32_000;
const structure = /^\s*((not )?ok\b|\d+\.\.\d+|Bail out!|TAP version|# Subtest|\.\.\.$)/;
const framingComment = /^# (Subtest|(tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) )/;

export function listenToTap(launch: Launch): Listener & Required<Pick<Listener, 'onLine'>> {
  const report: RunnerReport = { tests: [], loadErrors: [], complete: false };
  const parser = new Parser();
  let heard = false;
  let budget = longestDetail;
  follow(parser, [], report.tests, launch);
  parser.on('bailout', (reason: string) => report.loadErrors.push({ message: `Bail out! ${reason}` }));
  parser.on('complete', ({ plan, count }: FinalResults) => {
    const planned = (plan.end ?? Infinity) - (plan.start ?? 1) + 1;
    report.complete = plan.skipAll ? count === 0 : count >= planned;
  });

  return {
    onLine(line) {
      const isStructure = structure.test(line);
      heard ||= isStructure;
      budget = isStructure ? longestDetail : budget - line.length - 1;
      if (budget > 0) parser.write(`${line}\n`);
    },
    finish() {
      parser.end();
      return heard ? report : undefined;
    },
  };
}

/** The result that follows a block of subtests sums them up, and counts only if it says more than they do. */
function follow(parser: Parser, suites: string[], tests: ReportedTest[], launch: Launch): void {
  let firstInner: number | undefined;
  let last: ReportedTest | undefined;
  parser.on('child', (child: Parser) => {
    firstInner = tests.length;
    follow(child, [...suites, child.name].filter(Boolean), tests, launch);
  });
  parser.on('comment', (comment: string) => {
    if (last && isRed(last) && !framingComment.test(comment)) last.failure += comment.replace(/^# ?/, '');
  });
  parser.on('assert', (result: Result) => {
    const inner = tests.slice(firstInner ?? tests.length);
    const isSum = inner.length > 0 && (result.ok || inner.some(isRed));
    firstInner = undefined;
    last = isSum ? undefined : testOf(result, suites, launch);
    if (last) tests.push(last);
  });
}

function testOf(result: Result, suites: string[], launch: Launch): ReportedTest {
  const detail = Object.entries((result.diag ?? {}) as object).filter(([key]) => !key.startsWith('duration'));
  const [, file, line] = /([^\s('"]+?):(\d+)/.exec(String(result.diag?.location ?? result.diag?.at ?? '')) ?? [];
  const name = result.name || `test ${result.id}`;
  const outcome = result.ok ? 'passed' : 'failed';
  return {
    id: [...suites, name].join(' > '),
    name,
    file: existingFile(launch, file ?? result.diag?.at?.fileName),
    line: line ? Number(line) : undefined,
    status: result.skip || result.todo ? 'skipped' : outcome,
    failure: `${name}\n${detail.length > 0 ? stringify(Object.fromEntries(detail), { lineWidth: 0 }) : ''}`,
    base: launch.cwd,
  };
}
