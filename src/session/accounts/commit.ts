import { readClaims } from '../claims/read.js';
import { memoized } from '../deferred.js';
import { readWindow } from '../evidence.js';
import { isMarkedAsSquash, listFilesAt, resolveHashes, short, wasMadeElsewhere, type Commit } from '../history.js';
import type { Project } from '../project.js';
import { reachSeconds, type Account, type Work } from './account.js';

const takesFilesAway =
  /\b(renam|mov[ei]|remov|delet|consolidat|replac|revert|split|drop|merg|fold|inlin|refactor|restructur|reorgani|convert|migrat|simplif|clean)/i;
const release = /\breleas|\bversion\b|\bv?\d+\.\d+\.\d+\b/i;

/** A commit's message speaks for that commit, and a merge's for all that it brings in. */
export function accountOfCommit(project: Project, commit: Commit, message: string): Account {
  const { repository } = project;
  const name = short(commit.hash);
  const { blocks, claims } = readClaims(message, name, 'commit');
  const hashes = claims.commits.map(({ hash }) => hash);
  return {
    project,
    noun: 'message',
    blocks,
    claims,
    at: ({ line }) => ({ path: name, line, commit: commit.hash }),
    judgedAt: commit.hash,
    present: memoized(() => listFilesAt(repository, commit.hash)),
    resolved: memoized(() => resolveHashes(repository, hashes, [])),
    work: memoized(() => workOf(project, commit)),
  };
}

async function workOf(project: Project, commit: Commit): Promise<Work> {
  const { repository } = project;
  const [first, second] = commit.parents;
  const commits = second ? await readWindow(project, [commit.hash, `^${first}`]) : [commit];
  return {
    commits,
    reachable: commits,
    span: second ? 'in what this commit merges' : 'in this commit',
    startedAt: Infinity,
    async owns(other) {
      if (commits.some(({ hash }) => hash === other.hash)) return 'yes';
      return (await mayRetell(project, commit, other)) ? 'maybe' : 'no';
    },
    gap: repository.shallow && !first ? 'This clone is shallow' : undefined,
    async erased(kind, name) {
      if (kind !== 'commit') {
        const rest = commit.body.slice(Math.max(0, commit.body.indexOf(name)));
        const mayBeUndone = joinsMessages(commit) && (kind === 'change' || takesFilesAway.test(rest));
        return mayBeUndone ? 'This commit is a squash of several, which may hide it' : undefined;
      }
      const mayBeRewritten = isMarkedAsSquash(commit) || (await wasMadeElsewhere(repository, commit));
      return mayBeRewritten ? 'A squash or a rebase may have erased it before this commit came here' : undefined;
    },
    overtakenAt: async () => undefined,
    answersFor: async () => ({ maybe: commits, surely: async () => commits }),
  };
}

/** A message that wraps work up tells again of the commits just before it, and that of a release of any earlier one. */
async function mayRetell({ repository }: Project, commit: Commit, other: Commit): Promise<boolean> {
  const isInReach = release.test(commit.subject) || other.committedAt >= commit.authoredAt - reachSeconds;
  if (!isInReach || other.parents.length === 0 || other.committedAt > commit.committedAt) return false;
  return (await repository.ask(['merge-base', '--is-ancestor', other.hash, commit.hash])).exitCode === 0;
}

/** A forge sets each message of a squash off as a starred paragraph. A later one may have undone what an earlier says. */
function joinsMessages(commit: Commit): boolean {
  const starred = commit.body.match(/(?<=^|\n\n)\* /g) ?? [];
  return (
    (isMarkedAsSquash(commit) && starred.length > 1) || /^Squashed commit/m.test(`${commit.subject}\n${commit.body}`)
  );
}
