import type { CheckResult, Report } from './report.js';

export const basisTitles = {
  evidence: 'Held against git, task files and receipts',
  entry: 'Read from the entry alone',
};

const marks = { pass: '✅ [PASS]', fail: '❌ [FAIL]', warn: '⚠️ [WARN]', skip: '➖ [SKIP]' };

export function formatReport(report: Report): string {
  const lines = ['=== Closed-Loop Verification ==='];
  for (const [basis, title] of Object.entries(basisTitles)) {
    const checks = report.checks.filter((check) => check.basis === basis);
    if (checks.length > 0) lines.push(`${title}:`);
    lines.push(...checks.map((check) => `  ${marks[check.status]} ${check.name}: ${oneLine(check.message)}`));
  }
  lines.push('', oneLine(describeSubject(report)), `Result: ${describeResult(report)}`, '');
  return lines.join('\n');
}

export function describeSubject({ entry, mode }: Report): string {
  if (!entry) return mode === 'minimal' ? 'Minimal check: no entry was read.' : 'No journal was found.';
  const age = entry.newest ? '' : ', an older entry, judged at its commit';
  return `Entry: ${entry.path}${entry.line > 1 ? `:${entry.line}` : ''} (${entry.id})${age}`;
}

export function describeResult(report: Report): string {
  const warned = report.checks.filter((check) => check.status === 'warn').length;
  const failed = report.checks.filter((check) => check.status === 'fail').length;
  const scope = report.structureOnly ? ' (structure only: no claim could be held against evidence)' : '';
  if (report.closed) {
    return warned > 0 ? `✅ No check failed, ${warned} warned${scope}` : `✅ All checks passed${scope}`;
  }
  const count = failed > 0 ? `${failed} check(s) failed` : `${warned} check(s) warned, and --strict counts that`;
  const names = openChecks(report).map((check) => check.name);
  return `❌ Loop open: ${count}: ${names.join(', ')}${scope}`;
}

/** Text from a journal or a file name must not move a terminal's cursor, or pose as a line of the report. */
export function oneLine(text: string): string {
  // eslint-disable-next-line no-control-regex
  return text.replace(/[\x00-\x1f\x7f-\x9f\u2028\u2029]+/g, ' ');
}

/** The checks that keep the loop open. With no failure, that is --strict's warnings. */
function openChecks({ closed, checks }: Report): CheckResult[] {
  const failed = checks.filter((check) => check.status === 'fail');
  return closed || failed.length > 0 ? failed : checks.filter((check) => check.status === 'warn');
}
