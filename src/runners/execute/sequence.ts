import path from 'node:path';
import { ecosystems } from '../ecosystems.js';
import { onlyChecksTypes } from '../plan/type-steps.js';
import type { RunnerReport } from '../runner.js';
import { SourceMaps } from '../source-maps.js';
import type { PlannedStep, TestPlan } from '../test-plan.js';
import {
  isRed,
  type Rerun,
  type TestResult,
  type TestRun,
  type TypeErrorResult,
  type TypeReport,
} from '../test-run.js';
import { bounded } from './failure-text.js';
import { areEmpty, launchStep, type StepRun, type Venue } from './launch.js';
import { checkerProblem, findProblem } from './problems.js';
import { collectResults } from './results.js';
import { keepOnly, mayRun, stepsFor } from './selection.js';
import { identified, typeErrorsOf } from './type-errors.js';

interface Wanted {
  /** What the runners are told to run. Absent, it is everything. */
  reruns?: Rerun[];
  /** The tests that the result is to hold. */
  only?: readonly TestResult[];
}

interface Checked {
  step: PlannedStep;
  run: StepRun;
  errors: TypeErrorResult[];
}

/** Of several steps together: enough for each one's first error and summary. */
const longestOutput = 128_000;
/** A fault that no runner explains is shown with this much of the output's end, where tools say why they gave up. */
const faultChars = 4000;
const duration = /( in | \(|: +)\d+(\.\d+)? ?m?s\b\)?/g;

/** Runs the plan's steps, or those that are wanted, and joins their results. */
export async function runSequence(plan: TestPlan, { reruns, only = [] }: Wanted, venue: Venue): Promise<TestRun> {
  const maps = new SourceMaps(venue.root);
  const runs: StepRun[] = [];
  const checked: Checked[] = [];
  let failed: { step: PlannedStep; run: StepRun } | undefined;
  for (const [index, step] of (reruns ? stepsFor(plan.steps, reruns) : plan.steps).entries()) {
    // Red tests do not stop a later runner or checker, whose results are wanted too. Nothing else is done after a failure.
    if (failed && !step.checker && (step.role === 'check' || step.role === 'chore')) continue;
    if (failed && !step.checker && !step.runner) break;
    const own = reruns?.filter((rerun) => mayRun(step, rerun));
    const scratch = path.join(venue.scratch, `step-${index}`);
    const run = await launchStep(step, { plan, only: own, maps }, { ...venue, scratch });
    const errors = typeErrorsOf(step, run, venue.root);
    const isJudged = step.checker !== undefined && (plan.typeSteps.length === 0 || step.role === 'test');
    if (isJudged) checked.push({ step, run, errors });
    // What does not parse has not been built. Other type errors do not keep the tests from running.
    const isBuilt = step.role !== 'build' || !errors.some(({ hidesOthers }) => hidesOthers);
    if (errors.length > 0 && (isBuilt || onlyChecksTypes(plan))) {
      runs.push(isJudged ? run : { ...run, output: '' });
      continue;
    }
    runs.push({ ...run, reports: accountFor(run, step, path.join(venue.root, step.cwd), plan) });
    if (run.exitCode !== 0) failed ??= { step, run };
    if (run.ending !== 'exited' || (run.exitCode !== 0 && step.role !== 'test')) break;
  }

  const reports = runs.flatMap((run) => run.reports);
  const executed = runs.flatMap((run) => run.executed);
  const output = runs.map((run) => run.output).join('');
  const isPerTest =
    plan.runner || plan.report || onlyChecksTypes(plan) || reports.length > 0 || only.some((test) => test.id);
  const whole: TestRun = {
    ending: runs.at(-1)?.ending ?? 'exited',
    exitCode: failed ? failed.run.exitCode : 0,
    ...(failed?.run.ending === 'exited' && failed.step.role !== 'test' && { failedStep: failed.step.text }),
    evidence: isPerTest ? 'per-test' : 'exit-code',
    ...collectResults(reports, executed, maps),
    ...(checked.length > 0 && { types: reportOf(checked, plan, venue.root) }),
    output: runs.length === 1 ? output : bounded(output, longestOutput),
    durationMs: runs.reduce((sum, run) => sum + run.durationMs, 0),
  };
  const run = keepOnly(whole, only);
  const problem = run.types?.fault ?? findProblem(run, plan, venue.root);
  return problem ? { ...run, problem } : run;
}

function reportOf(checked: readonly Checked[], plan: TestPlan, root: string): TypeReport {
  const broken = checked.find(
    ({ run, errors }) => run.ending === 'exited' && run.exitCode !== 0 && errors.length === 0,
  );
  return {
    errors: identified(checked.flatMap(({ errors }) => errors)),
    durationMs: checked.reduce((sum, { run }) => sum + run.durationMs, 0),
    ...(broken && { fault: checkerProblem(broken.step, broken.run, plan, root) }),
  };
}

/** The step's reports, and a load error for whatever went wrong that they do not explain. */
function accountFor(run: StepRun, step: PlannedStep, cwd: string, plan: TestPlan): RunnerReport[] {
  const { reports, exitCode, output } = run;
  if (run.ending !== 'exited') return reports;
  const fault = (cause: string): RunnerReport => {
    const message = `${cause}\n${output.slice(-faultChars).replace(duration, '')}`;
    return { tests: [], loadErrors: [{ message, base: cwd }], complete: true };
  };
  const isSilent = reports.length === 0;
  if (plan.report && isSilent && step === plan.steps.findLast(({ role }) => role === 'test')) {
    return [fault(`The command wrote no ${plan.report.format} report to ${plan.report.path ?? 'its output'}.`)];
  }

  if (exitCode === 0) {
    const endedEarly = reports.some(({ complete }) => !complete) || (isSilent && step.runner && !plan.report);
    if (!endedEarly) return reports;
    const unpassed = reports.map((one) => ({ ...one, tests: one.tests.filter(({ status }) => status !== 'passed') }));
    if (unpassed.some(hasFailure)) return unpassed;
    return [...unpassed, fault('The process ended with exit code 0 before its tests were over.')];
  }

  const foundNone = areEmpty(reports) || ecosystems.some(({ faults }) => faults?.noTests?.test(output));
  const hasExitCodeAlone = isSilent && !plan.runner && !plan.report;
  if (reports.some(hasFailure) || foundNone || hasExitCodeAlone) return reports;
  return [...reports, fault(`"${step.text}" ended with exit code ${exitCode}.`)];
}

function hasFailure({ loadErrors, tests }: RunnerReport): boolean {
  return loadErrors.length > 0 || tests.some(isRed);
}
