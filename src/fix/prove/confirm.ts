import type { ExecutedLines } from '../../runners/test-run.js';
import type { Doubt } from '../../sandbox/doubts/trial.js';
import type { FileChange } from '../../workspace/file-change.js';
import type { Problem } from '../problem.js';
import type { Gap, Origin, Proposal } from '../result.js';
import { isUnproved } from '../review-text.js';
import { bearingOn } from '../review/cause-notes.js';
import { unexecutedLines } from '../review/notes.js';
import { readPatchedFile } from '../review/patched-file.js';
import { makeProposal } from '../review/proposal.js';
import { raiseTimeLimit, type TimeLimit } from '../time-limit.js';
import { doubtsAbout } from './doubts.js';
import { checkSteadiness, type Flakiness, type Steadiness } from './steadiness.js';
import type { Verdict } from './verdict.js';

type Unproven = { kind: 'unproven'; message: string };
export type Confirmation = { kind: 'proved'; proposals: [Proposal, ...Proposal[]] } | Unproven | Flakiness;

/** The last steps for bytes that have passed the suite. Where the time limit ends them, the patch is offered as unproved. */
export async function confirm(
  problem: Problem,
  changes: FileChange[],
  suite: Verdict,
  origin: Origin,
): Promise<Confirmation> {
  const { limit } = problem.repair;
  const checks = await limit.ifInTime(() => check(problem, changes, suite, origin));
  if (checks && checks.kind !== 'steady') return checks;

  const { executed, doubts = [] } = checks ?? {};
  const cover =
    checks || !suite.cover || isUnproved(suite.cover) ? suite.cover : { ...suite.cover, gap: unrepeated(limit) };
  const propose = (isWhole?: boolean): Promise<Proposal> =>
    makeProposal(problem, { changes, suite: { ...suite, cover, isWhole }, executed, doubts }, origin);
  // The notes may trace a whole suite again, for which a proved patch must not be lost to the limit.
  const proposal = (await limit.ifInTime(() => propose(suite.isWhole))) ?? (await propose(false));
  return { kind: 'proved', proposals: [proposal] };
}

async function check(
  problem: Problem,
  changes: FileChange[],
  suite: Verdict,
  origin: Origin,
): Promise<(Steadiness & { doubts: Doubt[] }) | Unproven> {
  const doubts = await doubtsAbout(problem, changes, suite);
  const decisive = doubts.find(({ isDecisive }) => isDecisive);
  if (decisive) return { kind: 'unproven', message: decisive.message };
  return { ...(await repeat(problem, changes, suite, origin)), doubts };
}

function unrepeated({ name }: TimeLimit): Gap {
  const message = `The ${name} left no time to check that the tests pass neither by luck nor by a trick.`;
  return { kind: 'timed-out', message, remedies: [raiseTimeLimit] };
}

async function repeat(problem: Problem, changes: FileChange[], suite: Verdict, { why }: Origin): Promise<Steadiness> {
  const { judge, repair } = problem;
  const { targets, unloaded } = judge.baseline;
  // No luck makes code load, where the error said what kept it from loading.
  if (why && targets.length === 0 && unloaded.length > 0) return { kind: 'steady' };
  const sampler = judge.sampling(suite.green);
  const steadiness = await checkSteadiness(sampler, changes, !why);
  if (sampler === judge) return steadiness;
  // A few tests may act otherwise without the rest, so only all of them can stand against a patch.
  if (steadiness.kind !== 'steady') return checkSteadiness(judge, changes, !why);

  if (!steadiness.executed || !(await missesLines(problem, changes, steadiness.executed))) return steadiness;
  const traced = await repair.limit.ifInTime(() => judge.targets(changes, { coverage: true }));
  return traced ? { kind: 'steady', executed: traced.run.executed?.all } : steadiness;
}

/** Whether the review would say that the targets do not reach some line, which a few of them cannot show. */
async function missesLines(
  { cause, failures }: Problem,
  changes: FileChange[],
  executed: ExecutedLines,
): Promise<boolean> {
  const files = await Promise.all(changes.map(readPatchedFile));
  const lossesWith = (lines?: ExecutedLines): number => bearingOn(cause, files, failures, lines).losses.length;
  return unexecutedLines(files, executed).length > 0 || lossesWith(executed) > lossesWith();
}
