import type { TestPlan } from '../test-plan.js';
import type { Rerun } from '../test-run.js';

/** For each plan, the test files that a run has shown to do without its build, besides those that their imports show. */
const learnt = new WeakMap<TestPlan, string[]>();

export function needsNoBuild(plan: TestPlan, reruns: readonly Rerun[]): boolean {
  return reruns.every(({ unit }) => plan.unbuiltTests.includes(unit) || learnt.get(plan)?.includes(unit));
}

export function learnUnbuilt(plan: TestPlan, units: readonly string[]): void {
  learnt.set(plan, [...(learnt.get(plan) ?? []), ...units]);
}
