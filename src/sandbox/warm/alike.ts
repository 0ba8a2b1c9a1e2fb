import type { TestResult, TestRun } from '../../runners/test-run.js';

/** Whether each of these red tests fails in `run` as it did before. */
export function failAlike(red: readonly TestResult[], run: TestRun): boolean {
  return red.every((test) => {
    const again = run.tests.find(({ id }) => id === test.id);
    return again?.status === 'failed' && gistOf(again) === gistOf(test);
  });
}

/** Whether each of these tests failed in `run`, or was kept from running by a file that does not load. */
export function allFail(tests: readonly TestResult[], run: TestRun): boolean {
  return tests.every(({ id, file }) => {
    const result = run.tests.find((test) => test.id === id);
    return result ? result.status === 'failed' : run.loadErrors.some((error) => (error.file ?? file) === file);
  });
}

/** Times, addresses and random names hold digits. A temp folder may not, and how a test was called shows in its frames. */
function gistOf({ failure = '' }: TestResult): string {
  const words = failure.replace(/^ +at .*|[\\/]te?mp[\\/]\S*/gim, '').split(/[^\p{L}\d]+/u);
  return words.filter((word) => /^\p{L}+$/u.test(word)).join(' ');
}
