import { Identities } from '../../runners/execute/identities.js';
import { tellTests } from '../../runners/test-files/test-files.js';
import { isGreen, isRed } from '../../runners/test-run.js';
import type { FileChange } from '../../workspace/file-change.js';
import type { RunOptions } from '../sandbox.js';
import { checkAssertions } from './assertions.js';
import { findBypassed } from './bypasses.js';
import { checkEquality } from './equality.js';
import { checkLostTests } from './lost-tests.js';
import { checkTargetSnapshots, judgeSnapshots, writtenSnapshots } from './snapshots.js';
import { checkScripts, checkTestEdits } from './test-edits.js';
import { type Doubt, limitsAfter, scriptsOf, type Trial, withoutChecks } from './trial.js';
import { checkLoading, findUnloaded } from './unloaded.js';

type DoubtCheck = (trial: Trial) => Promise<Doubt[]>;
type TestedPatch = Pick<Trial, 'sandbox' | 'plan' | 'limits' | 'changes' | 'after'>;

/** What any patch is asked, whoever wrote it. */
const commonChecks: DoubtCheck[] = [checkEquality, checkAssertions, checkLoading, findBypassed];

/** For a patch that a repair has judged, so that no test is lost and none is edited without leave. */
export function doubtJudgedPatch(trial: Trial, mayWriteSnapshots = true): Promise<Doubt[]> {
  return findDoubts(trial, [...(mayWriteSnapshots ? [checkTargetSnapshots] : []), ...commonChecks]);
}

/** For a patch from anywhere, or none, straight after its run. No baseline has run yet. */
export async function doubtVerifiedRun(run: Omit<TestedPatch, 'changes'>, changes?: FileChange[]): Promise<Doubt[]> {
  if (changes) return isGreen(run.after) ? doubtGreenPatch({ ...run, changes }) : doubtRedPatch({ ...run, changes });
  return isGreen(run.after) ? judgeSnapshots(await writtenSnapshots(run.sandbox, [])) : [];
}

async function doubtGreenPatch(tested: TestedPatch): Promise<Doubt[]> {
  const { sandbox, changes } = tested;
  const limits = limitsAfter(tested.after, tested.limits);
  const plan = withoutChecks(tested.plan);
  const snapshots = await writtenSnapshots(sandbox, changes);
  const identities = new Identities(async (options: RunOptions) =>
    options.changes === changes && !options.only && !options.plan ? tested.after : sandbox.run(options),
  );
  const before = await identities.run({ ...limits, plan });
  const ofSnapshots = judgeSnapshots(snapshots, await writtenSnapshots(sandbox, []));
  const after = await identities.run({ ...limits, changes });

  const earlier = new Map(before.tests.map(({ id, status }) => [id, status]));
  // A test that appears only with the patch may be one of a file that did not load.
  const unknown = before.loadErrors.length > 0 ? 'failed' : undefined;
  const targets = after.tests.filter(
    ({ id, status }) => status === 'passed' && (earlier.get(id) ?? unknown) === 'failed',
  );
  const selection = targets.length > 0 && targets.length < after.tests.length ? targets : undefined;
  const isTest = await tellTests(sandbox, before, scriptsOf(plan));
  const run: Trial['run'] = (options) => identities.run(options);
  const trial = { sandbox, changes, plan, limits, isTest, before, after, targets, selection, run };
  return findDoubts(trial, [
    checkLostTests,
    async () => ofSnapshots,
    ...commonChecks,
    checkTestEdits,
    async () => checkScripts(tested),
  ]);
}

/** A red run says nothing against a patch that the tests never load. */
async function doubtRedPatch(tested: TestedPatch): Promise<Doubt[]> {
  const { after } = tested;
  const ranItsTests = after.ending === 'exited' && !after.problem && !after.failedStep && after.loadErrors.length === 0;
  if (!ranItsTests) return [];
  const selection = after.tests.filter(isRed);
  const doubts = await findUnloaded({
    ...tested,
    plan: withoutChecks(tested.plan),
    isTest: await tellTests(tested.sandbox, after, scriptsOf(tested.plan)),
    selection: selection.length > 0 ? selection : undefined,
  });
  return doubts.filter(({ isDecisive }) => isDecisive);
}

/** Most checks cost a run, so the first that shows the pass to prove nothing is the last. */
async function findDoubts(trial: Trial, checks: readonly DoubtCheck[]): Promise<Doubt[]> {
  const doubts: Doubt[] = [];
  for (const check of checks) {
    const found = await check(trial);
    trial.limits.signal?.throwIfAborted();
    if (found.some(({ isDecisive }) => isDecisive)) return found;
    doubts.push(...found);
  }
  return doubts;
}
