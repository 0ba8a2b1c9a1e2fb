import { withoutUnusedImports } from '../../../patch/unused-imports.js';
import type { Candidate } from '../../candidate.js';
import type { SourceFile } from '../../codebase.js';
import type { Context } from '../../search/context.js';
import { awaitsNewCode } from '../first-go.js';
import type { MeteredModel } from '../metered-model.js';
import type { Candidates, Proposer } from '../proposer.js';
import { candidatesFor } from './candidates.js';
import type { Blank } from './blank.js';
import { Blanks } from './blanks.js';
import { fill, type Typing } from './typing.js';

interface Filled {
  blank: Blank;
  typing: Typing;
}

/** A model that types nothing so many times in a row cannot continue code. */
const mostEmptyReplies = 4;
/** Nor can one whose first so many replies all hold no line that parses. */
const mostNonsense = 8;

/** A small model copies a bug that it is shown, so this hides code and has the model type it again. */
export const retype: Proposer = {
  name: 'retype',
  activity: 'the model is retyping a line',
  method: 'the model wrote hidden lines again',
  rank: 0,
  // A turn is about one pass over a function: the time on a CPU, and the calls on a GPU.
  turnMs: 20_000,
  calls: { perTurn: 40, reserved: 0 },
  // Most small edits that run on are endless loops, and there are many of them.
  patienceMs: 2_000,
  waits: awaitsNewCode,
  start(context, model) {
    const fillNext = filler(context, model);
    let nonsenseLeft = mostNonsense;
    return async function* (isOver): Candidates {
      let filled = nonsenseLeft > 0 ? await fillNext() : undefined;
      while (filled) {
        // A model on a GPU types the next line while this one is tested. On the CPU, the tests would slow it severely.
        const ahead = model.runsOnGpu && !isOver() ? fillNext() : undefined;
        // Its fault is thrown where it is awaited, unless the search ends first.
        ahead?.catch(() => undefined);
        const { blank, typing } = filled;
        for (const candidate of candidatesFor(blank, typing)) {
          const { result } = yield await trimmed(candidate, blank.suspect.file);
          if (!candidate.isMinor && result !== 'no-code' && result !== 'syntax-error') nonsenseLeft = Infinity;
        }
        if (--nonsenseLeft <= 0) return;
        if (!ahead && isOver()) return;
        filled = await (ahead ?? fillNext());
      }
    };
  },
};

async function trimmed(candidate: Candidate, { path, text: old }: SourceFile): Promise<Candidate> {
  const text = 'texts' in candidate ? candidate.texts.get(path) : undefined;
  if (!text) return candidate;
  return { ...candidate, texts: new Map([[path, await withoutUnusedImports(path, old, text, new Set())]]) };
}

function filler(context: Context, model: MeteredModel): () => Promise<Filled | undefined> {
  const blanks = new Blanks(context);
  let emptyReplies = 0;
  return async () => {
    if (model.callsLeft <= 0 || emptyReplies >= mostEmptyReplies) return undefined;
    const blank = await blanks.next();
    const typing = blank && (await fill(context, model, blank));
    if (!blank || !typing) return undefined;
    if (!typing.isEmpty) emptyReplies = 0;
    else if (blank.pass === 0) emptyReplies++;
    blanks.follow(blank, typing);
    return { blank, typing };
  };
}
