import { messageOf } from '../../workspace/user-error.js';
import { audit } from '../audit.js';
import type { Evidence } from '../evidence.js';
import { withoutSecrets, writeHandoff } from '../handoff.js';
import { wasMadeElsewhere } from '../history.js';
import type { Project } from '../project.js';
import type { CheckResult } from '../report.js';
import { oneLine } from '../report-text.js';
import { digestOf, Memory } from './memory.js';

export interface HookOptions {
  handoff: boolean;
  unattended?: boolean;
}

/** What the agent's host says on standard input. */
export interface StopEvent {
  sessionId?: string;
  /** The agent is running because a stop hook sent it back. Absent if the host did not say. */
  wasSentBack?: boolean;
}

export interface StopVerdict {
  /** Why the agent must go back. */
  reason?: string;
  /** What went wrong without changing that. */
  notices: string[];
}

/** Each stop adds at most two keys, so this reaches back over many sessions and keeps the file small. */
const maxSeen = 200;
/** Stored keys have this length. */
const keyDigits = 24;
/** With no memory of earlier stops, an entry from the last working day may be this session's. */
const unknownEntryAgeSeconds = 12 * 60 * 60;

export async function judgeStop(project: Project, stop: StopEvent, options: HookOptions): Promise<StopVerdict> {
  const { report, evidence } = await audit(project);
  const notices = [...report.warnings];
  try {
    if (options.handoff) await writeHandoff(project, report);
  } catch (error) {
    notices.push(messageOf(error));
  }
  const memory = new Memory(project.repository, 'hook');
  const { seen, sentBack: wasSentBack } = memory.read();
  const failed = report.checks.filter(
    ({ status, name }) => status === 'fail' && (options.unattended || name !== 'git_clean'),
  );
  const entryKey = evidence ? keyOfEntry(evidence) : '';
  const key = options.unattended ? keyOf(stop.sessionId, entryKey, ...failed.map((check) => check.message)) : entryKey;
  const isFresh = failed.length > 0 && !(Array.isArray(seen) && seen.includes(key));
  const isDue = isFresh && (options.unattended || (await isOwnNews(evidence, Array.isArray(seen))));
  const sentBack = isDue && !(stop.wasSentBack ?? wasSentBack);
  // If this cannot be written the hook fails, and so lets the agent stop: it could not promise "once".
  markSeen(memory, [entryKey, key], sentBack);
  return { reason: sentBack ? reasonFor(await withoutSecrets(project.root, failed)) : undefined, notices };
}

/** An entry that was committed before the hook was installed is not new. */
export async function rememberNewestEntry(project: Project): Promise<void> {
  const { evidence } = await audit(project).catch(() => ({ evidence: undefined }));
  const known = evidence && !evidence.isUncommitted ? [keyOfEntry(evidence)] : [];
  markSeen(new Memory(project.repository, 'hook'), known, false);
}

/** `keys` are digests of the entries, and of the open states, that have had their turn. */
function markSeen(memory: Memory, keys: string[], sentBack: boolean): void {
  memory.keep({ seen: [...new Set([memory.read().seen ?? [], keys].flat())].slice(-maxSeen), sentBack });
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

function reasonFor(failed: CheckResult[]): string {
  return [
    'The session check found the loop open:',
    ...failed.map(({ name, message }) => `- ${name}: ${oneLine(message)}`),
    'Do the missing work, or correct the journal entry so that it is true.',
  ].join('\n');
}

function keyOf(...parts: unknown[]): string {
  return digestOf(JSON.stringify(parts)).slice(0, keyDigits);
}

function keyOfEntry({ entry }: Evidence): string {
  return keyOf(entry.path, entry.text.trim());
}
