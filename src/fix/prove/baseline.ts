import { onlyChecksTypes } from '../../runners/plan/type-steps.js';
import {
  failureTexts,
  isGreen,
  isRed,
  isTypeError,
  type LoadError,
  type TestResult,
  type TestRun,
} from '../../runners/test-run.js';
import type { RunOptions } from '../../sandbox/sandbox.js';
import { UserError } from '../../workspace/user-error.js';
import { count, listSome } from '../../workspace/wording.js';
import type { Codebase } from '../codebase.js';
import { errorText } from '../diagnose/error.js';
import { gapBetween, typo } from '../diagnose/errors/names/nearness.js';
import type { Work } from '../diagnose/work.js';
import type { Ending, Repair } from '../repair.js';
import { differingTokens, identifiersOf } from '../words.js';
import { lookNearWork } from './first-look.js';
import { readTestName, type TestName } from './named-tests.js';
import { pastTheFirstFew } from './sample.js';
import { isSlowAndUnrelated } from './slow-red.js';
import { findTypeTargets } from './type-targets.js';

/** The unpatched run, and what a patch has to turn green. */
export interface Baseline {
  run: TestRun;
  /** False where only the named tests' files, or the tests near the work, have run so far. */
  isWhole: boolean;
  /** The tests near the work, as `only`. */
  scope?: TestResult[];
  /** A run in which some of the targets passed on the last commit, if there has been one. */
  withoutWork?: TestRun;
  /** Whether what is red in the rest of the suite is a target too, once that has run. */
  isOpen?: boolean;
  /** The targets fail only among the other tests, so they cannot run alone. */
  needsSuite?: boolean;
  targets: TestResult[];
  /** What kept target tests from running at all. Those tests are known only once a patch lets them load. */
  unloaded: LoadError[];
  /** The ids of type errors that are older than the work. */
  excused?: string[];
  /** Narrows the tests that appear once they load. */
  pick(tests: readonly TestResult[]): TestResult[];
}

/** Enough for the user to find the one that they meant. */
const mostRedNamed = 10;

/** With `mayLookNear`, the tests near the work may stand in for the suite. */
export async function takeBaseline(
  repair: Repair,
  codebase: Codebase,
  work: Work,
  mayLookNear = false,
): Promise<Baseline | Ending> {
  const names = await Promise.all((repair.request.tests ?? []).map((name) => readTestName(repair, codebase, name)));
  const isOneOfMany = pastTheFirstFew();
  const namedAmong = (test: TestResult): TestResult[] => names.flatMap((name) => name.pick([test]));
  const isTakenAsRed = (test: TestResult): boolean =>
    names.length > 0 ? isSlowAndUnrelated(test, namedAmong(test)) : isOneOfMany(test);
  const near = names.length > 0 || !mayLookNear ? undefined : await lookNearWork(repair, codebase, work);
  if (!near) repair.phase('baseline', 'Running the tests without a patch');
  const part = near?.run ?? (await runNamedFiles(repair, names, { isTakenAsRed }));
  const tested = unlessMistyped(part ?? (await repair.test({ isTakenAsRed })), work);
  const types = asksForTypes(repair, tested, names) ? await findTypeTargets(repair, tested, codebase, work) : undefined;
  const result = types?.run ?? tested;
  requireUsable(repair, result);
  repair.record.evidence = result.evidence;
  const baseline = {
    run: result,
    isWhole: !part,
    scope: near?.scope,
    withoutWork: near?.withoutWork,
    isOpen: near !== undefined,
    excused: types?.excused,
    targets: [],
    unloaded: result.loadErrors,
    pick: (tests: readonly TestResult[]) => [...tests],
  };

  if (result.evidence === 'exit-code') {
    const message =
      'The evidence is weaker: this command gives no result for each test, so only its exit code was checked.';
    repair.record.notes.push({ kind: 'exit-code', message });
  }
  if (names.length > 0 && result.evidence === 'per-test') return narrowToNames(baseline, names);
  if (isGreen(result)) {
    if (onlyChecksTypes(repair.plan))
      return {
        outcome: 'already-green',
        message: `"${repair.plan.command}" finds no error, so there is nothing to fix.`,
      };
    const subject = repair.plan.source === 'given' ? `The tests of "${repair.plan.command}"` : 'The tests';
    return alreadyGreen(subject, result.evidence === 'per-test' ? result.tests : undefined);
  }
  const red = [...(types?.targets ?? []), ...result.tests.filter(isRed)];
  // Type errors mostly share their cause, and a choice among them would only be a question more.
  if (red.length < 2 || red.every(isTypeError) || !repair.front.chooseTargets) return { ...baseline, targets: red };
  const chosen = await repair.front.chooseTargets(red);
  if (!chosen?.length)
    return { outcome: 'cancelled', message: 'No test was chosen. Nothing in the workspace was changed.' };
  const targets = red.filter((test) => chosen.includes(test.id));
  return targets.length === red.length
    ? { ...baseline, targets }
    : { ...baseline, targets, unloaded: [], isOpen: false };
}

/** What seems to need setting up is a slip, if the work has just misspelt its name: a variable's, a table's or a column's. */
function unlessMistyped(run: TestRun, work: Work): TestRun {
  if (run.problem?.kind !== 'needs-setup') return run;
  const named = identifiersOf(failureTexts(run).map(errorText).join('\n'));
  const isMistyped = work.some(({ old = '', file }) => {
    const { removed, added } = differingTokens(old, file?.text ?? '');
    return added.some((now) => named.has(now) && removed.some((was) => was !== now && gapBetween(was, now) <= typo));
  });
  return isMistyped ? { ...run, problem: undefined } : run;
}

/** A user who names tests is not made to wait for the checkers, unless a name may be that of a type error. */
function asksForTypes({ plan }: Repair, { ending, problem, tests }: TestRun, names: TestName[]): boolean {
  const isUsable = ending === 'exited' && (!problem || problem.kind === 'no-tests');
  const namesOnlyTests = names.length > 0 && names.every((name) => name.pick(tests).length > 0);
  return plan.typeSteps.length > 0 && isUsable && !namesOnlyTests;
}

/** Spares a slow suite: nothing, unless these files alone account for every name. */
async function runNamedFiles(
  repair: Repair,
  names: TestName[],
  options: Partial<RunOptions>,
): Promise<TestRun | undefined> {
  if (names.length === 0 || !repair.plan.runner || names.some((name) => name.files.length === 0)) return undefined;
  const files = [...new Set(names.flatMap((name) => name.files))];
  const result = await repair.test({
    ...options,
    only: files.map((file) => ({ id: '', name: '', file, status: 'failed' })),
  });
  if (result.ending === 'timed-out') return result;
  return result.loadErrors.length === 0 && names.every((name) => name.pick(result.tests).length > 0)
    ? result
    : undefined;
}

function narrowToNames(baseline: Baseline, names: TestName[]): Baseline | Ending {
  const { types, loadErrors } = baseline.run;
  const tests = [...baseline.run.tests, ...(types?.errors ?? [])];
  const pick = (among: readonly TestResult[]): TestResult[] => [...new Set(names.flatMap((name) => name.pick(among)))];
  const unknowns = names.filter((name) => name.pick(tests).length === 0);
  const [unknown] = unknowns;
  if (unknown && loadErrors.length === 0) {
    const red = tests.filter(isRed).map((test) => test.id);
    const advice = red.length > 0 ? `The red tests are: ${listSome(red, mostRedNamed)}.` : 'No test is red.';
    throw new UserError(`No test that ran matches "${unknown.given}". ${advice}`, 'unknown-test');
  }
  const files = unknowns.flatMap((name) => name.files);
  const own = loadErrors.filter((error) => !error.file || files.includes(error.file));
  const likelyCauses = own.length > 0 ? own : loadErrors;
  const unloaded = unknown ? likelyCauses : [];
  const picked = pick(tests);
  const targets = picked.filter(isRed);
  if (targets.length > 0 || unloaded.length > 0) return { ...baseline, targets, unloaded, pick };
  if (picked.some((test) => test.status === 'passed')) return alreadyGreen('The named tests', picked);
  throw new UserError(
    `${listSome(picked.map((test) => test.id))} is skipped, so there is nothing to fix. Let it run, then try again.`,
    'no-tests',
  );
}

function requireUsable(repair: Repair, result: TestRun): void {
  if (result.problem) throw new UserError(result.problem.message, result.problem.kind, result.problem.remedies);
  if (result.ending === 'timed-out') {
    throw new UserError(
      `The tests timed out after ${repair.testTimeoutMs / 1000} s without a patch. If "${repair.plan.command}" watches for changes or hangs, give a command that ends.`,
      'timed-out',
      [{ goal: 'If they are only slow', control: 'test-timeout' }],
    );
  }
  if (
    result.evidence === 'per-test' &&
    result.loadErrors.length === 0 &&
    !result.types &&
    result.tests.every((test) => test.status === 'skipped')
  ) {
    throw new UserError(`No test ran under "${repair.plan.command}". Check the test command.`, 'no-tests');
  }
}

function alreadyGreen(subject: string, tests: TestResult[] | undefined): Ending {
  const passed = tests
    ? `${count(tests.filter((test) => test.status === 'passed').length, 'test')} passed`
    : 'the command exits with 0';
  return { outcome: 'already-green', message: `${subject} are already green (${passed}), so there is nothing to fix.` };
}
