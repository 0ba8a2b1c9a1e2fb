import type { ProjectConfig } from './config.js';
import { isUnder } from './paths.js';

/** Where a project keeps the records of its work. It follows from names alone, so a new file never shifts it. */
export interface Layout {
  /** Folders of entries, and files that hold many. */
  journals: string[];
  taskFolders: string[];
  handoff: string;
  isJournalFile(path: string): boolean;
  isTaskFile(path: string): boolean;
  /** A journal file, a task file or the handoff note. */
  isRecord(path: string): boolean;
}

export const markdownName = /\.(md|markdown)$/i;

const usualJournals = [
  'journal',
  'journals',
  'docs/journal',
  '.agents/sessions',
  'JOURNAL.md',
  'Journal.md',
  'journal.md',
  'docs/JOURNAL.md',
  'docs/journal.md',
  'docs/session-log.md',
  'session-log.md',
];
const usualTaskFolders = ['tasks', 'backlog/tasks', 'backlog/completed', 'backlog/archive/tasks', 'backlog/drafts'];
// A folder called `journal` or `tasks` may hold source code, which is no record.
const datedAttachment = /\d{4}-\d\d-\d\d.*\.(jsonl?|txt|log|png|jpe?g|gif)$/i;

export function layoutOf(config: ProjectConfig): Layout {
  const journals = config.journal ?? usualJournals;
  const taskFolders = config.tasks ?? usualTaskFolders;
  const handoff = config.handoff ?? 'HANDOFF.md';
  const isJournalFile = (path: string): boolean =>
    journals.some((place) => isUnder(place, path)) &&
    (markdownName.test(path) || datedAttachment.test(path) || journals.includes(path));
  const isTaskFile = (path: string): boolean =>
    markdownName.test(path) && taskFolders.some((place) => isUnder(place, path));
  const isRecord = (path: string): boolean => path === handoff || isJournalFile(path) || isTaskFile(path);
  return { journals, taskFolders, handoff, isJournalFile, isTaskFile, isRecord };
}
