import type { Problem } from '../problem.js';
import type { Attempt } from './attempt.js';
import { withBudget } from './budget.js';
import type { Context } from './context.js';
import { advance, diagnose } from './diagnose.js';
import { evaluate } from './evaluate.js';
import { endsTurn, isDone } from './progress.js';
import { nextTurn } from './schedule.js';
import type { Turns } from './turns.js';

export interface Search {
  attempts: readonly Attempt[];
  /** The last one. Absent if the time ran out before there was any. */
  context?: Context;
}

/** Tries candidates until one is proved, the budget is spent, or the proposers have no more. */
export async function search(problem: Problem, turns: Turns): Promise<Search> {
  const attempts: Attempt[] = [];
  let context: Context | undefined;
  await withBudget(problem.repair, async (budget) => {
    context = await diagnose(problem, turns.proposers, budget);
    while (!isDone(context, attempts)) {
      const turn = nextTurn(context, attempts);
      if (!turn) break;
      for await (const candidate of turns.take(turn, context, attempts)) {
        const attempt = await evaluate(candidate, turn, context, attempts);
        attempts.push(attempt);
        if (endsTurn(attempt) || isDone(context, attempts)) break;
      }
      context = await advance(turn, context, attempts);
    }
  });
  return { attempts, context };
}
