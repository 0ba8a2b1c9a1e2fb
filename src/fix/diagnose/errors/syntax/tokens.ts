import type { Language } from '../../../../patch/languages.js';

export interface Token {
  text: string;
  /** `quote` is the start of a string that has no end. */
  kind: 'code' | 'string' | 'quote';
  row: number;
  endRow: number;
  /** Where it ends in `endRow`. */
  endColumn: number;
  /** No other token comes before it on its row. */
  startsRow: boolean;
}

export type Family = Language['family'];

const slashComment = /\/\/.*|\/\*[^]*?\*\//;
const oneLine = /"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'/;
/** The lookahead keeps a template that has no end from being tried in every way. */
const template = /`(?=(?<body>(?:\\[^]|\$\{(?:[^{}`]|`[^`]*`|\{[^{}]*\})*\}|[^`\\])*))\k<body>`/;
const regex = /\/(?<=(?:[(,=:[!&|?{;]|=>|\breturn)\s*\/)(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\[\n])+\//;
const tripleQuoted = /"""(?:\\[^]|[^\\])*?"""|'''(?:\\[^]|[^\\])*?'''/;
const rustString = /b?r(?<hashes>#*)"[^]*?"\k<hashes>|"(?:\\[^]|[^"\\])*"|'(?:\\.[^'\n]*|[^'\\\n])'/;

const quotePattern = /"""|'''|["'`]/;

const patterns: Record<Family, RegExp> = {
  python: patternOf(/#.*/, [tripleQuoted, new RegExp(`(?!"""|''')(?:${oneLine.source})`)], /"""|'''|["']/),
  javascript: patternOf(slashComment, [oneLine, template, regex], /["'`]/),
  go: patternOf(slashComment, [oneLine, /`[^`]*`/], /["'`]/),
  java: patternOf(slashComment, [tripleQuoted, oneLine], /["']/),
  rust: patternOf(slashComment, [rustString], /"/),
};

/** The tokens of code that may not parse, without its comments. Near a slip, a syntax tree has only guesses. */
export function tokensOf(text: string, family: Family): Token[] {
  const tokens: Token[] = [];
  let [endRow, rowStart] = [0, 0];
  for (const { 0: match, index, groups = {} } of text.matchAll(patterns[family])) {
    const row = endRow;
    for (let at = match.indexOf('\n'); at >= 0; at = match.indexOf('\n', at + 1)) {
      endRow++;
      rowStart = index + at + 1;
    }
    if (groups.gap) continue;
    const kind = groups.string ? 'string' : groups.quote ? 'quote' : 'code';
    const startsRow = tokens.at(-1)?.endRow !== row;
    tokens.push({ text: match, kind, row, endRow, endColumn: index + match.length - rowStart, startsRow });
  }
  return tokens;
}

/** The quotes that may lack their partner. A string that can span rows runs on to the next quote, so the one left over may lie far below. */
export function lostQuotes(tokens: readonly Token[]): Pick<Token, 'row' | 'text'>[] {
  const lost = tokens.find(({ kind }) => kind === 'quote');
  if (!lost) return [];
  const spanning = tokens.filter(({ text, row, endRow }) => endRow > row && quotePattern.exec(text)?.[0] === lost.text);
  return [...spanning, lost].map(({ row }) => ({ row, text: lost.text }));
}

function patternOf(comment: RegExp, strings: RegExp[], quote: RegExp): RegExp {
  const string = strings.map(({ source }) => source).join('|');
  return new RegExp(`(?<gap>\\s+|${comment.source})|(?<string>${string})|(?<quote>${quote.source})|\\w+|[^]`, 'g');
}
