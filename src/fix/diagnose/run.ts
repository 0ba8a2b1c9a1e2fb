import { readProblem } from '../problem.js';
import { withRepair } from '../repair.js';
import type { FixFront, FixRequest } from '../request.js';
import type { FixResult } from '../result.js';
import { withBudget } from '../search/budget.js';
import { findCause } from './find-cause.js';

/** Says what broke, and no more: it needs no model and offers no patch. Red tests end as `not-fixed`. */
export function runDiagnose(request: FixRequest, front: FixFront): Promise<FixResult> {
  return withRepair(request, front, async (repair) => {
    const problem = await readProblem(repair);
    if ('outcome' in problem) return problem;
    await withBudget(repair, async (budget) => void (await budget.stoppable(() => findCause(problem, budget.signal))));
    return { outcome: 'not-fixed', message: repair.record.diagnosis?.summary ?? 'The tests are red.' };
  });
}
