import { isDeepStrictEqual } from 'node:util';
import type { Reply } from '../../../model/model.js';
import type { Place } from '../../locate/suspect.js';
import { squeeze } from '../../words.js';
import { parseCode, readBlocks } from '../../reply/code-blocks.js';
import { estimateTokens, type MeteredModel } from '../metered-model.js';
import type { Batch, Brief, Draft, Fate, Proposer } from '../proposer.js';
import { readReply } from '../../reply/read-reply.js';
import { Groups, tokensOf } from './groups.js';
import { rewritePrompt } from './prompt.js';
import { Sight } from '../../reply/sight.js';

/**
 * Shows the failure and whole functions, and asks for the functions. A batch is one call and, where the reply came
 * close, a second one with its failure, while the server still has the prompt cached.
 */
export const rewrite: Proposer = {
  needsModel: true,
  start(brief, model) {
    const groups = new Groups(brief, model);
    let last: Fate | undefined;
    let calls = 0;
    return async function* (): Batch {
      for (const isFirst of [true, false]) {
        await (isFirst ? groups.next(last) : groups.again(last));
        const temperature = Math.min(0.9, 0.2 + 0.25 * calls++);
        const [draft, otherwise] = groups.places.length > 0 ? await ask(brief, model, groups, last, temperature) : [];
        if (!draft) return;
        if (draft === tooLarge) groups.dropFirst();
        const usedFeedback = last !== undefined && last.failures.length > 0;
        let fate = yield { ...draft, usedFeedback };
        if (otherwise && fate.result !== 'passed') fate = yield { ...otherwise, usedFeedback };
        // A repeat has no failure of its own, and the one before it still says more.
        if (fate.result !== 'repeat' || !last) last = fate;
        const cameClose = ['still-red', 'broke-tests', 'syntax-error'].includes(fate.result);
        if (!cameClose || (fate.isInert && !model.isQuick)) return;
      }
    };
  },
};

const tooLarge: Draft = { rejection: { result: 'cut-short', detail: "The code does not fit the model's window" } };
/** A fast model's explanation costs nothing, and may lead to more code. */
const proseMs = 1_000;

/** The readings of one reply, to be tried in order. None once the search is over. */
async function ask(
  brief: Brief,
  model: MeteredModel,
  groups: Groups,
  last: Fate | undefined,
  temperature: number,
): Promise<Draft[]> {
  let detail = model.isQuick ? 4 : 1.5;
  while (model.callsLeft > 0) {
    const { places } = groups;
    const prompt = await rewritePrompt(brief, places, last, detail);
    const sizes = places.map(tokensOf).sort((a, b) => b - a);
    const room = model.contextTokens - estimateTokens(prompt);
    if (room >= (sizes[0] ?? 0)) {
      const expected = 1.5 * sizes.slice(0, 4).reduce((sum, size) => sum + size, 0) + 400;
      // A model that broke off may have been writing the whole file.
      const maxTokens = Math.min(room, last?.result === 'cut-short' ? 4 * expected : expected);
      const reply = await askUntilComplete(model, prompt, places, Math.floor(maxTokens), temperature);
      if (reply.ending === 'aborted') return [];
      if (reply.ending === 'complete') return readingsOf(reply.text, brief, new Sight(places, prompt));
      if (reply.ending !== 'too-long')
        return [{ rejection: { result: 'cut-short', detail: 'The reply broke off before its end' } }];
    }
    if (detail < 0.3 && places.length === 1) break;
    if (detail <= 2) groups.halve();
    detail /= 2;
  }
  return model.callsLeft > 0 ? [tooLarge] : [];
}

/** A statement gives way to one that is like it only where the tests will not have both. */
async function readingsOf(reply: string, brief: Brief, sight: Sight): Promise<Draft[]> {
  const keeping = await readReply(reply, brief, sight);
  const replacing = await readReply(reply, brief, sight, { keepsLookalikes: false });
  return isDeepStrictEqual(keeping, replacing) ? [keeping] : [keeping, replacing];
}

/** Explanations after the code cost seconds and say nothing that we use, so the reply ends soon after its last block. */
async function askUntilComplete(
  model: MeteredModel,
  prompt: string,
  places: Place[],
  maxTokens: number,
  temperature: number,
): Promise<Reply> {
  let complete: { length: number; at: number; patience: number } | undefined;
  let checkedAt = 0;
  // `onText` cannot wait for the parser, so each closed block is judged on the side, for a later chunk to act on.
  const judge = async (text: string): Promise<void> => {
    const language = places[0]?.file.language;
    const code = (await readBlocks(text, language)).at(-1)?.code ?? '';
    const { parses, all } = await parseCode(code, language);
    const answers = all.some((item) => item.name && places.some(({ definition }) => definition.name === item.name));
    // A quotation of the bug may be followed by its explanation, and only then by the fix.
    const patience = squeeze(prompt).includes(squeeze(code)) ? 400 : places.length === 1 ? 40 : 240;
    if (parses && answers) complete = { length: text.length, at: Date.now(), patience };
  };
  const onText = (text: string): 'enough' | undefined => {
    const closed = text.lastIndexOf('\n```') + 4;
    if (closed > checkedAt && closed > 3 && /^`*\s*\n/.test(text.slice(closed))) {
      checkedAt = closed;
      judge(text.slice(0, closed)).catch(() => undefined);
    }
    if (!complete || Date.now() - complete.at < proseMs) return undefined;
    const prose = text.slice(complete.length);
    return prose.length > complete.patience && !prose.includes('```') ? 'enough' : undefined;
  };
  return model.chat(prompt, { maxTokens, temperature, onText });
}
