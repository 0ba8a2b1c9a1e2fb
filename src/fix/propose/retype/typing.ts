import type { Fork } from '../../../model/model.js';
import { indentOf } from '../../../patch/code-lines.js';
import type { MeteredModel } from '../metered-model.js';
import type { Context } from '../../search/context.js';
import { endOfTyping, hiddenLines, leadOf, type Blank } from './blank.js';
import { codeAfter, codeBefore } from './prompt.js';

export interface Typing {
  /** The first has its lead. There are none for an empty or unfinished reply. */
  lines: string[];
  isEmpty: boolean;
  forks: Fork[];
}

/** Room for what is hidden, and little more: a model on a CPU writes a few tokens a second. */
const mostTokens = { opening: 60, block: 80, rest: 160 };
const lineRoom = { charsPerToken: 2, spareTokens: 16 };

/** Has the model type what the blank hides. Nothing once the search is over. */
export async function fill(context: Context, model: MeteredModel, blank: Blank): Promise<Typing | undefined> {
  const { suspect, line, hides, lead, temperature } = blank;
  const indent = indentOf(line.text);
  // Some models start the line again.
  const restarts = (text: string): boolean => lead !== '' && text.trimStart().startsWith(`${leadOf(line) || lead} `);
  const linesOf = (text: string): string[] => {
    const whole = restarts(text) ? text : lead + text;
    return (indent + whole.replace(/^[ \t]+/, '')).split(/\r?\n/);
  };
  if (lead.includes('\n')) return { lines: linesOf('').slice(0, 1), isEmpty: false, forks: [] };

  const opensAsBefore = (text: string): boolean => hides === 'opening' && firstWord(text) === firstWord(line.text);
  const isEnough = (text: string): boolean =>
    opensAsBefore(text) || (hides !== 'line' && endOfTyping(linesOf(text), indent, hides) !== undefined);
  // Tokens begin with their space, so the prompt ends one short of it.
  const prompt = codeBefore(context, suspect, line.row) + (lead ? indent + lead : indent.slice(0, -1));
  const suffix = codeAfter(suspect, line.row + hiddenLines(blank).length - 1, model.runsOnGpu);
  const lineTokens = lineRoom.spareTokens + Math.ceil(line.text.trim().length / lineRoom.charsPerToken);
  const { ending, text, forks } = await model.complete(prompt, suffix, {
    temperature,
    maxTokens: hides === 'line' ? lineTokens : mostTokens[hides],
    stop: hides === 'line' ? ['\n'] : undefined,
    onText: (soFar) => (isEnough(soFar) ? 'enough' : undefined),
  });
  if (ending === 'aborted') return undefined;
  const isEmpty = !text.trim();
  if (ending !== 'complete' || (isEmpty && blank.pass === 0)) return { lines: [], isEmpty, forks };
  const lines = linesOf(text);
  const end = hides === 'line' ? 1 : endOfTyping(lines, indent, hides);
  const typed = opensAsBefore(text) ? hiddenLines(blank) : lines.slice(0, end).join('\n').trimEnd().split('\n');
  return { lines: typed, isEmpty, forks };
}

/** A guard is inserted before an `if` as often as before anything else, so that word says nothing. */
function firstWord(code: string): string | undefined {
  return /^\s*(if\W*\w+|\w+|\S)/.exec(code)?.[1];
}
