import { languageOf, type Language } from '../../patch/languages.js';
import { hunksBetween, type Hunk } from '../../patch/line-hunks.js';
import { offsetOfRow, spliced, type Splice } from '../../patch/splices.js';
import { isComment, present, withTree, type SyntaxNode } from '../../patch/syntax.js';
import type { Rewrite } from './rewrite.js';

/** A token that is more than layout. Its `key` is the same in either kind of quotes. */
interface Word {
  start: number;
  end: number;
  key: string;
}

interface Passage {
  words: Word[];
  statements: number;
}

/** A line that the fix makes longer than this, and than any other of its file, was wrapped with reason. */
const usualWidth = 80;
const quoted = /^(string|regex|template_string|\w*(string|char|character|rune)_literal)$/;

/**
 * Writes each change into the old lines, so that they keep their wrapping, quotes, brackets and trailing commas. It
 * does so only where the result parses to the same tree.
 */
export async function withOldLayout({ path, old, text }: Rewrite): Promise<string> {
  const language = languageOf(path);
  if (!language) return text;
  const [oldRows, newRows] = [old.split('\n'), text.split('\n')];
  const width = oldRows.reduce((most, row) => Math.max(most, row.length), usualWidth);
  let result = text;
  for (const { start, end, newStart, newEnd } of hunksBetween(oldRows, newRows).toReversed()) {
    if (start === end || newStart === newEnd) continue;
    const from = { start: offsetOfRow(oldRows, start), end: offsetOfRow(oldRows, end) - 1 };
    const to = { start: offsetOfRow(newRows, newStart), end: offsetOfRow(newRows, newEnd) - 1 };
    const [before, after] = [await passageOf(language, old, from), await passageOf(language, text, to)];
    const [oldCode, newCode] = [old.slice(from.start, from.end), text.slice(to.start, to.end)];
    if (before.statements !== after.statements || before.words.length === 0) continue;

    const hunks = hunksBetween(before.words.map(keyOf), after.words.map(keyOf));
    const code = spliced(
      oldCode,
      hunks.map((hunk) => spliceOf(hunk, before.words, after.words, oldCode, newCode)),
    );
    if (code === newCode || code.split('\n').some((row) => row.length > width)) continue;
    const restored = spliced(result, [{ ...to, text: code }]);
    if ((await structureOf(language, restored)) === (await structureOf(language, result))) result = restored;
  }
  return result;
}

function keyOf({ key }: Word): string {
  return key;
}

/** The new words of a hunk in the place of the old, on one line, with the spaces that they have around them. */
function spliceOf(hunk: Hunk, olds: Word[], news: Word[], oldCode: string, newCode: string): Splice {
  const { start, end, newStart, newEnd } = hunk;
  const gapBefore = (index: number): string => {
    const [left, right] = [news[index - 1], news[index]];
    const gap = left && right ? newCode.slice(left.end, right.start) : '';
    const isTight = /^[([]$/.test(left?.key ?? '') || /^[)\].]$/.test(right?.key ?? '');
    return /\s/.test(gap) && !isTight ? ' ' : '';
  };
  const words = news
    .slice(newStart, newEnd)
    .map((word, index) => gapBefore(newStart + index) + newCode.slice(word.start, word.end));
  const [previous, first, last, next] = [olds[start - 1], olds[start], olds[end - 1], olds[end]];
  const span = start < end && first && last ? { start: first.start, end: last.end } : undefined;
  const at = previous?.end ?? first?.start ?? 0;
  const { start: left, end: right } = span ?? { start: at, end: at };
  // Only plain spaces give way. Anything else between two words is the layout that is to stay.
  const takesLeft = previous && /^ *$/.test(oldCode.slice(previous.end, left));
  const takesRight = next && /^ *$/.test(oldCode.slice(right, next.start));
  const text = words.join('') + (takesRight ? gapBefore(newEnd) : '');
  return {
    start: takesLeft ? previous.end : left,
    end: takesRight ? next.start : right,
    text: takesLeft ? text : text.trimStart(),
  };
}

/** Its offsets count from the start of the range. */
function passageOf(language: Language, text: string, range: { start: number; end: number }): Promise<Passage> {
  return withTree(language, text, (root) => {
    const passage: Passage = { words: [], statements: 0 };
    const visit = (node: SyntaxNode): void => {
      const [start, end] = [node.startIndex - range.start, node.endIndex - range.start];
      if (end <= 0 || node.startIndex >= range.end || isComment(node)) return;
      if (start >= 0 && /_(statement|declaration|definition|clause)$/.test(node.type)) passage.statements++;
      if (node.childCount > 0 && !quoted.test(node.type)) present(node.children).forEach(visit);
      else if (start >= 0 && node.endIndex <= range.end && !isLayout(node))
        passage.words.push({ start, end, key: quotesAlike(node.text, language) });
    };
    visit(root);
    return passage;
  });
}

function quotesAlike(token: string, { family }: Language): string {
  return family === 'python' || family === 'javascript' ? token.replace(/^(\w*)'([^'"\\]*)'$/, '$1"$2"') : token;
}

function isLayout({ type, text, parent, nextSibling }: SyntaxNode): boolean {
  if (type === ',') return /^[)\]}]$/.test(nextSibling?.type ?? '');
  return type === ';' || text.trim() === '' || (/^[()]$/.test(type) && parent?.type === 'parenthesized_expression');
}

/** The kinds of all nodes and how they nest, without comments and the brackets around an expression. */
async function structureOf(language: Language, text: string): Promise<string> {
  const tree = await withTree(language, text, (root) => root.toString());
  const isKept: boolean[] = [];
  const parts = tree.match(/\(\w+|\)|\w+:/g) ?? [];
  return parts
    .filter((part) => {
      if (part === ')') return isKept.pop();
      if (part.startsWith('(')) isKept.push(!/^\((parenthesized_expression|\w*comment)$/.test(part));
      return !part.startsWith('(') || isKept.at(-1);
    })
    .join(' ');
}
