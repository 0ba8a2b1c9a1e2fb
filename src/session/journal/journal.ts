import { statSync } from 'node:fs';
import path from 'node:path';
import { markdownName } from '../../workspace/config-layout.js';
import { childrenOf } from '../../workspace/folders.js';
import { baseName, filesUnder, isGuide, isTemplate, limits, readRecord } from '../records.js';
import type { Project } from '../project.js';
import { parseEntry, type Entry, type EntrySource } from './entry.js';
import { compareStamps, dateIn, splitLog } from './log-file.js';
import { findAddingCommit } from './timeline.js';

export interface JournalFiles {
  /** Files of one entry, or of one day. */
  single: EntrySource[];
  /** Files of many entries. */
  logs: string[];
  templates: string[];
}

export interface Journal {
  /** Newest first. Past the newest day, entries of one day are in order of name. */
  entries: EntrySource[];
  templates: string[];
}

export function listJournalFiles({ root, layout, config }: Project): JournalFiles {
  const files: JournalFiles = { single: [], logs: [], templates: [] };
  const undated: EntrySource[] = [];
  for (const place of layout.journals) {
    // By the listing, as a file system that ignores case would answer to every spelling.
    const child = childrenOf(path.dirname(path.join(root, place))).find((each) => each.name === baseName(place));
    if (child?.isFile()) files.logs.push(place);
    for (const file of child?.isDirectory() ? filesUnder(root, place) : []) {
      if (!markdownName.test(file) || file === layout.handoff) continue;
      const source = { path: file, line: 1, id: idOf(file), date: dateIn(file.slice(place.length)) };
      if (isTemplate(file)) files.templates.push(file);
      else if (isGuide(file)) continue;
      else if (source.date || /session[-_]?(\w*\d|[a-f]{4}\b)/i.test(baseName(file))) files.single.push(source);
      else if (/\/(journal|session-log|log)([-_]\d+)?\.\w+$/i.test(file)) files.logs.push(file);
      else undated.push(source);
    }
  }
  if (files.single.length + files.logs.length > 0) return files;
  // A folder called `journal` may be a part of the program, with its own documents.
  const readsAsEntry = ({ path: file }: EntrySource): boolean =>
    /^\W*(what i did|outcome|session)\b/im.test(readRecord(root, file, limits.journalBytes));
  return { ...files, single: config.journal ? undated : undated.filter(readsAsEntry) };
}

export async function openJournal(project: Project, files = listJournalFiles(project)): Promise<Journal> {
  const series = await Promise.all([
    orderFiles(project, files.single),
    ...files.logs.map((log) => readLogFile(project, log)),
  ]);
  const kept = series.filter((entries) => entries.length > 0);
  return { entries: (await newestFirst(project, kept, (entries) => entries[0])).flat(), templates: files.templates };
}

export function readEntry({ root, findField }: Project, source: EntrySource): Promise<Entry> {
  return parseEntry(source, source.part?.text ?? readRecord(root, source.path, limits.journalBytes), findField);
}

function idOf(file: string): string {
  const stem = baseName(file).replace(markdownName, '');
  const id =
    /session[-_]?([a-z]*\d[a-z\d]*|[a-f]{4})(?![a-z\d])/i.exec(stem) ?? /[-_]((?=[a-f]*\d)[\da-f]{4})$/.exec(stem);
  return id?.[1]?.toLowerCase() ?? stem;
}

/** The date decides, and within a day the order of commits. */
async function orderFiles(project: Project, sources: EntrySource[]): Promise<EntrySource[]> {
  const byDateAndName = (a: EntrySource, b: EntrySource): number => {
    const isOlder = a.date === b.date ? naturally(a.path) < naturally(b.path) : (a.date ?? '') < (b.date ?? '');
    return isOlder ? 1 : -1;
  };
  const sorted = sources.toSorted(byDateAndName);
  const ofLatestDay = sorted.filter((source) => source.date === sorted[0]?.date);
  const latest = await newestFirst(project, ofLatestDay, (source) => source);
  const taken = new Set(latest);
  const ordered = [...latest, ...sorted.filter((source) => !taken.has(source))];
  const [first] = ordered;
  if (!first || baseName(first.path).replace(markdownName, '') !== first.date) return ordered;
  // A day's file may hold several sessions.
  const sessions = await readLogFile(project, first.path);
  const several = sessions.length > 1 && sessions.every(({ part }) => /session|\d:\d\d/.test(part?.stamp ?? ''));
  return several ? [...sessions.map((session) => ({ ...session, date: first.date })), ...ordered.slice(1)] : ordered;
}

async function readLogFile(project: Project, file: string): Promise<EntrySource[]> {
  const text = readRecord(project.root, file, limits.journalBytes);
  const entries = splitLog(file, text, project.findField);
  const [top, bottom] = [entries[0], entries.at(-1)];
  if (!top || !bottom) return /^[^#\s]/m.test(text) ? [{ path: file, line: 1, id: idOf(file) }] : [];
  const numberOf = ({ id }: EntrySource): number => (/^\d{1,3}$/.test(id) ? Number(id) : NaN);
  const order = compareStamps(top, bottom) || numberOf(top) - numberOf(bottom);
  const topIsNewest = order
    ? order > 0
    : top === bottom || (await newestFirst(project, [bottom, top], (each) => each))[0] === top;
  const seen = new Map<string, number>();
  const oldestFirst = (topIsNewest ? entries.toReversed() : entries).map(({ part, ...entry }) => {
    if (!part) return entry;
    const repeat = (seen.get(part.stamp) ?? 0) + 1;
    seen.set(part.stamp, repeat);
    return { ...entry, part: { ...part, repeat } };
  });
  return oldestFirst.reverse();
}

/** By the commits that added them. File times speak only for what git has not seen. */
async function newestFirst<Item>(
  project: Project,
  items: Item[],
  sourceOf: (item: Item) => EntrySource | undefined,
): Promise<Item[]> {
  if (items.length < 2) return items;
  const ranked = [];
  for (const item of items) {
    const source = sourceOf(item);
    const commit = source && (await findAddingCommit(project, source));
    const age = commit ? commit.age : -statSync(`${project.root}/${source?.path}`).mtimeMs;
    ranked.push({ item, age });
  }
  return ranked.sort((a, b) => a.age - b.age).map(({ item }) => item);
}

function naturally(name: string): string {
  return name.replace(/(?<![a-z\d])\d{1,3}(?![a-z\d])/gi, (digits) => digits.padStart(4, '0'));
}
