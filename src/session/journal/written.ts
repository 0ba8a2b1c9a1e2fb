import { lstatSync } from 'node:fs';
import { documentName } from '../../workspace/config-layout.js';
import { isGuideOrTemplate } from '../records.js';
import type { EntrySource } from './entry.js';
import type { Journal } from './journal.js';
import type { LogEntry } from './log-file.js';
import { byDateAndName, isDayFile, sourceOf } from './places.js';
import { compareStamps } from './stamps.js';
import type { Step } from './steps.js';
import { freshLines, pairEntries, revisionOf } from './versions.js';

/** A file of many entries, as a step left it and as each of the step's parents had it. */
interface Version {
  path: string;
  text: string;
  entries: LogEntry[];
  earlier: string[];
}

/** The entries that a step adds, as it left them. Only here do dates and the order in a file say which is the newest. */
export async function writtenBy(journal: Journal, step: Step): Promise<EntrySource[]> {
  const { files, root } = journal;
  const isSplit = (path: string): boolean => files.kindOf(path) === (isDayFile(path) ? 'entry' : 'log');
  const ownFiles = entriesAddedBy(step).filter((path) => files.kindOf(path) === 'entry' && !isSplit(path));
  const logs = step.changes
    .map(({ path }) => path)
    .filter(isSplit)
    .reverse();
  const [versions, ...parents] = await Promise.all([
    Promise.all(logs.map((path) => readVersion(journal, step, path))),
    ...step.parents.map(async (parent) =>
      (await Promise.all(logs.map((path) => journal.entriesAt(parent, path)))).flat(),
    ),
  ]);
  // All files count as one, so that an entry which moves to another is not new.
  const entries = versions.flatMap((version) => version.entries);
  const kept = new Set(parents.flatMap((earlier) => [...pairEntries(earlier, entries).keys()]));
  const savedAt = ({ path }: EntrySource): number => (step.hash ? 0 : lstatSync(`${root}/${path}`).mtimeMs);
  const groups = [
    ...ownFiles.map((path) => [sourceOf(path)]),
    ...versions.map((version) => addedTo(version, kept, step)),
  ];
  const byNewest = ([a]: EntrySource[], [b]: EntrySource[]): number => {
    if (!a || !b) return Number(!a) - Number(!b);
    return (a.date === b.date && savedAt(b) - savedAt(a)) || byDateAndName(a, b);
  };
  return groups.sort(byNewest).flat();
}

/** The files that a step adds, moved ones aside. */
export function entriesAddedBy({ additions }: Step): string[] {
  return [...additions.keys()].filter(
    (path) => !additions.get(path) && documentName.test(path) && !isGuideOrTemplate(path),
  );
}

/** The file as each of the step's parents had it. */
export function textsBefore({ steps }: Journal, step: Step, path: string): Promise<string[]> {
  return Promise.all(step.parents.map((parent) => steps.textOf(parent, step.additions.get(path) ?? path)));
}

/** Entries of one file, given in the file's order. `runsUpward` is asked where their stamps do not tell. */
export function newestFirst(entries: LogEntry[], runsUpward: boolean): LogEntry[] {
  const [top, bottom] = [entries[0], entries.at(-1)];
  const order = top && bottom && compareStamps(top.part.stamp, bottom.part.stamp);
  return (order ? order > 0 : runsUpward) ? entries : entries.toReversed();
}

async function readVersion(journal: Journal, step: Step, path: string): Promise<Version> {
  const [text, entries, earlier] = await Promise.all([
    journal.steps.textOf(step.hash, path),
    journal.entriesAt(step.hash, path),
    textsBefore(journal, step, path),
  ]);
  return { path, text, entries, earlier };
}

function addedTo({ path, text, entries, earlier }: Version, kept: Set<LogEntry>, step: Step): LogEntry[] {
  const added = entries.filter((entry) => !kept.has(entry));
  const stamped = entries.filter(({ part }) => part.stamp.text);
  const inOrder = (some: LogEntry[]): LogEntry[] =>
    newestFirst(some, some[0] === entries[0] && some.length < entries.length);
  if (stamped.length > 0 && added.length > 0) return inOrder(added);
  // A document with a few dates in it is no log.
  const isLog = 2 * stamped.reduce((size, { part }) => size + part.text.length, 0) > text.length;
  const revision = isLog ? undefined : revisionOf(path, text, earlier, step.age);
  if (!revision) return [];
  const losesLines = earlier.some((old) => freshLines(old, [text]).includes(true));
  const fresh = freshLines(text, earlier);
  const titled = added.filter(({ line }) => fresh[line - 1]);
  return !losesLines && titled[0]?.line === revision.line ? inOrder(titled) : [revision];
}
