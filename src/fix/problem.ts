import { tellTests } from '../runners/test-files/test-files.js';
import { isTypeError } from '../runners/test-run.js';
import { Codebase } from './codebase.js';
import { unknownCause, type Cause } from './diagnose/cause.js';
import { tell } from './diagnose/describe.js';
import { uncommittedWork } from './diagnose/versions.js';
import type { Work } from './diagnose/work.js';
import { readFailures, type Failure } from './failure.js';
import { Filter } from './filter.js';
import { filesOfCommand } from './guard/command-scripts.js';
import { protectionFor, type Protection } from './guard/protected-paths.js';
import { withHangsFailing } from './hang/hangs.js';
import { History } from './locate/history.js';
import { takeBaseline } from './prove/baseline.js';
import { Misled } from './prove/first-look.js';
import { Judge } from './prove/judge.js';
import { Regressions } from './prove/regressions.js';
import { checkBaseline } from './prove/steadiness.js';
import { fromRoot, type Ending, type Repair } from './repair.js';

/** The red tests and all that stays the same for every patch of a repair. */
export interface Problem {
  repair: Repair;
  judge: Judge;
  filter: Filter;
  /** The snapshot, with no edit kept. */
  codebase: Codebase;
  protection: Protection;
  history: History;
  /** All that is uncommitted, tests too. */
  work: Work;
  /** Of the baseline. */
  failures: Failure[];
  /** Unknown until the diagnosis has run. */
  cause: Cause;
  /** The files of the targets or, where the command gives no tests, those that it names. */
  testFiles: string[];
}

/** Gives `body` the problem as a first look shows it. If that proves wrong, it runs again, on that of the whole suite. */
export async function withProblem(repair: Repair, body: (problem: Problem) => Promise<Ending>): Promise<Ending> {
  const attempt = async (mayLookNear: boolean): Promise<Ending> => {
    const problem = await readProblem(repair, { mayLookNear });
    return 'outcome' in problem ? problem : body(problem);
  };
  try {
    return await attempt(true);
  } catch (error) {
    if (!(error instanceof Misled)) throw error;
    Object.assign(repair.record, { diagnosis: undefined, suspects: [], attempts: [], notes: [] });
    return attempt(false);
  }
}

/** Runs the baseline. Where it is green, flaky or cannot run, that is the ending. */
export async function readProblem(
  opened: Repair,
  options: { mayLookNear?: boolean; slowSuiteMs?: number } = {},
): Promise<Problem | Ending> {
  const codebase = new Codebase(opened.sandbox, opened.front.cancel);
  const history = new History(opened.root);
  const work = await uncommittedWork({ repair: opened, codebase, history });
  const repair = withHangsFailing({ repair: opened, codebase, history, work });
  const baseline = await takeBaseline(repair, codebase, work, options.mayLookNear);
  if ('outcome' in baseline) return baseline;
  repair.front.report({ kind: 'targets', tests: baseline.targets });

  const scripts = await filesOfCommand(codebase, repair.plan);
  const regressions = new Regressions(repair, baseline, options.slowSuiteMs);
  const guarding = await Promise.all((await regressions.plans()).map(({ plan }) => filesOfCommand(codebase, plan)));
  const given = (repair.request.files ?? []).map((file) => fromRoot(repair, file));
  const testScripts = guarding.flat().filter((path) => !given.includes(path));
  const tests = baseline.targets.filter((target) => !isTypeError(target));
  const isTest = await tellTests(repair.sandbox, baseline.run, testScripts, tests);
  const protection = protectionFor({
    protectedPaths: repair.planRequest.config.protectedPaths,
    isTest: (path) => testScripts.includes(path) || isTest(path),
    allowTestEdits: Boolean(repair.request.allowTestEdits || repair.request.intended),
  });
  const failures = await readFailures(
    codebase,
    { ...baseline.run, loadErrors: baseline.unloaded },
    baseline.targets,
    protection.isTest,
  );
  tell({ repair, failures, protection });
  const testFiles = [...new Set([...[...tests, ...baseline.unloaded].flatMap((one) => one.file ?? []), ...scripts])];
  const judge = await checkBaseline(new Judge(repair, baseline, regressions));
  if (!(judge instanceof Judge)) return { outcome: 'flaky', message: judge.message };
  // What a candidate spoils outside the copy must not pass for a test that was red before.
  if (!repair.sandbox.confinement.isSealed) await regressions.prepare();
  const filter = new Filter(repair, judge, codebase);
  return { repair, judge, filter, codebase, protection, history, work, failures, cause: unknownCause, testFiles };
}
