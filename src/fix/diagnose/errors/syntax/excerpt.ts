import { indentWidth } from '../../../../patch/code-lines.js';
import { depthStep } from './layout.js';
import type { Token } from './tokens.js';

const continuation = /^(else|elif|except|finally|catch|case|default|where|[^\w@#]+)$/;

/**
 * The rows that a trial has to parse: all but the paragraphs that stand by themselves and hold none of `suspects`.
 * A paragraph whose brackets do not match stays. So a trial in a large file costs what one in a small file does.
 */
export function rowsToParse(tokens: readonly Token[], lines: readonly string[], suspects: readonly number[]): number[] {
  const dropped = new Set<number>();
  for (let index = 0; index < tokens.length; index++) {
    const next = startsParagraph(tokens, lines, index) ? nextParagraph(tokens, lines, index) : undefined;
    if (next === undefined) continue;
    const [from = 0, to = 0] = [tokens[index]?.row, tokens[next - 1]?.endRow];
    if (suspects.some((row) => row >= from && row <= to)) continue;
    for (let row = from; row <= to; row++) dropped.add(row);
    index = next - 1;
  }
  return [...lines.keys()].filter((row) => !dropped.has(row));
}

/** The index of the token that starts the next paragraph of the same block, if this one is sound up to there. */
function nextParagraph(tokens: readonly Token[], lines: readonly string[], start: number): number | undefined {
  const indent = indentWidth(lines[tokens[start]?.row ?? 0] ?? '');
  const open: string[] = [];
  for (let index = start, token = tokens[index]; token; token = tokens[++index]) {
    const own = token.startsRow && index > start ? indentWidth(lines[token.row] ?? '') : Infinity;
    if (own < indent || token.kind === 'quote') return undefined;
    if (own === indent && startsParagraph(tokens, lines, index)) return open.length === 0 ? index : undefined;
    const step = depthStep(token.text);
    if (step > 0) open.push(token.text);
    if (step < 0 && !['()', '[]', '{}'].includes(open.pop() + token.text)) return undefined;
  }
  return undefined;
}

/** It follows a blank line or the end of an item. */
function startsParagraph(tokens: readonly Token[], lines: readonly string[], index: number): boolean {
  const [previous, token] = [tokens[index - 1], tokens[index]];
  if (!token?.startsRow || continuation.test(token.text)) return false;
  return !previous || [';', '}', ','].includes(previous.text) || lines[previous.endRow + 1]?.trim() === '';
}
