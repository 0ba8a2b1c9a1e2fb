import { checkAssertions } from './assertions.js';
import { findBypassed } from './bypasses.js';
import { checkEquality } from './equality.js';
import { judgeSnapshots, type WrittenSnapshots, writtenSnapshots } from './snapshots.js';
import { type Doubt, runTests, sourceChanges, type Trial } from './trial.js';
import { checkLoading } from './unloaded.js';

type DoubtCheck = (trial: Trial) => Promise<Doubt[]>;

/** What any patch is asked, whoever wrote it. */
export const commonChecks: DoubtCheck[] = [
  (trial) => checkEquality(sourceChanges(trial)),
  checkAssertions,
  checkLoading,
  findBypassed,
];

/** Most checks cost a run, so the first that shows the pass to prove nothing is the last. */
export async function findDoubts(trial: Trial, checks: readonly DoubtCheck[]): Promise<Doubt[]> {
  const doubts: Doubt[] = [];
  for (const check of checks) {
    const found = await check(trial);
    trial.limits.signal?.throwIfAborted();
    if (found.some(({ isDecisive }) => isDecisive)) return found;
    doubts.push(...found);
  }
  return doubts;
}

/** For a caller that has not kept what its own runs wrote. */
export async function checkTargetSnapshots(trial: Trial): Promise<Doubt[]> {
  const writtenWith = async (changes: Trial['changes']): Promise<WrittenSnapshots> => {
    await runTests(trial, changes);
    return writtenSnapshots(trial.sandbox, changes);
  };
  const patched = await writtenWith(trial.changes);
  return patched.size === 0 ? [] : judgeSnapshots(patched, await writtenWith([]));
}
