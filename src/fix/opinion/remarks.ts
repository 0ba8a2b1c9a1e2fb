import { parse } from 'jsonc-parser';
import { squeeze } from '../words.js';
import type { ChangedLine } from './exhibit.js';

export interface Remark {
  at: ChangedLine;
  message: string;
}

/** A few sentences, which is what a row or a tooltip can show. */
const longestMessage = 400;
/** Shorter code occurs in many lines. Outside backticks it takes twice this to tell code from prose. */
const shortestQuote = 4;
const fileName = String.raw`[^\s"'\x60(\[:,]+\.[A-Za-z]\w{0,9}`;
const range = String.raw`(\d+)(?:\s*(?:-|–|to|and|,|&)\s*L?(\d+)\b)?`;
/** `a.py:12`, `a.py, line 12`, `Lines 12-14 of a.py`, `L12`, or a bare `12:` at the start. */
const place = new RegExp(
  String.raw`(?:\x60?(${fileName})\x60?(?::|#L|[\s,:(]+(?:at |on )?(?:lines?\s*|L))|\blines?(?: number)?[\s:#+]*|\bL|^(?=\d+\s*[:+|]|\d+ [-–—] ))${range}(?::\d+)?(?:\s+(?:of|in)\s+\x60?(${fileName})\x60?)?\x60?`,
  'gi',
);
/** One with no other inside it, so that a reply that was cut off still gives those that it finished. */
const jsonObject = /\{\s*(?=")(?:[^{}"]|"(?:[^"\\]|\\.)*")*\}/g;
const bullet = /^(?:[-*•+>]\s+|#+\s+|\d+[.)]\s+)+/;
const tableEdge = /^\|\s*/;
/** Ways to say that nothing is wrong: "LGTM", "I see no security issues", "the code looks fine". */
const allClear =
  /^(?:none|n\/a|ok(?:ay)?|lgtm|fine|correct|good)\W*$|^(?:(?:there (?:are|is)|i (?:see|found|have)) )?(?:no|nothing)\b(?: (?!(?:for|of|on|against|the|this)\b)[\w-]+){0,3}? (?:issues?|problems?|concerns?|findings?|bugs?|vulnerabilities|risks?|wrong|to report)\b|^(?:[\w`]+ ){0,4}(?:looks?|is|are|seems?) (?:good|fine|correct|ok(?:ay)?|safe)\b/i;
const objection = /\b(?:but|however|although|though|except|only)\b/i;

/** What a reply says about changed lines, in whatever form the model chose. All else in it is dropped. */
export function readRemarks(reply: string, changed: readonly ChangedLine[]): Remark[] {
  const ofJson = itemsOfJson(reply);
  let file: string | undefined;
  return (ofJson.length > 0 ? ofJson : itemsOfProse(reply)).flatMap((item) => {
    // A file that a heading names holds for the items below it.
    file = changed.find(({ path }) => item.includes(path.replace(/.*\//, '')))?.path ?? file;
    const at = lineNamed(item, changed, file);
    const message = withoutLeadingPlace(item);
    const isEcho = changed.some(({ code }) => bareCode(message).replace(/^[+-]/, '') === bareCode(code));
    if (!at || isEcho || !/\p{L}/u.test(message) || (allClear.test(message) && !objection.test(message))) return [];
    return { at, message: message.length > longestMessage ? `${message.slice(0, longestMessage - 1)}…` : message };
  });
}

/** Each object with a sentence, as a line of prose. The parser is one that reads on past errors. */
function itemsOfJson(reply: string): string[] {
  if (!/"(?:line\w*|location|file|path|code)"\s*:/i.test(reply)) return [];
  return (reply.match(jsonObject) ?? []).flatMap((json) => {
    const fields = Object.entries(parse(json) as Record<string, unknown>);
    const field = (name: RegExp): string => String(fields.find(([key]) => name.test(key))?.[1] ?? '');
    const text = field(/^(message|issue|problem|finding|comment|description|text|detail|summary|concern|note)s?$/i);
    const [file, line, code] = [field(/^(file|path)/i), field(/^(start_?)?line|^location$/i), field(/^code|^quote/i)];
    const where = /^\d/.test(line) ? `${file} line ${line}` : line;
    const quote = code ? ` (\`${code}\`)` : '';
    if (!text) return [];
    return plain(where ? `${where}: ${text}` : text + quote);
  });
}

/** A line is an item, unless it goes on with the one before. Code in a fence says nothing, and is skipped. */
function itemsOfProse(reply: string): string[] {
  const items: string[] = [];
  let inFence = false;
  for (const raw of reply.split(/\r?\n/)) {
    const isFence = /^\s*(```|~~~)/.test(raw);
    inFence = inFence !== isFence;
    const text = plain(raw.trim().replace(bullet, '').replace(tableEdge, ''));
    const hasPlace = withoutLeadingPlace(text) !== text;
    const isCode = inFence && (!hasPlace || /^\d/.test(text));
    if (isFence || isCode || !text) continue;
    const last = items.at(-1);
    const isHeading = last !== undefined && last.search(place) >= 0 && /(^|:)$/.test(withoutLeadingPlace(last));
    const goesOn = last !== undefined && (isHeading || (/^\s/.test(raw) && !bullet.test(raw.trim())));
    if (goesOn && !hasPlace) items[items.length - 1] = `${last} ${text}`;
    else items.push(...text.split(/(?<=[.!?;])\s+(?=Line \d+:)/));
  }
  return items;
}

/** By its number, else by the code that the item quotes. */
function lineNamed(item: string, changed: readonly ChangedLine[], likelyFile?: string): ChangedLine | undefined {
  const quotes = [...item.matchAll(/`([^`]+)`/g)].map(([, code = '']) => bareCode(code));
  const isQuoted = ({ code }: ChangedLine): boolean =>
    (bareCode(code).length >= 2 * shortestQuote && bareCode(item).includes(bareCode(code))) ||
    quotes.some((quote) => quote.length >= shortestQuote && /\W/.test(quote) && bareCode(code).includes(quote));
  const numbered = [...item.matchAll(place)].flatMap(([, before, from, to = from, after]) => {
    const file = `/${(before ?? after ?? '').replaceAll('\\', '/').replace(/^[ab.]\//, '')}`;
    const isFile = (path: string): boolean => file === '/' || `/${path}`.endsWith(file) || file.endsWith(`/${path}`);
    return changed.filter(({ path, line }) => isFile(path) && Number(from) <= line && line <= Number(to));
  });
  const inLikelyFile = numbered.find(({ path }) => path === likelyFile);
  return numbered.find(isQuoted) ?? inLikelyFile ?? numbered[0] ?? changed.find(isQuoted);
}

function withoutLeadingPlace(item: string): string {
  const [first] = item.matchAll(place);
  if (!first || !/^[[(]?(?:(?:on|in|at) )?$/i.test(item.slice(0, first.index))) return item;
  const rest = item.slice(first.index + first[0].length);
  // "Line 12 returns too early" needs its subject.
  return /^ \p{Ll}/u.test(rest) && /^line/i.test(item) ? item : rest.replace(/^[\s\]):.,|–—-]+|\s*\|$/g, '');
}

/** One line without emphasis marks. A `**` that is an operator has spaces or operands on both sides, and stays. */
function plain(text: string): string {
  return text
    .replace(/(?<![\w)])\*\*(?=\S)(.+?)(?<=\S)\*\*/g, '$1')
    .replace(/\s+/g, ' ')
    .trim();
}

function bareCode(code: string): string {
  return squeeze(code).replace(/[`;]/g, '');
}
