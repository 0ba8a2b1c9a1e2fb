import { loadConfig, type ProjectConfig } from '../workspace/config.js';
import { layoutOf, type Layout } from '../workspace/config-layout.js';
import type { Overlay } from '../workspace/file-change.js';
import { openRepository, type GitReader } from '../workspace/git-reader.js';
import { readStatus, type Status } from '../workspace/git-status.js';
import { readReceipts, type Receipt } from '../workspace/receipts.js';
import { memoized, started } from './deferred.js';
import { readBlob, readLog, type Commit } from './history.js';
import { fieldFinder, type FieldFinder } from './journal/fields.js';
import { verifyCommand } from './own-command.js';
import { baseName } from './records.js';

export interface JournalCommit extends Commit {
  /** How many later commits touch the journal. */
  age: number;
  /** Each file that it adds, with the path that it was moved from. */
  additions: Map<string, string | undefined>;
}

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
  /** The commits that touch the journal, newest first and with only those changes: the last few, then all. */
  journalCommits: [recent: () => Promise<JournalCommit[]>, all: () => Promise<JournalCommit[]>];
  /** The text of a journal's `commit:path`. Empty where git lacks it. */
  versionOf(name: string): Promise<string>;
}

/** The entry and the one before it are nearly always among these, which spares a walk of the whole history. */
const recentCommits = 12;

export async function openProject(folder: string): Promise<Project> {
  const repository = await openRepository(folder);
  const status = started(readStatus(repository));
  const config = await loadConfig(repository.root);
  const layout = layoutOf(config);
  const journalLog = async (options: string[]): Promise<JournalCommit[]> => {
    const paths = layout.journals.map((place) => `:(literal)${place}`);
    const commits = await readLog(repository, [...options, '--ignore-missing', 'HEAD'], paths).catch(() => []);
    return commits.map((commit, age) => ({ ...commit, age, additions: additionsOf(commit) }));
  };
  const recent = memoized(() => journalLog([`-${recentCommits}`]));
  const all = memoized(async () => ((await recent()).length < recentCommits ? recent() : journalLog([])));
  return {
    root: repository.root,
    repository,
    config,
    layout,
    findField: fieldFinder(config),
    status,
    ...readReceipts(repository.gitDirectory),
    verifyCommand: verifyCommand(),
    journalCommits: [recent, all],
    versionOf: memoized((name: string) => readBlob(repository, name).catch(() => '')),
  };
}

function additionsOf({ changes }: Commit): JournalCommit['additions'] {
  const origins = new Map<string | undefined, string>();
  for (const { kind, path, before } of changes) if (kind === 'D') origins.set(before, path).set(baseName(path), path);
  const added = changes.filter((change) => change.kind === 'A');
  return new Map(added.map(({ path, after }) => [path, origins.get(after) ?? origins.get(baseName(path))]));
}
