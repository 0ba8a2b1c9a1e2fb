import type { BatchAnswer } from '../batch.js';
import type { Cause, Guess } from './cause.js';
import type { Trials } from './trials.js';

/** The user waits for this, and the search can do the rest. */
const guessingMs = 15_000;
/**
 * Once a guess has passed, this is spent on learning whether the tests accept another that is nearly as likely. The
 * more its pass may be luck, the longer.
 */
const rivals = { ms: 1_000, msForLuck: 4_000, cost: 1.2, most: 2 };
/** How many guesses are compiled together, where that can be done. */
const batchSize = 200;
/** Added to the cost of one that failed there, or broke another test. It puts that one behind all that have not been tried. */
const unlikelyCost = 10;

/** Tries guesses in their order, until one turns all the targets green. Such an edit shows where the slip is. */
export async function tryGuesses(
  guesses: readonly Guess[],
  trials: Trials,
): Promise<Pick<Cause, 'passed' | 'untried'>> {
  let deadline = Date.now() + guessingMs;
  const passed: Guess[] = [];
  const untried = new Set(guesses);
  const isWanted = ({ cost }: Guess): boolean =>
    Date.now() < deadline && passed.length <= rivals.most && passed.every((one) => cost <= doubtOf(one) + rivals.cost);

  const putLast = (guess: Guess): void => {
    untried.delete(guess);
    untried.add({ ...guess, cost: guess.cost + unlikelyCost });
  };

  const waiting = [...guesses];
  while (waiting.slice(0, 1).some(isWanted)) {
    const { promising, open, slow, failed } = await nextBatch(waiting, trials);
    [...slow, ...failed].forEach(putLast);
    for (const guess of [...promising, ...open]) {
      // A batch that has found something is worth its first run, however late it is.
      if (!isWanted(guess) && (passed.length > 0 || guess !== promising[0])) continue;
      // That the tests pass with the old code is no news.
      if (guess.piece && passed.length > 0) continue;
      const outcome = await trials.guess({ texts: guess.texts(), why: guess.why });
      if (outcome === 'unlikely') putLast(guess);
      else if (outcome !== 'open') untried.delete(guess);
      if (outcome === 'passed' && passed.push(guess) === 1)
        deadline = Date.now() + rivals.ms + rivals.msForLuck * guess.luck;
    }
  }
  return { passed: passed.sort(byDoubt), untried: [...untried] };
}

/** Takes the first guesses out of `waiting`, and sorts them by how they fare in one build. With no such build, all are `open`. */
export async function nextBatch(waiting: Guess[], trials: Trials): Promise<Record<BatchAnswer | 'open', Guess[]>> {
  const answers = await trials.batch(waiting.slice(0, batchSize));
  // What did not fit into this batch starts the next.
  const some = waiting.splice(0, answers.size > 0 ? Math.max(...answers.keys()) + 1 : batchSize);
  const answered = (answer?: BatchAnswer): Guess[] => some.filter((_, index) => answers.get(index) === answer);
  return {
    promising: answered('promising').sort(byDoubt),
    open: answered(undefined),
    slow: answered('slow'),
    failed: answered('failed'),
  };
}

function byDoubt(one: Guess, other: Guess): number {
  return doubtOf(one) - doubtOf(other);
}

function doubtOf({ cost, luck }: Guess): number {
  return cost + luck;
}
