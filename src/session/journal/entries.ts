import type { Project } from '../project.js';
import { limits, readRecord } from '../records.js';
import { parseEntry, type Entry, type EntrySource } from './entry.js';
import type { Journal } from './journal.js';
import { isLogEntry, type LogEntry } from './log-file.js';
import { isDayFile } from './places.js';
import type { Step } from './steps.js';
import { findFirstStep, maxStepsSearched, seriesOf } from './timeline.js';
import { freshLines, pairEntries, revisionOf } from './versions.js';
import { newestFirst, textsBefore, writtenBy } from './written.js';

/** The entry that git saw last comes first. The others follow by their dates and places, its own series before any other. */
export async function listEntries(journal: Journal): Promise<EntrySource[]> {
  const { entries, logs } = journal.files;
  if (entries.length + logs.length === 0) return [];
  const newest = await findNewest(journal);
  const inOrder = async (path: string): Promise<EntrySource[]> => {
    const parts = await journal.entriesAt('', path);
    return newestFirst(parts, parts[0] === newest);
  };
  const ofLogs = await Promise.all(logs.map(inOrder));
  const ofDay = newest?.part && isDayFile(newest.path) ? await inOrder(newest.path) : [];
  const byDate = (a: EntrySource[], b: EntrySource[]): number => (b[0]?.date ?? '').localeCompare(a[0]?.date ?? '');
  const all = [...ofDay, ...entries.filter(({ path }) => path !== ofDay[0]?.path), ...ofLogs.sort(byDate).flat()];
  if (!newest) return all;
  const series = seriesOf(journal, newest.path);
  const others = all.filter((entry) => entry !== newest);
  const isAlike = ({ path, part }: EntrySource): boolean => (part ? seriesOf(journal, path) : '') === series;
  return [newest, ...others.filter(isAlike), ...others.filter((entry) => !isAlike(entry))];
}

/** As it stands in its file. */
export function readAsWritten({ root, findField }: Project, source: EntrySource): Promise<Entry> {
  return parseEntry(source, source.part?.text ?? readRecord(root, source.path, limits.journalBytes), findField);
}

/** Without the blocks that its file had before it: a standing section, or what a rewritten report carries over. */
export async function readEntry(journal: Journal, source: EntrySource): Promise<Entry> {
  const entry = await readAsWritten(journal, source);
  const first = source.part && (await findFirstStep(journal, source));
  if (!first) return entry;
  const file = await journal.steps.textOf('', source.path);
  const fresh = freshLines(file, await textsBefore(journal, first, source.path));
  const blocks = entry.blocks.filter(
    ({ kind, line, text }) =>
      kind === 'code' || fresh.slice(line - 1, line - 1 + text.split('\n').length).includes(true),
  );
  return { ...entry, blocks };
}

async function findNewest(journal: Journal): Promise<EntrySource | undefined> {
  for (let age = 0; age < maxStepsSearched; age++) {
    const step = await journal.steps.at(age);
    if (!step) break;
    for (const written of await writtenBy(journal, step)) {
      const present = isLogEntry(written)
        ? await findPart(journal, step, written)
        : await findFile(journal, step, written);
      if (present) return present;
    }
  }
  return undefined;
}

/** Through the file's later moves. */
async function findFile(journal: Journal, step: Step, { path }: EntrySource): Promise<EntrySource | undefined> {
  let now = path;
  for (let age = step.age - 1; age >= 0; age--) {
    const moves = [...((await journal.steps.at(age))?.additions ?? [])];
    now = moves.find(([, origin]) => origin === now)?.[0] ?? now;
  }
  return journal.files.entries.find((entry) => entry.path === now);
}

async function findPart(journal: Journal, step: Step, written: LogEntry): Promise<EntrySource | undefined> {
  const { steps, entriesAt } = journal;
  const path = (isDayFile(written.path) && (await findFile(journal, step, written))?.path) || written.path;
  if (written.part.revisedIn !== undefined) {
    return revisionOf(path, await steps.textOf('', path), await textsBefore(journal, step, path), step.age);
  }
  const pairs = pairEntries(await entriesAt(step.hash, written.path), await entriesAt('', path));
  return [...pairs].find(([, earlier]) => earlier === written)?.[0];
}
