import path from 'node:path';
import type { TestResult } from '../../runners/test-run.js';
import { listSome } from '../../workspace/wording.js';
import { sourceOnly } from './test-edits.js';
import type { Doubt, Trial } from './trial.js';

/** Tests that ran without the patch, and are skipped or gone with it. */
export async function checkLostTests(trial: Trial): Promise<Doubt[]> {
  const { before, after } = trial;
  const now = new Map(after.tests.map((test) => [test.id, test.status]));
  const known = new Set(before.tests.map(({ id }) => id));
  const fresh = after.tests.filter(({ id, status }) => status === 'passed' && !known.has(id));
  const ran = before.tests.filter(({ status }) => status !== 'skipped');
  const skipped = ran.filter(({ id }) => now.get(id) === 'skipped');
  const gone = await withoutRenamed(
    trial,
    ran.filter(({ id }) => !now.has(id)),
    fresh,
  );
  const unloaded = before.loadErrors
    .flatMap(({ file }) => (file && trial.isTest(file) ? [file] : []))
    .filter((file) => !fresh.some((test) => test.file === file || (!hasOwnTests(file) && isBelow(file, test))));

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
  const isEdited = (file: string | undefined): boolean => trial.changes.some(({ path }) => path === file);
  const left = gone.filter(({ file, status }) => {
    const index = status === 'failed' && isEdited(file) ? -1 : spare.findIndex((test) => test.file === file);
    return index < 0 || spare.splice(index, 1).length === 0;
  });
  if (left.length === 0 || spare.length === 0 || !left.every(({ file }) => isEdited(file))) return left;
  const changes = await sourceOnly(trial);
  const asBefore = await trial.run({ ...trial.limits, plan: trial.plan, only: left, changes });
  return left.filter(({ id }) => !asBefore.tests.some((test) => test.id === id && test.status === 'passed'));
}

/** Go names one file for a whole package, and a helper holds back the tests around it. */
function hasOwnTests(file: string): boolean {
  return /(^|\/)test_[^/]*\.py$|[._](test|spec)\.(py|[cm]?[jt]sx?)$/.test(file);
}

function isBelow(file: string, test: TestResult): boolean {
  return !path.posix.relative(path.posix.dirname(file), test.file ?? file).startsWith('..');
}

/** Red tests first, since those are what a patch is for. */
function nameAll(tests: readonly TestResult[]): string {
  const red = tests.filter(({ status }) => status === 'failed');
  return listSome([
    ...red.map(({ id }) => `${id} (it was red)`),
    ...tests.filter((test) => !red.includes(test)).map(({ id }) => id),
  ]);
}
