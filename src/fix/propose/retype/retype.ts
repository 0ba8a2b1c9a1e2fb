import { withoutUnusedImports } from '../../../patch/unused-imports.js';
import type { SourceFile } from '../../codebase.js';
import type { MeteredModel } from '../metered-model.js';
import type { Batch, Brief, Draft, Proposer } from '../proposer.js';
import { draftsFor } from './candidates.js';
import { Gaps, type Gap } from './gaps.js';
import { fill, type Typing } from './typing.js';

interface Filled {
  gap: Gap;
  typing: Typing;
}

const mostBlankReplies = 4;

/** A small model copies a bug that it is shown, so this hides code and has the model type it again. */
export const retype: Proposer = {
  needsModel: true,
  start(brief, model) {
    const fillNext = filler(brief, model);
    return async function* (turn): Batch {
      let filled = await fillNext();
      while (filled) {
        const isEager = model.runsOnGpu && !turn.isOver();
        const ahead = isEager ? fillNext() : undefined;
        // Its fault is thrown where it is awaited, unless the search ends first.
        ahead?.catch(() => undefined);
        for (const draft of draftsFor(filled.gap, filled.typing)) yield await trimmed(draft, filled.gap.suspect.file);
        filled = await (ahead ?? (turn.isOver() ? undefined : fillNext()));
      }
    };
  },
};

async function trimmed(draft: Draft, { path, text: old }: SourceFile): Promise<Draft> {
  const text = 'texts' in draft ? draft.texts.get(path) : undefined;
  if (text === undefined) return draft;
  return { ...draft, texts: new Map([[path, await withoutUnusedImports(path, old, text, new Set())]]) };
}

function filler(brief: Brief, model: MeteredModel): () => Promise<Filled | undefined> {
  const gaps = new Gaps(brief);
  let blankReplies = 0;
  return async () => {
    const gap = model.callsLeft > 0 && blankReplies < mostBlankReplies ? await gaps.next() : undefined;
    const typing = gap && (await fill(brief, model, gap));
    if (!gap || !typing) return undefined;
    if (typing.isBlank && gap.pass === 0) blankReplies++;
    else if (!typing.isBlank) blankReplies = 0;
    gaps.follow(gap, typing);
    return { gap, typing };
  };
}
