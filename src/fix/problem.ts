import { tellTests } from '../runners/test-files/test-files.js';
import { Codebase } from './codebase.js';
import { readFailures, type Failure } from './failure.js';
import { filesOfCommand } from './guard/command-scripts.js';
import { protectionFor, type Protection } from './guard/protected-paths.js';
import { History } from './locate/history.js';
import { takeBaseline } from './prove/baseline.js';
import { Judge } from './prove/judge.js';
import { Regressions } from './prove/regressions.js';
import { checkBaseline } from './prove/steadiness.js';
import { fromRoot, type Ending, type Job } from './job.js';

/** The red tests and all that stays the same for every patch of a job. */
export interface Problem {
  job: Job;
  judge: Judge;
  /** The snapshot, with no edit kept. */
  codebase: Codebase;
  protection: Protection;
  history: History;
  /** Of the baseline. */
  failures: Failure[];
  /** The files of the targets or, where the command gives no tests, those that it names. */
  testFiles: string[];
}

/** Runs the baseline. Where it is green, flaky or cannot run, that is the ending. */
export async function readProblem(job: Job, slowSuiteMs?: number): Promise<Problem | Ending> {
  const codebase = new Codebase(job.sandbox, job.front.cancel);
  const baseline = await takeBaseline(job, codebase);
  if ('outcome' in baseline) return baseline;
  job.front.report({ kind: 'targets', tests: baseline.targets });

  const scripts = await filesOfCommand(codebase, job.plan);
  const regressions = new Regressions(job, baseline, slowSuiteMs);
  const guarding = await Promise.all((await regressions.plans()).map(({ plan }) => filesOfCommand(codebase, plan)));
  const given = (job.request.files ?? []).map((file) => fromRoot(job, file));
  const testScripts = guarding.flat().filter((path) => !given.includes(path));
  const isTest = await tellTests(job.sandbox, baseline.run, testScripts, baseline.targets);
  const protection = protectionFor({
    protectedPaths: job.config.protectedPaths,
    isTest: (path) => testScripts.includes(path) || isTest(path),
    allowTestEdits: job.request.allowTestEdits ?? false,
  });
  const failures = await readFailures(
    codebase,
    { ...baseline.run, loadErrors: baseline.unloaded },
    baseline.targets,
    protection.isTest,
  );
  const testFiles = [
    ...new Set([...[...baseline.targets, ...baseline.unloaded].flatMap((one) => one.file ?? []), ...scripts]),
  ];
  const judge = await checkBaseline(new Judge(job, baseline, regressions));
  if (!(judge instanceof Judge)) return { outcome: 'flaky', message: judge.message };
  // What a candidate spoils outside the copy must not pass for a test that was red before.
  if (!job.sandbox.isSealed) await regressions.prepare();
  return { job, judge, codebase, protection, history: new History(job.root), failures, testFiles };
}
