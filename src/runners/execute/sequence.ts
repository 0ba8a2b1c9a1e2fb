import path from 'node:path';
import { bounded } from '../bounded-text.js';
import type { TestPlan } from '../test-plan.js';
import { findProblem } from './problems.js';
import { collectResults } from './results.js';
import type { PlannedStep } from '../test-plan.js';
import { runStep, type StepRun } from './launch.js';
import type { RunTestsOptions } from './execute.js';
import type { RunnerReport } from '../runner.js';
import { keepOnly, mayRun, stepsFor } from './selection.js';
import { SourceMaps } from './source-maps.js';
import type { Rerun, TestRun } from '../test-run.js';

/** Runs the plan's steps, or those that `only` needs, and joins their results. */
export async function runSteps(plan: TestPlan, options: RunTestsOptions, only: Rerun[] | undefined): Promise<TestRun> {
  const maps = new SourceMaps(options.root);
  const runs: StepRun[] = [];
  const steps = only ? stepsFor(plan.steps, only) : plan.steps;
  for (const [index, step] of steps.entries()) {
    // Red tests do not stop a later runner, whose results are wanted too. Nothing else is done after a failure.
    if (runs.some((run) => run.exitCode !== 0) && !step.runner) {
      if (step.role === 'check' || step.role === 'chore') continue;
      break;
    }
    const own = only?.filter((rerun) => mayRun(step, rerun));
    const run = await runStep(step, {
      plan,
      options,
      maps,
      scratch: path.join(options.scratch, `step-${index}`),
      only: own,
    });
    runs.push({ ...run, reports: accountFor(run, step, path.join(options.root, step.cwd), plan) });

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
  const failedStep = steps[runs.findIndex((one) => one.ending === 'exited' && one.exitCode !== 0)];
  if (failedStep && failedStep.role !== 'test') run.failedStep = failedStep.text;
  if (options.only?.length) keepOnly(run, options.only);
  const problem = findProblem(run, plan, options.root);
  return problem ? { ...run, problem } : run;
}

/** The step's reports, and a load error for whatever went wrong that they do not explain. */
function accountFor(run: StepRun, step: PlannedStep, cwd: string, plan: TestPlan): RunnerReport[] {
  if (run.ending !== 'exited') return run.reports;
  const fault = (cause: string): RunnerReport => ({
    tests: [],
    loadErrors: [{ message: `${cause}\n${run.output.slice(-4000).replace(duration, '')}`, base: cwd }],
    complete: true,
  });
  const isRed = (report: RunnerReport): boolean =>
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

const duration = /( in | \(|: +)\d+(\.\d+)? ?m?s\b\)?/g;
const noTests = /^(Error: )?No (tests?|test files) found|^no packages to test|^Could not find '/m;
