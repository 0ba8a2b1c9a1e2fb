import type { Claim } from '../claims/statements.js';
import type { Evidence } from '../evidence.js';
import { describeRun, findLastRun, type LastRun } from '../last-run.js';
import type { Project } from '../project.js';
import { fail, pass, skip, warn, type CheckVerdict } from '../report.js';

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
  const claim = evidence.claims.tests;
  const verdict = claim ? await judge(evidence, claim) : skip('The entry does not say that tests pass');
  return { ...verdict, claims: { found: claim ? 1 : 0, checked: claim && verdict.status !== 'warn' ? 1 : 0 } };
}

async function judge({ project, judgedAt, lastChanged, later, at }: Evidence, claim: Claim): Promise<CheckVerdict> {
  const current = await findLastRun(project, judgedAt);
  const isOvertaken = (await later()).length > 0 && current.state !== 'green';
  const then = isOvertaken ? await findLastRun(project, lastChanged?.hash) : current;
  const { state, receipt, isAside } = then.state === 'red' ? then : current;
  const unsure = (reason: string): CheckVerdict => warn(`says tests pass, ${reason}.`, at(claim));
  const command = `"${project.verifyCommand}"`;
  if (!receipt) return unsure(`but no receipt records a run on this content. Run ${command}`);
  if (state === 'stale') return unsure(`but the last receipt is stale: it is of other content. Run ${command}`);
  const rest = `and ${describeRun(receipt)}. Run all of them with ${command}`;
  if (state === 'part') return unsure(`but only a part of them has run on this content, ${rest}`);
  const run = `last run on this content ${describeRun(receipt)}`;
  if (state === 'green') return pass(`The ${run}`);
  if (state === 'timed-out') return unsure(`but the ${run}. Run ${command}`);
  if (then.state !== 'red') return unsure(`and the ${run}. That content is newer than the entry`);
  if (!claim.firm || isAside) return unsure(`and the ${run}. The entry may mean only some of them`);
  return fail(`says tests pass, but the ${run}. Fix them and run ${command}, or correct the entry.`, at(claim));
}
