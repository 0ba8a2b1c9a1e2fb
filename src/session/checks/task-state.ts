import { existsSync } from 'node:fs';
import { taskClaimsOf, type TaskClaim } from '../claims/tasks.js';
import type { Evidence } from '../evidence.js';
import { escapeGlob, readLog, short } from '../history.js';
import type { Project } from '../project.js';
import { isRecordName } from '../records.js';
import { failure, skip, verdictOf, warn, warning, weighClaims } from '../report.js';
import type { CheckFinding, CheckVerdict, Judgement } from '../report.js';
import { canonicalState, isKnownState, listTaskFiles, readTask, taskIdOf, type Task } from '../tasks.js';

/** Words that an entry uses for more than one state. */
const looseStates = new Map([
  ['closed', ['cancelled', 'expired']],
  ['open', ['backlog', 'active', 'waiting']],
  ['reopened', ['backlog', 'active']],
]);

/** Without an entry, every task file must be readable and have a state. */
export async function checkTaskFiles(project: Project): Promise<CheckVerdict> {
  const tasks = await Promise.all(listTaskFiles(project).map((path) => readTask(project, path)));
  if (tasks.length === 0) return missingFolder(project) ?? skip('No task files');
  return verdictOf(tasks.flatMap(faultsOf), `${tasks.length} task file(s) have a state`);
}

/** git keeps no empty folder, so a project that has no tasks just now may lack it. */
function missingFolder({ root, config }: Project): CheckVerdict | undefined {
  const folder = config.tasks?.find((each) => !existsSync(`${root}/${each}`));
  return folder
    ? warn(`.closed-loop.json names the tasks "${folder}", which does not exist. Correct the path.`)
    : undefined;
}

function faultsOf({ at, problem, state, untickedBoxes }: Task): CheckFinding[] {
  if (problem) return [failure(problem, at)];
  if (!state) return [failure('the task has no state. Give it "state:" or "status:" in its front matter.', at)];
  const isUnfinished = canonicalState(state) === 'done' && untickedBoxes > 0;
  return isUnfinished ? [warning(`the task is ${state} with ${untickedBoxes} unticked box(es).`, at)] : [];
}

export async function checkTaskState(evidence: Evidence): Promise<CheckVerdict> {
  const { project, judgedAt, statements } = evidence;
  const isTaskFile = (path: string): boolean => project.layout.isTaskFile(path) && isRecordName(path);
  const paths = judgedAt ? (await evidence.present()).filter(isTaskFile) : listTaskFiles(project);
  const missing = paths.length === 0 && missingFolder(project);
  if (missing) return missing;
  const ids = new Set(paths.map(taskIdOf));
  const claims = taskClaimsOf(statements, { hasId: (id) => ids.has(id), isTaskFile });
  return weighClaims(claims, evidence.entry.path, (claim) => judge(evidence, claim, paths), {
    none: 'The entry gives no task a state',
    all: 'task state(s) match their files',
  });
}

async function judge(evidence: Evidence, claim: TaskClaim, paths: string[]): Promise<Judgement | undefined> {
  const { project, judgedAt, lastChanged } = evidence;
  const files = paths.filter((path) => taskIdOf(path) === claim.id);
  const meant = claim.path && files.includes(claim.path) ? [claim.path] : files;
  const tasks = await Promise.all(meant.map((path) => readTask(project, path, judgedAt)));
  const task = tasks.find((each) => agrees(claim, each)) ?? tasks[0];
  if (!task) return judgeMissing(evidence, claim, paths.map(taskIdOf));
  const { path, line } = task.at;
  const finding = (status: Judgement['status'], message: string): Judgement => ({ status, message, evidence: task.at });
  const said = `says ${claim.id} is ${claim.state}, but ${path}:${line}`;
  if (task.problem) return finding(agrees(claim, task) || !claim.firm ? 'warn' : 'fail', `${said}: ${task.problem}`);
  if (agrees(claim, task)) {
    if (canonicalState(claim.state) !== 'done' || task.untickedBoxes === 0 || task.recurs) return undefined;
    const message = `${path} is ${task.state} with ${task.untickedBoxes} unticked box(es). Tick them, or say why not.`;
    return { ...finding('warn', message), claimHolds: true };
  }
  const actual = task.state ? `says ${task.state}` : 'has no state';
  const found = `${said} ${actual}${judgedAt ? ` at ${short(judgedAt)}` : ''}.`;
  if (!claim.firm || !isKnownState(claim.state))
    return finding('warn', `${found} The wording may mean something else.`);
  const heldThen =
    (await evidence.later()).length > 0 && agrees(claim, await readTask(project, path, lastChanged?.hash));
  if (heldThen) return finding('warn', `${found} It changed after the entry was committed.`);
  return finding('fail', `${found} Update the task, or correct the entry.`);
}

async function judgeMissing({ project }: Evidence, claim: TaskClaim, ids: string[]): Promise<Judgement> {
  const { repository, layout } = project;
  const said = `says ${claim.id} is ${claim.state}, but no task file has that id.`;
  const prefix = /^(#|[a-z]+-(?=[\d.]+$))/.exec(claim.id)?.[0];
  const mayBeTicket = !claim.path && (/^\d+$/.test(claim.id) || (prefix && !ids.some((id) => id.startsWith(prefix))));
  const isShortened = ids.some((id) => id.includes(claim.id));
  if (ids.length === 0 || mayBeTicket || isShortened || !claim.firm)
    return warning(`${said} It may be tracked elsewhere, or under another name.`);
  const paths = layout.taskFolders.map((folder) => `:(glob,icase)${folder}/**/${escapeGlob(claim.id)}*`);
  const existed = repository.shallow || (await readLog(repository, ['-1', '--all'], paths)).length > 0;
  if (existed) return warning(`${said} Its file may have been removed.`);
  return failure(`${said} Correct the id, or add the task.`);
}

function agrees(claim: TaskClaim, { state = '', recurs }: Task): boolean {
  const claimed = canonicalState(claim.state);
  const afterRecurring = recurs && claimed === 'done' ? ['todo', 'waiting'] : [];
  const meant = [claimed, ...afterRecurring, ...(looseStates.get(claim.state.toLowerCase()) ?? [])];
  return meant.includes(canonicalState(state));
}
