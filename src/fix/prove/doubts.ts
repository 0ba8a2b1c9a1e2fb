import { checkTargetSnapshots, commonChecks, findDoubts } from '../../sandbox/doubts/doubts.js';
import { type Doubt, limitsAfter, withoutChecks } from '../../sandbox/doubts/trial.js';
import type { FileChange } from '../../workspace/file-change.js';
import type { Problem } from '../problem.js';
import type { Verdict } from './judge.js';

/** What speaks against the pass of `verdict`'s green tests. The judge has seen to it that no test is lost. */
export async function doubtsAbout(
  { run, judge, protection }: Problem,
  changes: FileChange[],
  verdict: Verdict,
): Promise<Doubt[]> {
  const { baseline } = judge;
  const { wider } = await judge.regressions.prepare();
  const trial = {
    sandbox: run.sandbox,
    plan: withoutChecks(run.plan),
    widerPlans: wider
      .filter(({ unpatched }) => unpatched.ending === 'exited')
      .map(({ measured }) => withoutChecks(measured.plan)),
    limits: limitsAfter(verdict.run, { timeoutMs: run.testTimeoutMs, signal: run.front.cancel }),
    changes,
    isTest: protection.isTest,
    before: baseline.run,
    after: verdict.run,
    targets: verdict.green,
    selection: baseline.needsSuite || verdict.green.length === 0 ? undefined : verdict.green,
    run: run.test,
  };
  return findDoubts(trial, [checkTargetSnapshots, ...commonChecks]);
}
