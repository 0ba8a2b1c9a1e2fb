import path from 'node:path';
import type { TestPlan } from '../test-plan.js';
import { failureTexts, isRed, type TestResult, type TestRun } from '../test-run.js';
import type { Venue } from './launch.js';
import { selectionOf } from './selection.js';
import { runSequence } from './sequence.js';
import { needsNoBuild } from './unbuilt.js';

/** Which of a plan's tests to run. Each is a test of an earlier run. */
export interface TestChoice {
  /** The result holds these alone. One with an empty id stands for all tests of its file. */
  only?: TestResult[];
  /** Their packages are run whole. */
  packagesOf?: TestResult[];
  /** For an older version of the tests, which may lack some of `only`. They are then not looked for in the whole suite. */
  mayBeAbsent?: boolean;
}

/**
 * The quick ways to run named tests. Leaving the build out fails a test that reads a built file, and loading one file
 * misses a test that a shared module declares. Neither shows until it is tried.
 */
type Shortcut = 'unbuilt' | 'narrow';

/** For each plan, the shortcuts that failed for a file where a slower way worked. */
const deadEnds = new WeakMap<TestPlan, Set<string>>();

/** Runs the chosen tests in the quickest way that works for them. */
export async function executePlan(plan: TestPlan, choice: TestChoice, venue: Venue): Promise<TestRun> {
  const { only, packagesOf, mayBeAbsent } = choice;
  const reruns = selectionOf(plan, only, packagesOf);
  if (!reruns) return runSequence(plan, { only }, venue);

  const known = deadEnds.get(plan) ?? new Set();
  const keysOf = (shortcut: Shortcut): string[] => reruns.map(({ unit }) => `${shortcut} ${unit}`);
  const venueFor = (way: string): Venue => ({ ...venue, scratch: path.join(venue.scratch, way) });
  const shortcuts: Shortcut[] = needsNoBuild(plan, reruns) ? ['unbuilt', 'narrow'] : ['narrow'];
  const failed: string[] = [];
  const learnFrom = (run: TestRun): TestRun => {
    const worked = run.tests.length > 0 && !missesTests(run, only) && !lacksFile(run);
    if (worked) deadEnds.set(plan, new Set([...known, ...failed]));
    return run;
  };

  for (const shortcut of shortcuts.filter((one) => !keysOf(one).some((key) => known.has(key)))) {
    const steps = plan.steps.filter((step) => shortcut !== 'unbuilt' || !step.compiles);
    const run = await runSequence({ ...plan, steps }, { reruns, only }, venueFor(shortcut));
    if ((mayBeAbsent || !missesTests(run, only)) && !(shortcut === 'unbuilt' && lacksFile(run))) return learnFrom(run);
    failed.push(...keysOf(shortcut));
  }
  return learnFrom(await runSequence(plan, { only }, venueFor('whole')));
}

function missesTests(run: TestRun, only: readonly TestResult[] = []): boolean {
  const isExplained = run.tests.some(isRed) || (run.loadErrors.length > 0 && run.exitCode !== 0);
  if (run.ending !== 'exited' || isExplained) return false;
  const reported = new Set(run.tests.map((test) => test.id));
  return only.some(({ id }) => id && !reported.has(id));
}

function lacksFile(run: TestRun): boolean {
  return failureTexts(run).some((text) => /ENOENT|Cannot find (module|package)|Failed to (load|resolve)/.test(text));
}
