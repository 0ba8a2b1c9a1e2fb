import { sameBytes } from '../patch/carry-over.js';
import type { FileChange } from '../workspace/file-change.js';
import { UserError } from '../workspace/user-error.js';
import { withBehaviour } from './behaviour/behaviour.js';
import { offer } from './ending.js';
import { readProblem, type Problem } from './problem.js';
import { confirm } from './prove/confirm.js';
import type { FixFront, FixRequest } from './request.js';
import type { FixResult, Origin } from './result.js';
import { withRepair, type Ending, type Repair } from './repair.js';
import { raiseTimeLimit } from './time-limit.js';

const ownEdit: Origin = { proposer: 'person', method: 'your own edit', attempt: 0 };

/**
 * Proves a patch that a person edited, or that was carried over to newer files, against the whole suite. It is taken
 * as it is: no guard refuses it and nothing is minimised, but the review's notes still apply.
 */
export function retestChanges(request: FixRequest, changes: FileChange[], front: FixFront): Promise<FixResult> {
  return withRepair(request, front, async (repair) => {
    await requireSameBase(repair, changes);
    const problem = await readProblem(repair);
    if ('outcome' in problem) return problem;
    const message = `The ${repair.limit.name} ran out before the patch was proved.`;
    const ending = await repair.limit.ifInTime(() => retest(problem, changes));
    return ending ?? { outcome: 'not-fixed', message, remedies: [raiseTimeLimit] };
  });
}

async function retest(problem: Problem, changes: FileChange[]): Promise<Ending> {
  const { repair } = problem;
  repair.phase('verify', 'Running the tests with the patch');
  const targets = await problem.judge.targets(changes, { patienceMs: repair.testTimeoutMs });
  const whole = targets.result === 'passed' ? await problem.judge.suite(changes, targets) : targets;
  const isPartial = whole.result === 'still-red' && whole.green.length > 0;
  const judge = isPartial ? problem.judge.narrowedTo(whole.green) : problem.judge;
  const suite = isPartial ? await judge.suite(changes) : whole;
  if (suite.result !== 'passed') return { outcome: 'not-fixed', message: `The patch does not pass. ${suite.detail}.` };

  repair.phase('confirm', 'Repeating the tests to rule out luck');
  const edited = changes.filter(({ before, after }) => !sameBytes(before, after));
  const proving = await confirm({ ...problem, judge }, edited, suite, ownEdit);
  if (proving.kind === 'unproven') return { outcome: 'not-fixed', message: proving.message };
  if (proving.kind !== 'proved') return { outcome: 'flaky', message: proving.message };
  return offer(repair, await withBehaviour(problem, problem.cause, proving.proposals), !isPartial);
}

async function requireSameBase({ sandbox }: Repair, changes: FileChange[]): Promise<void> {
  for (const { path, before } of changes) {
    if (!sameBytes((await sandbox.read(path)) ?? null, before)) {
      throw new UserError(`${path} has changed since the patch was made. Run the fix again.`, 'changed-since-tested');
    }
  }
}
