import type { CheckName } from '../workspace/config-names.js';

export type CheckStatus = 'pass' | 'fail' | 'warn' | 'skip';

/** A root-relative path and a one-based line. */
export interface FileLine {
  path: string;
  line: number;
}

export interface CheckFinding {
  status: 'fail' | 'warn';
  /** The evidence, and what would close it. */
  message: string;
  /** Where the claim stands. */
  at?: FileLine;
  /** The file that contradicts it. */
  evidence?: FileLine;
}

export interface CheckVerdict {
  status: CheckStatus;
  message: string;
  findings: CheckFinding[];
  /** The field that a check of the entry read. */
  at?: FileLine;
  /** How many claims the entry makes, and how many of them the evidence settled either way. */
  claims?: { found: number; checked: number };
}

export interface CheckResult extends CheckVerdict {
  name: CheckName;
  /** `entry` checks read only what the author wrote. */
  basis: 'evidence' | 'entry';
}

/** `part`: what has run is green, but it is not all the tests. */
export type ReceiptState = 'green' | 'part' | 'red' | 'timed-out' | 'stale' | 'none';

export interface Report {
  version: 1;
  closed: boolean;
  mode: 'entry' | 'minimal' | 'no-journal';
  entry?: FileLine & { id: string; newest: boolean };
  /** No claim of the entry could be held against evidence. */
  structureOnly: boolean;
  /** Files, without the journal and the handoff note. */
  uncommitted: number;
  /** Only where there is no journal. */
  receipt?: ReceiptState;
  /** With `part`: the folders whose whole suite has passed. */
  passedIn?: string[];
  checks: CheckResult[];
  warnings: string[];
}

/** Enough to act on, and few enough for one line. `findings` has them all. */
const maxNamed = 5;

export const pass = (message: string): CheckVerdict => ({ status: 'pass', message, findings: [] });
export const skip = (message: string): CheckVerdict => ({ status: 'skip', message, findings: [] });
export const warning = (message: string, at?: FileLine): CheckFinding => ({ status: 'warn', message, at });
export const failure = (message: string, at?: FileLine): CheckFinding => ({ status: 'fail', message, at });
export const warn = (message: string, at?: FileLine): CheckVerdict => verdictOf([warning(message, at)]);
export const fail = (message: string, at?: FileLine): CheckVerdict => verdictOf([failure(message, at)]);

/** `claimHolds`: the warning is about something else. Any other warning leaves its claim unsettled. */
export type Judgement = CheckFinding & { claimHolds?: boolean };

/** `judge` finds nothing for a claim that holds. `says` words an entry with no claims, and one whose claims all hold. */
export async function weighClaims<Claim extends { line: number }>(
  claims: Claim[],
  path: string,
  judge: (claim: Claim) => Promise<Judgement | undefined>,
  says: { none: string; all: string },
): Promise<CheckVerdict> {
  const findings: CheckFinding[] = [];
  let checked = claims.length;
  for (const claim of claims) {
    const judgement = await judge(claim);
    if (!judgement) continue;
    const { claimHolds, ...finding } = judgement;
    findings.push({ ...finding, at: { path, line: claim.line } });
    if (finding.status === 'warn' && !claimHolds) checked--;
  }
  const verdict = claims.length > 0 ? verdictOf(findings, `${claims.length} ${says.all}`) : skip(says.none);
  return { ...verdict, claims: { found: claims.length, checked } };
}

/** The worst finding decides. With none, the check passes with `passed`. */
export function verdictOf(all: CheckFinding[], passed = ''): CheckVerdict {
  const failures = all.filter((finding) => finding.status === 'fail');
  const findings = [...failures, ...all.filter((finding) => finding.status === 'warn')];
  if (!findings[0]) return pass(passed);
  const worst = failures.length > 0 ? failures : findings;
  const texts = worst.map(({ at, message }) => (at ? `${at.path}:${at.line}: ${message}` : message));
  return { status: findings[0].status, message: listed(texts, ' '), findings };
}

export function listed(items: string[], separator = ', '): string {
  const more = items.length > maxNamed ? ` (and ${items.length - maxNamed} more)` : '';
  return items.slice(0, maxNamed).join(separator) + more;
}
