import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../workspace/user-error.js';
import { audit } from '../audit.js';
import type { Evidence } from '../evidence.js';
import { withoutSecrets, writeHandoff } from '../handoff.js';
import { wasMadeElsewhere } from '../history.js';
import type { Project } from '../project.js';
import type { CheckResult } from '../report.js';
import { oneLine } from '../report-text.js';
import { writeAtomically } from '../text-file.js';

export interface HookOptions {
  handoff: boolean;
  unattended?: boolean;
}

/** What the agent's host says on standard input. */
export interface Stop {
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

interface Memory {
  /** Digests of the entries, and of the open states, that have had their turn. */
  seen: string[];
  sentBack: boolean;
}

const maxSeen = 200;
const unknownEntryAgeSeconds = 12 * 60 * 60;

export async function judgeStop(project: Project, stop: Stop, options: HookOptions): Promise<StopVerdict> {
  const { report, evidence } = await audit(project);
  const notices = [...report.warnings];
  try {
    if (options.handoff) await writeHandoff(project, report);
  } catch (error) {
    notices.push(messageOf(error));
  }
  const memory = recall(project);
  const failed = report.checks.filter(
    ({ status, name }) => status === 'fail' && (options.unattended || name !== 'git_clean'),
  );
  const entryKey = evidence ? digestOf(evidence) : '';
  const key = options.unattended
    ? digest([stop.sessionId, entryKey, ...failed.map((check) => check.message)])
    : entryKey;
  const isDue =
    failed.length > 0 && !memory?.seen.includes(key) && (options.unattended || (await isOwnNews(evidence, !!memory)));
  const sentBack = isDue && !(stop.wasSentBack ?? memory?.sentBack);
  // If this cannot be written the hook fails, and so lets the agent stop: it could not promise "once".
  remember(project, { seen: [...(memory?.seen ?? []), entryKey, key], sentBack });
  return { reason: sentBack ? reasonFor(await withoutSecrets(project.root, failed)) : undefined, notices };
}

/** An entry that was committed before the hook was installed is not new. */
export async function rememberNewestEntry(project: Project): Promise<void> {
  const { evidence } = await audit(project).catch(() => ({ evidence: undefined }));
  const known = evidence && !evidence.timeline.isUncommitted ? [digestOf(evidence)] : [];
  remember(project, { seen: [...(recall(project)?.seen ?? []), ...known], sentBack: false });
}

/** An entry that a clone or a pull brought is someone else's, and one with later work after it is old. */
async function isOwnNews(evidence: Evidence | undefined, hasMemory: boolean): Promise<boolean> {
  if (!evidence) return false;
  const { isUncommitted, lastChanged } = evidence.timeline;
  if (isUncommitted || !lastChanged) return true;
  if (await wasMadeElsewhere(evidence.project.repository, lastChanged)) return false;
  return (
    hasMemory ||
    (Date.now() / 1000 - lastChanged.committedAt < unknownEntryAgeSeconds && (await evidence.later()).length === 0)
  );
}

function reasonFor(failed: CheckResult[]): string {
  return [
    'The session check found the loop open:',
    ...failed.map(({ name, message }) => `- ${name}: ${oneLine(message)}`),
    'Do the missing work, or correct the journal entry so that it is true.',
  ].join('\n');
}

const digest = (parts: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 24);
const digestOf = ({ entry }: Evidence): string => digest([entry.path, entry.text.trim()]);
const memoryFile = ({ repository }: Project): string => path.join(repository.gitDirectory, 'closed-loop', 'hook.json');

function recall(project: Project): Memory | undefined {
  try {
    const { seen, sentBack } = JSON.parse(readFileSync(memoryFile(project), 'utf8')) as Partial<Memory>;
    return Array.isArray(seen) ? { seen, sentBack: sentBack === true } : undefined;
  } catch {
    return undefined;
  }
}

function remember(project: Project, { seen, sentBack }: Memory): void {
  writeAtomically(
    memoryFile(project),
    JSON.stringify({ version: 1, seen: [...new Set(seen)].slice(-maxSeen), sentBack }),
  );
}
