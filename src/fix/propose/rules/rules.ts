import { spliced } from '../../../patch/splices.js';
import { timeSpentMs } from '../../search/attempt.js';
import type { Candidates, Proposer } from '../proposer.js';
import { planEdits, type Edit } from './edits.js';

/** Its likeliest edits come first, so after a head start it gets less time than the others have had together. */
const share = { headStartMs: 5_000, ofOthers: 0.6 };

/** The classic one-line repairs, with no model. */
export const rules: Proposer = {
  name: 'rules',
  activity: 'trying one-line repairs',
  method: 'a repair template, with no model',
  // A template that passes is more often a coincidence than what a model wrote, so it must be this much smaller to win.
  rank: 25,
  // About as long as a model takes to load.
  turnMs: 10_000,
  // Most small edits that run on are endless loops, and there are many of them.
  patienceMs: 2_000,
  waits: ({ own, others }) => timeSpentMs(own) > share.headStartMs + share.ofOthers * timeSpentMs(others),
  start(context) {
    let queue: Edit[] | undefined;
    return async function* (isOver): Candidates {
      queue ??= await planEdits(context);
      for (let edit = queue.shift(); edit; edit = queue.shift()) {
        const { path, text } = edit.suspect.file;
        yield { texts: new Map([[path, spliced(text, edit.splices)]]), isMinor: true };
        if (isOver()) return;
      }
    };
  },
};
