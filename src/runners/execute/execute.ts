import path from 'node:path';
import type { TestPlan } from '../test-plan.js';
import { failureTexts, isRed, type TestResult, type TestRun } from '../test-run.js';
import type { Venue } from './launch.js';
import { selectionOf } from './selection.js';
import { runSequence } from './sequence.js';
import { learn, shortcutsFor, type Shortcut } from './shortcuts.js';

/** Which of a plan's tests to run. Each is a test of an earlier run. */
export interface TestChoice {
  /** The result holds these alone. One with an empty id stands for all tests of its file. */
  only?: TestResult[];
  /** Their packages are run whole. */
  packagesOf?: TestResult[];
  /** For an older version of the tests, which may lack some of `only`. They are then not looked for in the whole suite. */
  mayBeAbsent?: boolean;
}

/** Runs the chosen tests in the quickest way that works for them. */
export async function executePlan(plan: TestPlan, choice: TestChoice, venue: Venue): Promise<TestRun> {
  const { only, packagesOf, mayBeAbsent } = choice;
  const reruns = selectionOf(plan, only, packagesOf);
  if (!reruns) return runSequence(plan, { only }, venue);

  const venueFor = (way: string): Venue => ({ ...venue, scratch: path.join(venue.scratch, way) });
  const failed: Shortcut[] = [];
  const learnFrom = (run: TestRun): TestRun => {
    const worked = run.tests.length > 0 && !missesTests(run, only) && !lacksFile(run);
    if (worked) for (const shortcut of failed) learn(plan, shortcut, reruns, false);
    return run;
  };

  for (const shortcut of shortcutsFor(plan, reruns)) {
    const steps = plan.steps.filter((step) => shortcut !== 'unbuilt' || !step.compiles);
    const run = await runSequence({ ...plan, steps }, { reruns, only }, venueFor(shortcut));
    if ((mayBeAbsent || !missesTests(run, only)) && !(shortcut === 'unbuilt' && lacksFile(run))) return learnFrom(run);
    failed.push(shortcut);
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
