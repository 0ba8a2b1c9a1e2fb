import { fingerprintCommit, scanContent } from '../../workspace/fingerprint.js';
import type { Receipt } from '../../workspace/receipts.js';
import type { Evidence } from '../evidence.js';
import type { Project } from '../project.js';
import { fail, pass, skip, warn, type ReceiptState, type Verdict } from '../report.js';

export interface LastRun {
  state: ReceiptState;
  /** The last run on this content, or for `stale` the last on any. */
  receipt?: Receipt;
}

const runThem = 'Run "closed-loop verify".';

/** On the workspace as it is, or at a commit. */
export async function findLastRun(
  { root, repository, config, status }: Project,
  receipts: Receipt[],
  commit?: string,
): Promise<LastRun> {
  if (receipts.length === 0) return { state: 'none' };
  const fingerprint = commit
    ? await fingerprintCommit(repository, config, commit)
    : await (await scanContent(root, config, { repository, status })).fingerprint();
  const receipt = receipts.find((each) => each.fingerprint === fingerprint);
  if (receipt) return { state: receipt.outcome, receipt };
  // A patch that was only tried says nothing about the workspace, not even that it once was tested.
  const earlier = receipts.find((each) => each.source === 'apply' || !each.patchedFiles?.length);
  return earlier ? { state: 'stale', receipt: earlier } : { state: 'none' };
}

/** Without a journal nothing is claimed, so nothing fails. */
export function checkLastRun({ state, receipt }: LastRun): Verdict {
  if (!receipt) return skip(`No test run is recorded. ${runThem}`);
  if (state === 'stale') return warn(`The last receipt is stale: the content has changed since. ${runThem}`);
  return (state === 'green' ? pass : warn)(`The last run on this content ${describeRun(receipt)}`);
}

export async function checkTests(evidence: Evidence, receipts: Receipt[]): Promise<Verdict> {
  const claim = evidence.claims.tests;
  if (!claim) return { ...skip('The entry does not say that tests pass'), claims: { found: 0, checked: 0 } };
  const { project, timeline } = evidence;
  const [current, later] = await Promise.all([findLastRun(project, receipts, evidence.judgedAt), evidence.later()]);
  const then =
    later.length > 0 && current.state !== 'green'
      ? await findLastRun(project, receipts, timeline.lastChanged?.hash)
      : undefined;
  const isNewer = !!then && then.state !== 'red';
  const { state, receipt } = then?.state === 'red' ? then : current;
  const at = evidence.at(claim);
  const judge = (): Verdict => {
    if (!receipt) return warn(`says tests pass, but no receipt records a run on this content. ${runThem}`, at);
    if (state === 'stale')
      return warn(`says tests pass, but the last receipt is stale: it is of other content. ${runThem}`, at);
    const run = `last run on this content ${describeRun(receipt)}`;
    if (state === 'green') return pass(`The ${run}`);
    if (state === 'timed-out') return warn(`says tests pass, but the ${run}. ${runThem}`, at);
    if (isNewer) return warn(`says tests pass, and the ${run}. That content is newer than the entry.`, at);
    if (!claim.firm) return warn(`says tests pass, and the ${run}. The entry may mean only some of them.`, at);
    return fail(`says tests pass, but the ${run}. Fix them and run "closed-loop verify", or correct the entry.`, at);
  };
  const verdict = judge();
  return { ...verdict, claims: { found: 1, checked: Number(verdict.status !== 'warn') } };
}

export function describeRun({ outcome, command, tests }: Receipt): string {
  const counts = tests.passed + tests.failed > 0 ? `: ${tests.passed} passed, ${tests.failed} failed` : '';
  return `${outcome === 'timed-out' ? 'timed out' : `was ${outcome}`} (${command}${counts})`;
}
