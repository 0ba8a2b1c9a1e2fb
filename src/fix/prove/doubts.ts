import { doubtJudgedPatch } from '../../sandbox/doubts/doubts.js';
import { type Doubt, limitsAfter, type Trial, withoutChecks } from '../../sandbox/doubts/trial.js';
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
  // Probing most of a suite would be another run of it. A snapshot has to be traced to whichever target wrote it.
  const sampler = verdict.wroteNoSnapshot && !judge.selection ? judge.sampling(verdict.green) : judge;
  const targets = sampler === judge ? verdict.green : sampler.baseline.targets;
  const trial: Trial = {
    sandbox: repair.sandbox,
    plan: withoutChecks(repair.plan),
    widerPlans: wider
      .filter(({ unpatched }) => unpatched.ending === 'exited')
      .map(({ measured }) => withoutChecks(measured.plan)),
    limits: limitsAfter(verdict.run, { timeoutMs: repair.testTimeoutMs, signal: repair.signal }),
    changes,
    isTest: protection.isTest,
    before: baseline.run,
    after: verdict.run,
    targets,
    selection: baseline.needsSuite || targets.length === 0 ? undefined : targets,
    run: repair.test,
  };
  return doubtJudgedPatch(trial, !verdict.wroteNoSnapshot);
}
