import type { TestPlan } from '../test-plan.js';
import type { Rerun } from '../test-run.js';

/**
 * The quick ways to run named tests. Leaving the build out fails a test that reads a built file, and loading one file
 * misses a test that a shared module declares. Neither shows until it is tried.
 */
export type Shortcut = 'unbuilt' | 'narrow';

/** For each plan, whether runs have shown a shortcut to work for a file. */
const learnt = new WeakMap<TestPlan, Map<string, boolean>>();

/** Those that are worth a try for these tests, the quickest first. */
export function shortcutsFor(plan: TestPlan, reruns: readonly Rerun[]): Shortcut[] {
  const works = (shortcut: Shortcut, unit: string): boolean =>
    learnt.get(plan)?.get(`${shortcut} ${unit}`) ?? (shortcut === 'narrow' || plan.unbuiltTests.includes(unit));
  return (['unbuilt', 'narrow'] as const).filter((shortcut) => reruns.every(({ unit }) => works(shortcut, unit)));
}

export function learn(plan: TestPlan, shortcut: Shortcut, reruns: readonly Rerun[], works: boolean): void {
  const known = learnt.get(plan) ?? new Map<string, boolean>();
  for (const { unit } of reruns) known.set(`${shortcut} ${unit}`, works);
  learnt.set(plan, known);
}
