import { doubtJudgedPatch } from '../../sandbox/doubts/doubts.js';
import { type Doubt, limitsAfter, withoutChecks } from '../../sandbox/doubts/trial.js';
import type { FileChange } from '../../workspace/file-change.js';
import type { Problem } from '../problem.js';
import type { Verdict } from './verdict.js';

/** What speaks against the pass of `verdict`'s green tests. The judge has seen to it that no test is lost. */
export async function doubtsAbout(
  { repair, judge, protection }: Problem,
  changes: FileChange[],
  verdict: Verdict,
): Promise<Doubt[]> {
  const { baseline } = judge;
  const { wider } = await judge.regressions.prepare();
  return doubtJudgedPatch({
    sandbox: repair.sandbox,
    plan: withoutChecks(repair.plan),
    widerPlans: wider
      .filter(({ unpatched }) => unpatched.ending === 'exited')
      .map(({ measured }) => withoutChecks(measured.plan)),
    limits: limitsAfter(verdict.run, { timeoutMs: repair.testTimeoutMs, signal: repair.front.cancel }),
    changes,
    isTest: protection.isTest,
    before: baseline.run,
    after: verdict.run,
    targets: verdict.green,
    selection: baseline.needsSuite || verdict.green.length === 0 ? undefined : verdict.green,
    run: repair.test,
  });
}
