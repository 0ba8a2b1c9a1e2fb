import type { CheckName } from '../workspace/config-names.js';
import { UserError } from '../workspace/user-error.js';
import { checkCommits } from './checks/commits.js';
import { checkFiles } from './checks/files.js';
import { checkField, fieldOfCheck } from './checks/form.js';
import { checkGitClean, listUncommitted } from './checks/git-clean.js';
import { checkTaskFiles, checkTaskState } from './checks/task-state.js';
import { checkTestIntegrity } from './checks/test-integrity.js';
import { checkLastRun, checkTests } from './checks/tests.js';
import { gatherEvidence, type Evidence } from './evidence.js';
import { requireConfiguredJournal } from './journal/places.js';
import { findLastRun } from './last-run.js';
import type { Project } from './project.js';
import { skip, verdictOf, warn, type CheckResult, type CheckVerdict, type Report } from './report.js';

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

const claimChecks = new Map<CheckName, (evidence: Evidence) => Promise<CheckVerdict>>([
  ['task_state', checkTaskState],
  ['commits', checkCommits],
  ['files', checkFiles],
  ['tests', checkTests],
  ['test_integrity', checkTestIntegrity],
]);

/** The session check. It throws a UserError where nothing can be checked. */
export async function audit(project: Project, options: AuditOptions = {}): Promise<Audit> {
  if (!options.minimal) requireConfiguredJournal(project.root, project.config);
  const evidence = options.minimal ? undefined : await gatherEvidence(project, options.sessionId);
  const uncommitted = await listUncommitted(project);
  const lastRun = evidence || options.minimal ? undefined : await findLastRun(project);

  const gitClean = evidence?.judgedAt ? skip('An older entry is judged at its commit') : checkGitClean(uncommitted);
  const plan = new Map<CheckName, () => Promise<CheckVerdict>>([['git_clean', async () => gitClean]]);
  if (evidence) {
    for (const [name, check] of claimChecks) plan.set(name, async () => excused(evidence, await check(evidence)));
    for (const [name, field] of fieldOfCheck) plan.set(name, () => checkField(evidence, field));
  } else plan.set('task_state', () => checkTaskFiles(project));
  if (lastRun) plan.set('tests', async () => checkLastRun(project, lastRun));
  const checks = await Promise.all([...plan].map(([name, check]) => runCheck(project, name, check)));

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
    warnings: project.warnings,
  };
  return { report, evidence };
}

async function runCheck(project: Project, name: CheckName, check: () => Promise<CheckVerdict>): Promise<CheckResult> {
  const basis = fieldOfCheck.has(name) ? 'entry' : 'evidence';
  if (project.config.checks?.[name] === false) return { name, ...skip('Switched off in .closed-loop.json'), basis };
  try {
    return { name, ...(await check()), basis };
  } catch (error) {
    // A partial clone lacks objects, and fetching them is not ours to do.
    if (!(error instanceof UserError) || !['git-failed', 'unreadable'].includes(error.code ?? '')) throw error;
    return { name, ...warn(`Cannot verify: ${error.message}`), basis };
  }
}

/** Evidence of the wrong moment is not held against an entry. */
function excused({ isUnplaced }: Evidence, verdict: CheckVerdict): CheckVerdict {
  if (!isUnplaced || verdict.status !== 'fail') return verdict;
  const { message, ...doubtful } = verdictOf(verdict.findings.map((finding) => ({ ...finding, status: 'warn' })));
  const cause = 'Cannot verify: this partial clone lacks the history that says when the entry was written.';
  return { ...doubtful, message: `${cause} ${message}`, claims: verdict.claims && { ...verdict.claims, checked: 0 } };
}
