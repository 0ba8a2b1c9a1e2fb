import type { Fork } from '../../../model/model.js';
import { indentOf, indentWidth, type CodeLine } from '../../../patch/code-lines.js';
import type { MeteredModel } from '../metered-model.js';
import type { Brief } from '../proposer.js';
import type { Gap } from './gaps.js';
import { codeAfter, codeBefore } from './prompt.js';

export interface Typing {
  /** The first has its lead. There are none for an empty or unfinished reply. */
  lines: string[];
  isBlank: boolean;
  forks: Fork[];
}

/** Has the model type what the gap hides. Nothing once the search is over. */
export async function fill(brief: Brief, model: MeteredModel, gap: Gap): Promise<Typing | undefined> {
  const { suspect, line, hides, lead, temperature } = gap;
  const indent = indentOf(line.text);
  // Some models start the line again.
  const restarts = (text: string): boolean => lead !== '' && text.trimStart().startsWith(`${leadOf(line) || lead} `);
  const linesOf = (text: string): string[] =>
    `${indent}${(restarts(text) ? text : lead + text).replace(/^[ \t]+/, '')}`.split(/\r?\n/);
  if (lead.includes('\n')) return { lines: linesOf('').slice(0, 1), isBlank: false, forks: [] };

  const opensAsBefore = (text: string): boolean => hides === 'opening' && firstWord(text) === firstWord(line.text);
  const isEnough = (text: string): boolean =>
    opensAsBefore(text) || (hides !== 'line' && endOfTyping(linesOf(text), indent, hides) !== undefined);
  // Tokens begin with their space, so the prompt ends one short of it.
  const prompt = codeBefore(brief, suspect, line.row) + (lead ? indent + lead : indent.slice(0, -1));
  const { ending, text, forks } = await model.complete(prompt, codeAfter(suspect, lastHiddenRow(gap)), {
    temperature,
    maxTokens: { line: 16 + Math.ceil(line.text.trim().length / 2), opening: 60, block: 80, rest: 160 }[hides],
    stop: hides === 'line' ? ['\n'] : undefined,
    onText: (soFar) => (isEnough(soFar) ? 'enough' : undefined),
  });
  if (ending === 'aborted') return undefined;
  const isBlank = !text.trim();
  if (ending !== 'complete' || (isBlank && gap.pass === 0)) return { lines: [], isBlank, forks };
  const lines = linesOf(text);
  const end = hides === 'line' ? 1 : endOfTyping(lines, indent, hides);
  const typed = opensAsBefore(text) ? hiddenLines(gap) : lines.slice(0, end).join('\n').trimEnd().split('\n');
  return { lines: typed, isBlank, forks };
}

/** The keyword or the names that the line binds: with them the model writes the same kind of statement. */
export function leadOf(line: CodeLine): string {
  const lead =
    /^for \(?(?:(?:const|let|var) )?[\w, ()[\]]+? ?(?:\b(?:in|of)\b|:?=)|^(?:\} ?)?(?:else if|if|elif|while|for|return|yield|case)\b|^(?:export |pub )?(?:(?:const|let|var|static|mut) )*[\w.$]+(?:, ?[\w$]+)*(?::[^=]+)? ?:?=(?![=>])(?: ?(?:async )?\(?[\w, ]*\)? =>)?|^(?:export )?function \w+\(.*?\) \{/;
  const found = lead.exec(line.text.trimStart())?.[0] ?? '';
  return found.length < line.text.trim().length - 1 ? found : '';
}

export function hiddenLines({ suspect: { file, definition }, line, hides }: Gap): string[] {
  if (hides === 'line') return [line.text];
  const lines = file.lines.slice(line.row, definition.endRow + 1);
  const hidden = lines.slice(0, endOfTyping([...lines, ''], indentOf(line.text), hides));
  return hidden.slice(0, 1 + hidden.findLastIndex((text) => text.trim() !== ''));
}

function lastHiddenRow(gap: Gap): number {
  return gap.line.row + hiddenLines(gap).length - 1;
}

/** The number of lines that make up the hidden code, once a later line shows that it has ended. */
function endOfTyping(lines: string[], indent: string, hides: Gap['hides']): number | undefined {
  const isStatement = hides !== 'rest';
  if (isStatement && lines.length > 1 && !/[:{([,\\]\s*$/.test(lines[0] ?? '')) return 1;
  const end = lines.findIndex((line, index) => {
    const isTyped = index < lines.length - 1 || /\S\s*\w|\S{5}|^\s*\}/.test(line);
    if (index === 0 || !line.trim() || !isTyped) return false;
    const depth = indentWidth(line) - indentWidth(indent);
    return depth < 0 || (isStatement && depth === 0 && !/^\s*([)\]}]|else\b|elif\b|except\b|finally\b)/.test(line));
  });
  return end < 0 ? undefined : end;
}

/** A guard is inserted before an `if` as often as before anything else, so that word says nothing. */
function firstWord(code: string): string | undefined {
  return /^\s*(if\W*\w+|\w+|\S)/.exec(code)?.[1];
}
