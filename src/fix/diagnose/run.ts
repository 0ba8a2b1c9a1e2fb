import { withProblem } from '../problem.js';
import { withRepair } from '../repair.js';
import type { FixFront, FixRequest } from '../request.js';
import type { FixResult } from '../result.js';
import { withBudget } from '../search/budget.js';
import { findCause } from './find-cause.js';

/** Says what broke, and no more: it needs no model and offers no patch. Red tests end as `not-fixed`. */
export function runDiagnose(request: FixRequest, front: FixFront): Promise<FixResult> {
  return withRepair(request, front, (repair) =>
    withProblem(repair, async (problem) => {
      await withBudget(repair, async (budget) => {
        const { cause } = await budget.stoppable(() => findCause(problem, budget.signal));
        const hasPassed = cause.wasGreen || cause.mend?.isGreen || cause.passed.length > 0;
        if (!hasPassed) await problem.judge.regressions.confirmFirstLook();
      });
      return { outcome: 'not-fixed', message: repair.record.diagnosis?.summary ?? 'The tests are red.' };
    }),
  );
}
