import type { PlannedStep, TestPlan } from '../test-plan.js';

/** Sets the checkers apart, so that the tests can run without them. One that builds the tests is among both. */
export function withTypesApart(all: PlannedStep[]): Pick<TestPlan, 'steps' | 'typeSteps'> {
  const hasTests = !onlyChecksTypes({ steps: all });
  const steps = all.filter(({ checker, role }) => !checker || role === 'build' || (role === 'test' && !hasTests));
  return { steps, typeSteps: typeStepsAmong(all) };
}

/** Whether the plan runs nothing that could be called a test, but its checkers. */
export function onlyChecksTypes({ steps }: Pick<TestPlan, 'steps'>): boolean {
  return steps.every(({ role, checker }) => role !== 'test' || checker);
}

/** The plan that runs the checkers alone. */
export function typePlanOf(plan: TestPlan): TestPlan {
  const command = plan.typeSteps.flatMap(({ checker, text }) => (checker ? text : [])).join(' && ');
  return { ...plan, command, steps: plan.typeSteps, typeSteps: [], runner: undefined, report: undefined };
}

/** With the builds before them, which may generate what they check. */
function typeStepsAmong(steps: PlannedStep[]): PlannedStep[] {
  const needed = steps.slice(0, steps.findLastIndex(({ checker }) => checker) + 1);
  return needed.filter(({ checker, role }) => checker || role === 'build');
}
