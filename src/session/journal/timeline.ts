import type { JournalCommit, Project } from '../project.js';
import { isRecordName } from '../records.js';
import type { EntrySource } from './entry.js';
import { dateIn, splitLog } from './log-file.js';

/** Where an entry stands in history. */
export interface Timeline {
  /** Absent while the entry is not committed. */
  added?: JournalCommit;
  lastChanged?: JournalCommit;
  /** The commit that added the entry before. */
  base?: JournalCommit;
  /** The entry differs from what is committed. */
  isUncommitted: boolean;
  /** A partial clone lacks the history that says when the entry was written. */
  isUnplaced: boolean;
}

type Fits = (commit: JournalCommit) => boolean;
type Found = Promise<JournalCommit | undefined>;

/** Each older entry costs a search of the log's history, and one commit seldom adds more. */
const maxAddedTogether = 10;

export async function traceEntry(project: Project, entry: EntrySource, older: EntrySource[]): Promise<Timeline> {
  const { path, part } = entry;
  const added = await findAddingCommit(project, entry);
  const isDirty = !part && (await project.status).entries.some((each) => each.path === path);
  const holdsPart = part && ((text: string) => text.includes(part.text.trim()));
  const changed =
    added && (await (holdsPart ? oldestWith(project, path, holdsPart) : findCommit(project, touches(path))));
  const base = await findBase(project, entry, older, (commit) => commit.age > (added?.age ?? -1));
  const isUnplaced = project.repository.hasMetGap();
  return { added, lastChanged: changed ?? added, base, isUncommitted: isDirty || !changed, isUnplaced };
}

export async function findAddingCommit(project: Project, { path, part }: EntrySource): Found {
  if (part) {
    return oldestWith(project, path, (text) => {
      const alike = splitLog(path, text, project.findField).filter((each) => each.part?.stamp === part.stamp);
      return alike.length >= part.repeat;
    });
  }
  const isNew = (await project.status).entries.some((each) => each.path === path && /[?A]/.test(each.code));
  return isNew ? undefined : findFirstAddition(project, path);
}

/** The entries that a commit adds as files of their own, moved ones aside. */
export function entriesAddedBy({ additions }: JournalCommit): string[] {
  return [...additions.keys()].filter((path) => !additions.get(path) && isRecordName(path));
}

/** Through the file's moves, among the commits that are older than `age`. */
async function findFirstAddition(project: Project, path: string, age = -1): Found {
  const commit = await findCommit(project, (each) => each.age > age && each.additions.has(path));
  const origin = commit?.additions.get(path);
  return origin ? findFirstAddition(project, origin, commit?.age) : commit;
}

async function findBase(project: Project, entry: EntrySource, older: EntrySource[], isBefore: Fits): Found {
  if (!entry.part) {
    const isEarlierEntry = (path: string): boolean => {
      const date = dateIn(path);
      return path !== entry.path && path !== project.layout.handoff && (!entry.date || (!!date && date <= entry.date));
    };
    return findCommit(project, (commit) => isBefore(commit) && entriesAddedBy(commit).some(isEarlierEntry));
  }
  for (const before of older.slice(0, maxAddedTogether)) {
    const base = await findAddingCommit(project, before);
    if (base && isBefore(base)) return base;
    if (base?.parents.length === 0) break;
  }
  return undefined;
}

function touches(path: string): Fits {
  return (commit) => commit.changes.some((change) => change.path === path);
}

async function findCommit(project: Project, fits: Fits): Found {
  const [recent, all] = project.journalCommits;
  return (await recent()).find(fits) ?? (await all()).find(fits);
}

/** The commit since which the file has held something. Recent versions are tried first, in growing steps. */
async function oldestWith(project: Project, path: string, holds: (text: string) => boolean): Found {
  let found: JournalCommit | undefined;
  for (const commits of project.journalCommits) {
    const touching = (await commits()).filter(touches(path));
    let [has, lacks] = [-1, touching.length];
    for (let step = 1; lacks - has > 1; step *= 2) {
      const index = Math.min(has + step, Math.ceil((has + lacks) / 2), lacks - 1);
      if (holds(await project.versionOf(`${touching[index]?.hash}:${path}`))) has = index;
      else lacks = index;
    }
    found = touching[has];
    if (lacks < touching.length) break;
  }
  return found;
}
