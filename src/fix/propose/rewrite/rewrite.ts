import type { AttemptResult } from '../../result.js';
import { defaultPatienceMs } from '../../prove/patience.js';
import { timeSpentMs, type Attempt } from '../../search/attempt.js';
import type { Standing } from '../policy.js';
import type { Candidates, Proposer } from '../proposer.js';
import { ask, askToCreate, tooLarge } from './ask.js';
import { Groups } from './groups.js';
import { Requests } from './requests.js';

/** The first reply is the model's best guess. Each later one strays further, as a cool model repeats itself. */
const temperatures = { first: 0.2, step: 0.25, most: 0.9 };
/** Results whose feedback tells the model something. */
const closeResults: AttemptResult[] = ['still-red', 'broke-tests', 'syntax-error'];
/** A model that writes a reply in less than this is quick enough to have every turn. */
const quickReplyMs = 8_000;
/** How many times the writing time of a slow model its rival gets: far more while its replies make no difference. */
const rivalShares = { usual: 1.5, whileCopying: 5 };

/**
 * Shows the failure and whole functions, and asks for the functions. A turn is one call and, where the reply came
 * close, a second one with its failure, while the server still has the prompt cached. Where the tests need code that does
 * not exist yet, every other turn asks for that, starting with the first.
 */
export const rewrite: Proposer = {
  name: 'rewrite',
  activity: 'the model is rewriting the code',
  method: 'the model wrote whole functions',
  rank: 0,
  turnMs: Infinity,
  patienceMs: defaultPatienceMs,
  // Its candidates are few and dear, so one that may only be slow is worth a long wait.
  lastPatienceMs: 45_000,
  // No other proposer can make a large change. So it reserves calls for four or five turns.
  calls: { perTurn: Infinity, reserved: 9 },
  waits,
  start(context, model) {
    const groups = new Groups(context, model);
    const requests = new Requests(context);
    let last: Attempt | undefined;
    let calls = 0;
    let turns = 0;
    return async function* (): Candidates {
      const creates = context.missing.length > 0 && (turns++ % 2 === 0 || context.suspects.length === 0);
      for (const isFirst of [true, false]) {
        if (!creates) await (isFirst ? groups.next(last) : groups.again(last));
        const temperature = Math.min(temperatures.most, temperatures.first + temperatures.step * calls++);
        const [reading, otherReading] = creates
          ? await askToCreate(context, model, last, temperature)
          : await ask(context, model, { groups, requests }, last, temperature);
        if (!reading) return;
        if (reading === tooLarge && !creates) groups.dropFirst();
        const usedFeedback = Boolean(last?.failures?.length);
        let attempt = yield { ...reading, usedFeedback };
        if (otherReading && attempt.result !== 'passed' && !(creates && attempt.partial))
          attempt = yield { ...otherReading, usedFeedback };
        // A repeat has no failure of its own, and the one before it still says more.
        if (attempt.result !== 'repeat' || !last) last = attempt;
        if (!closeResults.includes(attempt.result) || (attempt.isInert && !model.isQuick)) return;
      }
    };
  },
};

/**
 * A slow model that has just got no further waits for its rivals to catch up. Its tests are not held against it: they are
 * slow where it came close.
 */
function waits({ own, rivals }: Standing): boolean {
  const writingMs = own.reduce((sum, { proposeMs }) => sum + proposeMs, 0);
  const last = own.at(-1);
  if (writingMs <= own.length * quickReplyMs || last?.partial) return false;
  const isCopying = last?.isInert || last?.result === 'unchanged' || last?.result === 'repeat';
  const owedMs = writingMs * (isCopying ? rivalShares.whileCopying : rivalShares.usual);
  return rivals.some((attempts) => timeSpentMs(attempts) < owedMs);
}
