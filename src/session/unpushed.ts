import { reachSeconds } from './accounts/account.js';
import { auditMessages, readMessages } from './audit-claims.js';
import { findLastRun } from './last-run.js';
import type { Project } from './project.js';
import type { AuditedClaim } from './report.js';

/** The claims of the commits that no remote has. They depend on no file of the workspace, so they serve until `key` changes. */
export interface Unpushed {
  key: string;
  claims: AuditedClaim[];
  /** By hash, the messages that make those claims. */
  messages: Record<string, string>;
}

/** The newest ones. More are seldom left unpushed, and each is read again after every commit and test run. */
const maxCommits = 30;

export async function auditUnpushed(project: Project, known?: Unpushed): Promise<Unpushed> {
  const hashes = await listUnpushed(project);
  const key = JSON.stringify([hashes, project.receipts.map(({ time }) => time), project.config]);
  if (key === known?.key) return known;
  if (hashes.length === 0) return { key, claims: [], messages: {} };
  const revisions = ['--no-walk=unsorted', ...hashes];
  const [claims, texts] = await Promise.all([auditMessages(project, revisions), readMessages(project, revisions)]);
  return { key, claims, messages: Object.fromEntries(hashes.map((hash, index) => [hash, texts[index] ?? ''])) };
}

/** A commit whose tests were red no longer leaves the loop open once the whole suite has passed on later work. */
export async function stillStanding(project: Project, claims: AuditedClaim[]): Promise<AuditedClaim[]> {
  const { receipts } = project;
  const stand = async (claim: AuditedClaim): Promise<AuditedClaim> => {
    if (claim.check !== 'tests' || claim.verdict !== 'contradicted') return claim;
    const [then, now] = await Promise.all([findLastRun(project, claim.at.commit), findLastRun(project)]);
    if (!then.receipt || (now.state === 'red' && now.receipt === then.receipt)) return claim;
    const hasPassed = receipts
      .slice(0, receipts.indexOf(then.receipt))
      .some(
        (run) =>
          run.outcome === 'green' &&
          run.extent?.whole !== false &&
          (run.source === 'apply' || !run.patchedFiles?.length),
      );
    const message = 'says tests pass. They failed on this commit, and have passed since on other content.';
    return hasPassed || now.state === 'green' ? { ...claim, verdict: 'unverified', message } : claim;
  };
  return Promise.all(claims.map(stand));
}

/** Without a remote nothing is ever pushed, so only the last days count. */
async function listUnpushed({ repository, status }: Project): Promise<string[]> {
  const { head } = await status;
  if (!head) return [];
  const hasRemote = (await repository.read(['for-each-ref', '--count=1', 'refs/remotes'])).length > 0;
  const bound = hasRemote ? ['--not', '--remotes'] : [`--max-age=${Math.floor(Date.now() / 1000 - reachSeconds)}`];
  return (await repository.read(['rev-list', `-${maxCommits}`, head, ...bound, '--'])).toString().match(/\w+/g) ?? [];
}
