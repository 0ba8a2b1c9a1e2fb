import type { Candidate } from '../../candidate.js';
import type { Guess } from '../../diagnose/cause.js';
import { guessOf } from '../../diagnose/guesses.js';
import { restoresSecret, takenBack } from '../../diagnose/parts.js';
import { timeSpentMs } from '../../search/attempt.js';
import type { Context } from '../../search/context.js';
import { awaitsNewCode } from '../first-go.js';
import type { Candidates, Proposer } from '../proposer.js';
import { planEdits } from './plan.js';
import { sifted } from './sift.js';

/** Its likeliest edits come first, so after a head start it gets less time than the others have had together. */
const share = { headStartMs: 5_000, ofOthers: 0.6 };

/** The likeliest few for a line, and for all lines. The user waits for each. */
const rivals = { most: 7, mostRemote: 40, cost: 1.2, costOfTie: 0.45 };

/** What the error gives away, and then the classic one-line repairs, with no model. */
export const rules: Proposer = {
  name: 'rules',
  activity: 'trying one-line repairs',
  method: 'a repair rule, with no model',
  // A template that passes is more often a coincidence than what a model wrote, so it must be this much smaller to win.
  rank: 25,
  // About as long as a model takes to load.
  turnMs: 10_000,
  // Most small edits that run on are endless loops, and there are many of them.
  patienceMs: 2_000,
  waits: (standing) =>
    awaitsNewCode(standing) ||
    timeSpentMs(standing.own) > share.headStartMs + share.ofOthers * timeSpentMs(standing.others),
  start(context) {
    const candidates = candidatesFor(context);
    return async function* (isOver): Candidates {
      for (let next = await candidates.next(); !next.done; next = await candidates.next()) {
        yield next.value;
        if (isOver()) return;
      }
    };
  },
};

async function* candidatesFor(context: Context): AsyncGenerator<Candidate> {
  const { mend, cause, codebase, proposers } = context;
  const isFirst = codebase.kept.size === 0;
  // On top of a partial patch, the error does not explain all that would be offered.
  if (mend) yield { texts: mend.texts, why: isFirst ? mend.why : undefined };
  // To choose it alone is to ask for all that is known without a model, and so for taking back what has been seen to help.
  const standsAlone = proposers.every((one) => one === rules || one.calls);
  const [passed = [], untried = []] = (isFirst ? [cause.passed, cause.untried] : []).map((guesses) =>
    guesses.filter(({ piece }) => !piece || (standsAlone && guesses === cause.passed && !restoresSecret([piece]))),
  );
  for (const guess of passed) yield candidateOf(guess, [...passed, ...untried], passed);
  const others = [...untried, ...(await planEdits(context)).map(guessOf)].sort((a, b) => a.cost - b.cost);
  for await (const guess of sifted(others, context)) yield candidateOf(guess, others.slice(others.indexOf(guess)), []);
  if (standsAlone && cause.part && isFirst && !restoresSecret(cause.part))
    yield { texts: takenBack(cause.part), isMinor: true };
}

/** Its close rivals are the next guesses for its line, and then those that are known to pass. */
function candidateOf(guess: Guess, next: readonly Guess[], passed: readonly Guess[]): Candidate {
  const { at, cost, luck, why } = guess;
  const others: Candidate['rivals'] = () => {
    const likely = next.filter((one) => one !== guess && one.at.path === at.path && one.cost < cost + rivals.cost);
    const beside = likely.filter((one) => one.at.row === at.row).slice(0, rivals.most);
    const close = [...new Set([...beside, ...passed])].filter((one) => one !== guess);
    const remote = likely.filter((one) => !close.includes(one)).slice(0, rivals.mostRemote);
    return [...close, ...remote]
      .sort((a, b) => a.cost + a.luck - b.cost - b.luck)
      .map((one) => ({
        texts: one.texts(),
        isClose: close.includes(one),
        isTied: one.cost + one.luck < cost + luck + rivals.costOfTie,
      }));
  };
  return { texts: guess.texts(), isMinor: true, why, rivals: others };
}
