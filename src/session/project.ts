import { loadConfig, type ProjectConfig } from '../workspace/config.js';
import { layoutOf, type Layout } from '../workspace/config-layout.js';
import type { Overlay } from '../workspace/file-change.js';
import { openRepository, type GitReader } from '../workspace/git-reader.js';
import { readStatus, type Status } from '../workspace/git-status.js';
import { readReceipts, type Receipt } from '../workspace/receipts.js';
import { memoized, started } from './deferred.js';
import { fieldFinder, type FieldFinder } from './journal/fields.js';
import { splitLog, type LogEntry } from './journal/log-file.js';
import { findJournalFiles, type JournalFiles } from './journal/places.js';
import { openSteps, type Steps } from './journal/steps.js';
import { verifyCommand } from './own-command.js';

/** A repository as one check sees it. Each question goes to git once, and the slow ones are asked at the start. */
export interface Project {
  root: string;
  repository: GitReader;
  config: ProjectConfig;
  layout: Layout;
  findField: FieldFinder;
  status: Promise<Status>;
  receipts: Receipt[];
  /** About receipts that could not be read. */
  warnings: string[];
  /** The editor's unsaved buffers, which its test runs take too. */
  unsaved?: Overlay;
  /** The command by which this user records a test run. */
  verifyCommand: string;
  journalFiles: JournalFiles;
  steps: Steps;
  /** The entries of a file that holds many, as a step left it. An empty hash is the working tree. */
  entriesAt(hash: string, path: string): Promise<LogEntry[]>;
}

export async function openProject(folder: string): Promise<Project> {
  const repository = await openRepository(folder);
  const status = started(readStatus(repository));
  const config = await loadConfig(repository.root);
  const layout = layoutOf(config);
  const findField = fieldFinder(config);
  const journalFiles = findJournalFiles(repository.root, layout, config);
  const steps = openSteps(repository, status, journalFiles);
  const split = memoized((path: string) => memoized((text: string) => splitLog(path, text, findField)));
  return {
    root: repository.root,
    repository,
    config,
    layout,
    findField,
    status,
    ...readReceipts(repository.gitDirectory),
    verifyCommand: verifyCommand(),
    journalFiles,
    steps,
    entriesAt: async (hash, path) => split(path)(await steps.textOf(hash, path)),
  };
}
