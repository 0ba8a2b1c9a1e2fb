import type { TestResult } from '../../runners/test-run.js';
import type { Texts } from '../codebase.js';
import type { Problem } from '../problem.js';
import type { Verdict } from '../prove/verdict.js';
import { findBreakingCommit } from './bisect.js';
import type { Cause } from './cause.js';
import { hunksOf, takenBack } from './parts.js';
import { helps, type Trials } from './trials.js';
import { workOf } from './versions.js';
import type { Work } from './work.js';

export interface Origin extends Pick<Cause, 'kind' | 'commit' | 'work' | 'wasGreen'> {
  /** A target that passes without the work. */
  witness?: TestResult;
}

/** Which work turned the targets red. `isReached` says whether they run any of the uncommitted source. */
export async function findOrigin(
  problem: Problem,
  trials: Trials,
  { source, tests }: Record<'source' | 'tests', Work>,
  isReached: () => Promise<boolean>,
): Promise<Origin> {
  const { withoutWork, targets } = problem.judge.baseline;
  const witness = targets.find(({ id }) =>
    withoutWork?.tests.some((test) => test.id === id && test.status === 'passed'),
  );
  if (witness && (await isReached())) return { kind: 'uncommitted', work: source, wasGreen: true, witness };

  const committed = takenBack(hunksOf(source));
  const without = committed.size > 0 ? await trials.version(committed) : undefined;
  if (without && helps(without))
    return { kind: 'uncommitted', work: source, wasGreen: true, witness: without.green[0] };

  const everything: Texts = new Map([...source, ...tests].map(({ path, old }) => [path, old ?? null]));
  const testsChanged = [...everything].some(([path, text]) => committed.get(path) !== text);
  const atLastCommit = testsChanged && !areAllNew(problem, tests) ? await trials.version(everything) : undefined;
  // A test file that imports the new code does not load without it, though its old tests passed.
  if (without?.run.loadErrors.length && atLastCommit && helps(atLastCommit) && (await isReached())) {
    return { kind: 'uncommitted', work: source, wasGreen: true, witness: atLastCommit.green[0] };
  }
  const isNew = testsChanged && !failsAsWell(atLastCommit, problem);
  if (isNew && (await isReached())) return { kind: 'uncommitted', work: source, wasGreen: false };

  problem.repair.phase('diagnose', 'Looking for the commit that broke the tests');
  const found = await findBreakingCommit(problem, trials, committed);
  if (!found) return { kind: isNew ? 'new-test' : 'unknown', work: [], wasGreen: false };
  const { commit, before } = found;
  // Uncommitted work that the targets run may be a fix that is not finished.
  const work = await workOf(commit, (await isReached()) ? source : [], problem);
  return { kind: 'commit', commit, work, wasGreen: true, witness: before.green[0] };
}

/** Whether the names of the targets stand in their files now, and did not at the last commit. That spares a run. */
function areAllNew({ judge: { baseline } }: Problem, tests: Work): boolean {
  const isNew = ({ file, name }: TestResult): boolean => {
    const { old = '', file: now } = tests.find(({ path }) => path === file) ?? {};
    const plain = name.replace(/\[.*\]$/s, '');
    return !!now?.text.includes(plain) && !old.includes(plain);
  };
  return baseline.targets.length > 0 && baseline.targets.every(isNew);
}

/** Whether the last commit has the targets, and has them all red. One that it lacks did not run, and so is not. */
function failsAsWell(verdict: Verdict | undefined, { judge: { baseline } }: Problem): boolean {
  if (!verdict || helps(verdict)) return false;
  const { run, red } = verdict;
  if (run.evidence === 'exit-code' || run.ending !== 'exited') return true;
  if (baseline.targets.length === 0) return run.loadErrors.length > 0;
  return run.loadErrors.length === 0 && red.length > 0 && red.every((test) => run.tests.includes(test));
}
