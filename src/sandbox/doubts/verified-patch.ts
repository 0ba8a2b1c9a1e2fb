import path from 'node:path';
import { Identities } from '../../runners/execute/identities.js';
import { tellTests } from '../../runners/test-files/test-files.js';
import { isRed } from '../../runners/test-run.js';
import { escapeRegExp } from '../../workspace/text.js';
import type { RunOptions } from '../sandbox.js';
import { commonChecks, findDoubts } from './doubts.js';
import { checkLostTests } from './lost-tests.js';
import { judgeSnapshots, writtenSnapshots } from './snapshots.js';
import { checkTestEdits } from './test-edits.js';
import { changeTo, type Doubt, limitsAfter, scriptsOf, textOf, type Trial, withoutChecks } from './trial.js';
import { findUnloaded } from './unloaded.js';

type TestedPatch = Pick<Trial, 'sandbox' | 'plan' | 'limits' | 'changes' | 'after'>;

/** Questions a patch from anywhere, straight after the run in which it was green. No baseline has run yet. */
export async function doubtGreenPatch(tested: TestedPatch): Promise<Doubt[]> {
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
    async () => changedScripts(tested),
  ]);
}

/** A red run says nothing against a patch that the tests never load. */
export async function doubtRedPatch(tested: TestedPatch): Promise<Doubt[]> {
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

/** The command was chosen before the patch was applied. */
function changedScripts({ plan, changes }: TestedPatch): Doubt[] {
  for (const { script, via = [] } of plan.steps) {
    const change = script && changeTo(changes, path.posix.join(script.folder, 'package.json'));
    const changed = via.find((name) => {
      const line = new RegExp(`"${escapeRegExp(name)}"\\s*:\\s*"(\\\\.|[^"])*"`);
      return line.exec(textOf(change?.before))?.[0] !== line.exec(textOf(change?.after))?.[0];
    });
    if (!changed) continue;
    const message = `The patch changes the script "${changed}", which ran as it was before: verify again once the patch is applied.`;
    return [{ kind: 'edits-test', message, isDecisive: false }];
  }
  return [];
}
