import { indentOf, indentWidth } from '../../../../patch/code-lines.js';
import { indentUnit } from '../../../../patch/indentation.js';
import { closers, openers, surplusOf } from './layout.js';
import { lostQuotes, type Family, type Token } from './tokens.js';

export interface Edit {
  /** The lines that take the place of each row that it changes. */
  rows: Map<number, string[]>;
  /** The row of the slip. */
  row: number;
  /** What it takes out and what it puts in. */
  old: string;
  text: string;
  why: string;
  /** How rare a slip of its kind is. */
  cost: number;
}

/** A file that does not parse. */
export interface Broken {
  family: Family;
  lines: readonly string[];
  tokens: readonly Token[];
  keywords: readonly string[];
}

/** People leave a sign out more often than they add one, and a closer more often than an opener. */
const costs = {
  missing: 0,
  slipped: 0.3,
  stray: 0.8,
  unopened: 1,
  operator: 1.5,
  inMidRow: 0.4,
  misspelt: -1,
  unusual: 3,
};
const piecePattern = /[\p{L}\d_$]+|\s+|"""|'''|[=!]==?|[<>+*/:-]=|[=-]>|&&|\|\||::|[^]/gu;
const wordPattern = /^[\p{L}\d_$]/u;
/** Signs that are typed for each other, or brought along from another language. */
const confusions = [
  ['=', '==', ':', '=>', ':='],
  [',', ';', '.', ':'],
  ['->', '=>', ':'],
  [':', '::'],
  ['&&', 'and'],
  ['||', 'or'],
  ['===', '=='],
  ['!==', '!='],
  [...openers],
  [...closers],
];

export function piecesOf(text: string): string[] {
  return text.match(piecePattern) ?? [];
}

/** The edits of one row that leave as many closers as openers. `surplus` is that of the code around it. */
export function editsAt(broken: Broken, row: number, surplus: readonly number[]): Edit[] {
  const { lines, tokens, family } = broken;
  const own = tokens.filter((token) => token.row <= row && token.endRow >= row);
  const last = own.at(-1);
  if (!last) return [];
  const line = lines[row] ?? '';
  const quote = lostQuotes(tokens).find((lost) => lost.row === row)?.text;
  const code = last.endRow === row && !quote ? line.slice(0, last.endColumn) : line;
  const pieces = piecesOf(code);
  const isName = (word: string): boolean => tokens.some((token) => token.text === word && token.row !== row);
  // Brackets within a template or an f-string are no tokens.
  const wanted = surplus.some(Boolean) ? surplus : surplusOf(own.flatMap(interpolated));
  const balances = ({ old, text }: Edit): boolean => {
    const [out, put] = [surplusOf([...old]), surplusOf([...text])];
    return [surplus, wanted].some((all) => all.every((amount, kind) => amount === (out[kind] ?? 0) - (put[kind] ?? 0)));
  };
  const missing = closers.flatMap((closer, kind) => closer.repeat(Math.max(0, wanted[kind] ?? 0)) || []);
  const closings = [...new Set([missing.join(''), missing.toReversed().join('')])].filter(Boolean);
  const inRow = (change: Change): Edit => editOf(change, row, line);
  return [
    ...(quote ? quoteChanges(pieces, quote).map(inRow) : []),
    ...[...signChanges(pieces, closings), ...wordChanges(pieces, broken.keywords, isName)].map(inRow).filter(balances),
    ...lineEdits(broken, row, closings, code).filter(balances),
    ...(family === 'python' && !wanted.some(Boolean) ? indentEdits(broken, row) : []),
  ];
}

type Change = Pick<Edit, 'old' | 'text' | 'cost'> & { column: number };

function interpolated({ kind, text }: Token): string[] {
  return kind === 'string' && text.includes('{') ? [...text] : [];
}

function editOf({ column, old, text, cost }: Change, row: number, line: string): Edit {
  const edited = line.slice(0, column) + text + line.slice(column + old.length);
  const [was, is] = [old, text].map((sign) => `\`${sign.trim()}\``);
  const why = !old ? `A ${is} is missing` : !text ? `There is a stray ${was}` : `${was} is written for ${is}`;
  return { rows: new Map([[row, edited.trim() ? [edited] : []]]), row, old, text, why, cost };
}

/** Calls `changesAt` for each piece that is not a space, with what stands before and after it. */
function eachPiece(
  pieces: readonly string[],
  changesAt: (piece: string, column: number, before: string, after: string) => Change[],
): Change[] {
  return pieces.flatMap((piece, index) => {
    const before = pieces.slice(0, index).join('');
    return piece.trim() ? changesAt(piece, before.length, before, pieces.slice(index + 1).join('')) : [];
  });
}

function signChanges(pieces: readonly string[], closings: readonly string[]): Change[] {
  return eachPiece(pieces, (piece, column, before, after) => {
    const changes: Change[] = [];
    const append = (text: string, cost: number): number =>
      changes.push({ column: column + piece.length, old: '', text, cost });
    const replace = (old: string, text: string, cost: number): number => changes.push({ column, old, text, cost });

    const endsRow = /^\s*[:;,{]?$/.test(after);
    for (const closing of closings) append(closing, costs.missing + (endsRow ? 0 : costs.inMidRow));
    if (!before.trim())
      for (const closing of closings) replace('', wordPattern.test(piece) ? `${closing} ` : closing, costs.slipped);
    if (/^(\s|$)/.test(after)) {
      for (const sign of [',', ':', ';']) append(sign, costs.missing);
      for (const sign of [' =', ' =>', ' +', ' ->']) append(sign, costs.operator);
    }
    if (!after) append(' {', costs.missing);
    for (const opener of openers) replace('', opener, costs.unopened);

    const wouldJoinWords = wordPattern.test(before.slice(-1)) && wordPattern.test(after);
    if (!wordPattern.test(piece) && !wouldJoinWords && (before + after).trim())
      replace(piece, '', after.startsWith(piece) ? costs.missing : costs.stray);
    if (after.startsWith(` ${piece} `)) replace(`${piece} `, '', costs.stray);
    const others = new Set(confusions.filter((signs) => signs.includes(piece)).flat());
    const ofMixUp = openers.includes(piece) ? costs.operator : piece === '=' ? costs.slipped : costs.stray;
    for (const other of others) if (other !== piece) replace(piece, other, ofMixUp);
    const [next = ''] = after;
    if (closers.includes(piece) && next !== piece && [...closers, ';', ':'].includes(next))
      replace(piece + next, next + piece, costs.stray);
    if ([';', ':'].includes(piece) && closers.includes(next)) replace(piece + next, next + piece, costs.stray);
    if (piece === 'else' && after.startsWith(' if ')) replace('else if', 'elif', costs.slipped);
    if (piece === 'elif') replace('elif', 'else if', costs.slipped);
    return changes;
  });
}

/** A word that the file has nowhere else may be a misspelt keyword, or two names that have lost the bracket between them. */
function wordChanges(
  pieces: readonly string[],
  keywords: readonly string[],
  isName: (word: string) => boolean,
): Change[] {
  return eachPiece(pieces, (old, column) => {
    if (!wordPattern.test(old) || keywords.includes(old) || isName(old)) return [];
    // Any short name is one key off some keyword.
    const cost = old.length > 2 ? costs.misspelt : costs.stray;
    const near = keywords.filter((keyword) => isOneKeyOff(old, keyword));
    const cuts = [...old].map((_, at) => at).filter((at) => isName(old.slice(0, at)) && isName(old.slice(at)));
    return [
      ...near.map((text) => ({ column, old, text, cost })),
      ...cuts.flatMap((at) => openers.map((text) => ({ column: column + at, old: '', text, cost: costs.missing }))),
    ];
  });
}

/** One letter is added, left out, wrong, or swapped with the next. */
function isOneKeyOff(word: string, keyword: string): boolean {
  let same = 0;
  while (same < word.length && word[same] === keyword[same]) same++;
  const [rest, wanted] = [word.slice(same), keyword.slice(same)];
  const swapped = rest.slice(1, 2) + rest.slice(0, 1) + rest.slice(2);
  return [rest.slice(1), swapped].includes(wanted) || [rest, rest.slice(1)].includes(wanted.slice(1));
}

function quoteChanges(pieces: readonly string[], quote: string): Change[] {
  return eachPiece(pieces, (piece, column, before, after) => {
    const end = column + piece.length;
    const gap = /^\s*/.exec(after)?.[0].length ?? 0;
    const columns = new Set([end, end + gap, before.trim() ? end : column]);
    const costAt = (at: number): number =>
      /["'`]/.test((before + piece + after).slice(Math.max(0, at - 1), at + 1)) ? costs.operator : costs.missing;
    const changes = [...columns].map((at) => ({ column: at, old: '', text: quote, cost: costAt(at) }));
    if (!/^["'`]/.test(piece)) return changes;
    if (quote.length > 1) changes.push({ column, old: '', text: piece, cost: costs.misspelt });
    const others = piece === quote ? [`\\${quote}`] : [quote];
    return [
      ...changes,
      ...others.map((text) => ({ column, old: piece, text, cost: costs.slipped })),
      { column, old: piece, text: '', cost: costs.operator },
    ];
  });
}

/** A line of closers that is missing below the row, or is the row and is one too many. */
function lineEdits({ lines, tokens }: Broken, row: number, closings: readonly string[], code: string): Edit[] {
  const line = lines[row] ?? '';
  const old = code.trim();
  const why = `There is a stray \`${old}\``;
  const stray = { rows: new Map([[row, []]]), row, old, text: '', why, cost: costs.operator };
  const next = tokens.find((token) => token.row > row);
  // A closer at the level of such a row belongs on it.
  const goesOn = /^([)\]};,]|else|catch|finally)$/.test(next?.text ?? '');
  const least = indentOf(lines[next?.row ?? -1] ?? '').length + Number(goesOn);
  const heads = headsAbove({ lines, tokens }, row + 1).filter((head) => indentOf(head).length >= least);
  const added = closings.flatMap((closing) => ['', ';', ','].map((end) => closing + end));
  return [
    ...(/^[)\]}]+[;,]?$/.test(old) ? [stray] : []),
    ...heads.flatMap((head) =>
      added.map((text) => {
        const rows = new Map([[row, [line, indentOf(head) + text]]]);
        const at = Math.min(row + 1, lines.length - 1);
        const endsBlock = /^}[;,]$/.test(text) && !/^\s*(return|(export )?(const|let|var)) |[:=] \{$/.test(head);
        const lacksSemicolon = text.endsWith(')') && code.endsWith(';');
        const isUsual = !endsBlock && /[([{]\s*((\/\/|#).*)?$/.test(head);
        const cost = (isUsual ? costs.missing : costs.unusual) + (lacksSemicolon ? costs.stray : 0);
        return { rows, row: at, old: '', text, why: `A \`${text}\` is missing`, cost };
      }),
    ),
  ];
}

/** Moves the row to another level: alone, with the block that it heads, or with its neighbours up to a blank line. */
function indentEdits(broken: Broken, row: number): Edit[] {
  const { lines, tokens } = broken;
  const indentAt = (at: number): string => indentOf(lines[at] ?? '');
  const [first, ...below] = tokens.filter((token) => token.startsRow && token.row >= row).map((token) => token.row);
  if (first !== row) return [];
  const old = indentAt(row);
  const until = (ends: (at: number) => boolean): number[] => {
    const end = below.findIndex(ends);
    return [row, ...(end < 0 ? below : below.slice(0, end))];
  };
  const isOutside = (at: number): boolean => !indentAt(at).startsWith(old);
  const extents = [
    [row],
    until((at) => isOutside(at) || indentAt(at) === old),
    until((at) => isOutside(at) || !lines[at - 1]?.trim()),
    until(isOutside),
  ];
  const levels = headsAbove(broken, row).map(indentOf);
  const unit = indentUnit(lines) ?? '    ';
  const targets = new Set([...levels, (levels[0] ?? '') + unit, indentAt(below[0] ?? row)]);
  return [...targets]
    .filter((text) => text !== old)
    .flatMap((text) =>
      extents.map((extent, rank) => ({
        rows: new Map(extent.map((at) => [at, [text + (lines[at] ?? '').slice(old.length)]])),
        row,
        old,
        text,
        why: 'The indentation is wrong',
        cost: (rank + Math.abs(indentWidth(text) - indentWidth(old)) / indentWidth(unit)) * costs.slipped,
      })),
    );
}

/** The line of code above a row, and the first line of each block that holds it, from the inside out. */
function headsAbove({ lines, tokens }: Pick<Broken, 'lines' | 'tokens'>, row: number): string[] {
  const heads: string[] = [];
  let least = Infinity;
  for (const token of tokens.filter((one) => one.startsRow && one.row < row).reverse()) {
    const line = lines[token.row] ?? '';
    if (indentWidth(line) < least) heads.push(line);
    least = Math.min(least, indentWidth(line));
  }
  return heads;
}
