import { audit } from '../../session/audit.js';
import { draftEntry, type EntryDraft } from '../../session/new-entry.js';
import { openProject } from '../../session/project.js';
import type { Report } from '../../session/report.js';
import { openRepository } from '../../workspace/git-reader.js';
import { messageOf, UserError } from '../../workspace/user-error.js';

export interface Repository {
  root: string;
  gitDirectory: string;
}

/** What the status item is drawn from. */
export type SessionState =
  | { kind: 'checked'; repository: Repository; report: Report }
  | { kind: 'not-checkable'; repository?: Repository; reason: string; code?: string };

export async function checkSession(folder: string): Promise<SessionState> {
  const placeOf = ({ root, gitDirectory }: Repository): Repository => ({ root, gitDirectory });
  try {
    const project = await openProject(folder);
    return { kind: 'checked', repository: placeOf(project.repository), report: (await audit(project)).report };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const repository = await openRepository(folder).then(placeOf, () => undefined);
    return { kind: 'not-checkable', repository, reason: messageOf(error), code: error.code };
  }
}

export async function draftJournalEntry(folder: string): Promise<EntryDraft & { root: string }> {
  const project = await openProject(folder);
  return { root: project.root, ...(await draftEntry(project, new Date())) };
}
