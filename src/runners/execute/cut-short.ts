import path from 'node:path';
import { listSome } from '../../workspace/wording.js';
import { ecosystemOf } from '../ecosystems.js';
import { upwards } from '../folder.js';
import type { PlannedStep, TestPlan } from '../test-plan.js';
import { isRed, type TestRun } from '../test-run.js';

const crash = /^\s*(panic|fatal error): /m;

/**
 * Why a red run may have left tests out, as a clause. `earlier` is another run of the plan, and `files` are the
 * repository's. Stopping at the first failure is switched off in a runner that we can see, and nowhere else.
 */
export function whyCutShort(
  run: TestRun,
  earlier: TestRun,
  plan: TestPlan,
  files: readonly string[],
): string | undefined {
  const red = run.tests.filter(isRed);
  const crashed = red.find(({ isUnfinished, failure = '' }) => isUnfinished || crash.test(failure));
  if (crashed?.isHung) return `${crashed.id} does not end, and so holds up any test that comes after`;
  if (crashed) return `${crashed.id} ends its process, and with it any test that comes after`;

  const roles = plan.steps.map(({ role }) => role);
  const [firstTest, lastTest] = [roles.indexOf('test'), roles.lastIndexOf('test')];
  // A step that starts no runner that we know hides what it does, and is left out after a failure, with all after it.
  const isStop = ({ role, runner }: PlannedStep, index: number): boolean =>
    !runner && (role === 'test' || (role === 'build' && index > firstTest && index < lastTest));
  const mayStop = plan.report !== undefined || plan.steps.some(isStop);
  if (!mayStop || red.length + run.loadErrors.length === 0) return undefined;
  const reported = new Set([...run.tests, ...run.loadErrors].flatMap(({ file }) => file ?? []));
  const endings = new Set([...reported].map((file) => path.posix.extname(file)));
  const silent = files.filter(
    (file) =>
      ecosystemOf(file)?.testFiles?.test(file) &&
      endings.has(path.posix.extname(file)) &&
      upwards(file).includes(plan.cwd) &&
      !reported.has(file),
  );
  if (silent.length > 0) return `the command fails, and never comes to ${listSome(silent)}`;
  const last = red.at(-1);
  return last && ![run, earlier].some(goesOnAfterFailure) ? `no test runs after ${last.id} fails` : undefined;
}

function goesOnAfterFailure({ tests }: TestRun): boolean {
  const ran = tests.filter(({ status }) => status !== 'skipped');
  return ran.slice(0, -1).some(isRed);
}
