import { count } from '../workspace/wording.js';
import type { AuditedClaim, CheckStatus, Report } from './report.js';

export const basisTitles = {
  evidence: 'Held against git, task files and receipts',
  entry: 'Read from the entry alone',
};

const marks = { pass: '✅ [PASS]', fail: '❌ [FAIL]', warn: '⚠️ [WARN]', skip: '➖ [SKIP]' };
const claimMarks = { confirmed: '✅ [CONFIRMED]', contradicted: '❌ [CONTRADICTED]', unverified: '⚠️ [CANNOT VERIFY]' };

export function formatReport(report: Report): string {
  const lines =
    report.claims?.map((claim) => `  ${claimMarks[claim.verdict]} ${describeClaim(claim)}`) ?? linesOf(report);
  const ending = ['', oneLine(describeSubject(report)), `Result: ${describeResult(report)}`, ''];
  return ['=== Closed-Loop Verification ===', ...lines, ...ending].join('\n');
}

function linesOf(report: Report): string[] {
  return Object.entries(basisTitles).flatMap(([basis, title]) => {
    const checks = report.checks.filter((check) => check.basis === basis);
    const lines = checks.map((check) => `  ${marks[check.status]} ${check.name}: ${oneLine(check.message)}`);
    return lines.length > 0 ? [`${title}:`, ...lines] : [];
  });
}

export function describeClaim({ at, message }: AuditedClaim): string {
  return oneLine(`${at.path}:${at.line}: ${message}`);
}

export function describeSubject({ entry, mode, audited }: Report): string {
  if (audited) {
    const messages = audited.commits === undefined ? [] : [count(audited.commits, 'commit message')];
    return `Audited: ${[...(audited.text ? [audited.text] : []), ...messages].join(' and ')}`;
  }
  if (!entry) return mode === 'minimal' ? 'Minimal check: no entry was read.' : 'No journal was found.';
  const age = entry.newest ? '' : ', an older entry, judged at its commit';
  return `Entry: ${entry.path}${entry.line > 1 ? `:${entry.line}` : ''} (${entry.id})${age}`;
}

export function describeResult(report: Report): string {
  if (report.claims) return describeClaims(report.claims, report.closed);
  const [warned, failed] = [namesWith(report, 'warn'), namesWith(report, 'fail')];
  const scope = report.structureOnly ? ' (structure only: no claim could be held against evidence)' : '';
  const open = (names: string[], verb: string): string =>
    `❌ Loop open: ${names.length} check(s) ${verb}: ${names.join(', ')}${scope}`;
  if (failed.length > 0) return open(failed, 'failed');
  if (!report.closed) return open(warned, 'warned, and --strict counts that');
  return warned.length > 0 ? `✅ No check failed, ${warned.length} warned${scope}` : `✅ All checks passed${scope}`;
}

export function describeTally(claims: AuditedClaim[]): string {
  const having = (verdict: AuditedClaim['verdict']): number => claims.filter((each) => each.verdict === verdict).length;
  return `${having('contradicted')} contradicted, ${having('confirmed')} confirmed, ${having('unverified')} cannot be verified`;
}

function describeClaims(claims: AuditedClaim[], closed: boolean): string {
  if (claims.length === 0) return '✅ Nothing to check: no claim about a file, a commit or the tests was found';
  const isStrict = !closed && claims.every(({ verdict }) => verdict !== 'contradicted');
  return `${closed ? '✅ Loop closed' : '❌ Loop open'}: ${describeTally(claims)}${isStrict ? ', and --strict counts that' : ''}`;
}

/** Text from a journal or a file name must not move a terminal's cursor, or pose as a line of the report. */
export function oneLine(text: string): string {
  // eslint-disable-next-line no-control-regex
  return text.replace(/[\x00-\x1f\x7f-\x9f\u2028\u2029]+/g, ' ');
}

function namesWith({ checks }: Report, status: CheckStatus): string[] {
  return [...new Set(checks.filter((check) => check.status === status).map((check) => check.name))];
}
