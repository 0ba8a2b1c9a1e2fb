import type { Rival } from '../result.js';
import { ambiguity } from '../review/notes.js';
import { isAsCommitted, isChanged, isSame, leastCalls, tellCall, tellOutcome, type Call, type Sign } from './calls.js';
import { signIn } from './signs.js';

/** A rival, and the calls of each watched function as they go with it. */
export interface CalledRival extends Rival {
  calls: Call[];
  addsCase: boolean;
}

/** Nearly any two versions of a function part on a call with nothing in it. */
const emptyCall = /^[\w$]+\((''|\[\]|\{\}|, )+\)$/;

/**
 * A call that a rival mends and the patch does not, or that an equally likely rival mends in another way. A rival that
 * only does less is no news, as few tests pin a whole fix down. Nor is one that looks wrong itself, or a call that the
 * patch answers as the committed code did.
 */
export function disputeIn(calls: readonly Call[], rivals: readonly CalledRival[]): Sign | undefined {
  const shortest = [...calls.entries()].sort(([, a], [, b]) => a.call.length - b.call.length);
  for (const { line, isTied, calls: others } of rivals.filter((one) => !looksWrong(one))) {
    for (const [index, call] of shortest) {
      const other = others[index];
      if (!other || !isChanged(other) || other.after.kind !== 'returned' || isSame(other.after, call.after)) continue;
      if (call.origin === 'test' || (isChanged(call) && !isTied)) continue;
      if (isAsCommitted(call) || emptyCall.test(call.call)) continue;
      const outcomes = `With that, ${tellCall(call.call)} ${tellOutcome(other.after, 'present')}, and with this patch it ${tellOutcome(call.after, 'present')}.`;
      return { kind: 'ambiguous', message: ambiguity(line, outcomes).message, call };
    }
  }
  return undefined;
}

/** Whether the calls put a rival aside that they do not speak for: there are enough of them, or they show it wrong. */
export function isSettled(rival: CalledRival): boolean {
  return rival.calls.filter(({ origin }) => origin !== 'test').length >= leastCalls || looksWrong(rival);
}

function looksWrong({ calls, addsCase }: CalledRival): boolean {
  const functions = new Set(calls.map(({ watched }) => watched));
  return [...functions].some((id) =>
    signIn(
      calls.filter(({ watched }) => watched === id),
      addsCase,
    ),
  );
}
