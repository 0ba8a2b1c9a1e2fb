import type { Receipt } from '../../workspace/receipts.js';
import type { Evidence } from '../evidence.js';
import { describeRun, findLastRun, type LastRun } from '../last-run.js';
import type { Project } from '../project.js';
import { countClaims, fail, pass, skip, unclaimed, warn, type CheckVerdict } from '../report.js';

/** Without a journal nothing is claimed, so nothing fails. */
export function checkLastRun({ verifyCommand }: Project, { state, receipt }: LastRun): CheckVerdict {
  const runThem = `Run "${verifyCommand}".`;
  if (!receipt) return skip(`No test run is recorded. ${runThem}`);
  if (state === 'stale') return warn(`The last receipt is stale: the content has changed since. ${runThem}`);
  if (state === 'part')
    return warn(
      `Only a part of the tests has run on this content, and ${describeRun(receipt)}. Run all of them with "${verifyCommand}".`,
    );
  return (state === 'green' ? pass : warn)(`The last run on this content ${describeRun(receipt)}`);
}

export async function checkTests(evidence: Evidence, receipts: Receipt[]): Promise<CheckVerdict> {
  const claim = evidence.claims.tests;
  if (!claim) return unclaimed('The entry does not say that tests pass');
  const { project, timeline } = evidence;
  const [current, later] = await Promise.all([findLastRun(project, receipts, evidence.judgedAt), evidence.later()]);
  const then =
    later.length > 0 && current.state !== 'green'
      ? await findLastRun(project, receipts, timeline.lastChanged?.hash)
      : undefined;
  const isNewer = !!then && then.state !== 'red';
  const { state, receipt, isAside } = then?.state === 'red' ? then : current;
  const at = evidence.at(claim);
  const { verifyCommand } = project;
  const runThem = `Run "${verifyCommand}".`;
  const judge = (): CheckVerdict => {
    if (!receipt) return warn(`says tests pass, but no receipt records a run on this content. ${runThem}`, at);
    if (state === 'stale')
      return warn(`says tests pass, but the last receipt is stale: it is of other content. ${runThem}`, at);
    const run = `last run on this content ${describeRun(receipt)}`;
    if (state === 'green') return pass(`The ${run}`);
    if (state === 'part')
      return warn(
        `says tests pass, but only a part of them has run on this content, and ${describeRun(receipt)}. Run all of them with "${verifyCommand}".`,
        at,
      );
    if (state === 'timed-out') return warn(`says tests pass, but the ${run}. ${runThem}`, at);
    if (isNewer) return warn(`says tests pass, and the ${run}. That content is newer than the entry.`, at);
    if (!claim.firm || isAside)
      return warn(`says tests pass, and the ${run}. The entry may mean only some of them.`, at);
    return fail(`says tests pass, but the ${run}. Fix them and run "${verifyCommand}", or correct the entry.`, at);
  };
  const verdict = judge();
  return { ...verdict, claims: countClaims(1, verdict.findings) };
}
