import type { Reply } from '../../model/model.js';
import { isInside, type Definition } from '../../patch/outline.js';
import { sourceOf } from '../codebase.js';
import type { Place } from '../locate/suspect.js';
import { parseCode, readBlocks } from './code-blocks.js';
import { withComment } from './excerpts.js';
import { estimateTokens, type MeteredModel } from './metered-model.js';
import type { Batch, Brief, Draft, Fate, Proposer } from './proposer.js';
import { readReply } from './read-reply.js';
import { rewritePrompt } from './rewrite-prompt.js';

/**
 * Shows the failure and whole functions, and asks for the functions. A batch is one call and, where the reply came
 * close, a second one with its failure, while the server still has the prompt cached.
 */
export const rewrite: Proposer = {
  needsModel: true,
  start(brief, model) {
    const groups = new Groups(brief, model);
    let last: Fate | undefined;
    let turn = 0;
    return async function* (): Batch {
      const places = groups.next(last);
      for (let call = 0; call < 2 && places.length > 0 && model.callsLeft > 0; call++) {
        const draft = await ask(brief, model, places, last, Math.min(0.9, 0.2 + 0.25 * turn++));
        if (!draft) return;
        if (draft === tooLarge) groups.dropFirst();
        const fate = yield { ...draft, usedFeedback: last !== undefined && last.failures.length > 0 };
        // A repeat has no failure of its own, and the one before it still says more.
        if (fate.result !== 'repeat' || !last) last = fate;
        if (!['still-red', 'broke-tests', 'syntax-error'].includes(fate.result)) return;
      }
    };
  },
};

const tooLarge: Draft = { rejection: { result: 'cut-short', detail: "The code does not fit the model's window" } };
/** A fast model's explanation costs nothing, and may lead to more code. */
const proseMs = 1_500;

/** Which suspects each batch shows: the top one alone, then ever larger groups. */
class Groups {
  private readonly shown = new Set<Definition>();
  private readonly dropped = new Set<Definition | undefined>();
  private current: Place[] = [];
  private tokens = 0;

  constructor(
    private readonly brief: Brief,
    private readonly model: MeteredModel,
  ) {}

  dropFirst(): void {
    this.dropped.add(this.current[0]?.definition);
  }

  next(last: Fate | undefined): Place[] {
    // The rest of the window is for the test, the failure and the reply.
    const most = this.model.contextTokens * 0.42;
    const places = this.brief.suspects
      .map(widen)
      .filter((place) => sizeOf(place) <= most && !this.dropped.has(place.definition));
    if (places.every((place) => this.shown.has(place.definition))) this.shown.clear();
    // A fix may need the code that the last attempt changed as well as something new.
    const wasChanged = ({ file, definition }: Place): boolean =>
      places.some((place) => place.definition === definition) &&
      last?.texts?.get(file.path)?.includes(sourceOf(file, definition)) === false;
    const group = this.current.filter(wasChanged).slice(0, 2);
    let room = Math.min(this.tokens, most, this.model.affordableTokens);
    for (const [index, place] of places.filter(({ definition }) => !this.shown.has(definition)).entries()) {
      const isHeld = group.some((other) => other.file === place.file && isInside(place.definition, other.definition));
      if (!isHeld && index > 0 && sizeOf(place) > room) continue;
      this.shown.add(place.definition);
      if (isHeld) continue;
      group.push(place);
      room -= sizeOf(place);
    }
    this.tokens = Math.max(900, this.tokens * 2.5);
    return (this.current = group);
  }
}

async function ask(
  brief: Brief,
  model: MeteredModel,
  all: Place[],
  last: Fate | undefined,
  temperature: number,
): Promise<Draft | undefined> {
  let places = all;
  let detail = last && model.affordableTokens > 3000 ? 4 : 1.5;
  while (model.callsLeft > 0) {
    const prompt = await rewritePrompt(brief, places, last, detail);
    const sizes = places.map(sizeOf).sort((a, b) => b - a);
    const room = model.contextTokens - estimateTokens(prompt);
    if (room >= (sizes[0] ?? 0)) {
      const expected = 1.5 * sizes.slice(0, 4).reduce((sum, size) => sum + size, 0) + 400;
      // A model that broke off may have been writing the whole file.
      const maxTokens = Math.min(room, last?.result === 'cut-short' ? 4 * expected : expected);
      const reply = await askUntilComplete(model, prompt, places, Math.floor(maxTokens), temperature);
      if (reply.ending === 'aborted') return undefined;
      if (reply.ending === 'complete') return readReply(reply.text, brief, places);
      if (reply.ending !== 'too-long')
        return { rejection: { result: 'cut-short', detail: 'The reply broke off before its end' } };
    }
    if (detail < 0.3 && places.length === 1) break;
    [places, detail] = [places.slice(0, Math.ceil(places.length / 2)), detail / 2];
  }
  return model.callsLeft > 0 ? tooLarge : undefined;
}

/** Explanations after the code cost seconds and say nothing that we use, so the reply ends soon after its last block. */
async function askUntilComplete(
  model: MeteredModel,
  prompt: string,
  places: Place[],
  maxTokens: number,
  temperature: number,
): Promise<Reply> {
  const patience = places.length === 1 ? 60 : 240;
  const squeezed = (text: string): string => text.replace(/\s+/g, '');
  let complete: { length: number; at: number } | undefined;
  let checkedAt = 0;
  // `onText` cannot wait for the parser, so each closed block is judged on the side, for a later chunk to act on.
  const judge = async (text: string): Promise<void> => {
    const language = places[0]?.file.language;
    const code = (await readBlocks(text, language)).at(-1)?.code ?? '';
    const { parses, all } = await parseCode(code, language);
    const answers = all.some((item) => item.name && places.some(({ definition }) => definition.name === item.name));
    if (parses && answers && !squeezed(prompt).includes(squeezed(code)))
      complete = { length: text.length, at: Date.now() };
  };
  const onText = (text: string): 'enough' | undefined => {
    const closed = text.lastIndexOf('\n```') + 4;
    if (closed > checkedAt && closed > 3 && /^`*\s*\n/.test(text.slice(closed))) {
      checkedAt = closed;
      judge(text.slice(0, closed)).catch(() => undefined);
    }
    if (!complete || Date.now() - complete.at < proseMs) return undefined;
    const prose = text.slice(complete.length);
    return prose.length > patience && !prose.includes('```') ? 'enough' : undefined;
  };
  return model.chat(prompt, { maxTokens, temperature, onText });
}

/** A closure means little without the function around it, where that is short enough to show. */
function widen({ file, definition }: Place): Place {
  let widest = definition;
  for (let outer = definition.parent; outer; outer = outer.parent) {
    if (outer.kind === 'function' && outer.endRow - outer.startRow < 60) widest = outer;
  }
  return { file, definition: widest };
}

function sizeOf(place: Place): number {
  return estimateTokens(withComment(place)) + 15;
}
