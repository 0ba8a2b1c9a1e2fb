import {
  isAsCommitted,
  isChanged,
  isSame,
  leastCalls,
  tellCall,
  tellChange,
  type Call,
  type Sign,
  type Study,
} from './calls.js';
import type { CallOutcome } from './observations.js';

/** By a condition's code, the calls in which it was false, and those in which it was true. */
type Ways = Map<string, [Call[], Call[]]>;

/** One call can take a way by accident, as an empty input does. */
const leastOfWay = 2;
/** Of the calls in which an argument made a difference to the old code. */
const leastMoved = 4;

/**
 * A condition that the patch writes always goes one way. That counts only where the calls are seen to reach both sides:
 * what stands in its place in the old code, or in another patch, goes both ways.
 */
export function fixedCondition({ all, addsCase }: Study): Sign | undefined {
  const call = all.find(isChanged);
  if (!call || addsCase || all.every(isAsCommitted)) return undefined;
  const [olds, news] = [waysOf(all, ({ before }) => before), waysOf(all, ({ after }) => after)];
  const others = [olds, ...call.rivals.map((_, index) => waysOf(all, ({ rivals }) => rivals[index]))];
  const goesBothWays = (sides: Call[][]): boolean => sides.every(({ length }) => length >= leastOfWay);
  if (!others.some((ways) => [...ways].some(([code, sides]) => !news.has(code) && goesBothWays(sides))))
    return undefined;
  for (const [code, [no, yes]] of news) {
    const count = no.length + yes.length;
    if (olds.has(code) || count < leastCalls || (no.length > 0 && yes.length > 0)) continue;
    const message = `With it, \`${code}\` is ${yes.length > 0} in all ${count} calls that reach it, and so may decide nothing.`;
    return { kind: 'dead-code', message, call };
  }
  return undefined;
}

/** A way that a passing test took through the old code, and that no call takes now. */
export function lostWay({ all, tested }: Study): Sign | undefined {
  if (all.length < leastCalls || all.every(isAsCommitted)) return undefined;
  const news = waysOf(all, ({ after }) => after);
  const passing = tested.filter((one) => !isChanged(one) && one.before.kind === 'returned');
  for (const [code, sides] of waysOf(all, ({ before }) => before)) {
    const lost = sides.findIndex((calls, way) => calls.length >= leastOfWay && news.get(code)?.[way]?.length === 0);
    const call = sides[lost]?.find((one) => passing.includes(one));
    if (!call) continue;
    const message = `With it, \`${code}\` is never ${lost > 0} in ${all.length} calls. Without it, it is for the test's ${tellCall(call.call)}.`;
    return { kind: 'dead-code', message, call };
  }
  return undefined;
}

export function ignoredArgument({ all, tested, unseen }: Study): Sign | undefined {
  if (all.every(isAsCommitted)) return undefined;
  const moves = (one: Call, side: 'before' | 'after'): boolean =>
    tested.some((seed) => seed.call === one.seed && !isSame(seed[side], one[side]));
  for (const place of new Set(unseen.flatMap(({ varied }) => varied ?? []))) {
    const calls = unseen.filter(({ varied }) => varied === place);
    const moved = calls.filter((one) => one.before.kind === 'returned' && moves(one, 'before'));
    const call = moved.find(isChanged);
    if (!call || moved.length < leastMoved || calls.some((one) => moves(one, 'after'))) continue;
    const message = `With it, an argument makes no difference any more: ${tellChange(call)}, as ${tellCall(call.seed)} does.`;
    return { kind: 'dead-code', message, call };
  }
  return undefined;
}

function waysOf(calls: readonly Call[], outcomeOf: (call: Call) => CallOutcome | undefined): Ways {
  const ways: Ways = new Map();
  for (const call of calls) {
    for (const [code, isTrue] of outcomeOf(call)?.ways ?? []) {
      const sides = ways.get(code) ?? [[], []];
      sides[isTrue ? 1 : 0].push(call);
      ways.set(code, sides);
    }
  }
  return ways;
}
