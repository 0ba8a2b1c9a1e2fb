import path from 'node:path';
import { isRed, type TestResult } from '../../runners/test-run.js';
import { listSome } from '../../workspace/wording.js';
import { sourceOnly } from './test-edits.js';
import { changeTo, type Doubt, notPassed, runTests, type Trial } from './trial.js';

/** Tests that ran without the patch, and are skipped or gone with it. */
export async function checkLostTests(trial: Trial): Promise<Doubt[]> {
  const { before, after } = trial;
  const now = new Map(after.tests.map((test) => [test.id, test.status]));
  const known = new Set(before.tests.map(({ id }) => id));
  const fresh = after.tests.filter(({ id, status }) => status === 'passed' && !known.has(id));
  const ran = before.tests.filter(({ status }) => status !== 'skipped');
  const skipped = ran.filter(({ id }) => now.get(id) === 'skipped');
  const absent = ran.filter(({ id }) => !now.has(id));
  const gone = await withoutRenamed(trial, absent, fresh);
  const unloaded = before.loadErrors
    .flatMap(({ file }) => (file && trial.isTest(file) ? [file] : []))
    .filter((file) => !fresh.some((test) => isHeldBackBy(file, test)));

  const doubts = [
    skipped.length > 0 && `With the patch, a test is skipped that ran before: ${nameAll(skipped)}.`,
    gone.length > 0 && `With the patch, a test no longer runs: ${nameAll(gone)}.`,
    unloaded.length > 0 && `With the patch, no test runs from ${listSome(unloaded)}, which did not load before.`,
  ];
  return doubts.flatMap((message) => (message ? [{ kind: 'lost-test', message, isDecisive: true }] : []));
}

/**
 * A title can come from the source, and a patch can rename a test that passed, so a new test in the same file stands
 * for such a one. For any other, the test as it was has to pass on the patched source.
 */
async function withoutRenamed(trial: Trial, gone: TestResult[], fresh: readonly TestResult[]): Promise<TestResult[]> {
  const spare = [...fresh];
  const isEdited = ({ file }: TestResult): boolean => changeTo(trial.changes, file) !== undefined;
  const left: TestResult[] = [];
  for (const test of gone) {
    const successor = isRed(test) && isEdited(test) ? -1 : spare.findIndex(({ file }) => file === test.file);
    if (successor < 0) left.push(test);
    else spare.splice(successor, 1);
  }
  if (left.length === 0 || spare.length === 0 || !left.every(isEdited)) return left;
  return notPassed(left, await runTests(trial, await sourceOnly(trial), left));
}

/** Go names one file for a whole package, and a helper holds back the tests around it. */
function isHeldBackBy(file: string, test: TestResult): boolean {
  const hasOwnTests = /(^|\/)test_[^/]*\.py$|[._](test|spec)\.(py|[cm]?[jt]sx?)$/.test(file);
  if (hasOwnTests) return test.file === file;
  return !path.posix.relative(path.posix.dirname(file), test.file ?? file).startsWith('..');
}

/** Red tests first, since those are what a patch is for. */
function nameAll(tests: readonly TestResult[]): string {
  const red = tests.filter(isRed).map(({ id }) => `${id} (it was red)`);
  return listSome([...red, ...tests.filter((test) => !isRed(test)).map(({ id }) => id)]);
}
