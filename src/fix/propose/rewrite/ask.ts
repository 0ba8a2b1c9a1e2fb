import { isDeepStrictEqual } from 'node:util';
import type { Reply } from '../../../model/model.js';
import type { Candidate } from '../../candidate.js';
import { namesAskedFor } from '../../reply/asked-for.js';
import { parseCode, readBlocks } from '../../reply/code-blocks.js';
import { readReply } from '../../reply/read-reply.js';
import { Sight } from '../../reply/sight.js';
import type { Attempt } from '../../search/attempt.js';
import type { Context } from '../../search/context.js';
import { squeeze } from '../../words.js';
import { estimateTokens, type MeteredModel } from '../metered-model.js';
import { askedOf, creationPrompt, placesFor } from './creation.js';
import { type Groups, tokensOf } from './groups.js';
import { rewritePrompt, scales } from './prompt.js';
import type { Requests } from './requests.js';

type Sampling = Record<'maxTokens' | 'temperature', number>;

/** The readings of a reply, and the names that it asks to see. */
interface Answer {
  readings: Candidate[];
  names: string[];
}

export const tooLarge: Candidate = { result: 'cut-short', detail: "The code does not fit the model's window" };

/** A reply has room for the largest few of the functions, grown by half, and for some words around them. */
const replyRoom = { functions: 4, growth: 1.5, proseTokens: 400 };
/** The size of code that nobody has seen yet is a guess. */
const newTokens = { definition: 300, file: 800 };
/** A model that broke off may have been writing the whole file, so it gets this many times the room. */
const roomAfterBreak = 4;
/** A fast model's explanation costs nothing, and may lead to more code. */
const proseMs = 1_000;
/**
 * The prose after a complete block that ends a reply. A quotation of the bug may be followed by its explanation, and
 * only then by the fix. Where several functions were shown, a sentence may introduce the next.
 */
const proseChars = { afterQuotation: 400, betweenFunctions: 240, afterOnlyFunction: 40 };

/** What the model asks to see may take this share of its window, at about this many characters a token. */
const askedRoom = { share: 0.3, charsPerToken: 3 };
/** In a row. A model that only reads must not keep the turn. */
const mostRequests = 3;

/** The readings of one reply, to be tried in order. None where there is nothing to show, or the search is over. */
export async function ask(
  context: Context,
  model: MeteredModel,
  { groups, requests }: { groups: Groups; requests: Requests },
  last: Attempt | undefined,
  temperature: number,
): Promise<Candidate[]> {
  // A prompt that does not fit is halved: first all but the code, then the code too.
  let scale = model.isQuick ? scales.quick : scales.slow;
  for (let answered = 0; ;) {
    const { places } = groups;
    if (model.callsLeft <= 0 || places.length === 0) return [];
    const askedTokens =
      Math.min(askedRoom.share * model.contextTokens, model.affordableTokens) * Math.min(1, scale / scales.slow);
    const asked = requests.answers(places, askedTokens * askedRoom.charsPerToken);
    const { text: prompt, places: shown } = await rewritePrompt(context, places, last, scale, asked);
    const sizes = [...places, ...asked.places].map(tokensOf).sort((a, b) => b - a);
    const room = model.contextTokens - estimateTokens(prompt);
    if (room >= (sizes[0] ?? 0)) {
      const maxTokens = Math.floor(Math.min(room, expectedTokens(sizes, last)));
      const answer = await answerTo(prompt, new Sight(shown, prompt), context, model, { maxTokens, temperature });
      if (answer) {
        // Code that comes with a request is tried first. The next prompt answers the request.
        const isNews = await requests.add(answer.names);
        const hasCode = answer.readings.some((reading) => 'texts' in reading);
        if (!isNews || hasCode || model.callsLeft <= 0 || answered++ >= mostRequests) return answer.readings;
        continue;
      }
    }
    if (scale < scales.least && places.length === 1) return model.callsLeft > 0 ? [tooLarge] : [];
    if (scale <= scales.full) groups.halve();
    scale /= 2;
  }
}

/** The same, of a prompt that asks for what is missing. */
export async function askToCreate(
  context: Context,
  model: MeteredModel,
  last: Attempt | undefined,
  temperature: number,
): Promise<Candidate[]> {
  for (let scale = model.isQuick ? scales.quick : scales.slow; model.callsLeft > 0; scale /= 2) {
    if (scale < scales.least) return [tooLarge];
    const missing = askedOf(context.missing, scale);
    const prompt = await creationPrompt(context, missing, last, scale);
    const sight = new Sight(placesFor(missing), prompt, missing);
    const room = model.contextTokens - estimateTokens(prompt);
    const sizes = [
      ...missing.map(({ isNewFile }) => newTokens[isNewFile ? 'file' : 'definition']),
      ...sight.places.map(tokensOf),
    ];
    const maxTokens = Math.floor(Math.min(room, expectedTokens(sizes, last)));
    const answer =
      room >= newTokens.definition && (await answerTo(prompt, sight, context, model, { maxTokens, temperature }));
    if (answer) return answer.readings;
  }
  return [];
}

/** Nothing, where the server finds the prompt too long. */
async function answerTo(
  prompt: string,
  sight: Sight,
  context: Context,
  model: MeteredModel,
  sampling: Sampling,
): Promise<Answer | undefined> {
  const { ending, text } = await askUntilComplete(model, prompt, sight, sampling);
  if (ending === 'aborted') return { readings: [], names: [] };
  if (ending === 'complete') return { readings: await readingsOf(text, context, sight), names: namesAskedFor(text) };
  if (ending === 'too-long') return undefined;
  return { readings: [{ result: 'cut-short', detail: 'The reply broke off before its end' }], names: [] };
}

function expectedTokens(largestFirst: number[], last: Attempt | undefined): number {
  const code = largestFirst.slice(0, replyRoom.functions).reduce((sum, size) => sum + size, 0);
  const expected = replyRoom.growth * code + replyRoom.proseTokens;
  return last?.result === 'cut-short' ? roomAfterBreak * expected : expected;
}

/** A statement gives way to one that is like it only where the tests will not have both. */
async function readingsOf(reply: string, context: Context, sight: Sight): Promise<Candidate[]> {
  const keeping = await readReply(reply, context, sight);
  const replacing = await readReply(reply, context, sight, { keepsLookalikes: false });
  return isDeepStrictEqual(keeping, replacing) ? [keeping] : [keeping, replacing];
}

/** Explanations after the code cost seconds and say nothing that we use, so the reply ends soon after its last block. */
async function askUntilComplete(model: MeteredModel, prompt: string, sight: Sight, sampling: Sampling): Promise<Reply> {
  const asked = [...sight.places.map(({ definition }) => definition), ...sight.missing];
  let complete: { length: number; at: number; mostProse: number } | undefined;
  let checkedAt = 0;
  // `onText` cannot wait for the parser, so each closed block is judged on the side, for a later chunk to act on.
  const judge = async (text: string): Promise<void> => {
    const language = sight.files[0]?.language;
    const code = (await readBlocks(text, language)).at(-1)?.code ?? '';
    const { parses, all } = await parseCode(code, language);
    const answers = all.some((item) => item.name && asked.some(({ name }) => name === item.name));
    if (parses && answers) complete = { length: text.length, at: Date.now(), mostProse: proseAfter(code) };
  };
  const proseAfter = (code: string): number => {
    if (squeeze(prompt).includes(squeeze(code))) return proseChars.afterQuotation;
    return asked.length === 1 ? proseChars.afterOnlyFunction : proseChars.betweenFunctions;
  };
  const onText = (text: string): 'enough' | undefined => {
    // The reply has started again.
    if (text.length < checkedAt) [complete, checkedAt] = [undefined, 0];
    const closed = endOfLastBlock(text);
    if (closed > checkedAt) {
      checkedAt = closed;
      judge(text.slice(0, closed)).catch(() => undefined);
    }
    if (!complete || Date.now() - complete.at < proseMs) return undefined;
    const prose = text.slice(complete.length);
    return prose.length > complete.mostProse && !prose.includes('```') ? 'enough' : undefined;
  };
  return model.chat(prompt, { ...sampling, onText });
}

/** 0 unless the last fence has a whole line to itself. */
function endOfLastBlock(text: string): number {
  const fence = '\n```';
  const start = text.lastIndexOf(fence);
  const end = start + fence.length;
  return start >= 0 && /^`*\s*\n/.test(text.slice(end)) ? end : 0;
}
