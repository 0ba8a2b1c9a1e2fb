import { loadConfig, type ProjectConfig } from '../workspace/config.js';
import { layoutOf, type Layout } from '../workspace/config-layout.js';
import type { Overlay } from '../workspace/file-change.js';
import { scanContent, type Content } from '../workspace/fingerprint.js';
import { openRepository, type GitReader } from '../workspace/git-reader.js';
import { readStatus, type Status } from '../workspace/git-status.js';
import { readReceipts, type Receipt } from '../workspace/receipts.js';
import { memoized, started } from './deferred.js';
import { fieldFinder, type FieldFinder } from './journal/fields.js';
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
  /** The working tree's files, for their fingerprint. */
  content(): Promise<Content>;
}

export async function openProject(folder: string): Promise<Project> {
  const repository = await openRepository(folder);
  const status = started(readStatus(repository));
  const config = await loadConfig(repository.root);
  return {
    root: repository.root,
    repository,
    config,
    layout: layoutOf(config),
    findField: fieldFinder(config),
    status,
    ...readReceipts(repository.gitDirectory),
    verifyCommand: verifyCommand(),
    content: memoized(() => started(scanContent(repository.root, config, { repository, status }))),
  };
}
