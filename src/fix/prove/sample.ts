import type { TestResult, TestRun } from '../../runners/test-run.js';
import { errorText } from '../diagnose/error.js';

/** Luck that turns so many tests green at once, and then again, is not worth looking for among the others. */
const sampleSize = 5;
/** Longer than a runner takes to start, so that it pays to leave the test out of a run. */
const slowTestMs = 2_000;

/** Two assertions can fail in the same words for different reasons. */
const crash = /^(?!Assert)\w+(Error|Exception): /;

/** A few of `tests`: those that failed in different ways or files first, and of equals the quickest. */
export function sampleOf(tests: readonly TestResult[], red: readonly TestResult[]): TestResult[] {
  if (tests.length <= sampleSize) return [...tests];
  const failures = new Map(red.map(({ id, failure }) => [id, failure?.split('\n', 1)[0]]));
  const quickestLast = tests.toSorted((a, b) => (b.durationMs ?? 0) - (a.durationMs ?? 0));
  const oneOfEach = (kindOf: (test: TestResult) => string | undefined): TestResult[] =>
    [...new Map(quickestLast.map((test) => [kindOf(test), test])).values()].reverse();
  const varied = [...oneOfEach(({ id }) => failures.get(id)), ...oneOfEach(({ file }) => file)];
  return [...new Set([...varied, ...quickestLast.toReversed()])].slice(0, sampleSize);
}

/** Tells of each red test in turn whether a few before it crashed with the very same error, and so can stand for it. */
export function pastTheFirstFew(): (test: TestResult) => boolean {
  const firsts = new Map<string, Set<string>>();
  return ({ id, failure = '' }) => {
    const error = errorText(failure);
    const ids = firsts.get(error) ?? new Set();
    if (ids.size < sampleSize) firsts.set(error, ids.add(id));
    return crash.test(error) && !ids.has(id);
  };
}

/** Whether naming these tests of a run would spare little of it. */
export function areMostOf({ tests }: TestRun, named: readonly TestResult[]): boolean {
  const others = tests.length - named.length;
  return others === 0 || (named.length > sampleSize && others <= named.length && !tests.some(isSlow));
}

export function isSlow({ durationMs = 0 }: TestResult): boolean {
  return durationMs >= slowTestMs;
}
