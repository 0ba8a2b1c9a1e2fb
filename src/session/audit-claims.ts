import type { CheckName } from '../workspace/config-names.js';
import { splitAtNul } from '../workspace/git.js';
import { FileFault, UserError } from '../workspace/user-error.js';
import type { Account } from './accounts/account.js';
import { accountOfCommit } from './accounts/commit.js';
import { accountOfText, type Start, type Text } from './accounts/text.js';
import { judgeCommits } from './checks/commits.js';
import { judgeFiles } from './checks/files.js';
import { listUncommitted } from './checks/git-clean.js';
import { judgeTestIntegrity } from './checks/test-integrity.js';
import { judgeTests } from './checks/tests.js';
import { readLog } from './history.js';
import type { Project } from './project.js';
import { textOf } from './records.js';
import { skip, sumUp, type AuditedClaim, type CheckResult, type Report, type Ruling } from './report.js';

export interface ClaimsRequest {
  text?: Text;
  /** The messages of the commits after this revision are audited, and the text is held against those commits. */
  since?: string;
  strict?: boolean;
}

type Finding = Ruling & { check: CheckName };

const checks: { name: CheckName; judge(account: Account): Promise<Ruling[]>; none: string; all: string }[] = [
  { name: 'commits', judge: judgeCommits, none: 'No commit is cited', all: 'cited commit(s) are in this history' },
  { name: 'files', judge: judgeFiles, none: 'No file is claimed', all: 'file claim(s) agree with git' },
  {
    name: 'tests',
    judge: judgeTests,
    none: 'No claim that tests pass',
    all: 'claim(s) that tests pass have a green run',
  },
  {
    name: 'test_integrity',
    judge: judgeTestIntegrity,
    none: 'No such claim hides a lost test',
    all: 'claim(s) mention the tests that were lost',
  },
];
const verdicts = { pass: 'confirmed', fail: 'contradicted', warn: 'unverified' } as const;

/** Holds a text, the messages of commits, or both, against git and the receipts. */
export async function auditClaims(project: Project, { text, since, strict }: ClaimsRequest): Promise<Report> {
  const start = since === undefined ? undefined : await resolveStart(project, since);
  const ofText = text ? await judgeAccount(accountOfText(project, text, start)) : [];
  const ofCommits = start && (await judgeMessages(project, ['HEAD', `^${start.hash}`]));
  const findings = [...ofText, ...(ofCommits?.findings ?? [])];
  return {
    version: 1,
    closed: !findings.some(({ status }) => status === 'fail' || (status === 'warn' && strict)),
    mode: 'claims',
    structureOnly: findings.every(({ status }) => status === 'warn'),
    uncommitted: (await listUncommitted(project)).files.length,
    audited: { text: text?.name, commits: ofCommits?.commits },
    claims: findings.map(claimOf),
    checks: checks.map((check) => resultOf(project, check, findings)),
    warnings: project.warnings,
  };
}

/** The claims in the messages of the commits that git's `revisions` choose, oldest first. */
export async function auditMessages(project: Project, revisions: string[]): Promise<AuditedClaim[]> {
  return (await judgeMessages(project, revisions)).findings.map(claimOf);
}

/** As it was written: git's subject joins the lines of the first paragraph. */
export async function readMessages(project: Project, revisions: string[]): Promise<string[]> {
  const query = ['log', '-z', '--format=%B', '--no-notes', '--encoding=UTF-8', ...revisions, '--'];
  return splitAtNul(await project.repository.read(query)).map((message) => textOf(Buffer.from(message)));
}

async function judgeMessages(project: Project, revisions: string[]): Promise<{ commits: number; findings: Finding[] }> {
  const { head } = await project.status;
  if (!head) return { commits: 0, findings: [] };
  // Both lists must be of the same commits, though another may be made meanwhile.
  const pinned = revisions.map((revision) => (revision === 'HEAD' ? head : revision));
  const [commits, messages] = await Promise.all([readLog(project.repository, pinned), readMessages(project, pinned)]);
  const findings: Finding[] = [];
  for (const [index, commit] of [...commits.entries()].reverse()) {
    try {
      findings.push(...(await judgeAccount(accountOfCommit(project, commit, messages[index] ?? ''))));
    } catch (error) {
      // Nobody can shorten a message of the past, and it should not hide the others.
      if (!(error instanceof FileFault)) throw error;
      const at = { path: error.at.path, line: 1, commit: commit.hash };
      findings.push({ check: 'files', status: 'warn', message: 'the message is too large to read.', at });
    }
  }
  return { commits: commits.length, findings };
}

async function judgeAccount(account: Account): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { name, judge } of checks) {
    if (account.project.config.checks?.[name] === false) continue;
    const rulings = await judge(account).catch((error: unknown): Ruling[] => {
      // A partial clone lacks objects, and fetching them is not ours to do.
      if (!(error instanceof UserError) || !['git-failed', 'unreadable'].includes(error.code ?? '')) throw error;
      return [{ status: 'warn', message: error.message, at: account.at({ line: 1 }) }];
    });
    findings.push(...rulings.map((ruling) => ({ ...ruling, check: name })));
  }
  return findings.sort((a, b) => a.at.line - b.at.line);
}

async function resolveStart({ repository }: Project, name: string): Promise<Start> {
  const query = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`];
  const hash = /^\w+$/.exec((await repository.ask(query)).stdout.toString().trim())?.[0];
  if (hash) return { hash, name };
  const depth = repository.shallow ? ' This clone is shallow: "git fetch --unshallow" brings the rest.' : '';
  throw new UserError(`"${name}" is no commit here. Name one branch, tag or hash, such as main.${depth}`, 'usage');
}

function claimOf({ check, status, at, message, isAbsent }: Finding): AuditedClaim {
  return { check, verdict: verdicts[status], at, message, ...(isAbsent && { isAbsent }) };
}

function resultOf({ config }: Project, check: (typeof checks)[number], findings: Finding[]): CheckResult {
  const { name } = check;
  const own = findings.filter((finding) => finding.check === name);
  const verdict = config.checks?.[name] === false ? skip('Switched off in .closed-loop.json') : sumUp(own, check);
  return { name, ...verdict, basis: 'evidence' };
}
