import type { CheckName } from '../workspace/config-names.js';

export type CheckStatus = 'pass' | 'fail' | 'warn' | 'skip';

/** A root-relative path and a one-based line. */
export interface FileLine {
  path: string;
  line: number;
}

/** In a commit's message, `path` is the short hash. In a text from standard input it is `stdin`. */
export interface ClaimPlace extends FileLine {
  commit?: string;
}

export interface CheckFinding {
  status: 'fail' | 'warn';
  /** The evidence, and what would close it. */
  message: string;
  /** Where the claim stands. */
  at?: ClaimPlace;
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

export interface AuditedClaim {
  check: CheckName;
  verdict: 'confirmed' | 'contradicted' | 'unverified';
  at: ClaimPlace;
  /** The claim, and the evidence. */
  message: string;
  /** The file or commit that it names does not exist. */
  isAbsent?: boolean;
}

export interface Report {
  version: 1;
  closed: boolean;
  /** `claims`: a text or the messages of commits were audited, and no entry. */
  mode: 'entry' | 'minimal' | 'no-journal' | 'claims';
  entry?: FileLine & { id: string; newest: boolean };
  /** No claim of the entry could be held against evidence. */
  structureOnly: boolean;
  /** Files, without the journal and the handoff note. */
  uncommitted: number;
  /** Only where there is no journal. */
  receipt?: ReceiptState;
  /** With `part`: the folders whose whole suite has passed. */
  passedIn?: string[];
  /** With `claims`: the text's name, and how many commits had their messages read. */
  audited?: { text?: string; commits?: number };
  /** With `claims`: each one, in the order of reading. */
  claims?: AuditedClaim[];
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

/** What came of one claim. `isAbsent`: the file or commit that it names does not exist. */
export type Ruling = Omit<Judgement, 'status'> & {
  status: 'pass' | 'warn' | 'fail';
  at: ClaimPlace;
  isAbsent?: boolean;
};

/** `none` words a check that found no claim, and `all` follows the count of claims that all hold. */
interface Wording {
  none: string;
  all?: string;
}

/** `judge` finds nothing for a claim that holds. */
export async function weighClaims<Claim extends { line: number }>(
  claims: Claim[],
  path: string,
  judge: (claim: Claim) => Promise<Judgement | undefined>,
  says: Wording,
): Promise<CheckVerdict> {
  const rulings: Ruling[] = [];
  for (const claim of claims) {
    rulings.push({ status: 'pass', message: '', ...(await judge(claim)), at: { path, line: claim.line } });
  }
  return sumUp(rulings, says);
}

/** Without `all`, a pass is worded as its first ruling is. */
export function sumUp(rulings: Ruling[], { none, all }: Wording): CheckVerdict {
  const findings = rulings.flatMap(({ status, message, at, evidence }) =>
    status === 'pass' ? [] : { status, message, at, ...(evidence && { evidence }) },
  );
  const checked = rulings.filter(({ status, claimHolds }) => status !== 'warn' || claimHolds).length;
  const verdict = rulings[0] ? verdictOf(findings, all ? `${rulings.length} ${all}` : rulings[0].message) : skip(none);
  return { ...verdict, claims: { found: rulings.length, checked } };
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
