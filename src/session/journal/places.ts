import type { Dirent } from 'node:fs';
import path from 'node:path';
import type { ProjectConfig } from '../../workspace/config.js';
import { documentName, markdownName, type Layout } from '../../workspace/config-layout.js';
import { childrenOf } from '../../workspace/folders.js';
import { FileFault } from '../../workspace/user-error.js';
import { baseName, filesUnder, isGuideOrTemplate, limits, readRecord } from '../records.js';
import type { EntrySource } from './entry.js';
import { dateIn } from './stamps.js';
import { titlesOf } from './titles.js';

/** The files of a project's journal. */
export interface JournalFiles {
  /** The folders and files in which they lie. */
  places: string[];
  /** The files of one entry, or of one day, by date and then by name, latest first. */
  entries: EntrySource[];
  /** Files of many entries. */
  logs: string[];
  /** Also for a file that is gone. */
  kindOf(file: string): 'entry' | 'log' | undefined;
}

const logName = /\/(journal|session-log|log)([-_]\d+)?\.\w+$/i;
const sessionName = /session[-_]?(\w*\d|[a-f]{4}\b)[^/]*$/i;

export function findJournalFiles(root: string, layout: Layout, config: ProjectConfig): JournalFiles {
  const folders = layout.journals.filter((place) => listingOf(root, place)?.isDirectory());
  const namedLogs = [
    ...(config.journal ?? []).filter((place) => listingOf(root, place)?.isFile()),
    ...layout.logFolders
      .flatMap((folder) => usualLogsIn(root, layout, folder))
      .filter((file) => readsAsLog(root, file)),
  ];
  const documents = folders.flatMap((folder) => documentsIn(root, layout, folder));
  // Beside Markdown entries, a text file is an attachment.
  const entryName = documents.some((file) => markdownName.test(file)) ? markdownName : documentName;
  const kindByName: JournalFiles['kindOf'] = (file) => {
    if (namedLogs.includes(file)) return 'log';
    if (!entryName.test(file) || isGuideOrTemplate(file) || file === layout.handoff) return undefined;
    if (sessionName.test(file) || dateIn(file)) return 'entry';
    return logName.test(file) ? 'log' : undefined;
  };
  // A folder called `journal` may be a part of the program, with its own documents.
  const readsAsEntry = (file: string): boolean =>
    !!config.journal || /^\W*(what i did|outcome|session)\b/im.test(readRecord(root, file, limits.journalBytes));
  const undated = new Set(
    documents.some(kindByName) ? [] : documents.filter((file) => entryName.test(file) && readsAsEntry(file)),
  );
  const kindOf: JournalFiles['kindOf'] = (file) => (undated.has(file) ? 'entry' : kindByName(file));
  const kinds = documents.map(kindOf);
  const entries = documents.filter((_, index) => kinds[index] === 'entry').map(sourceOf);
  const logs = [...namedLogs, ...documents.filter((_, index) => kinds[index] === 'log')];
  return { places: [...folders, ...namedLogs], entries: entries.sort(byDateAndName), logs, kindOf };
}

/** Else a slip in the configuration would pass as a project without a journal. */
export function requireConfiguredJournal(root: string, { journal = [] }: ProjectConfig): void {
  for (const place of journal) {
    const found = listingOf(root, place);
    if (found?.isFile() || found?.isDirectory()) continue;
    const namesake = childrenOf(path.dirname(path.join(root, place))).find(
      ({ name }) => name.toLowerCase() === baseName(place).toLowerCase(),
    );
    const advice = namesake
      ? `Write "${namesake.name}", in that letter case.`
      : 'Correct the path, or write a first entry there.';
    const problem = found ? 'is a link. Name the file or folder itself.' : `does not exist. ${advice}`;
    throw new FileFault({ path: '.closed-loop.json' }, `names the journal "${place}", which ${problem}`, 'bad-config');
  }
}

/** A file as one entry. */
export function sourceOf(file: string): EntrySource {
  const stem = baseName(file).replace(documentName, '');
  const id =
    /session[-_]?([a-z]*\d[a-z\d]*|[a-f]{4})(?![a-z\d])/i.exec(stem) ?? /[-_]((?=[a-f]*\d)[\da-f]{4})$/.exec(stem);
  return { path: file, line: 1, id: id?.[1]?.toLowerCase() ?? stem, date: dateIn(file) };
}

/** It is named by a date alone, and may hold several sessions. */
export function isDayFile(file: string): boolean {
  return /^\d{4}-\d\d-\d\d\.\w+$/.test(baseName(file));
}

export function byDateAndName(a: EntrySource, b: EntrySource): number {
  const isOlder = a.date === b.date ? naturally(a.path) < naturally(b.path) : (a.date ?? '') < (b.date ?? '');
  return isOlder ? 1 : -1;
}

function naturally(name: string): string {
  return name.replace(/(?<![a-z\d])\d{1,3}(?![a-z\d])/gi, (digits) => digits.padStart(4, '0'));
}

/** By the listing, as a file system that ignores case would answer to every spelling. */
function listingOf(root: string, place: string): Dirent | undefined {
  return childrenOf(path.dirname(path.join(root, place))).find(({ name }) => name === baseName(place));
}

/** Later names first, which puts a memory bank's progress before its context. */
function usualLogsIn(root: string, layout: Layout, folder: string): string[] {
  if (folder && !listingOf(root, folder)?.isDirectory()) return [];
  const files = childrenOf(path.join(root, folder)).filter((child) => child.isFile());
  const paths = files.map(({ name }) => path.posix.join(folder, name));
  return paths
    .filter((file) => layout.isUsualLog(file) && file !== layout.handoff)
    .sort()
    .reverse();
}

/** At the root, a file called `progress` may as well be a roadmap, or a program's own data. */
function readsAsLog(root: string, file: string): boolean {
  if (!/^progress\./i.test(file)) return true;
  try {
    const text = readRecord(root, file, limits.journalBytes);
    return (!markdownName.test(file) && /^(#+|[-*]) /m.test(text)) || titlesOf(text).some(({ stamp }) => stamp.text);
  } catch {
    return false;
  }
}

function documentsIn(root: string, layout: Layout, folder: string): string[] {
  return filesUnder(root, folder).filter(
    (file) =>
      documentName.test(file) && layout.isJournalFile(file) && !isGuideOrTemplate(file) && file !== layout.handoff,
  );
}
