import type { Account } from '../accounts/account.js';
import { accountOfEntry } from '../accounts/entry.js';
import type { Evidence } from '../evidence.js';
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

export async function judgeTests({ project, noun, claims, judgedAt, work, at }: Account): Promise<Ruling[]> {
  const claim = claims.tests;
  if (!claim) return [];
  const current = await findLastRun(project, judgedAt);
  const overtakenAt = current.receipt && current.state !== 'green' && (await (await work()).overtakenAt());
  const then = overtakenAt ? await findLastRun(project, overtakenAt) : current;
  const { state, receipt, isAside } = then.state === 'red' ? then : current;
  const rule = (status: Ruling['status'], reason: string): Ruling[] => [
    { status, message: `says tests pass, ${reason}.`, at: at(claim) },
  ];
  const command = `"${project.verifyCommand}"`;
  // A run of the workspace would say nothing of an earlier commit.
  const next = judgedAt && judgedAt !== (await project.status).head ? '' : `. Run ${command}`;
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
