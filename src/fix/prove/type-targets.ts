import { findProblem } from '../../runners/execute/problems.js';
import { testsPass, type TestResult, type TestRun, type TypeErrorResult } from '../../runners/test-run.js';
import { UserError } from '../../workspace/user-error.js';
import type { Codebase } from '../codebase.js';
import { oldTextsOf, type Work } from '../diagnose/work.js';
import type { Repair } from '../repair.js';
import { withTypesOf } from './type-checks.js';

export interface TypeTargets {
  /** The tests' run, with what the checkers found. */
  run: TestRun;
  targets: TestResult[];
  /** The ids of the errors that the last commit has, and that no patch has to mend. */
  excused: string[];
}

/** The type errors that came with the work. Older ones are targets only where nothing else is red. */
export async function findTypeTargets(
  repair: Repair,
  tested: TestRun,
  codebase: Codebase,
  work: Work,
): Promise<TypeTargets> {
  repair.phase('baseline', 'Checking the types without a patch');
  const checked = tested.types ? tested : withTypesOf(await repair.test({ types: 'alone' }), tested);
  const { errors = [], fault } = checked.types ?? {};
  const run = errors.length > 0 && tested.problem?.kind === 'no-tests' ? withoutTests(checked) : checked;
  if (fault && testsPass(run)) throw new UserError(fault.message, fault.kind, fault.remedies);
  if (fault || errors.length === 0) return { run, targets: [], excused: [] };

  const changes = await codebase.changes(oldTextsOf(work));
  const committed = await repair.test({ changes, types: 'alone', mayBeAbsent: true }).catch(unlessUnwritable);
  const old = committed?.types?.errors ?? [];
  const fresh = errors.filter((error) => !old.some((one) => one.id === error.id || hasMoved(one, error, work)));
  const areOldTargets = fresh.length === 0 && testsPass(run);
  const targets = areOldTargets ? errors : fresh;
  const loadErrors = targets.map(({ file, failure = '' }) => ({ file, message: failure }));
  const lack = testsPass(run) && findProblem({ ...run, loadErrors }, repair.plan, repair.root);
  if (lack) throw new UserError(lack.message, lack.kind, lack.remedies);
  return { run, targets, excused: areOldTargets ? [] : old.map(({ id }) => id) };
}

/** A project that has no tests yet can still have its types mended. */
function withoutTests(run: TestRun): TestRun {
  return { ...run, problem: undefined, exitCode: 0, tests: [] };
}

function hasMoved(old: TypeErrorResult, now: TypeErrorResult, work: Work): boolean {
  return (
    old.name === now.name && old.codeKey === now.codeKey && work.some(({ path, file }) => path === old.file && !file)
  );
}

/** Some versions cannot be written over today's files, as where a file has become a folder. */
function unlessUnwritable(error: unknown): undefined {
  if (error instanceof UserError && (error.code === 'bad-patch' || error.code === 'unsafe-encoding')) return undefined;
  throw error;
}
