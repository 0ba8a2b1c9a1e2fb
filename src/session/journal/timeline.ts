import { markdownName } from '../../workspace/config-layout.js';
import { readBlobs } from '../history.js';
import type { JournalCommit, Project } from '../project.js';
import { baseName, isGuide, isTemplate, textOf } from '../records.js';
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
}

export async function traceEntry(project: Project, entry: EntrySource, older: EntrySource[]): Promise<Timeline> {
  const isDirty = (await project.status).entries.some((each) => each.path === entry.path);
  const added = await findAddingCommit(project, entry);
  const { part } = entry;
  if (!part) {
    const lastChanged =
      added && (await findCommit(project, (commit) => commit.changes.some((change) => change.path === entry.path)));
    return { added, lastChanged, base: await findBase(project, entry, added), isUncommitted: isDirty || !added };
  }
  const unchangedSince = added && (await oldestWith(project, entry.path, (text) => text.includes(part.text.trim())));
  const timeline = { added, lastChanged: unchangedSince ?? added, isUncommitted: !unchangedSince };
  for (const before of older.slice(0, maxAddedTogether)) {
    const base = await findAddingCommit(project, before);
    if (base && base.age > (added?.age ?? -1)) return { ...timeline, base };
    if (base?.parents.length === 0) break;
  }
  return timeline;
}

export async function findAddingCommit(
  project: Project,
  { path, part }: EntrySource,
): Promise<JournalCommit | undefined> {
  if (part) {
    return oldestWith(project, path, (text) => {
      const alike = splitLog(path, text, project.findField).filter((each) => each.part?.stamp === part.stamp);
      return alike.length >= part.repeat;
    });
  }
  const { entries } = await project.status;
  if (entries.some((each) => each.path === path && /[?A]/.test(each.code))) return undefined;
  let name = path;
  for (let after = -1; ;) {
    const adds = (commit: JournalCommit): boolean => commit.age > after && additionsOf(commit).has(name);
    const commit = await findCommit(project, adds);
    const origin = commit && additionsOf(commit).get(name);
    if (!commit || !origin) return commit;
    [name, after] = [origin, commit.age];
  }
}

/** The entry's file as a commit left it. */
export async function textAt(project: Project, commit: JournalCommit, path: string): Promise<string> {
  const text = versions.get(commit)?.get(path) ?? readVersion(project, `${commit.hash}:${path}`);
  versions.set(commit, (versions.get(commit) ?? new Map()).set(path, text));
  return text;
}

/** The entries that a commit adds as files of their own, moved ones aside. */
export function entriesAddedBy(commit: JournalCommit): string[] {
  const fresh = [...additionsOf(commit)].flatMap(([path, origin]) => (origin ? [] : path));
  return fresh.filter((path) => markdownName.test(path) && !isGuide(path) && !isTemplate(path));
}

/** Each older entry costs a search of the log's history, and one commit seldom adds more. */
const maxAddedTogether = 10;
const versions = new WeakMap<JournalCommit, Map<string, Promise<string>>>();
const additions = new WeakMap<JournalCommit, Map<string, string | undefined>>();

/** Empty where git lacks it. */
async function readVersion({ repository }: Project, name: string): Promise<string> {
  const blobs = await readBlobs(repository, [name]).catch(() => undefined);
  return textOf(blobs?.get(name));
}

/** Each file that the commit adds, with the path that it was moved from. */
function additionsOf(commit: JournalCommit): Map<string, string | undefined> {
  const known = additions.get(commit);
  if (known) return known;
  const deleted = commit.changes.filter((change) => change.kind === 'D');
  const origins = new Map(
    deleted.flatMap(({ path, before }) => [[before, path] as const, [baseName(path), path] as const]),
  );
  const added = commit.changes.filter((change) => change.kind === 'A');
  const found = new Map(added.map(({ path, after }) => [path, origins.get(after) ?? origins.get(baseName(path))]));
  additions.set(commit, found);
  return found;
}

function findBase(project: Project, entry: EntrySource, added?: JournalCommit): Promise<JournalCommit | undefined> {
  const isEarlierEntry = (path: string): boolean => {
    const date = dateIn(path);
    return path !== entry.path && path !== project.layout.handoff && (entry.date ? !!date && date <= entry.date : true);
  };
  return findCommit(
    project,
    (commit) => commit.age > (added?.age ?? -1) && entriesAddedBy(commit).some(isEarlierEntry),
  );
}

async function findCommit(
  project: Project,
  fits: (commit: JournalCommit) => boolean,
): Promise<JournalCommit | undefined> {
  for (const commits of project.journalCommits) {
    const found = (await commits()).find(fits);
    if (found) return found;
  }
  return undefined;
}

/** The commit since which the file has held something. Recent versions are tried first, in growing steps. */
async function oldestWith(
  project: Project,
  path: string,
  holds: (text: string) => boolean,
): Promise<JournalCommit | undefined> {
  let found: JournalCommit | undefined;
  for (const commits of project.journalCommits) {
    const touching = (await commits()).filter((commit) => commit.changes.some((change) => change.path === path));
    let [has, lacks] = [-1, touching.length];
    for (let step = 1; lacks - has > 1; step *= 2) {
      const index = Math.min(has + step, Math.ceil((has + lacks) / 2), lacks - 1);
      if (holds(await textAt(project, touching[index] as JournalCommit, path))) has = index;
      else lacks = index;
    }
    found = touching[has];
    if (lacks < touching.length) break;
  }
  return found;
}
