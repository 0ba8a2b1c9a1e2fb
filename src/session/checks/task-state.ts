import { taskClaimsOf, type TaskClaim } from '../claims/tasks.js';
import type { Evidence } from '../evidence.js';
import { escapeGlob, listFilesAt, readBlobs, readLog, short } from '../history.js';
import type { Project } from '../project.js';
import { textOf } from '../records.js';
import { countClaims, failure, skip, unclaimed, verdictOf, warning } from '../report.js';
import type { CheckFinding, CheckVerdict } from '../report.js';
import { canonicalState, isKnownState, isTaskName, listTaskFiles, parseTask, readTask, taskIdOf } from '../tasks.js';
import type { Task } from '../tasks.js';

/** Without an entry, every task file must be readable and have a state. */
export async function checkTaskFiles(project: Project): Promise<CheckVerdict> {
  const paths = listTaskFiles(project);
  if (paths.length === 0) return skip('No task files');
  const findings: CheckFinding[] = [];
  for (const path of paths) {
    const task = await readTask(project.root, path);
    const finding = faultOf(task);
    if (finding) findings.push({ ...finding, at: { path, line: task.line } });
  }
  return verdictOf(findings, `${paths.length} task file(s) have a state`);
}

function faultOf({ problem, state, untickedBoxes }: Task): CheckFinding | undefined {
  if (problem) return failure(problem);
  if (!state) return failure('the task has no state. Give it "state:" or "status:" in its front matter.');
  const isUnfinished = canonicalState(state) === 'done' && untickedBoxes > 0;
  return isUnfinished ? warning(`the task is ${state} with ${untickedBoxes} unticked box(es).`) : undefined;
}

export async function checkTaskState(evidence: Evidence): Promise<CheckVerdict> {
  const { project, judgedAt, statements } = evidence;
  const paths = judgedAt ? await taskFilesAt(project, judgedAt) : listTaskFiles(project);
  const ids = new Set(paths.map(taskIdOf));
  const claims = taskClaimsOf(statements, {
    hasId: (id) => ids.has(id),
    isTaskFile: (path) => project.layout.isTaskFile(path) && isTaskName(path),
  });
  if (claims.length === 0) return unclaimed('The entry gives no task a state');
  const findings: CheckFinding[] = [];
  const unsettled: CheckFinding[] = [];
  for (const claim of claims) {
    const files =
      claim.path && paths.includes(claim.path) ? [claim.path] : paths.filter((path) => taskIdOf(path) === claim.id);
    const judged = files.length > 0 ? await judge(evidence, claim, files) : await judgeMissing(evidence, claim, ids);
    if (!judged) continue;
    const { settled, ...finding } = judged;
    findings.push({ ...finding, at: evidence.at(claim) });
    if (!settled) unsettled.push(finding);
  }
  const verdict = verdictOf(findings, `${claims.length} task state(s) match their files`);
  return { ...verdict, claims: countClaims(claims.length, unsettled) };
}

/** `settled`: the claim itself holds, and the warning is about something else. */
type Judgement = CheckFinding & { settled?: boolean };

async function judge(evidence: Evidence, claim: TaskClaim, files: string[]): Promise<Judgement | undefined> {
  const { project, judgedAt, timeline } = evidence;
  const read = await Promise.all(
    files.map(async (path) => ({
      path,
      task: judgedAt ? await taskAt(project, judgedAt, path) : await readTask(project.root, path),
    })),
  );
  const { path, task } = read.find((each) => agrees(claim, each.task)) ?? (read[0] as (typeof read)[number]);
  const file = { path, line: task.line };
  const said = `says ${claim.id} is ${claim.state}`;
  if (task.problem) {
    const finding = agrees(claim, task) || !claim.firm ? warning : failure;
    return { ...finding(`${said}, but ${path}:${task.line}: ${task.problem}`), evidence: file };
  }
  if (agrees(claim, task)) {
    if (canonicalState(claim.state) !== 'done' || task.untickedBoxes === 0 || task.recurs) return undefined;
    const message = `${path} is ${task.state} with ${task.untickedBoxes} unticked box(es). Tick them, or say why not.`;
    return { ...warning(message), evidence: file, settled: true };
  }
  const actual = task.state ? `says ${task.state}` : 'has no state';
  const found = `${said}, but ${path}:${task.line} ${actual}${judgedAt ? ` at ${short(judgedAt)}` : ''}`;
  const unsure = (reason: string): Judgement => ({ ...warning(`${found}. ${reason}`), evidence: file });
  if (!claim.firm || !isKnownState(claim.state)) return unsure('The wording may mean something else.');
  const { lastChanged } = timeline;
  const heldThen =
    lastChanged && (await evidence.later()).length > 0 && agrees(claim, await taskAt(project, lastChanged.hash, path));
  if (heldThen) return unsure('It changed after the entry was committed.');
  return { ...failure(`${found}. Update the task, or correct the entry.`), evidence: file };
}

async function judgeMissing({ project, timeline }: Evidence, claim: TaskClaim, ids: Set<string>): Promise<Judgement> {
  const said = `says ${claim.id} is ${claim.state}, but no task file has that id`;
  const prefix = /^(#|[a-z]+-(?=[\d.]+$))/.exec(claim.id)?.[0];
  const mayBeTicket =
    !claim.path && (/^\d+$/.test(claim.id) || (prefix && ![...ids].some((id) => id.startsWith(prefix))));
  const isShortened = [...ids].some((id) => id.includes(claim.id));
  if (ids.size === 0 || mayBeTicket || isShortened || !claim.firm)
    return warning(`${said}. It may be tracked elsewhere, or under another name.`);
  const paths = project.layout.taskFolders.map((folder) => `:(glob,icase)${folder}/**/${escapeGlob(claim.id)}*`);
  const existed =
    project.repository.shallow ||
    ((timeline.added ?? (await project.status).head) &&
      (await readLog(project.repository, ['-1', '--all'], paths)).length > 0);
  return existed
    ? warning(`${said}. Its file may have been removed.`)
    : failure(`${said}. Correct the id, or add the task.`);
}

function agrees(claim: TaskClaim, { state = '', recurs }: Task): boolean {
  const [claimed, actual] = [canonicalState(claim.state), canonicalState(state)];
  const isAlso: Record<string, string[] | undefined> = {
    closed: ['cancelled', 'expired'],
    open: ['backlog', 'active', 'waiting'],
    reopened: ['backlog', 'active'],
  };
  return (
    claimed === actual ||
    (recurs && claimed === 'done' && ['todo', 'waiting'].includes(actual)) ||
    !!isAlso[claim.state.toLowerCase()]?.includes?.(actual)
  );
}

async function taskFilesAt({ repository, layout }: Project, commit: string): Promise<string[]> {
  if (layout.taskFolders.length === 0) return [];
  return (await listFilesAt(repository, commit, layout.taskFolders)).filter(isTaskName);
}

async function taskAt({ repository }: Project, commit: string, path: string): Promise<Task> {
  const [bytes] = (await readBlobs(repository, [`${commit}:${path}`])).values();
  return parseTask(textOf(bytes));
}
