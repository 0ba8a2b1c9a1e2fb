import { posix } from 'node:path';
import { runnerNamed } from '../../runners/ecosystems.js';
import { failureTexts, isRed, type TestResult, type TestRun } from '../../runners/test-run.js';
import type { Codebase } from '../codebase.js';
import { oldTextsOf, type Work } from '../diagnose/work.js';
import type { Repair } from '../repair.js';
import { testsNear, type TestGroup } from './near-tests.js';

/** A run of some tests, and what to pass as `only` to repeat it. */
export interface FirstLook {
  run: TestRun;
  scope: TestResult[];
  /** Of its red tests on the last commit, if that was needed to believe them. */
  withoutWork?: TestRun;
}

/** Thrown where the first look turns out not to stand for the suite. The repair then starts over, from all of it. */
export class Misled extends Error {}

/** So many red tests show what all of them lack. The whole suite's are examined later. */
const mostExamined = 8;

/**
 * Runs the tests near the uncommitted work, so that a slow suite delays only the proof. Nothing, unless they are red
 * and the work seems to be why: a test can also be red for running without the others.
 */
export async function lookNearWork(repair: Repair, codebase: Codebase, work: Work): Promise<FirstLook | undefined> {
  const unit = guessingUnit(repair);
  // Where candidates can reach beyond the copy, the whole suite has to run before the first of them anyway.
  if (!unit || work.length === 0 || !repair.sandbox.confinement.isSealed) return undefined;
  for (const ring of await testsNear(work, codebase, unit === 'definition')) {
    repair.phase('baseline', 'Running the tests near your change');
    const scope = ring.map(guessAt);
    let examined = 0;
    const run = await repair.test({ only: scope, isTakenAsRed: () => ++examined > mostExamined });
    if (run.ending === 'timed-out') return { run, scope };
    if (failureTexts(run).length === 0) continue;
    if (run.problem) return undefined;
    if (pointsAtWork(run, ring, work)) return { run, scope };
    const withoutWork = await runWithout(work, run, repair, codebase);
    return withoutWork?.tests.some(({ status }) => status === 'passed') ? { run, scope, withoutWork } : undefined;
  }
  return undefined;
}

/** What the runners can be asked for without a list of their tests. */
function guessingUnit({ plan }: Repair): 'file' | 'definition' | undefined {
  const steps = plan.steps.filter(({ role }) => role === 'test');
  if (plan.report) return undefined;
  const units = steps.flatMap(({ runner }) => runnerNamed(runner)?.takesGuesses ?? []);
  return units.includes('file') ? 'file' : units[0];
}

function guessAt({ path, name }: TestGroup): TestResult {
  const rerun = { runner: '', unit: path, names: name ? [name] : [], isGuess: true };
  return { id: '', name: '', file: path, status: 'failed', rerun };
}

/** Whether an error in loading names a file of the work, or the work wrote a test that is red. */
function pointsAtWork({ loadErrors, tests }: TestRun, ring: readonly TestGroup[], work: Work): boolean {
  const isNamed = (path: string): boolean => loadErrors.some(({ message }) => message.includes(posix.basename(path)));
  const isWritten = ({ file, id }: TestResult): boolean =>
    ring.some(({ path, name = '', isChanged }) => isChanged && path === file && id.includes(name));
  return work.some(({ path }) => isNamed(path)) || tests.filter(isRed).some(isWritten);
}

async function runWithout(work: Work, run: TestRun, repair: Repair, codebase: Codebase): Promise<TestRun | undefined> {
  const only = run.tests.filter(isRed).slice(0, mostExamined);
  if (only.length === 0) return undefined;
  const changes = await codebase.changes(oldTextsOf(work));
  return repair.test({ changes, only, mayBeAbsent: true });
}
