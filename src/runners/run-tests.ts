import { realpathSync } from 'node:fs';
import path from 'node:path';
import { compiles } from './builds.js';
import { bounded } from './lines.js';
import type { TestPlan } from './plan.js';
import { findProblem } from './problems.js';
import { collectResults } from './results.js';
import type { PlannedStep } from './roles.js';
import { runStep, type StepRun } from './run-step.js';
import type { Report } from './runner.js';
import { keepOnly, mayRun, selectionOf } from './selection.js';
import { SourceMaps } from './source-maps.js';
import type { Rerun, TestResult, TestRun } from './test-run.js';

export interface RunOptions {
  /** The copy. */
  root: string;
  /** Empty, private and outside the copy. */
  scratch: string;
  env: NodeJS.ProcessEnv;
  /** The sandbox's interpreter, which stands wherever the command means the plan's. */
  python?: string;
  execute(
    command: string | string[],
    options: { cwd: string; env: NodeJS.ProcessEnv; onOutput?(text: string, stream: string): void },
  ): Promise<Pick<TestRun, 'ending' | 'exitCode' | 'output' | 'durationMs'>>;
  /** Tests of an earlier run; the result holds these alone. One with an empty id stands for all tests of its file. */
  only?: readonly TestResult[];
  /** Tests of an earlier run, whose packages are run whole. */
  packagesOf?: readonly TestResult[];
  coverage?: boolean;
}

export async function runTests(plan: TestPlan, given: RunOptions): Promise<TestRun> {
  // Runners report real paths.
  const options = { ...given, root: realpathSync(given.root) };
  const only = selectionOf(plan, options.only, options.packagesOf);
  const readers = builtFileReaders.get(plan) ?? new Set();
  if (!only?.every(({ unit }) => plan.unbuiltTests.includes(unit) && !readers.has(unit)))
    return runSteps(plan, options, only);

  const unbuilt = { ...plan, steps: plan.steps.filter((step) => !compiles(step)) };
  const run = await runSteps(unbuilt, { ...options, scratch: path.join(options.scratch, 'unbuilt') }, only);
  if (!lacksFile(run)) return run;
  const built = await runSteps(plan, options, only);
  if (built.tests.length > 0 && !lacksFile(built))
    builtFileReaders.set(plan, new Set([...readers, ...only.map(({ unit }) => unit)]));
  return built;
}

/** Imports do not show a built file that a test reads. These test files were seen to need one. */
const builtFileReaders = new WeakMap<TestPlan, Set<string>>();

function lacksFile({ loadErrors, tests }: TestRun): boolean {
  const texts = [...loadErrors.map((error) => error.message), ...tests.map((test) => test.failure ?? '')];
  return texts.some((text) => /ENOENT|Cannot find (module|package)|Failed to (load|resolve)/.test(text));
}

async function runSteps(plan: TestPlan, options: RunOptions, only: Rerun[] | undefined): Promise<TestRun> {
  const maps = new SourceMaps(options.root);
  const runs: StepRun[] = [];
  for (const [index, step] of plan.steps.entries()) {
    const own = only?.filter((rerun) => mayRun(step, rerun));
    if (only && (step.role === 'test' ? own?.length === 0 : step.role !== 'build')) continue;
    const run = await runStep(step, {
      plan,
      options,
      maps,
      scratch: path.join(options.scratch, `step-${index}`),
      only: own,
    });
    runs.push({ ...run, reports: accountFor(run, step, path.join(options.root, step.cwd), plan) });
    // The tests of later steps are wanted even when these are red.
    if (run.ending !== 'exited' || (run.exitCode !== 0 && step.role !== 'test')) break;
  }

  const reports = runs.flatMap((run) => run.reports);
  const perTest = plan.runner ?? plan.report ?? (reports.length > 0 || options.only?.some((test) => test.id));
  const run: TestRun = {
    ending: runs.at(-1)?.ending ?? 'exited',
    exitCode: (runs.find((one) => one.exitCode !== 0) ?? { exitCode: 0 }).exitCode,
    evidence: perTest ? 'per-test' : 'exit-code',
    ...collectResults(
      reports,
      runs.map((one) => one.executed),
      maps,
    ),
    output: runs.length === 1 ? (runs[0]?.output ?? '') : bounded(runs.map((one) => one.output).join(''), 128_000),
    durationMs: runs.reduce((sum, one) => sum + one.durationMs, 0),
  };
  if (options.only?.length) keepOnly(run, options.only);
  const problem = findProblem(run, plan, options.root);
  return problem ? { ...run, problem } : run;
}

/** The step's reports, and a load error for whatever went wrong that they do not explain. */
function accountFor(run: StepRun, step: PlannedStep, cwd: string, plan: TestPlan): Report[] {
  if (run.ending !== 'exited') return run.reports;
  const fault = (cause: string): Report => ({
    tests: [],
    loadErrors: [{ message: `${cause}\n${run.output.slice(-4000)}`, base: cwd }],
    complete: true,
  });
  const isRed = (report: Report): boolean =>
    report.loadErrors.length > 0 || report.tests.some((test) => test.status === 'failed');
  if (plan.report && step === plan.steps.findLast((one) => one.role === 'test') && run.reports.length === 0) {
    return [fault(`The command wrote no ${plan.report.format} report to ${plan.report.path ?? 'its output'}.`)];
  }
  const expected = step.runner !== undefined && !plan.report;
  const early = run.reports.some((report) => !report.complete) || (expected && run.reports.length === 0);
  if (run.exitCode === 0 && early) {
    const reports = run.reports.map((report) => ({
      ...report,
      tests: report.tests.filter((test) => test.status !== 'passed'),
    }));
    return reports.some(isRed)
      ? reports
      : [...reports, fault('The process ended with exit code 0 before its tests were over.')];
  }
  const empty = run.reports.length > 0 && run.reports.every((report) => report.complete && report.tests.length === 0);
  if (run.exitCode === 0 || run.reports.some(isRed) || empty || noTests.test(run.output)) return run.reports;
  if (run.reports.length === 0 && !plan.runner && !plan.report) return [];
  return [...run.reports, fault(`"${step.text}" ended with exit code ${run.exitCode}.`)];
}

const noTests = /^(Error: )?No (tests?|test files) found|^no packages to test|^Could not find '/m;
