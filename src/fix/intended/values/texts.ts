import { hunksBetween, type Hunk } from '../../../patch/line-hunks.js';
import type { Splice } from '../../../patch/splices.js';
import { similarity } from '../../words.js';
import { carried, piecesOf } from './carry.js';
import type { Literal } from './literals.js';

const errorName = /^\w*(Error|Exception): /;

/** Edits strings that together spell `from`, so that they spell `to`. Their quotes, escapes and layout stay. */
export function restateText(strings: readonly Literal[], from: string, to: string): Splice[] | undefined {
  const own = strings.flatMap((literal) => {
    let at = 0;
    return piecesOf(literal.value).map((text) => ({ text, literal, start: at, end: (at += text.length) }));
  });
  const [olds, news] = [piecesOf(from), piecesOf(to)];
  const hunks = carried(
    own.map(({ text }) => text),
    olds,
    hunksBetween(olds, news),
  );
  const splices = hunks?.flatMap(({ start, end, newStart, newEnd }) => {
    const text = news.slice(newStart, newEnd).join('');
    const before = own[start - 1];
    const literal = start === end ? (before?.literal ?? strings[0]) : undefined;
    if (literal) return [within(literal, before?.end ?? 0, before?.end ?? 0, text)];
    return own
      .slice(start, end)
      .map((piece, index) => within(piece.literal, piece.start, piece.end, index === 0 ? text : ''));
  });
  return splices?.every((splice) => splice !== undefined) ? splices : undefined;
}

export function restateWhole(string: Literal, to: string): Splice[] | undefined {
  const splice = within(string, 0, string.value.length, to);
  return splice && [splice];
}

/**
 * What should stand for `part`, which `whole` no longer holds: the lines most like it, cut to the same ends where it
 * still has those. It is never just a piece of `part`, which would check less.
 */
export function counterpartOf(part: string, whole: string): string | undefined {
  const message = errorName.test(part) ? whole : whole.replace(errorName, '');
  const [lines, height] = [message.split('\n'), part.trim().split('\n').length];
  const windows = lines.map((_, row) =>
    lines
      .slice(row, row + height)
      .join('\n')
      .trim(),
  );
  const [best = ''] = windows.sort((a, b) => similarity(part, b) - similarity(part, a));
  if (!best || (similarity(part, best) === 0 && lines.length > 1)) return undefined;
  const [olds, news] = [piecesOf(part), piecesOf(best)];
  const hunks = hunksBetween(olds, news);
  const [head, tail] = [hunks.find(({ start }) => start === 0), hunks.find(({ end }) => end === olds.length)];
  if (head && head === tail) return best;
  // New words at either end reach as far as their clause does.
  const wordsOf = (hunk?: Hunk): string =>
    hunk && hunk.start < hunk.end ? news.slice(hunk.newStart, hunk.newEnd).join('') : '';
  const middle = news.slice(head?.newEnd, tail?.newStart).join('');
  const cut = wordsOf(head).replace(/^.*[:;] /, '') + middle + wordsOf(tail).replace(/[,:;.] .*$/, '');
  return part.includes(cut) ? best : cut;
}

function within(literal: Literal, from: number, to: number, value: string): Splice | undefined {
  const [start, end, text] = [literal.offsets?.[from], literal.offsets?.[to], literal.escape?.(value)];
  return start === undefined || end === undefined || text === undefined ? undefined : { start, end, text };
}
