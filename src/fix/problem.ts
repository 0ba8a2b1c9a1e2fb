import { tellTests } from '../runners/test-files/test-files.js';
import { Codebase } from './codebase.js';
import { unknownCause, type Cause } from './diagnose/cause.js';
import { tell } from './diagnose/describe.js';
import { readFailures, type Failure } from './failure.js';
import { Filter } from './filter.js';
import { filesOfCommand } from './guard/command-scripts.js';
import { protectionFor, type Protection } from './guard/protected-paths.js';
import { History } from './locate/history.js';
import { takeBaseline } from './prove/baseline.js';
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
  /** Of the baseline. */
  failures: Failure[];
  /** Unknown until the diagnosis has run. */
  cause: Cause;
  /** The files of the targets or, where the command gives no tests, those that it names. */
  testFiles: string[];
}

/** Runs the baseline. Where it is green, flaky or cannot run, that is the ending. */
export async function readProblem(repair: Repair, slowSuiteMs?: number): Promise<Problem | Ending> {
  const codebase = new Codebase(repair.sandbox, repair.front.cancel);
  const baseline = await takeBaseline(repair, codebase);
  if ('outcome' in baseline) return baseline;
  repair.front.report({ kind: 'targets', tests: baseline.targets });

  const scripts = await filesOfCommand(codebase, repair.plan);
  const regressions = new Regressions(repair, baseline, slowSuiteMs);
  const guarding = await Promise.all((await regressions.plans()).map(({ plan }) => filesOfCommand(codebase, plan)));
  const given = (repair.request.files ?? []).map((file) => fromRoot(repair, file));
  const testScripts = guarding.flat().filter((path) => !given.includes(path));
  const isTest = await tellTests(repair.sandbox, baseline.run, testScripts, baseline.targets);
  const protection = protectionFor({
    protectedPaths: repair.planRequest.config.protectedPaths,
    isTest: (path) => testScripts.includes(path) || isTest(path),
    allowTestEdits: repair.request.allowTestEdits ?? false,
  });
  const failures = await readFailures(
    codebase,
    { ...baseline.run, loadErrors: baseline.unloaded },
    baseline.targets,
    protection.isTest,
  );
  tell({ repair, failures, protection });
  const testFiles = [
    ...new Set([...[...baseline.targets, ...baseline.unloaded].flatMap((one) => one.file ?? []), ...scripts]),
  ];
  const judge = await checkBaseline(new Judge(repair, baseline, regressions));
  if (!(judge instanceof Judge)) return { outcome: 'flaky', message: judge.message };
  // What a candidate spoils outside the copy must not pass for a test that was red before.
  if (!repair.sandbox.confinement.isSealed) await regressions.prepare();
  const filter = new Filter(repair, judge, codebase);
  const history = new History(repair.root);
  return { repair, judge, filter, codebase, protection, history, failures, cause: unknownCause, testFiles };
}
