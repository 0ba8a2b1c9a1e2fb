import type { GitReader } from '../workspace/git-reader.js';
import { escapeRegExp } from '../workspace/text.js';
import { commitClaimsOf, type CommitClaim } from './claims/commits.js';
import { fileClaimsOf, type FileClaim } from './claims/files.js';
import { statementsOf, type Claim, type Statement } from './claims/statements.js';
import { testClaimOf } from './claims/tests.js';
import { once } from './deferred.js';
import { mayHideCommits, readLog, type Commit } from './history.js';
import type { Entry } from './journal/entry.js';
import { textAt, type Timeline } from './journal/timeline.js';
import type { Project } from './project.js';
import type { FileLine } from './report.js';

/** One entry, what it claims, and the history that it is held against. */
export interface Evidence {
  project: Project;
  entry: Entry;
  timeline: Timeline;
  isNewest: boolean;
  /** A partial clone lacks the history that says when the entry was written. */
  isUnplaced: boolean;
  /** The commit at which an older entry is judged. Without it, the workspace counts. */
  judgedAt?: string;
  statements: Statement[];
  claims: { files: FileClaim[]; commits: CommitClaim[]; tests?: Claim };
  at(claim: { line: number }): FileLine;
  /** The commits after the one that added the entry before. */
  window(): Promise<Commit[]>;
  /** The commits of the window that came after the entry, change source, and are not its own. */
  later(): Promise<Commit[]>;
  /** Each claimed hash in full, `ambiguous`, or absent where it is no commit here. */
  resolved(): Promise<Map<string, string>>;
  /** The commits that it cites, also outside the window. */
  cited(): Promise<Commit[]>;
  carriesId(commit: Commit): boolean;
  /** The commit that brought these words into the entry, if it may stand for commits that were squashed or rebased away. */
  squashWith(words: string): Promise<Commit | undefined>;
}

/** More than a session makes. It bounds the time of a first entry, whose window is the whole history. */
export const maxWindow = 1000;

export async function readWindow(project: Project, timeline: Timeline, end = 'HEAD'): Promise<Commit[]> {
  if (!(await project.status).head) return [];
  return readLog(project.repository, [`-${maxWindow}`, end, ...(timeline.base ? [`^${timeline.base.hash}`] : [])]);
}

export function gatherEvidence(
  facts: Pick<Evidence, 'project' | 'entry' | 'timeline' | 'isNewest' | 'isUnplaced' | 'judgedAt' | 'window'>,
): Evidence {
  const { project, entry, timeline, window } = facts;
  const { repository, layout } = project;
  const statements = statementsOf(entry);
  const claims = {
    files: fileClaimsOf(statements),
    commits: commitClaimsOf(statements),
    tests: testClaimOf(statements),
  };
  const holdsSource = (commit?: Commit): boolean => !!commit?.changes.some((change) => !layout.isRecord(change.path));
  const idPattern = patternOfId(entry);
  const carriesId = ({ subject, body }: Commit): boolean =>
    idPattern.test(subject) || new RegExp(`^Git-Session-Id:\\s*${escapeRegExp(entry.id)}\\s*$`, 'im').test(body);

  const resolved = once(async () =>
    resolveHashes(
      repository,
      claims.commits.map(({ hash }) => hash),
      await window(),
    ),
  );
  const cited = once(async () => {
    const hashes = new Set([...(await resolved()).values()].filter((hash) => hash !== 'ambiguous'));
    const inWindow = (await window()).filter((commit) => hashes.has(commit.hash));
    for (const { hash } of inWindow) hashes.delete(hash);
    return hashes.size === 0 ? inWindow : [...inWindow, ...(await readLog(repository, ['--no-walk', ...hashes]))];
  });
  const later = once(async () => {
    if (facts.judgedAt || timeline.isUncommitted || !timeline.lastChanged) return [];
    const commits = await window();
    const earlier = ancestryWithin(commits, [timeline.lastChanged]);
    return commits.filter((commit) => !earlier.has(commit.hash) && holdsSource(commit) && !carriesId(commit));
  });
  const squashes = once(async () => {
    const found = [];
    for (const commit of new Set([timeline.added, timeline.lastChanged])) {
      const whole = async (): Promise<boolean> =>
        holdsSource((await window()).find((each) => each.hash === commit?.hash));
      if (commit && (await mayHideCommits(repository, commit, whole))) {
        found.push({ commit, text: (await textAt(project, commit, entry.path)).toLowerCase().replaceAll('\\', '/') });
      }
    }
    return found;
  });
  return {
    ...facts,
    statements,
    claims,
    at: ({ line }) => ({ path: entry.path, line }),
    later,
    resolved,
    cited,
    carriesId,
    squashWith: async (words) => (await squashes()).find(({ text }) => text.includes(words.toLowerCase()))?.commit,
  };
}

/** git is asked only for hashes that the window lacks, which are few. */
async function resolveHashes(repository: GitReader, hashes: string[], window: Commit[]): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (const hash of hashes) {
    const full = window.find((commit) => commit.hash.startsWith(hash))?.hash;
    if (full) found.set(hash, full);
  }
  const unknown = hashes.filter((hash) => !found.has(hash));
  if (unknown.length === 0) return found;
  const { stdout } = await repository.ask(['cat-file', '--batch-check'], `${unknown.join('\n')}\n`);
  const answers = stdout.toString().split('\n');
  unknown.forEach((hash, index) => {
    const [full = '', type] = answers[index]?.split(' ') ?? [];
    if (type !== 'missing') found.set(hash, type === 'commit' ? full : 'ambiguous');
  });
  return found;
}

/** `tips` and their ancestors among `commits`. */
export function ancestryWithin(commits: Commit[], tips: Commit[]): Set<string> {
  const reached = new Set(tips.map((commit) => commit.hash));
  const byHash = new Map(commits.map((commit) => [commit.hash, commit]));
  for (const hash of reached) byHash.get(hash)?.parents.forEach((parent) => reached.add(parent));
  return reached;
}

/** As long as the ids that a new entry gets. */
const shortestDistinctId = 4;

/** A plain number or word could be anything in a subject, so it needs "session" before it or brackets around it. */
function patternOfId({ id }: Entry): RegExp {
  const words = id
    .split(/[^a-z\d:]+/i)
    .map(escapeRegExp)
    .join('\\W+');
  const isDistinct = /\d/.test(id) && /[a-z]/i.test(id) && id.length >= shortestDistinctId;
  return new RegExp(isDistinct ? `\\b${words}\\b` : `\\bsession\\W{0,2}${words}\\b|[[(]${words}[\\])]`, 'i');
}
