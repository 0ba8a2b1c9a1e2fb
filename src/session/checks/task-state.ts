import { splitAtNul } from '../../workspace/git.js';
import { taskClaimsOf, type TaskClaim } from '../claims/tasks.js';
import type { Evidence } from '../evidence.js';
import { readBlobs, readLog, short } from '../history.js';
import type { Project } from '../project.js';
import { textOf } from '../records.js';
import { skip, verdictOf, type Finding, type Verdict } from '../report.js';
import {
  canonicalState,
  isKnownState,
  isTaskName,
  listTaskFiles,
  parseTask,
  readTask,
  taskIdOf,
  type Task,
} from '../tasks.js';

/** Without an entry, every task file must be readable and have a state. */
export async function checkTaskFiles(project: Project): Promise<Verdict> {
  const paths = listTaskFiles(project);
  if (paths.length === 0) return skip('No task files');
  const findings: Finding[] = [];
  for (const path of paths) {
    const { problem, state, line, untickedBoxes } = await readTask(project.root, path);
    const at = { path, line };
    if (problem) findings.push({ status: 'fail', at, message: problem });
    else if (!state)
      findings.push({
        status: 'fail',
        at,
        message: 'the task has no state. Give it "state:" or "status:" in its front matter.',
      });
    else if (canonicalState(state) === 'done' && untickedBoxes > 0)
      findings.push({ status: 'warn', at, message: `the task is ${state} with ${untickedBoxes} unticked box(es).` });
  }
  return verdictOf(findings, `${paths.length} task file(s) have a state`);
}

export async function checkTaskState(evidence: Evidence): Promise<Verdict> {
  const { project, judgedAt, statements } = evidence;
  const paths = judgedAt ? await taskFilesAt(project, judgedAt) : listTaskFiles(project);
  const ids = new Set(paths.map(taskIdOf));
  const claims = taskClaimsOf(statements, {
    hasId: (id) => ids.has(id),
    isTaskFile: (path) => project.layout.isTaskFile(path) && isTaskName(path),
  });
  if (claims.length === 0) return { ...skip('The entry gives no task a state'), claims: { found: 0, checked: 0 } };
  const findings: Finding[] = [];
  let checked = 0;
  for (const claim of claims) {
    const files =
      claim.path && paths.includes(claim.path) ? [claim.path] : paths.filter((path) => taskIdOf(path) === claim.id);
    const finding = files.length > 0 ? await judge(evidence, claim, files) : await judgeMissing(evidence, claim, ids);
    if (finding) findings.push({ ...finding, at: evidence.at(claim) });
    if (finding?.status !== 'warn' || finding.settled) checked++;
  }
  const passed = `${claims.length} task state(s) match their files`;
  return {
    ...verdictOf(
      findings.map(({ status, message, at, evidence: file }) => ({ status, message, at, evidence: file })),
      passed,
    ),
    claims: { found: claims.length, checked },
  };
}

type Judgement = Finding & { settled?: boolean };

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
    return {
      status: agrees(claim, task) || !claim.firm ? 'warn' : 'fail',
      evidence: file,
      message: `${said}, but ${path}:${task.line}: ${task.problem}`,
    };
  }
  if (agrees(claim, task)) {
    if (canonicalState(claim.state) !== 'done' || task.untickedBoxes === 0 || task.recurs) return undefined;
    return {
      status: 'warn',
      settled: true,
      evidence: file,
      message: `${path} is ${task.state} with ${task.untickedBoxes} unticked box(es). Tick them, or say why not.`,
    };
  }
  const found = `${said}, but ${path}:${task.line} ${task.state ? `says ${task.state}` : 'has no state'}${judgedAt ? ` at ${short(judgedAt)}` : ''}`;
  const warning = (reason: string): Judgement => ({ status: 'warn', evidence: file, message: `${found}. ${reason}` });
  if (!claim.firm || !isKnownState(claim.state)) return warning('The wording may mean something else.');
  if (
    timeline.lastChanged &&
    (await evidence.later()).length > 0 &&
    agrees(claim, await taskAt(project, timeline.lastChanged.hash, path))
  ) {
    return warning('It changed after the entry was committed.');
  }
  return { status: 'fail', evidence: file, message: `${found}. Update the task, or correct the entry.` };
}

async function judgeMissing({ project, timeline }: Evidence, claim: TaskClaim, ids: Set<string>): Promise<Judgement> {
  const said = `says ${claim.id} is ${claim.state}, but no task file has that id`;
  const prefix = /^(#|[a-z]+-(?=[\d.]+$))/.exec(claim.id)?.[0];
  const mayBeTicket =
    !claim.path && (/^\d+$/.test(claim.id) || (prefix && ![...ids].some((id) => id.startsWith(prefix))));
  const isShortened = [...ids].some((id) => id.includes(claim.id));
  if (ids.size === 0 || mayBeTicket || isShortened || !claim.firm)
    return { status: 'warn', message: `${said}. It may be tracked elsewhere, or under another name.` };
  const paths = project.layout.taskFolders.map(
    (folder) => `:(glob,icase)${folder}/**/${claim.id.replace(/[*?[\\]/g, '\\$&')}*`,
  );
  const existed =
    project.repository.shallow ||
    ((timeline.added ?? (await project.status).head) &&
      (await readLog(project.repository, ['-1', '--all'], paths)).length > 0);
  return existed
    ? { status: 'warn', message: `${said}. Its file may have been removed.` }
    : { status: 'fail', message: `${said}. Correct the id, or add the task.` };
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
  return splitAtNul(
    await repository.read(['ls-tree', '-r', '-z', '--name-only', commit, '--', ...layout.taskFolders]),
  ).filter(isTaskName);
}

async function taskAt({ repository }: Project, commit: string, path: string): Promise<Task> {
  const [bytes] = (await readBlobs(repository, [`${commit}:${path}`])).values();
  return parseTask(textOf(bytes));
}
