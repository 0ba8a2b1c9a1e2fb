import type { CheckStatus, Report } from './report.js';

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
  const [warned, failed] = [namesWith(report, 'warn'), namesWith(report, 'fail')];
  const scope = report.structureOnly ? ' (structure only: no claim could be held against evidence)' : '';
  const open = (names: string[], verb: string): string =>
    `❌ Loop open: ${names.length} check(s) ${verb}: ${names.join(', ')}${scope}`;
  if (failed.length > 0) return open(failed, 'failed');
  if (!report.closed) return open(warned, 'warned, and --strict counts that');
  return warned.length > 0 ? `✅ No check failed, ${warned.length} warned${scope}` : `✅ All checks passed${scope}`;
}

/** Text from a journal or a file name must not move a terminal's cursor, or pose as a line of the report. */
export function oneLine(text: string): string {
  // eslint-disable-next-line no-control-regex
  return text.replace(/[\x00-\x1f\x7f-\x9f\u2028\u2029]+/g, ' ');
}

function namesWith({ checks }: Report, status: CheckStatus): string[] {
  return checks.filter((check) => check.status === status).map((check) => check.name);
}
