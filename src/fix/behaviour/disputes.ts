import type { Rival } from '../result.js';
import { ambiguity } from '../review/notes.js';
import { isChanged, isSame, leastCalls, tellCall, tellOutcome, type Call, type Sign } from './calls.js';
import { signIn } from './signs.js';

/** A rival, and the calls of each watched function as they go with it. */
export interface CalledRival extends Rival {
  calls: Call[];
}

/**
 * A call that a rival mends and the patch does not, or that an equally likely rival mends in another way. A rival that
 * only does less is no news, as few tests pin a whole fix down. Nor is one that looks wrong itself.
 */
export function disputeIn(calls: readonly Call[], rivals: readonly CalledRival[]): Sign | undefined {
  const shortest = [...calls.entries()].sort(([, a], [, b]) => a.call.length - b.call.length);
  for (const { line, isTied, calls: others } of rivals.filter((one) => !looksWrong(one.calls))) {
    for (const [index, call] of shortest) {
      const other = others[index];
      if (!other || !isChanged(other) || other.after.kind !== 'returned' || isSame(other.after, call.after)) continue;
      if (call.origin === 'test' || (isChanged(call) && !isTied)) continue;
      const outcomes = `With that, ${tellCall(call.call)} ${tellOutcome(other.after, 'present')}, and with this patch it ${tellOutcome(call.after, 'present')}.`;
      return { kind: 'ambiguous', message: ambiguity(line, outcomes).message, call };
    }
  }
  return undefined;
}

/** Whether there were enough calls to put a rival aside that they do not speak for. */
export function canSettle(calls: readonly Call[]): boolean {
  return calls.filter(({ origin }) => origin !== 'test').length >= leastCalls;
}

function looksWrong(calls: readonly Call[]): boolean {
  const functions = new Set(calls.map(({ watched }) => watched));
  return [...functions].some((id) =>
    signIn(
      calls.filter(({ watched }) => watched === id),
      false,
    ),
  );
}
