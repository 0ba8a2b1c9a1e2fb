import { isTypeError } from '../../runners/test-run.js';
import { doubtJudgedPatch } from '../../sandbox/doubts/doubts.js';
import { type Doubt, limitsAfter, type Trial, withoutChecks } from '../../sandbox/doubts/trial.js';
import type { FileChange } from '../../workspace/file-change.js';
import type { Problem } from '../problem.js';
import type { Verdict } from './verdict.js';

/** What speaks against the pass of the verdict's green tests. The judge has seen to it that no test is lost. */
export async function doubtsAbout(
  { repair, judge, protection }: Problem,
  changes: FileChange[],
  whole: Verdict,
): Promise<Doubt[]> {
  const { baseline } = judge;
  const verdict = { ...whole, green: whole.green.filter((test) => !isTypeError(test)) };
  const mendsTypes = verdict.green.length < whole.green.length;
  // The checkers have read every file, and the guard has seen to it that they were not silenced.
  if (mendsTypes && verdict.green.length === 0 && baseline.run.evidence === 'per-test') return [];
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
  const doubts = await doubtJudgedPatch(trial, !verdict.wroteNoSnapshot);
  return doubts.filter(({ kind }) => !mendsTypes || kind !== 'not-loaded');
}
