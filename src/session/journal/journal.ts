import { memoized } from '../deferred.js';
import type { Project } from '../project.js';
import { splitLog, type LogEntry } from './log-file.js';
import { findJournalFiles, type JournalFiles } from './places.js';
import { openSteps, type Steps } from './steps.js';

/** A project with its journal's files and history. */
export interface Journal extends Project {
  files: JournalFiles;
  steps: Steps;
  /** The entries of a file that holds many, as a step left it. An empty hash is the working tree. */
  entriesAt(hash: string, path: string): Promise<LogEntry[]>;
}

export function openJournal(project: Project): Journal {
  const files = findJournalFiles(project.root, project.layout, project.config);
  const steps = openSteps(project.repository, project.status, files);
  const split = memoized((path: string) => memoized((text: string) => splitLog(path, text, project.findField)));
  return { ...project, files, steps, entriesAt: async (hash, path) => split(path)(await steps.textOf(hash, path)) };
}
