import { wholeFilesOf } from '../../runners/execute/identities.js';
import type { TestPlan } from '../../runners/test-plan.js';
import { isRed, type TestResult, type TestRun } from '../../runners/test-run.js';
import { isSlow } from './sample.js';

/** Of files and tests. Their names go on a command line. */
const mostNamed = 200;

/** A test that is red without a patch, and no target, can say nothing against one. A slow one is not run again. */
export function isSlowAndUnrelated(test: TestResult, targets: readonly TestResult[]): boolean {
  return isRed(test) && isSlow(test) && !targets.some(({ id }) => id === test.id);
}

/** What to pass as `only` to run all of a suite but `spared`. Nothing, where only the whole of it will do. */
export function allBut(spared: readonly TestResult[], unpatched: TestRun, plan: TestPlan): TestResult[] | undefined {
  const others = unpatched.tests.filter((test) => !spared.includes(test));
  // A run of named tests leaves out the command's other steps, and the files that have reported no test.
  const isOnlyTests = plan.steps.every(({ role, runner }) => role === 'build' || (role === 'test' && runner));
  const canName = isOnlyTests && unpatched.loadErrors.length === 0 && others.every(({ rerun }) => rerun);
  if (spared.length === 0 || others.length === 0 || !canName) return undefined;

  const sharesUnit = ({ rerun }: TestResult): boolean => spared.some((test) => test.rerun?.unit === rerun?.unit);
  // Some runners choose by name only if every file has names.
  if (others.some(sharesUnit) && others.length <= mostNamed) return others;
  const oneOfEachUnit = new Map(others.filter((test) => !sharesUnit(test)).map((test) => [test.rerun?.unit, test]));
  const only = [...(wholeFilesOf([...oneOfEachUnit.values()]) ?? []), ...others.filter(sharesUnit)];
  return only.length <= mostNamed ? only : undefined;
}
