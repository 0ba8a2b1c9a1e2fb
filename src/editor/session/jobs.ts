import { audit } from '../../session/audit.js';
import type { AgentName } from '../../session/hooks/agents.js';
import type { HookOptions } from '../../session/hooks/stop.js';
import type { EntryDraft } from '../../session/new-entry.js';
import { openProject } from '../../session/project.js';
import type { Report } from '../../session/report.js';
import { findRoot, openRepository } from '../../workspace/git-reader.js';
import { messageOf, UserError } from '../../workspace/user-error.js';

export interface Repository {
  root: string;
  gitDirectory: string;
}

/** What the status item is drawn from. */
export type SessionState =
  | { kind: 'checked'; repository: Repository; report: Report }
  | { kind: 'not-checkable'; repository?: Repository; reason: string; code?: string };

export type SessionRequest =
  | { task: 'check'; folder: string }
  | { task: 'draft'; folder: string }
  | { task: 'install'; folder: string; agent: AgentName; options: HookOptions; storage: string; runtime: string }
  | { task: 'remove'; folder: string; agent: AgentName }
  | { task: 'refresh-launcher'; storage: string; runtime: string };

export interface SessionAnswers {
  check: SessionState;
  draft: EntryDraft & { root: string };
  install: string[];
  remove: string[];
  'refresh-launcher': string;
}

/** The session check's share of the worker's jobs. */
export async function session(request: SessionRequest): Promise<SessionAnswers[keyof SessionAnswers]> {
  switch (request.task) {
    case 'check':
      return check(request.folder);
    case 'draft': {
      const project = await openProject(request.folder);
      return {
        root: project.root,
        ...(await (await import('../../session/new-entry.js')).draftEntry(project, new Date())),
      };
    }
    case 'install': {
      const launcher = (await import('./launcher.js')).writeLauncher(request.storage, request.runtime);
      const { installHook } = await import('../../session/hooks/install.js');
      return installHook(await openProject(request.folder), request.agent, [launcher], request.options);
    }
    case 'remove':
      return (await import('../../session/hooks/install.js')).removeHook(await findRoot(request.folder), request.agent);
    case 'refresh-launcher':
      return (await import('./launcher.js')).writeLauncher(request.storage, request.runtime);
  }
}

async function check(folder: string): Promise<SessionState> {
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
