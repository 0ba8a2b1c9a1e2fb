import type { FieldName } from '../workspace/config-names.js';
import { escapeRegExp } from '../workspace/text.js';
import { commitClaimsOf, type CommitClaim } from './claims/commits.js';
import { fileClaimsOf, type FileClaim } from './claims/files.js';
import { statementsOf, type Claim, type Statement } from './claims/statements.js';
import { testClaimOf } from './claims/tests.js';
import { memoized, started } from './deferred.js';
import { ancestryWithin, listFilesAt, mayHideCommits, readLog, resolveHashes } from './history.js';
import type { Commit, Resolved } from './history.js';
import type { Entry, EntrySource } from './journal/entry.js';
import { demandOf, readNeighbours, type Demand } from './journal/habits.js';
import { listEntries, readEntry } from './journal/entries.js';
import { openJournal, type Journal } from './journal/journal.js';
import { selectEntry } from './journal/selection.js';
import { ofOtherEntries, traceEntry, type Timeline } from './journal/timeline.js';
import type { Project } from './project.js';
import { baseName } from './records.js';
import type { FileLine } from './report.js';

/** One entry, what it claims, and the history that it is held against. */
export interface Evidence extends Timeline {
  project: Project;
  entry: Entry;
  isNewest: boolean;
  /** The commit at which an older entry is judged. Without it, the workspace counts. */
  judgedAt?: string;
  statements: Statement[];
  claims: { files: FileClaim[]; commits: CommitClaim[]; tests?: Claim };
  at(claim: { line: number }): FileLine;
  /** The commits after the one that added the entry before. */
  window: Promise<Commit[]>;
  /** The commits of the window that came after the entry, change source, and are not its own. */
  later(): Promise<Commit[]>;
  /** The commits of the window that a merge brought, from a branch that has an entry of its own. */
  ofOtherEntries(): Promise<Set<string>>;
  /** Whether a commit from before the window, given with its changes to one file, may be the entry's all the same. */
  mayOwn(commit: Commit): Promise<boolean>;
  resolved(): Promise<Resolved>;
  /** The commits that it cites, also outside the window. */
  cited(): Promise<Commit[]>;
  carriesId(commit: Commit): boolean;
  /** The commit that brought these words into the entry, if it may stand for commits that were squashed or rebased away. */
  squashWith(words: string): Promise<Commit | undefined>;
  /** The tracked files, where the entry is judged. */
  present(): Promise<string[]>;
  demandOf(field: FieldName): Promise<Demand | undefined>;
}

/** More than a session makes. It bounds the time of a first entry, whose window is the whole history. */
export const maxWindow = 1000;
/** An entry that is written in arrears still follows its work within the hour. */
const arrearsSeconds = 60 * 60;
/** As long as the ids that a new entry gets. */
const shortestDistinctId = 4;

/** For the entry with that id, or the newest. Nothing where there is no journal. */
export async function gatherEvidence(project: Project, sessionId?: string): Promise<Evidence | undefined> {
  const { repository, layout } = project;
  const journal = openJournal(project);
  const listed = started(listEntries(journal));
  const read = memoized((source: EntrySource) => started(readClaims(journal, source)));
  // While git looks at the working tree, we read the entry that is most often the newest.
  if (journal.files.entries[0]) void read(journal.files.entries[0]);
  const entries = await listed;
  const source = sessionId === undefined ? entries[0] : selectEntry(entries, sessionId);
  if (!source) return undefined;
  const neighbours = memoized(() => readNeighbours(project, entries.slice(entries.indexOf(source) + 1)));
  const timeline = await traceEntry(journal, source);
  const { added, lastChanged, base } = timeline;
  const isNewest = source === entries[0];
  const judgedAt = isNewest ? undefined : lastChanged?.hash;
  const window = started(readWindow(project, [judgedAt ?? 'HEAD', ...(base ? [`^${base.hash}`] : [])]));

  const { entry, statements, claims } = await read(source);
  const hashes = claims.commits.map(({ hash }) => hash);
  const resolved = memoized(async () => resolveHashes(repository, hashes, await window));
  const holdsSource = (commit: Commit): boolean => commit.changes.some((change) => !layout.isRecord(change.path));
  const carriesId = matcherOfId(entry);
  const mayBeSquash = memoized((commit: Commit) =>
    mayHideCommits(repository, commit, async () => {
      // The window lists no files for a root commit, with which a history may have been started anew.
      const whole = (await window).find(({ hash }) => hash === commit.hash);
      return (
        (!!whole && (holdsSource(whole) || whole.parents.length === 0)) || haveLostHashes(project, await neighbours())
      );
    }),
  );
  return {
    ...timeline,
    project,
    entry,
    isNewest,
    judgedAt,
    statements,
    claims,
    at: ({ line }) => ({ path: entry.path, line }),
    window,
    later: memoized(async () => {
      if (judgedAt || timeline.isUncommitted || !lastChanged) return [];
      const earlier = ancestryWithin(await window, [lastChanged]);
      return (await window).filter((commit) => !earlier.has(commit.hash) && holdsSource(commit) && !carriesId(commit));
    }),
    ofOtherEntries: memoized(async () => ofOtherEntries(journal, timeline, await window)),
    async mayOwn({ parents, committedAt, changes }) {
      if (timeline.mayRestate) return true;
      // The entry before may have been swept into a commit of this one's work, with no more work after it.
      const isFresh = parents.length > 0 && (added?.committedAt ?? Date.now() / 1000) - committedAt < arrearsSeconds;
      if (!base || !isFresh || (await window).some(holdsSource)) return false;
      if (!(await readLog(repository, ['-1', base.hash])).some(holdsSource)) return false;
      const told = (await neighbours()).map(({ text }) => text).join('\n');
      return !changes.some(({ path }) => told.includes(baseName(path)));
    },
    resolved,
    cited: memoized(async () => {
      const wanted = new Set([...(await resolved()).values()].filter((hash) => hash !== 'ambiguous'));
      const inWindow = (await window).filter((commit) => wanted.has(commit.hash));
      for (const { hash } of inWindow) wanted.delete(hash);
      return wanted.size === 0 ? inWindow : [...inWindow, ...(await readLog(repository, ['--no-walk', ...wanted]))];
    }),
    carriesId,
    async squashWith(words) {
      for (const commit of [added, lastChanged]) {
        if (!commit || !(await mayBeSquash(commit))) continue;
        const text = await journal.steps.textOf(commit.hash, entry.path);
        if (text.toLowerCase().replaceAll('\\', '/').includes(words.toLowerCase())) return commit;
      }
      return undefined;
    },
    present: memoized(() => listFilesAt(repository, judgedAt)),
    demandOf: async (field) => demandOf(project, entry, await neighbours(), field),
  };
}

async function readClaims(
  journal: Journal,
  source: EntrySource,
): Promise<Pick<Evidence, 'entry' | 'statements' | 'claims'>> {
  const entry = await readEntry(journal, source);
  const statements = statementsOf(entry);
  const tests = testClaimOf(statements);
  if (tests && journal.receipts.length > 0) void journal.content();
  return { entry, statements, claims: { files: fileClaimsOf(statements), commits: commitClaimsOf(statements), tests } };
}

/** A history that was rewritten, as to take a secret out, keeps its dates. It shows in the entries before. */
async function haveLostHashes({ repository }: Project, entries: Entry[]): Promise<boolean> {
  const hashes = entries.flatMap((entry) => commitClaimsOf(statementsOf(entry)).map(({ hash }) => hash));
  return hashes.length > 0 && (await resolveHashes(repository, hashes, [])).size === 0;
}

export async function readWindow(project: Project, revisions: string[]): Promise<Commit[]> {
  return (await project.status).head ? readLog(project.repository, [`-${maxWindow}`, ...revisions]) : [];
}

/** A plain number or word could be anything in a subject, so it needs "session" before it or brackets around it. */
function matcherOfId({ id }: Entry): Evidence['carriesId'] {
  const words = id.replace(/[^a-z\d:]+/gi, '\\W+');
  const isDistinct = /\d/.test(id) && /[a-z]/i.test(id) && id.length >= shortestDistinctId;
  const named = new RegExp(isDistinct ? `\\b${words}\\b` : `\\bsession\\W{0,2}${words}\\b|[[(]${words}[\\])]`, 'i');
  const trailer = new RegExp(`^Git-Session-Id:\\s*${escapeRegExp(id)}\\s*$`, 'im');
  return ({ subject, body }) => named.test(subject) || trailer.test(body);
}
