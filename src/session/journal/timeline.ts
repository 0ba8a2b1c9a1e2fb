import { ancestryWithin, ownEmail, type Commit } from '../history.js';
import type { EntrySource } from './entry.js';
import type { Journal } from './journal.js';
import { isLogEntry } from './log-file.js';
import type { Step } from './steps.js';
import { pairEntries, wordsOf } from './versions.js';
import { writtenBy } from './written.js';

export { entriesAddedBy } from './written.js';

/** Where an entry stands in history. */
export interface Timeline {
  /** Absent while the entry is not committed. */
  added?: Step;
  lastChanged?: Step;
  /** The commit that added the entry before. */
  base?: Step;
  /** The entry differs from what is committed. */
  isUncommitted: boolean;
  /** A partial clone lacks the history that says when the entry was written. */
  isUnplaced: boolean;
  /** It may tell of work from before `base`: it revises a document that is kept up to date, or has an earlier date. */
  mayRestate: boolean;
}

type Found = Promise<Step | undefined>;

/** Each costs a version of a log. So many commits in a row seldom edit a journal and add nothing to it. */
export const maxStepsSearched = 50;
/** A team's journal has an author's last entry among these, unless the author is new to it. */
const maxEntriesOfOthers = 5;

export async function traceEntry(journal: Journal, entry: EntrySource): Promise<Timeline> {
  const first = await findFirstStep(journal, entry);
  const [last, base] = await Promise.all([findLastStep(journal, entry), first && findBase(journal, entry, first)]);
  const added = first?.hash ? first : undefined;
  const isLate = !!base && (await writtenBy(journal, base)).some(({ date }) => date && entry.date && date > entry.date);
  const committed = last?.hash || !added || entry.part ? last : await journal.steps.find(isCommitOf(entry.path));
  return {
    added,
    lastChanged: committed?.hash ? committed : added,
    base,
    isUncommitted: !last?.hash,
    isUnplaced: journal.repository.hasMetGap(),
    mayRestate: isLate || entry.part?.revisedIn !== undefined,
  };
}

export async function findAddingCommit(journal: Journal, entry: EntrySource): Found {
  const first = await findFirstStep(journal, entry);
  return first?.hash ? first : undefined;
}

/** The step that added an entry. */
export async function findFirstStep(journal: Journal, entry: EntrySource): Found {
  const { steps, entriesAt } = journal;
  if (!isLogEntry(entry)) return (await findAddition(journal, entry.path)) ?? steps.at(0);
  if (entry.part.revisedIn !== undefined) return steps.at(entry.part.revisedIn);
  const entries = await entriesAt('', entry.path);
  return findOldestWith(journal, entry.path, async (hash, path) =>
    pairEntries(await entriesAt(hash, path), entries).has(entry),
  );
}

/** Entries follow one another within a series: the files of one entry, or a log with its numbered volumes. */
export function seriesOf({ files }: Journal, path: string): string {
  return files.logs.includes(path) ? path.replace(/[-_]?\d*\.\w+$/, '') : '';
}

/** The commits of `window` that a merge brought, from a branch that has an entry of its own. */
export function ofOtherEntries(
  journal: Journal,
  { added, lastChanged, isUncommitted }: Timeline,
  window: Commit[],
): Set<string> {
  if (!added || !lastChanged || isUncommitted) return new Set();
  const own = ancestryWithin(window, [lastChanged]);
  const isAside = (commit: Commit): boolean =>
    !own.has(commit.hash) &&
    commit.changes.some(({ path }) => journal.files.kindOf(path) && journal.layout.isJournalFile(path)) &&
    !ancestryWithin(window, [commit]).has(added.hash);
  return new Set([...ancestryWithin(window, window.filter(isAside))].filter((hash) => !own.has(hash)));
}

function findLastStep(journal: Journal, entry: EntrySource): Found {
  const { steps } = journal;
  if (!isLogEntry(entry)) return steps.find((step) => step.changes.some(({ path }) => path === entry.path));
  const words = wordsOf(entry);
  return findOldestWith(journal, entry.path, async (hash, path) => (await steps.textOf(hash, path)).includes(words));
}

function isCommitOf(path: string): (step: Step) => boolean {
  return (step) => step.hash !== '' && step.changes.some((change) => change.path === path);
}

/** Through the file's moves, among the steps that are older than `age`. */
async function findAddition(journal: Journal, path: string, age = -1): Found {
  const step = await journal.steps.find((each) => each.age > age && each.additions.has(path));
  const origin = step?.additions.get(path);
  return origin ? findAddition(journal, origin, step?.age) : step;
}

/** The step that has something in a file where none of its parents has. Each leap back is twice the one before. */
async function findOldestWith(
  { steps }: Journal,
  file: string,
  holds: (hash: string, path: string) => Promise<boolean>,
): Found {
  let [step, path, leap] = [await steps.at(0), file, 0];
  while (step) {
    const before = step.additions.get(path) ?? path;
    const isTouched = step.changes.some((change) => change.path === path) || step.parents.length !== 1;
    const held = await Promise.all(step.parents.map(async (parent) => !isTouched || holds(parent, before)));
    const hash = step.parents[held.indexOf(true)];
    const parent = hash && (await steps.find((each) => each.hash === hash));
    if (!parent) return step;
    const far = leap > 1 ? await steps.at(parent.age + leap) : undefined;
    const lands = !!far && (await holds(far.hash, before));
    [step, path, leap] = [lands ? far : parent, before, lands || leap <= 1 ? 2 * leap || 1 : 0];
  }
  return undefined;
}

/** The nearest ancestor of `first` that added an entry before this one, by the same author where there is one. */
async function findBase(journal: Journal, entry: EntrySource, first: Step): Found {
  const series = seriesOf(journal, entry.path);
  const isBefore = ({ path, part }: EntrySource): boolean =>
    seriesOf(journal, path) === series && (part?.revisedIn === undefined || !entry.part?.stamp.text);
  const author = first.hash ? first.author : ownEmail(journal.repository);
  const ancestors = new Set(first.parents);
  const ofOthers: Step[] = [];
  for (let age = first.age + 1; age <= first.age + maxStepsSearched && ofOthers.length < maxEntriesOfOthers; age++) {
    const step = await journal.steps.at(age);
    if (!step) break;
    if (!ancestors.has(step.hash)) continue;
    step.parents.forEach((parent) => ancestors.add(parent));
    if (!(await writtenBy(journal, step)).some(isBefore)) continue;
    if ([step.author, ''].includes(await author)) return step;
    ofOthers.push(step);
  }
  return ofOthers[0];
}
