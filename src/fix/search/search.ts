import type { Candidate } from '../candidate.js';
import type { Repair } from '../repair.js';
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
        await report(problem.repair, candidate, attempt);
        if (endsTurn(attempt) || isDone(context, attempts)) break;
      }
      context = await advance(turn, context, attempts);
    }
  });
  return { attempts, context };
}

async function report({ record, front }: Repair, candidate: Candidate, attempt: Attempt): Promise<void> {
  const { number, proposer, result, detail, usedFeedback, output = '' } = attempt;
  if (number === undefined) return;
  // What the guard refused is shown as it came, if it can be written at all.
  const texts = attempt.texts ?? ('texts' in candidate ? candidate.texts : new Map());
  const changes = await attempt.base.changes(texts).catch(() => []);
  const summary = { number, proposer, result, detail, usedFeedback };
  record.attempts.push(summary);
  front.report({ kind: 'attempt', attempt: summary, changes, output });
}
