import {
  isTypeError,
  testsPass,
  titleOf,
  typeResultIn,
  type TestResult,
  type TestRun,
} from '../../runners/test-run.js';
import { listSome } from '../../workspace/wording.js';
import type { Cover } from '../result.js';
import type { Baseline } from './baseline.js';

/** What the tests make of a patch. */
export interface Verdict {
  result: 'passed' | 'still-red' | 'broke-tests' | 'timed-out';
  detail: string;
  run: TestRun;
  /** The targets that were seen to pass. */
  green: TestResult[];
  /** The tests that stand against the patch. */
  red: TestResult[];
  /** Red tests that would have been targets if the baseline had reached them. */
  newTargets?: TestResult[];
  /** Whether `run` was of the repair's whole command, and not of some of its tests. */
  isWhole?: boolean;
  /** Set where a run of the targets on these bytes was seen to store no snapshot. */
  wroteNoSnapshot?: boolean;
  /** Only for a patch that has passed all that guards it. */
  cover?: Cover;
}

/** An attempt's detail is one line. */
const mostNamed = 2;

/** Whether the baseline's targets pass in `run`, with no new type error. */
export function verdictOf(run: TestRun, baseline: Baseline): Verdict {
  if (run.ending !== 'exited') return timedOut(run);
  const { added = [], revealed = [] } = run.types ?? {};
  if (added.length > 0) {
    const detail = `It adds a type error: ${listSome(added.map(titleOf), 1)}`;
    return { result: 'broke-tests', detail, run, green: [], red: added };
  }
  const ofTests = testVerdictOf(run, baseline);
  const errors = baseline.targets.filter(isTypeError).map((error) => typeResultIn(run, error) ?? error);
  const known = new Set([...errors.map(({ id }) => id), ...(baseline.excused ?? [])]);
  const left = [
    ...errors.filter(({ status }) => status !== 'passed'),
    ...(revealed.length > 0 ? baseline.pick(revealed) : []).filter(({ id }) => !known.has(id)),
  ];
  const green = [...ofTests.green, ...errors.filter(({ status }) => status === 'passed')];
  const verdict = { ...ofTests, green, red: [...ofTests.red, ...left] };
  if (left.length === 0 || ofTests.result !== 'passed') return verdict;
  return { ...verdict, result: 'still-red', detail: `Still red: ${listSome(left.map(titleOf), 1)}` };
}

/** Whether any test has to pass for the targets to, or only type errors have to go. */
export function asksForTests({ targets, unloaded, run }: Baseline): boolean {
  const isUnnamedRed = run.evidence === 'exit-code' && !testsPass(run);
  return targets.length === 0 || !targets.every(isTypeError) || unloaded.length > 0 || isUnnamedRed;
}

/** The same, whatever the checkers say. */
export function testVerdictOf(run: TestRun, whole: Baseline): Verdict {
  if (run.ending !== 'exited') return timedOut(run);
  if (!asksForTests(whole)) return { result: 'passed', detail: 'The types check', run, green: [], red: [] };
  const baseline = { ...whole, targets: whole.targets.filter((target) => !isTypeError(target)) };
  if (baseline.run.evidence === 'exit-code') {
    const result = testsPass(run) ? 'passed' : 'still-red';
    return { result, detail: `The command exits with ${run.exitCode ?? 'a signal'}`, run, green: [], red: [] };
  }
  const required = [...baseline.targets.map((target) => resultIn(run, target)), ...newlyLoaded(run, baseline)];
  const green = required.filter((test) => test.status === 'passed');
  const red = required.filter((test) => test.status !== 'passed');
  const stillRed = { result: 'still-red', run, green, red } as const;

  if ((red.length > 0 || baseline.unloaded.length > 0) && failsToLoad(run, baseline)) {
    const ran = red.filter((test) => run.tests.includes(test));
    return { ...stillRed, red: ran, detail: 'The tests do not load, or the command fails' };
  }
  const [first] = red;
  if (first) {
    const hasFailed = run.tests.includes(first) && first.status === 'failed';
    const names = red.map((test) => test.name);
    return { ...stillRed, detail: `${hasFailed ? 'Still red' : 'Did not run'}: ${listSome(names, mostNamed)}` };
  }
  if (green.length === 0 && (needsAGreenTest(baseline) || !testsPass(run))) {
    return { ...stillRed, detail: 'No target test ran' };
  }
  return { result: 'passed', detail: 'The tests pass', run, green, red };
}

export function timedOut(run: TestRun): Verdict {
  const endless = `The tests timed out after ${Math.round(run.durationMs / 1000)} s, as in an endless loop`;
  return { result: 'timed-out', detail: run.stopped?.message ?? endless, run, green: [], red: [] };
}

/** For a test that passes with a patch, and does not load without one. */
export function asTarget(test: TestResult): TestResult {
  return { ...test, status: 'failed' };
}

function resultIn(run: TestRun, test: TestResult): TestResult {
  return run.tests.find(({ id }) => id === test.id) ?? { ...test, status: 'failed', failure: 'The test did not run.' };
}

/** A file that did not load before either, and holds no target, is not held against a patch. */
function failsToLoad(run: TestRun, { unloaded, run: before }: Baseline): boolean {
  const tolerated = before.loadErrors.filter((error) => !unloaded.includes(error)).map(({ file }) => file);
  return run.loadErrors.some(({ file }) => !tolerated.includes(file));
}

/** A command can fail with every test green, as under a coverage threshold: then no test has to change colour. */
function needsAGreenTest({ unloaded, run }: Baseline): boolean {
  return unloaded.some((error) => error.file) || !run.tests.some((test) => test.status === 'passed');
}

/** The tests of the files that did not load at first. */
function newlyLoaded(run: TestRun, { unloaded, run: before, pick, targets }: Baseline): TestResult[] {
  if (unloaded.length === 0) return [];
  const known = new Set(before.tests.map((test) => test.id));
  const fresh = pick(run.tests).filter((test) => !known.has(test.id) && test.status !== 'skipped');
  const files = new Set(unloaded.map((error) => error.file));
  // An error that names a source file, as a compiler's does, holds back every test that was missing.
  const namesTestFiles = [...files].every((file) => fresh.some((test) => test.file === file));
  const ids = new Set(targets.map(({ id }) => id));
  return fresh.filter(({ id, file }) => !ids.has(id) && (!namesTestFiles || files.has(file)));
}
