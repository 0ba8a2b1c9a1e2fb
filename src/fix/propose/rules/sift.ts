import type { Guess } from '../../diagnose/cause.js';
import { Trials } from '../../diagnose/trials.js';
import { nextBatch } from '../../diagnose/try-guesses.js';
import type { Context } from '../../search/context.js';

/** A batch takes a few builds, in which time these have had their own runs. */
const triedAlone = 5;

/** The guesses that are worth a run of their own. Where many can be built at once, those that pass there come first. */
export async function* sifted(
  guesses: readonly Guess[],
  { problem, codebase, budget }: Context,
): AsyncGenerator<Guess> {
  // A batch is built on the snapshot, without the edits that the search has kept.
  if (codebase.kept.size > 0) return yield* guesses;
  yield* guesses.slice(0, triedAlone);
  const trials = new Trials(problem, budget.signal);
  const waiting = guesses.slice(triedAlone);
  const last: Guess[] = [];
  // One that failed there may still mend some of several targets.
  const hasSeveral = problem.judge.baseline.targets.length > 1;
  while (waiting.length > 0) {
    const { promising, open, slow, failed } = await nextBatch(waiting, trials);
    // A turn can end only after a candidate, so each batch gives at least one.
    yield* [...promising, ...open, ...(slow.length > 0 ? slow : failed).splice(0, 1)];
    last.push(...slow, ...(hasSeveral ? failed : []));
  }
  yield* last;
}
