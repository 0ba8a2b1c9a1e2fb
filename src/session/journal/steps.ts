import { statSync } from 'node:fs';
import { splitAtNul } from '../../workspace/git.js';
import type { GitReader } from '../../workspace/git-reader.js';
import type { Status } from '../../workspace/git-status.js';
import { isUnder } from '../../workspace/paths.js';
import { memoized } from '../deferred.js';
import { readBlob, readLog, uncommittedChanges, type Change, type Commit } from '../history.js';
import { baseName, limits, readRecord } from '../records.js';
import type { JournalFiles } from './places.js';

/**
 * A commit that touches the journal, with only those changes. Its parents are the nearest such commits. What is not
 * committed is one more step, which has no hash.
 */
export interface Step extends Commit {
  /** Its place among the steps. */
  age: number;
  /** Each file that it adds, with the path that it was moved from. */
  additions: Map<string, string | undefined>;
}

/** The journal's history. */
export interface Steps {
  /** Newest first, from the uncommitted step at age 0. Nothing past the oldest. */
  at(age: number): Promise<Step | undefined>;
  /** The first that fits. */
  find(fits: (step: Step) => boolean): Promise<Step | undefined>;
  /** A file as a step left it. Empty where it, or git, lacks the file. */
  textOf(hash: string, path: string): Promise<string>;
}

/** The entry and the one before it are nearly always among these, which spares a walk of the whole history. */
const recentCommits = 12;

export function openSteps(repository: GitReader, status: Promise<Status>, files: JournalFiles): Steps {
  const readCommits = async (options: string[]): Promise<Commit[]> => {
    const paths = files.places.map((place) => `:(literal)${place}`);
    const revisions = [...options, '--parents', '--ignore-missing', 'HEAD'];
    // A partial clone may lack the trees.
    return paths.length > 0 ? readLog(repository, revisions, paths).catch(() => []) : [];
  };
  const recent = memoized(async () => {
    const commits = await readCommits([`-${recentCommits}`]);
    return [await uncommittedStep(repository, await status, files, commits), ...commits].map(stepOf);
  });
  const all = memoized(async () => {
    const known = await recent();
    const older = known.length > recentCommits ? await readCommits([`--skip=${recentCommits}`]) : [];
    return [...known, ...older.map((commit, index) => stepOf(commit, known.length + index))];
  });
  const read = memoized(async (name: string) =>
    name.startsWith(':')
      ? readFromDisk(repository.root, files, name.slice(1))
      : readBlob(repository, name).catch(() => ''),
  );
  return {
    at: async (age) => (await recent())[age] ?? (await all())[age],
    find: async (fits) => (await recent()).find(fits) ?? (await all()).find(fits),
    textOf: (hash, path) => read(`${hash}:${path}`),
  };
}

function readFromDisk(root: string, { entries, logs }: JournalFiles, path: string): string {
  const isThere = logs.includes(path) || entries.some((entry) => entry.path === path);
  return isThere ? readRecord(root, path, limits.journalBytes) : '';
}

function stepOf(commit: Commit, age: number): Step {
  const origins = new Map<string | undefined, string>();
  for (const { kind, path, before } of commit.changes) {
    if (kind === 'D') origins.set(before ?? path, path).set(baseName(path), path);
  }
  const added = commit.changes.filter((change) => change.kind === 'A');
  const additions = new Map(added.map(({ path, after }) => [path, origins.get(after) ?? origins.get(baseName(path))]));
  return { ...commit, age, additions };
}

async function uncommittedStep(
  repository: GitReader,
  status: Status,
  files: JournalFiles,
  commits: Commit[],
): Promise<Commit> {
  const isInJournal = ({ path }: Change): boolean => files.places.some((place) => isUnder(place, path));
  const shown = uncommittedChanges(status).filter(isInJournal);
  const known = new Set([...shown, ...commits.flatMap((commit) => commit.changes)].map(({ path }) => path));
  const ignored = await ignoredSince(repository, files, known, commits[0]?.committedAt ?? 0);
  const changes = [...shown, ...ignored.map((path) => ({ path, kind: 'A' }))];
  const parents = commits.slice(0, 1).map(({ hash }) => hash);
  return { hash: '', parents, author: '', authoredAt: 0, committedAt: 0, subject: '', body: '', changes };
}

/** git says nothing of a journal that it ignores, so there the time of the file speaks. */
async function ignoredSince(
  repository: GitReader,
  { entries, logs }: JournalFiles,
  known: Set<string>,
  seconds: number,
): Promise<string[]> {
  const ofLatestDay = entries.filter(({ date }) => date === entries[0]?.date).slice(0, recentCommits);
  const isRecent = (path: string): boolean => statSync(`${repository.root}/${path}`).mtimeMs >= seconds * 1000;
  const unseen = [...logs, ...ofLatestDay.map(({ path }) => path)].filter((path) => !known.has(path) && isRecent(path));
  if (unseen.length === 0) return [];
  const tracked = splitAtNul(
    await repository.read(['ls-files', '-z', '--', ...unseen.map((path) => `:(literal)${path}`)]),
  );
  return unseen.filter((path) => !tracked.includes(path));
}
