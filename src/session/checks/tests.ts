import type { StatusEntry } from '../../workspace/git-status.js';
import type { Account } from '../accounts/account.js';
import { accountOfEntry } from '../accounts/entry.js';
import { isSourceFile } from '../claims/paths.js';
import type { Evidence } from '../evidence.js';
import { agents } from '../hooks/agents.js';
import { describeRun, findLastRun, type LastRun } from '../last-run.js';
import type { Project } from '../project.js';
import { pass, skip, sumUp, warn, type CheckVerdict, type Ruling } from '../report.js';

/** Without a journal nothing is claimed, so nothing fails. */
export function checkLastRun({ verifyCommand }: Project, { state, receipt }: LastRun): CheckVerdict {
  if (!receipt) return skip(`No test run is recorded. Run "${verifyCommand}".`);
  if (state === 'stale')
    return warn(`The last receipt is stale: the content has changed since. Run "${verifyCommand}".`);
  const rest = `has run on this content, and ${describeRun(receipt)}. Run all of them with "${verifyCommand}".`;
  if (state === 'part') return warn(`Only a part of the tests ${rest}`);
  return (state === 'green' ? pass : warn)(`The last run on this content ${describeRun(receipt)}`);
}

export async function checkTests(evidence: Evidence): Promise<CheckVerdict> {
  return sumUp(await judgeTests(accountOfEntry(evidence)), { none: 'The entry does not say that tests pass' });
}

export async function judgeTests(account: Account): Promise<Ruling[]> {
  const { project, noun, claims, judgedAt, work, at } = account;
  const claim = claims.tests;
  if (!claim) return [];
  const current = await findRunFor(account);
  const overtakenAt = current.receipt && current.state !== 'green' && (await (await work()).overtakenAt());
  const then = overtakenAt ? await findLastRun(project, overtakenAt) : current;
  const { state, receipt, isAside } = then.state === 'red' ? then : current;
  const rule = (status: Ruling['status'], reason: string): Ruling[] => [
    { status, message: `says tests pass, ${reason}.`, at: at(claim) },
  ];
  const command = `"${project.verifyCommand}"`;
  // A run of the workspace would say nothing of other content.
  const next = !judgedAt || (await isWorkspace(project, judgedAt)) ? `. Run ${command}` : '';
  if (!receipt) return rule('warn', `but no receipt records a run on this content${next}`);
  if (state === 'stale') return rule('warn', `but the last receipt is stale: it is of other content${next}`);
  const rest = `and ${describeRun(receipt)}. Run all of them with ${command}`;
  if (state === 'part') return rule('warn', `but only a part of them has run on this content, ${rest}`);
  const run = `last run on this content ${describeRun(receipt)}`;
  if (state === 'green') return rule('pass', `and the ${run}`);
  if (state === 'timed-out') return rule('warn', `but the ${run}${next}`);
  if (then.state !== 'red') return rule('warn', `and the ${run}. That content is newer than the ${noun}`);
  if (!claim.firm || isAside) return rule('warn', `and the ${run}. The ${noun} may mean only some of them`);
  return rule('fail', `but the ${run}. Fix them and run ${command}, or correct the ${noun}`);
}

/** A stray file that no test reads, such as the text itself or an agent's settings, does not make a run one of other content. */
async function findRunFor({ project, judgedAt, file }: Account): Promise<LastRun> {
  const exact = await findLastRun(project, judgedAt);
  if (exact.state !== 'stale') return exact;
  if (judgedAt) return (await isWorkspace(project, judgedAt)) ? findLastRun(project) : exact;
  const names = [file, ...Object.values(agents).map((agent) => agent.file)];
  const strays = (await project.status).entries.filter(({ path, code }) => code === '??' && names.includes(path));
  if (strays.length === 0) return exact;
  const unsaved = new Map([...(project.unsaved ?? []), ...strays.map(({ path }) => [path, null] as const)]);
  return findLastRun({ ...project, unsaved });
}

async function isWorkspace({ status, layout, unsaved }: Project, commit: string): Promise<boolean> {
  const { head, entries } = await status;
  const isStray = ({ path, code }: StatusEntry): boolean =>
    layout.isRecord(path) || (code === '??' && !isSourceFile(path));
  return head === commit && !unsaved?.size && entries.every(isStray);
}
