import { hunksBetween, type Hunk } from '../../../patch/line-hunks.js';
import { insertion, spliced, type Splice } from '../../../patch/splices.js';
import type { SyntaxNode } from '../../../patch/syntax.js';
import type { Family } from '../../../sandbox/doubts/checks.js';
import { carried } from './carry.js';
import { escaped } from './escapes.js';
import type { Literal } from './literals.js';
import { isConstant, isPlainData, normalised, readPrinted, type Atom, type Printed } from './printed.js';
import { restateText } from './texts.js';

/** How a file writes its values. */
export interface Style {
  family: Family;
  quote: string;
  text: string;
}

/** Edits a list, a map or an object that a test spells out, item by item. Its layout and its comments stay. */
export function restateItems(own: readonly Literal[], from: Printed, to: Printed, style: Style): Splice[] | undefined {
  const hunks = carried(valuesOf(own), valuesOf(from.atoms), hunksBetween(valuesOf(from.atoms), valuesOf(to.atoms)));
  const splices = hunks?.flatMap(evened).flatMap((hunk) => {
    const [olds, news] = [own.slice(hunk.start, hunk.end), to.atoms.slice(hunk.newStart, hunk.newEnd)];
    if (olds.length === news.length) return olds.flatMap((old, index) => replaced(old, news[index], style));
    if (olds.length === 0) return [added(own, to, hunk, style)];
    return removed(olds, own);
  });
  return splices?.every((splice) => splice !== undefined) ? splices : undefined;
}

export function valuesOf(atoms: readonly Atom[]): string[] {
  return atoms.map(({ value }) => normalised(value));
}

/** A printed value as code, with the file's quotes. JavaScript's keys need none. */
export function codeOf({ source, atoms }: Printed, { family, quote }: Style): string {
  const requoted = atoms.flatMap(({ kind, value, start, end }) => {
    if (kind !== 'string' || source[start] === 'b') return [];
    const isKey = family === 'javascript' && source[end] === ':' && /^[a-z_$][\w$]*$/i.test(value);
    return { start, end, text: isKey ? value : quote + escaped(value, quote, family) + quote };
  });
  return spliced(source, requoted)
    .replace(/,\n\s*([\]})])/g, '\n$1')
    .replace(/(?<=\[)\n\s*|\n\s*(?=\])/g, '')
    .replace(/\n\s*/g, ' ');
}

/** As many items as can be are replaced, and the rest come or go. */
function evened({ start, end, newStart, newEnd }: Hunk): Hunk[] {
  const shared = Math.min(end - start, newEnd - newStart);
  const [split, newSplit] = [start + shared, newStart + shared];
  return [
    { start, end: split, newStart, newEnd: newSplit },
    { start: split, end, newStart: newSplit, newEnd },
  ];
}

function replaced(old: Literal, now: Atom | undefined, style: Style): (Splice | undefined)[] {
  if (!now) return [undefined];
  const isTyped = style.family === 'python' || style.family === 'javascript';
  const isText = now.kind === 'string' || (!isTyped && !isConstant(now.value));
  if (old.kind === 'string' && isText) return restateText([old], old.value, now.value) ?? [undefined];
  const isKey = old.kind === 'word' && !isConstant(old.value);
  const text = now.kind === 'string' && !isKey ? codeOf(readPrinted(JSON.stringify(now.value)), style) : now.value;
  return [{ start: old.start, end: old.end, text }];
}

/** New items go beside the one that they follow in print, or else before the one that follows them. */
function added(own: readonly Literal[], to: Printed, hunk: Hunk, style: Style): Splice | undefined {
  const { source, atoms } = to;
  const [first, last] = [atoms[hunk.newStart], atoms[hunk.newEnd - 1]];
  if (!first || !last) return undefined;
  const lead = source.slice(atoms[hunk.newStart - 1]?.end ?? 0, first.start);
  const trail = source.slice(last.end, atoms[hunk.newEnd]?.start);
  // Go puts no commas between the items that it prints.
  const [, closers, openers] = /^([\s\])},]*?)[, ]\s*([\s[({]*)$/.exec(lead) ?? [];
  const isAfter = closers !== undefined && hunk.newStart > 0;
  const [, , nextOpeners] = /^([\s\])}]*)[, ]\s*([\s[({]*)$/.exec(trail) ?? [];
  const anchor = own[isAfter ? hunk.start - 1 : hunk.start];
  const item = anchor && itemAround(anchor.node, bracketsIn((isAfter ? closers : nextOpeners) ?? ''));
  if (!item || (!isAfter && nextOpeners === undefined)) return undefined;

  const printed = readPrinted(balanced((openers ?? '') + source.slice(first.start, last.end), trail));
  const isBare = style.family === 'go' || style.family === 'java';
  const quoted = (value: string): string => (anchor.kind === 'string' ? JSON.stringify(value) : value);
  const code = isBare
    ? printed.atoms.map(({ value }) => quoted(value)).join(', ')
    : isPlainData(printed) && codeOf(printed, style);
  if (!code) return undefined;
  const [lineStart = ''] = /\n\s*$/.exec(style.text.slice(0, item.startIndex)) ?? [];
  const [restOfLine] = /^,( *(#|\/\/).*)?(?=\n)/.exec(style.text.slice(item.endIndex)) ?? [];
  if (isAfter && lineStart && restOfLine) return insertion(item.endIndex + restOfLine.length, `${lineStart}${code},`);
  const separator = `,${lineStart || ' '}`;
  return isAfter ? insertion(item.endIndex, separator + code) : insertion(item.startIndex, code + separator);
}

/** Whole items go, each with a comma beside it. */
function removed(gone: readonly Literal[], own: readonly Literal[]): (Splice | undefined)[] {
  const isGone = (node: SyntaxNode): boolean =>
    own.every((one) => gone.includes(one) || one.end <= node.startIndex || one.start >= node.endIndex);
  const outermost = (literal?: Literal): SyntaxNode | undefined => {
    let item = literal && itemAround(literal.node, 0);
    if (!item || !isGone(item)) return undefined;
    for (
      let outer = itemAround(item, 1);
      outer && isGone(outer) && gone.length < own.length;
      outer = itemAround(outer, 1)
    )
      item = outer;
    return item;
  };
  const [first, last] = [outermost(gone[0]), outermost(gone.at(-1))];
  if (!first || !last || first.parent?.id !== last.parent?.id) return [undefined];
  const [before, after] = [first.previousNamedSibling, last.nextNamedSibling];
  const start = after || !before ? first.startIndex : before.endIndex;
  const comma = !before && last.nextSibling?.text === ',' ? last.nextSibling : last;
  return [{ start, end: after ? after.startIndex : comma.endIndex, text: '' }];
}

/** The item of a list that holds a node, or that of a list so many `levels` further out. */
function itemAround(node: SyntaxNode, levels: number): SyntaxNode | undefined {
  const { parent } = node;
  if (!parent) return undefined;
  const isItem = /^[[({]$/.test(parent.firstChild?.text ?? '') && !/block|parenthesized/.test(parent.type);
  if (isItem && levels === 0) return node;
  return itemAround(parent, isItem ? levels - 1 : levels);
}

function bracketsIn(signs: string): number {
  return signs.replace(/[\s,]/g, '').length;
}

/** With as many of the brackets that follow it as it has left open. */
function balanced(code: string, trail: string): string {
  const signs = code.replace(/"(\\.|[^"\\])*"|'(\\.|[^'\\])*'/g, '');
  const open = (signs.match(/[[({]/g)?.length ?? 0) - (signs.match(/[\])}]/g)?.length ?? 0);
  return code + (new RegExp(`^([\\s,]*[\\])}]){${Math.max(0, open)}}`).exec(trail)?.[0] ?? '');
}
