import { isCode } from '../../patch/languages.js';
import { definitionAt } from '../../patch/outline.js';
import type { TestResult, TestRun } from '../../runners/test-run.js';
import type { Codebase } from '../codebase.js';
import { findBreakingCommit } from '../diagnose/bisect.js';
import { unknownCause, type Cause, type Commit } from '../diagnose/cause.js';
import { tell } from '../diagnose/describe.js';
import { hunksOf } from '../diagnose/parts.js';
import { rankRows } from '../diagnose/suspicion.js';
import { helps, Trials } from '../diagnose/trials.js';
import { workOf } from '../diagnose/versions.js';
import { oldTextsOf, type Work } from '../diagnose/work.js';
import { noSpectrum } from '../locate/spectrum.js';
import type { Frame } from '../locate/trace.js';
import type { Problem } from '../problem.js';
import type { Verdict } from '../prove/verdict.js';

/** The change that the user means, and the tests that it has put out of date. */
export interface MeantChange {
  cause: Cause;
  /** The targets that pass without it. No other is updated: what that gets may be a bug, which must not become expected. */
  outdated: TestResult[];
  /** Of the code without it. */
  before: TestRun;
}

/** The uncommitted work or, where that holds no code, the commit that turned the targets red. Nothing, if none passes without it. */
export async function findMeantChange(problem: Problem, signal: AbortSignal): Promise<MeantChange | undefined> {
  problem.repair.phase('diagnose', 'Looking for the tests that your change turned red');
  const uncommitted = problem.work.filter(({ path }) => !problem.protection.isTest(path));
  const change = await changeOf(uncommitted, undefined, problem, signal);
  if (change || uncommitted.some(({ path }) => isCode(path))) return change;
  const commit = (await findBreakingCommit(problem, new Trials(problem, signal), new Map()))?.commit;
  return commit && changeOf(await workOf(commit, [], problem), commit, problem, signal);
}

async function changeOf(
  work: Work,
  commit: Commit | undefined,
  problem: Problem,
  signal: AbortSignal,
): Promise<MeantChange | undefined> {
  const { judge, codebase } = problem;
  if (work.length === 0) return undefined;

  // A test that the user has begun to update passes only as it was, and a new one only as it is.
  const versions = commit || work.length === problem.work.length ? [work] : [problem.work, work];
  const verdicts: Verdict[] = [];
  for (const version of versions) {
    if (verdicts.some(({ result, run }) => result === 'passed' && run.loadErrors.length === 0)) break;
    verdicts.push(await judge.targets(await codebase.changes(oldTextsOf(version)), { signal, mayBeAbsent: true }));
    signal.throwIfAborted();
  }
  const before = verdicts.find(helps)?.run;
  if (!before) return undefined;

  const rows = await rankRows(hunksOf(work), problem, noSpectrum);
  const cause: Cause = {
    ...unknownCause,
    kind: commit ? 'commit' : 'uncommitted',
    commit,
    work,
    wasGreen: true,
    rows,
    at: rows[0],
  };
  tell(problem, cause);
  const outdated = new Map(verdicts.flatMap(({ green }) => green).map((test) => [test.id, test]));
  return { cause, outdated: [...outdated.values()], before };
}

/** Whether a row may be updated. Rust keeps its tests in the source file. */
export async function isInTests({ protection }: Problem, codebase: Codebase, { path, row }: Frame): Promise<boolean> {
  if (protection.reasonFor(path)) return false;
  if (protection.isTest(path)) return true;
  const definitions = (await codebase.file(path))?.definitions ?? [];
  for (let holder = definitionAt(definitions, row); holder; holder = holder.parent) if (holder.isTest) return true;
  return false;
}
