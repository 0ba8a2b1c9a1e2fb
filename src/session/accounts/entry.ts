import { isNamedBy } from '../claims/paths.js';
import { memoized } from '../deferred.js';
import { maxWindow, type Evidence } from '../evidence.js';
import { isMarkedAsSquash, ownEmail, short, type Commit } from '../history.js';
import { entriesAddedBy } from '../journal/timeline.js';
import { reachSeconds, type Account, type Work } from './account.js';

export function accountOfEntry(evidence: Evidence): Account {
  const { project, entry, claims, at, judgedAt, present, resolved } = evidence;
  const work = memoized(() => workOf(evidence));
  return {
    project,
    noun: 'entry',
    file: entry.path,
    blocks: entry.blocks,
    claims,
    at,
    judgedAt,
    present,
    resolved,
    work,
  };
}

async function workOf(evidence: Evidence): Promise<Work> {
  const { project, base, lastChanged } = evidence;
  const [window, cited] = await Promise.all([evidence.window, evidence.cited()]);
  const others = await evidence.ofOtherEntries();
  const commits = [...window.filter((commit) => !others.has(commit.hash) && isOfSession(evidence, commit)), ...cited];
  const holds = (list: Commit[], { hash }: Commit): boolean => list.some((commit) => commit.hash === hash);
  const reachesStart = [base, ...window].some((commit) => commit?.parents.length === 0);
  const isShallow = project.repository.shallow && reachesStart;
  const isFull = window.length >= maxWindow;
  return {
    commits,
    reachable: window,
    span: base ? `since ${short(base.hash)}, which added the entry before` : 'in this history',
    startedAt: base?.committedAt ?? 0,
    async owns(commit) {
      if (evidence.carriesId(commit) || holds(commits, commit)) return 'yes';
      return holds(window, commit) || (await evidence.mayOwn(commit)) ? 'maybe' : 'no';
    },
    gap:
      (isShallow && 'This clone is shallow') || (isFull ? `Only the last ${maxWindow} commits were read` : undefined),
    async erased(kind, name) {
      if (kind === 'commit' && !evidence.isNewest) return 'A squash merge may have erased it since this older entry';
      const squash = await evidence.squashWith(name);
      // A rebase erases hashes but keeps every change, so only a squash can hide a file.
      if (!squash || (kind !== 'commit' && !isMarkedAsSquash(squash))) return undefined;
      return `The entry came with ${short(squash.hash)}, which may be a squash or a rebase that hides it`;
    },
    overtakenAt: async () => ((await evidence.later()).length > 0 ? lastChanged?.hash : undefined),
    async answersFor() {
      const later = await evidence.later();
      const maybe = [
        ...window.filter((commit) => !later.includes(commit)),
        ...cited.filter((each) => !holds(window, each)),
      ];
      return { maybe, surely: () => ownAmong(evidence, maybe, cited) };
    },
  };
}

/** For a commit of the window, which for a first entry is the whole history. */
function isOfSession({ entry, base, added, carriesId }: Evidence, commit: Commit): boolean {
  if (base || carriesId(commit)) return true;
  const writtenAt = added?.committedAt ?? Date.now() / 1000;
  const datedAt = Date.parse(entry.date ?? '') / 1000;
  return commit.committedAt >= writtenAt - reachSeconds || Math.abs(commit.committedAt - datedAt) <= reachSeconds;
}

/** Those that it cites, that carry its id, that added it alone, or by which its author changed a file that it claims. */
async function ownAmong(evidence: Evidence, commits: Commit[], cited: Commit[]): Promise<Commit[]> {
  const { added } = evidence;
  const isShared = !!added && (entriesAddedBy(added).length > 1 || !!(await evidence.squashWith('')));
  const claimed = evidence.claims.files.filter((claim) => claim.firm);
  const author = added?.author ?? (await ownEmail(evidence.project.repository));
  return commits.filter((commit) => {
    if (cited.includes(commit) || evidence.carriesId(commit)) return true;
    if (commit.hash === added?.hash) return !isShared;
    const isAnothers = /^Git-Session-Id:/im.test(commit.body) || (author !== '' && commit.author !== author);
    return !isAnothers && commit.changes.some((change) => claimed.some((claim) => isNamedBy(claim.path, change.path)));
  });
}
