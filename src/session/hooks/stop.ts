import { messageOf, UserError } from '../../workspace/user-error.js';
import { auditClaims } from '../audit-claims.js';
import { audit, type Audit } from '../audit.js';
import type { Evidence } from '../evidence.js';
import { withoutSecrets, writeHandoff } from '../handoff.js';
import { wasMadeElsewhere } from '../history.js';
import { findLastRun } from '../last-run.js';
import { openProject, type Project } from '../project.js';
import { fail, type AuditedClaim, type CheckResult, type Report } from '../report.js';
import { oneLine } from '../report-text.js';
import { Turns } from './turns.js';

export interface HookOptions {
  handoff: boolean;
  unattended?: boolean;
  /** Run the tests when they are said to pass, and no run of this content is recorded. */
  verify?: boolean;
}

/** What the agent's host says on standard input. */
export interface StopEvent {
  /** Whose hook this is. A host may run those of other agents too. */
  agent?: string;
  sessionId?: string;
  /** The agent is running because a stop hook sent it back. Absent if the host did not say. */
  wasSentBack?: boolean;
  lastMessage?: string;
}

export interface StopVerdict {
  /** Why the agent must go back. */
  reason?: string;
  /** What went wrong without changing that. */
  notices: string[];
}

/** The journal's entry and the last message. A fault in one must not keep the other from being read. */
interface Audits extends Partial<Audit> {
  claims: AuditedClaim[];
  notices: string[];
}

/** With no memory of earlier stops, an entry from the last working day may be this session's. */
const unknownEntryAgeSeconds = 12 * 60 * 60;

/** `runTests` records a receipt, or gives the reason why it could not. */
export async function judgeStop(
  project: Project,
  stop: StopEvent,
  options: HookOptions,
  runTests?: () => Promise<string | undefined>,
): Promise<StopVerdict> {
  const turns = new Turns(project.repository, stop);
  const { report, evidence, claims, notices } = await auditBoth(project, stop);
  const entryKey = evidence ? keyOfEntry(evidence) : '';
  const isNewEntry = async (): Promise<boolean> =>
    turns.isOpen(entryKey) && (await isOwnNews(evidence, turns.hasMemory));

  if (options.verify && runTests) {
    const isClaimed =
      claims.some(({ check }) => check === 'tests') || (!!evidence?.claims.tests && (await isNewEntry()));
    if (isClaimed && ['none', 'stale', 'part'].includes((await findLastRun(project)).state)) {
      const problem = await runTests();
      const verdict = await judgeStop(await openProject(project.root), stop, options);
      return { ...verdict, notices: [...(problem ? [problem] : []), ...verdict.notices] };
    }
  }

  const untrue = claims.filter((claim) => isHeldAgainst(claim, options)).map(asFailedCheck);
  try {
    if (options.handoff && report) await writeHandoff(project, withFailures(report, untrue));
  } catch (error) {
    notices.push(messageOf(error));
  }
  const failed = (report?.checks ?? []).filter(
    ({ status, name }) => status === 'fail' && (options.unattended || name !== 'git_clean'),
  );
  const key = options.unattended
    ? Turns.keyOf(stop.sessionId, entryKey, ...failed.map(({ message }) => message))
    : entryKey;
  const messageKey = Turns.keyOf(stop.sessionId, stop.lastMessage);
  const isEntryDue = failed.length > 0 && (options.unattended ? turns.isOpen(key) : await isNewEntry());
  const isMessageDue = untrue.length > 0 && turns.isOpen(messageKey);
  const due = [...(isEntryDue ? [key] : []), ...(isMessageDue ? [messageKey] : [])];
  // If this cannot be written the hook fails, and so lets the agent stop: it could not promise "once".
  if (!turns.take(due, [entryKey, key])) return { notices };
  const open = await withoutSecrets(project.root, [...(isEntryDue ? failed : []), ...(isMessageDue ? untrue : [])]);
  return { reason: reasonFor(open, isEntryDue && evidence ? 'the journal entry' : 'what you said'), notices };
}

/** An entry that was committed before the hook was installed is not new. */
export async function rememberNewestEntry(project: Project): Promise<void> {
  const { evidence } = await audit(project).catch(() => ({ evidence: undefined }));
  new Turns(project.repository, {}).take([], evidence && !evidence.isUncommitted ? [keyOfEntry(evidence)] : []);
}

async function auditBoth(project: Project, { lastMessage }: StopEvent): Promise<Audits> {
  const notices = [...project.warnings];
  const note = (error: unknown): undefined => {
    if (!(error instanceof UserError)) throw error;
    notices.push(error.message);
  };
  const text = lastMessage && { name: 'The last message', content: lastMessage, voice: 'reply' as const };
  const [ofEntry, ofMessage] = await Promise.all([
    audit(project).catch(note),
    text ? auditClaims(project, { text }).catch(note) : undefined,
  ]);
  return { ...ofEntry, claims: ofMessage?.claims ?? [], notices };
}

/** A reply may tell of any stretch of work, so with a person there only what no stretch bears out counts. */
function isHeldAgainst({ check, verdict, isAbsent }: AuditedClaim, { unattended }: HookOptions): boolean {
  return verdict === 'contradicted' && (check === 'tests' || !!isAbsent || !!unattended);
}

function asFailedCheck({ check, message }: AuditedClaim): CheckResult {
  return { name: check, basis: 'evidence', ...fail(`last message: ${message}`) };
}

function withFailures(report: Report, failures: CheckResult[]): Report {
  const others = report.checks.filter(
    ({ name, status }) => status === 'fail' || !failures.some((each) => each.name === name),
  );
  return { ...report, closed: report.closed && failures.length === 0, checks: [...others, ...failures] };
}

/** An entry that a clone or a pull brought is someone else's, and one with later work after it is old. */
async function isOwnNews(evidence: Evidence | undefined, hasMemory: boolean): Promise<boolean> {
  if (!evidence) return false;
  const { isUncommitted, lastChanged } = evidence;
  if (isUncommitted || !lastChanged) return true;
  if (await wasMadeElsewhere(evidence.project.repository, lastChanged)) return false;
  const isRecent = Date.now() / 1000 - lastChanged.committedAt < unknownEntryAgeSeconds;
  return hasMemory || (isRecent && (await evidence.later()).length === 0);
}

function reasonFor(failed: CheckResult[], account: string): string {
  return [
    'The session check found the loop open:',
    ...failed.map(({ name, message }) => `- ${name}: ${oneLine(message)}`),
    `Do the missing work, or correct ${account} so that it is true.`,
  ].join('\n');
}

function keyOfEntry({ entry }: Evidence): string {
  return Turns.keyOf(entry.path, entry.text.trim());
}
