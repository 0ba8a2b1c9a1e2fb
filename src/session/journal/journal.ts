import { statSync } from 'node:fs';
import path from 'node:path';
import { markdownName } from '../../workspace/config-layout.js';
import { childrenOf } from '../../workspace/folders.js';
import { baseName, filesUnder, isRecordName, isTemplate, limits, readRecord } from '../records.js';
import type { Project } from '../project.js';
import { parseEntry, type Entry, type EntrySource } from './entry.js';
import { compareStamps, dateIn, splitLog } from './log-file.js';
import { findAddingCommit } from './timeline.js';

export interface Journal {
  /** Newest first. Past the newest day, entries of one day are in order of name. */
  entries: EntrySource[];
  /** Files of many entries. */
  logs: string[];
  templates: EntrySource[];
}

export async function openJournal(project: Project): Promise<Journal> {
  const { entries, logs, templates } = listFiles(project);
  // git reads the journal's recent commits while we read its files.
  if (entries.length + logs.length > 0) void project.journalCommits[0]();
  const series = await Promise.all([orderFiles(project, entries), ...logs.map((log) => readLogFile(project, log))]);
  const byNewest = new Map(series.flatMap((each) => (each[0] ? [[each[0], each] as const] : [])));
  const newest = await newestFirst(project, [...byNewest.keys()]);
  return { entries: newest.flatMap((entry) => byNewest.get(entry) ?? []), logs, templates };
}

export function readEntry({ root, findField }: Project, source: EntrySource): Promise<Entry> {
  return parseEntry(source, source.part?.text ?? readRecord(root, source.path, limits.journalBytes), findField);
}

/** Its `entries` are the files of one entry, or of one day, in no order. */
function listFiles({ root, layout, config }: Project): Journal {
  const files: Journal = { entries: [], logs: [], templates: [] };
  const undated: EntrySource[] = [];
  for (const place of layout.journals) {
    // By the listing, as a file system that ignores case would answer to every spelling.
    const child = childrenOf(path.dirname(path.join(root, place))).find((each) => each.name === baseName(place));
    if (child?.isFile()) files.logs.push(place);
    for (const file of child?.isDirectory() ? filesUnder(root, place) : []) {
      if (!markdownName.test(file) || file === layout.handoff) continue;
      const source = { path: file, line: 1, id: idOf(file), date: dateIn(file.slice(place.length)) };
      if (isTemplate(file)) files.templates.push(source);
      else if (!isRecordName(file)) continue;
      else if (source.date || /session[-_]?(\w*\d|[a-f]{4}\b)/i.test(baseName(file))) files.entries.push(source);
      else if (/\/(journal|session-log|log)([-_]\d+)?\.\w+$/i.test(file)) files.logs.push(file);
      else undated.push(source);
    }
  }
  if (files.entries.length + files.logs.length > 0) return files;
  // A folder called `journal` may be a part of the program, with its own documents.
  const readsAsEntry = ({ path: file }: EntrySource): boolean =>
    /^\W*(what i did|outcome|session)\b/im.test(readRecord(root, file, limits.journalBytes));
  return { ...files, entries: config.journal ? undated : undated.filter(readsAsEntry) };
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
  const ordered = [...(await newestFirst(project, ofLatestDay)), ...sorted.slice(ofLatestDay.length)];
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
  const order = compareStamps(top, bottom);
  const topIsNewest = order ? order > 0 : top === bottom || (await newestFirst(project, [bottom, top]))[0] === top;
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
async function newestFirst(project: Project, sources: EntrySource[]): Promise<EntrySource[]> {
  if (sources.length < 2) return sources;
  const ranked = [];
  for (const source of sources) {
    const commit = await findAddingCommit(project, source);
    ranked.push({ source, age: commit?.age ?? -statSync(`${project.root}/${source.path}`).mtimeMs });
  }
  return ranked.sort((a, b) => a.age - b.age).map(({ source }) => source);
}

function naturally(name: string): string {
  return name.replace(/(?<![a-z\d])\d{1,3}(?![a-z\d])/gi, (digits) => digits.padStart(4, '0'));
}
