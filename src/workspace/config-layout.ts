import type { ProjectConfig } from './config.js';
import { escapeRegExp } from './text.js';

/** Where a project keeps the records of its work. It follows from names alone, so a new file never shifts it. */
export interface Layout {
  /** Folders of entries. Those that are configured may also be files that hold many. */
  journals: string[];
  /** The folders in which a file of many entries is known by its name. The root is empty. */
  logFolders: string[];
  taskFolders: string[];
  handoff: string;
  isUsualLog(path: string): boolean;
  isJournalFile(path: string): boolean;
  isTaskFile(path: string): boolean;
  /** A journal file, a task file or the handoff note. */
  isRecord(path: string): boolean;
}

export const markdownName = /\.(md|markdown)$/i;
export const documentName = /\.(md|markdown|txt)$/i;

const usualJournals = [
  'journal',
  'journals',
  'docs/journal',
  'devlog',
  'docs/devlog',
  '.agents/sessions',
  '.trellis/workspace',
];
const logNames =
  '(journal|(dev|development|work|session|progress)[-_]?log|claude[-_]progress)\\.(md|txt)|progress\\.txt';
/** Patterns of file names, in any letter case. Among other documents, `progress.md` may be about a progress bar. */
const usualLogs = [
  { folders: ['docs'], names: logNames },
  { folders: ['', '.claude', 'plans', 'ralph', '.ralph', 'scripts/ralph'], names: `${logNames}|progress\\.md` },
  { folders: ['memory-bank', 'docs/memory-bank', 'cline_docs'], names: '(progress|activeContext)\\.md' },
];
const usualTaskFolders = ['tasks', 'backlog/tasks', 'backlog/completed', 'backlog/archive/tasks', 'backlog/drafts'];
// A folder called `journal` or `tasks` may hold source code, which is no record.
const attachment = /\d{4}-\d\d-\d\d.*\.(jsonl?|txt|log|png|jpe?g|gif)$|\/(session|journal)[^/]*\.txt$/i;

export function layoutOf(config: ProjectConfig): Layout {
  const journals = config.journal ?? usualJournals;
  const logs = config.journal ? [] : usualLogs;
  const taskFolders = config.tasks ?? usualTaskFolders;
  const handoff = config.handoff ?? 'HANDOFF.md';
  // A fingerprint asks about every file of the repository, so each question is one pattern.
  const [inJournal, inTasks] = [underAny(journals), underAny(taskFolders)];
  const logPaths = logs.map(({ folders, names }) => `(${folders.map(asPrefix).join('|')})(${names})$`);
  const usualLog = startingWithAny(logPaths, 'i');
  const entryName = config.journal ? documentName : markdownName;
  const isUsualLog = (path: string): boolean => usualLog.test(path);
  const isJournalFile = (path: string): boolean =>
    inJournal.test(path)
      ? entryName.test(path) || attachment.test(path) || !!config.journal?.includes(path)
      : isUsualLog(path);
  const isTaskFile = (path: string): boolean => inTasks.test(path) && markdownName.test(path);
  const isRecord = (path: string): boolean => path === handoff || isJournalFile(path) || isTaskFile(path);
  const logFolders = logs.flatMap(({ folders }) => folders);
  return { journals, logFolders, taskFolders, handoff, isUsualLog, isJournalFile, isTaskFile, isRecord };
}

function asPrefix(folder: string): string {
  return folder && `${escapeRegExp(folder)}/`;
}

function underAny(places: string[]): RegExp {
  return startingWithAny(places.map((place) => `${escapeRegExp(place)}(/|$)`));
}

function startingWithAny(patterns: string[], flags?: string): RegExp {
  return new RegExp(patterns.length > 0 ? `^(?:${patterns.join('|')})` : '(?!)', flags);
}
