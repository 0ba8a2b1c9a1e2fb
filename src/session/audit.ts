import { readReceipts } from '../workspace/receipts.js';
import { UserError } from '../workspace/user-error.js';
import { checkGitClean, listUncommitted } from './checks/git-clean.js';
import { checkTaskFiles } from './checks/task-state.js';
import { checkLastRun } from './checks/tests.js';
import { started } from './deferred.js';
import { planEntryChecks, type PlannedCheck } from './entry-checks.js';
import { gatherEvidence, readWindow, type Evidence } from './evidence.js';
import type { EntrySource } from './journal/entry.js';
import { listJournalFiles, openJournal, readEntry, type Journal } from './journal/journal.js';
import { selectEntry } from './journal/selection.js';
import { traceEntry } from './journal/timeline.js';
import { findLastRun } from './last-run.js';
import type { Project } from './project.js';
import { skip, warn, type CheckResult, type Report } from './report.js';

export interface AuditOptions {
  sessionId?: string;
  minimal?: boolean;
  strict?: boolean;
}

export interface Audit {
  report: Report;
  /** Absent where no entry was judged. */
  evidence?: Evidence;
}

/** The session check. It throws a UserError where nothing can be checked. */
export async function audit(project: Project, options: AuditOptions = {}): Promise<Audit> {
  const journal = options.minimal ? { entries: [], templates: [] } : await findJournal(project);
  const source =
    options.sessionId === undefined || options.minimal ? journal.entries[0] : selectEntry(journal, options.sessionId);
  const { receipts, warnings } = readReceipts(project.repository.gitDirectory);
  const older = source ? journal.entries.slice(journal.entries.indexOf(source) + 1) : [];
  const evidence = source && (await examine(project, source, older, source === journal.entries[0]));
  const uncommitted = await listUncommitted(project);
  const lastRun = evidence || options.minimal ? undefined : await findLastRun(project, receipts);

  const gitClean = evidence?.judgedAt ? skip('An older entry is judged at its commit') : checkGitClean(uncommitted);
  const planned: PlannedCheck[] = [{ name: 'git_clean', basis: 'evidence', run: () => gitClean }];
  if (evidence) planned.push(...(await planEntryChecks(evidence, journal, older, receipts)));
  else planned.push({ name: 'task_state', basis: 'evidence', run: () => checkTaskFiles(project) });
  if (lastRun) planned.push({ name: 'tests', basis: 'evidence', run: () => checkLastRun(project, lastRun) });
  const checks = await Promise.all(planned.map((check) => runCheck(project, check)));

  const modeWithoutEntry = options.minimal ? 'minimal' : 'no-journal';
  const hasWeighed = checks.some(
    ({ name, status, claims }) => claims?.checked || (name === 'test_integrity' && status === 'fail'),
  );
  const report: Report = {
    version: 1,
    closed: !checks.some(({ status }) => status === 'fail' || (status === 'warn' && options.strict)),
    mode: evidence ? 'entry' : modeWithoutEntry,
    entry: evidence && { ...evidence.at(evidence.entry), id: evidence.entry.id, newest: evidence.isNewest },
    structureOnly: !!evidence && !hasWeighed,
    uncommitted: uncommitted.files.length,
    receipt: lastRun?.state,
    passedIn: lastRun?.passedIn,
    checks,
    warnings,
  };
  return { report, evidence };
}

async function findJournal(project: Project): Promise<Journal> {
  const files = listJournalFiles(project);
  // git reads the journal's recent commits while we read its files.
  if (files.single.length + files.logs.length > 0) void project.journalCommits[0]();
  return openJournal(project, files);
}

async function examine(
  project: Project,
  source: EntrySource,
  older: EntrySource[],
  isNewest: boolean,
): Promise<Evidence> {
  const timeline = await traceEntry(project, source, older);
  const isUnplaced = project.repository.hasMetGap();
  const judgedAt = isNewest ? undefined : timeline.lastChanged?.hash;
  const window = started(readWindow(project, timeline, judgedAt));
  const entry = await readEntry(project, source);
  return gatherEvidence({ project, entry, timeline, isNewest, isUnplaced, judgedAt, window: () => window });
}

async function runCheck({ config }: Project, { name, basis, run }: PlannedCheck): Promise<CheckResult> {
  if (config.checks?.[name] === false) return { name, ...skip('Switched off in .closed-loop.json'), basis };
  try {
    return { name, ...(await run()), basis };
  } catch (error) {
    // A partial clone lacks objects, and fetching them is not ours to do.
    if (!(error instanceof UserError) || !['git-failed', 'unreadable'].includes(error.code ?? '')) throw error;
    return { name, ...warn(`Cannot verify: ${error.message}`), basis };
  }
}
