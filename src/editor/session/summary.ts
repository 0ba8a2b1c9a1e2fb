import type { AuditedClaim, CheckStatus, ReceiptState, Report } from '../../session/report.js';
import type { SessionState } from '../../worker/session-jobs.js';
import type { ErrorCode } from '../../workspace/user-error.js';
import { count } from '../../workspace/wording.js';
import { withoutIcons } from '../plain-text.js';

interface Summary {
  icon: string;
  text: string;
  /** For a screen reader, where it is not the text. */
  spoken?: string;
}

export const statuses: Record<CheckStatus, { icon: string; word: string }> = {
  pass: { icon: '$(pass)', word: 'passed' },
  fail: { icon: '$(error)', word: 'failed' },
  warn: { icon: '$(warning)', word: 'cannot verify' },
  skip: { icon: '$(circle-slash)', word: 'skipped' },
};

/** Worst first. */
export const verdicts: Record<AuditedClaim['verdict'], { icon: string; word: string }> = {
  contradicted: { icon: statuses.fail.icon, word: 'contradicted' },
  unverified: statuses.warn,
  confirmed: { icon: statuses.pass.icon, word: 'confirmed' },
};

const receiptWords: Record<ReceiptState, string> = {
  green: 'tests pass',
  part: 'only some tests ran',
  red: 'tests fail',
  'timed-out': 'tests timed out',
  stale: 'changed since tests',
  none: 'tests not run',
};

const shortReasons: Partial<Record<ErrorCode, string>> = {
  'not-a-repository': 'no git repository',
  'git-missing': 'git not found',
  'git-refused': 'git refused',
  'git-failed': 'git failed',
  'bad-config': 'broken configuration',
  'bad-front-matter': 'broken front matter',
  'too-large': 'journal over a limit',
  unreadable: 'unreadable journal',
};

/** The words of the status item. Without a journal, only a commit's false claim opens the loop. */
export function summarise(state: SessionState): Summary {
  if (state.kind === 'not-checkable') {
    return { icon: 'question', text: `Loop not checkable: ${(state.code && shortReasons[state.code]) ?? 'an error'}` };
  }
  const { mode, closed, checks, uncommitted, receipt, structureOnly } = state.report;
  if (mode !== 'entry') {
    const untrue = claimsWith(state.report, 'contradicted').length;
    if (untrue > 0)
      return { icon: 'issue-reopened', text: `Loop open: ${untrue}`, spoken: `Loop open, ${untrue} contradicted` };
    const icon = receipt === 'green' ? 'pass' : 'beaker';
    const unsaved = state.unsaved > 0 ? `${state.unsaved} unsaved, ` : '';
    const isClosed = !!state.report.claims?.length && receipt === 'green' && uncommitted === 0;
    return {
      icon,
      text: `${isClosed ? 'Loop closed · ' : ''}${describeUncommitted(uncommitted)}, ${unsaved}${describeTests(state.report)}`,
    };
  }
  const [failed, warned] = ['fail', 'warn'].map((status) => checks.filter((check) => check.status === status).length);
  if (!closed) return { icon: 'issue-reopened', text: `Loop open: ${failed}`, spoken: `Loop open, ${failed} failed` };
  if (warned) return { icon: 'pass', text: `Loop closed (${count(warned, 'warning')})` };
  return { icon: 'pass', text: structureOnly ? 'Loop closed (structure only)' : 'Loop closed' };
}

export function claimsWith({ claims = [] }: Report, verdict: AuditedClaim['verdict']): AuditedClaim[] {
  return claims.filter((claim) => claim.verdict === verdict);
}

export function describeUncommitted(files: number): string {
  return files === 0 ? 'All committed' : `${files.toLocaleString('en')} uncommitted`;
}

export function describeTests({ receipt = 'none', passedIn = [] }: Report): string {
  const [folder, ...others] = passedIn;
  if (!folder) return receiptWords[receipt];
  return `tests pass only in ${others.length > 0 ? count(passedIn.length, 'folder') : withoutIcons(folder)}`;
}
