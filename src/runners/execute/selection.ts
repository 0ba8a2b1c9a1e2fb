import path from 'node:path';
import { upwards } from '../folder.js';
import type { PlannedStep, TestPlan } from '../test-plan.js';
import { isRed, type Rerun, type TestResult, type TestRun } from '../test-run.js';

/** A command may name tests outside its folder, and a workspace's member may run them all. */
const leavesFolder = /(^|[\s/=])\.\.(\/|\s|$)|--workspace/;

/** What the runners have to run. Nothing, if that is everything. */
export function selectionOf(
  plan: TestPlan,
  only: readonly TestResult[] = [],
  packagesOf: readonly TestResult[] = [],
): Rerun[] | undefined {
  const tests = only.length > 0 ? only : packagesOf;
  const isBuilt = (file: string): boolean =>
    /\.[cm]?tsx?$/.test(file) && plan.steps.some((step) => step.role === 'build');
  const reruns = tests.flatMap(({ id, file, rerun }): Rerun[] => {
    if (rerun) return [rerun];
    return !id && file && !isBuilt(file) ? [{ runner: '', unit: file, names: [] }] : [];
  });
  if (reruns.length === 0 || reruns.length < tests.length) return undefined;
  if (only.length > 0) return reruns;
  return reruns.map(({ runner, unit }) => ({ runner, unit: path.posix.dirname(unit), names: [] }));
}

/** The steps up to the last that runs one of these tests, without checks, chores and other runners. */
export function stepsFor(steps: readonly PlannedStep[], only: readonly Rerun[]): PlannedStep[] {
  const runs = (step: PlannedStep, rerun: Rerun): boolean => step.role === 'test' && mayRun(step, rerun);
  const allSeen = only.every((rerun) => steps.some((step) => step.runner && runs(step, rerun)));
  const isWanted = (step: PlannedStep): boolean => only.some((rerun) => runs(step, rerun));
  const last = steps.findLastIndex((step) => isWanted(step) && (step.runner || !allSeen));
  return steps.slice(0, last + 1).filter((step) => step.role === 'build' || isWanted(step));
}

export function mayRun(step: PlannedStep, { runner, unit }: Rerun): boolean {
  if (!step.runner) return true;
  const reachable = upwards(unit).includes(step.cwd) || leavesFolder.test(step.text);
  return reachable && (!runner || runner === step.runner);
}

/** Runners select by name, so namesakes run too. Their results, and the exit code that they cause, are not asked for. */
export function keepOnly(run: TestRun, only: readonly TestResult[]): TestRun {
  const ids = new Set(only.map((test) => test.id));
  if (ids.size === 0 || ids.has('')) return run;
  const tests = run.tests.filter((test) => ids.has(test.id));
  const allPassed = tests.length === ids.size && tests.every((test) => test.status === 'passed');
  const isRedByOthers = allPassed && run.tests.some(isRed) && run.ending === 'exited' && run.loadErrors.length === 0;
  return { ...run, tests, exitCode: isRedByOthers ? 0 : run.exitCode };
}
