import { carryOver } from '../../patch/carry-over.js';
import type { Texts } from '../codebase.js';
import type { Verdict } from '../prove/verdict.js';
import type { Attempt } from './attempt.js';
import { attemptsOn, type Context } from './context.js';
import type { LoadStep } from './load-step.js';
import { bestPartial } from './progress.js';

/**
 * Whether a patch beats the best partial one: it turns more targets green. Or it turns as many green, and is a `step` in
 * loading the tests, or has a better rank. None does that turns a target red again.
 */
export function isGain(
  verdict: Verdict,
  { rank, step }: { rank: number; step?: LoadStep },
  context: Context,
  attempts: readonly Attempt[],
): boolean {
  const passed = new Set(context.run.tests.filter(({ status }) => status === 'passed').map(({ id }) => id));
  if (verdict.red.some(({ id }) => passed.has(id))) return false;
  const most = bestPartial(attempts)?.partial?.verdict.green.length ?? 0;
  if (verdict.green.length !== most) return verdict.green.length > most;
  // A partial patch from an earlier context is no rival: every candidate holds it already.
  const rival = bestPartial(attemptsOn(context, attempts));
  if (!rival?.partial) return step !== undefined;
  if (step && step.isSure !== rival.partial.isSure) return step.isSure;
  const doesAnything = step !== undefined || verdict.green.some(({ id }) => !passed.has(id));
  return doesAnything && rank < rival.rank && !mendsOthers(verdict, rival);
}

/** The last attempt's edit and the best partial patch together, where they mend different targets in different lines. */
export async function joinedWithPartial(context: Context, attempts: readonly Attempt[]): Promise<Texts | undefined> {
  const { texts, targets } = attempts.at(-1) ?? {};
  if (!texts || targets?.result !== 'still-red') return undefined;
  const rival = bestPartial(attemptsOn(context, attempts.slice(0, -1)));
  if (!rival || !mendsOthers(targets, rival)) return undefined;
  const joined = new Map(rival.texts);
  for (const [path, text] of texts) {
    if (!joined.has(path) || joined.get(path) === text) {
      joined.set(path, text);
      continue;
    }
    const [base, other] = [await context.codebase.text(path), joined.get(path)];
    if (!base || !text || !other) return undefined;
    const change = { path, before: Buffer.from(base), after: Buffer.from(text) };
    const carried = carryOver(change, Buffer.from(other))?.after;
    if (!carried) return undefined;
    joined.set(path, carried.toString());
  }
  return joined;
}

function mendsOthers({ green }: Pick<Verdict, 'green'>, { partial }: Attempt): boolean {
  return green.some(({ id }) => !partial?.verdict.green.some((test) => test.id === id));
}
