import { isWording, urlPasswords, type Secret } from './secret-values.js';

/** Puts a label such as `[masked API_KEY]` in the place of each secret. Masking twice changes nothing more. */
export type Mask = (text: string) => string;

interface Span {
  start: number;
  end: number;
  name: string;
}

/** One spelling of a secret, in lower case. */
interface Needle {
  text: string;
  secret: Secret;
}

const label = /(\[masked [\w.-]+\])/g;
/** Anything shorter turns up by chance. */
const shortestPiece = 4;
/** A piece of a credential that nothing marks as cut: this long if it looks random, and longer whatever it looks like. */
const shortestRandomPiece = 8;
const shortestPlainPiece = 20;
/** Bounds the work on a value such as 0000…, whose every piece is the same. */
const mostPlacesOfPiece = 16;
/** How pytest, unittest, chai and our own bounds mark the place where they shortened a value. */
const cut = String.raw`(?:\.\.\.|…|\[\d+ chars\]|\s?\[…\]\s?)`;
const [cutFollows, cutPrecedes] = [new RegExp(`^\\.{0,2}${cut}`), new RegExp(`${cut}\\.{0,2}$`)];
/** How far beside a piece such a mark is looked for. */
const longestCut = 20;

export function maskOf(secrets: readonly Secret[]): Mask {
  const places = indexPieces(secrets.flatMap(needlesOf));
  const masked = (part: string): string => labelled(part, [...findSecrets(part, places), ...urlSpans(part)]);
  // Every second part is a label.
  return (text) => text.split(label).reduce((done, part, index) => done + (index % 2 ? part : masked(part)), '');
}

/** The labels that a mask has left in the text. */
export function labelsIn(text: string): string[] {
  return text.match(label) ?? [];
}

/** As it is, and as programs escape and encode it. */
function needlesOf(secret: Secret): Needle[] {
  const { value } = secret;
  const bytes = Buffer.from(value);
  const escaped = JSON.stringify(value).slice(1, -1);
  const inUrl = encodeURIComponent(bytes.toString());
  const inStrictUrl = inUrl.replace(/[!'()*]/g, (mark) => `%${hex(mark, 2)}`);
  const spellings = [
    value,
    escaped,
    JSON.stringify(escaped).slice(1, -1),
    escaped.replaceAll('\\"', '"').replaceAll("'", "\\'"),
    escaped.replaceAll('\\"', '"'),
    escaped.replace(/[^ -~]/g, (character) => `\\u${hex(character, 4)}`),
    bytes.toString('latin1').replace(/[^ -~]/g, (character) => `\\x${hex(character, 2)}`),
    inUrl,
    inStrictUrl,
    inStrictUrl.replaceAll('%20', '+'),
    inStrictUrl.replaceAll('%2F', '/'),
  ];
  const needles = [...new Set(spellings)].map((text) => ({ text: folded(text), secret }));
  if (!secret.isCredential || bytes.length < shortestRandomPiece) return needles;
  // Inside a longer text, as in a Basic header, Base64 can start at any of three bytes.
  const inBase64 = [0, 1, 2].map((skip) => bytes.subarray(skip).toString('base64').replace(/.?=+$/, ''));
  return [...needles, ...inBase64.map((text) => ({ text: folded(text), secret }))];
}

type Places = Map<string, { needle: Needle; offset: number }[]>;

function indexPieces(needles: Needle[]): Places {
  const places: Places = new Map();
  for (const needle of needles) {
    for (let offset = 0; offset + shortestPiece <= needle.text.length; offset++) {
      const piece = needle.text.slice(offset, offset + shortestPiece);
      const known = places.get(piece) ?? [];
      if (known.at(-mostPlacesOfPiece)?.needle !== needle) known.push({ needle, offset });
      places.set(piece, known);
    }
  }
  return places;
}

/** Follows each piece that the text shares with a secret as far as it goes, and keeps those that give it away. */
function findSecrets(text: string, places: Places): Span[] {
  if (places.size === 0) return [];
  const lower = folded(text);
  const spans: Span[] = [];
  for (let start = 0; start + shortestPiece <= text.length; start++) {
    let reach = start;
    for (const { needle, offset } of places.get(lower.slice(start, start + shortestPiece)) ?? []) {
      let length = 0;
      while (offset + length < needle.text.length && lower[start + length] === needle.text[offset + length]) length++;
      const span = { start, end: start + length, name: needle.secret.name };
      if (!givesAway(text, span, needle, offset)) continue;
      spans.push(span);
      reach = Math.max(reach, span.end - shortestPiece);
    }
    start = reach;
  }
  return spans;
}

function givesAway(text: string, { start, end }: Span, { text: whole, secret }: Needle, offset: number): boolean {
  const piece = text.slice(start, end);
  const [before, after] = [text.slice(Math.max(0, start - longestCut), start), text.slice(end, end + longestCut)];
  const [isHead, isTail] = [offset === 0, offset + piece.length === whole.length];
  if (isHead && isTail) return !isPlain(secret.value) || (piece === secret.value && standsAlone(before, after));
  // A dot of the secret may have been matched with one of the three that mark the cut.
  const isTelling = secret.isCredential && !isPlain(piece);
  const isCutOff = (isHead || isTelling) && cutFollows.test(piece.slice(-2).replace(/^.*[^.]/s, '') + after);
  const isCutInto = (isTail || isTelling) && cutPrecedes.test(before + piece.slice(0, 2).replace(/[^.].*/s, ''));
  // "Loading test..." is prose, where 'test...4567' is a value.
  const isProse = isWording(piece) && (isCutOff ? /^\.*(\s|$)/.test(after) : /(^|\s)\.*$/.test(before));
  if ((isCutOff || isCutInto) && !isProse) return true;
  if (!secret.isCredential) return false;
  return piece.length >= (isPlain(piece) ? shortestPlainPiece : shortestRandomPiece);
}

/** Words or a number, which code and output may well hold for reasons of their own. */
function isPlain(text: string): boolean {
  return text.length < shortestPlainPiece && (isWording(text) || /^\W*\d+\W*$/.test(text));
}

/** Not a part of a longer word, a path or a call. */
function standsAlone(before: string, after: string): boolean {
  return !/(?<!\\)\w$|\w[./]$/.test(before) && !/^[\w(]|^[./]\w/.test(after);
}

function urlSpans(text: string): Span[] {
  return urlPasswords(text)
    .filter(({ password }) => !isPlain(password))
    .map(({ password, start }) => ({ start, end: start + password.length, name: 'password' }));
}

/** Spans that overlap get one label, that of the first and longest. */
function labelled(text: string, spans: Span[]): string {
  let [result, done] = ['', 0];
  for (const { start, end, name } of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (start >= done) result += `${text.slice(done, start)}[masked ${name.replace(/[^\w.-]/g, '_')}]`;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

/** Only ASCII is lowered, which keeps every offset. */
function folded(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

function hex(character: string, digits: number): string {
  return character.charCodeAt(0).toString(16).padStart(digits, '0');
}
