import { spliced } from '../../../patch/splices.js';
import type { Candidate } from '../../candidate.js';
import type { Texts } from '../../codebase.js';
import { restoresSecret, takenBack } from '../../diagnose/parts.js';
import { timeSpentMs } from '../../search/attempt.js';
import type { Context } from '../../search/context.js';
import type { Candidates, Proposer } from '../proposer.js';
import { planEdits, type Edit } from './edits.js';

/** Its likeliest edits come first, so after a head start it gets less time than the others have had together. */
const share = { headStartMs: 5_000, ofOthers: 0.6 };

/** The likeliest few for a line. The user waits for each. */
const mostRivals = 6;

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
  waits: ({ own, others }) => timeSpentMs(own) > share.headStartMs + share.ofOthers * timeSpentMs(others),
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
  const edits = await planEdits(context);
  for (const [index, edit] of edits.entries()) {
    const isRival = ({ suspect, row }: Edit): boolean => suspect === edit.suspect && row === edit.row;
    const rivals = (): Texts[] =>
      edits
        .slice(index + 1)
        .filter(isRival)
        .slice(0, mostRivals)
        .map(textsOf);
    yield { texts: textsOf(edit), isMinor: true, rivals };
  }
  // To choose it alone is to ask for all that is known without a model, and the diagnosis has seen this help.
  const standsAlone = proposers.every((one) => one === rules || one.calls);
  if (standsAlone && cause.part && isFirst && !restoresSecret(cause.part))
    yield { texts: takenBack(cause.part), isMinor: true };
}

function textsOf({ suspect: { file }, splices }: Edit): Texts {
  return new Map([[file.path, spliced(file.text, splices)]]);
}
