import { offsetOfRow, spliced, type Splice } from '../../../../patch/splices.js';
import type { SourceFile } from '../../../codebase.js';
import type { Frame } from '../../../locate/trace.js';
import type { ErrorLeads, Mend } from '../mend.js';

/** An error that a tool found, with the fixes that it offers for it, likeliest first. */
export interface Offer {
  message: string;
  at: Frame;
  fixes: Replacement[][];
}

/** Rows and columns are from 0. */
export interface Replacement {
  path: string;
  start: [row: number, column: number];
  end: [row: number, column: number];
  text: string;
}

type Fix = (Splice & { file: SourceFile })[];
type Usable = Omit<Offer, 'fixes'> & { fixes: Fix[] };

/** Each costs a build and a test run. */
const mostMends = 4;
/** What quiets a compiler and mends nothing. */
const evasion =
  /\bas\b|\bany\b|\bunsafe\b|@ts-|#!?\[allow|\/\*|\.{3}|\b(todo|unimplemented|panic)!|\bthrow\b|\.(unwrap|expect)\(|\b_\w*/g;

/** The first mend takes the likeliest fix of every error, since code builds only with all. The others vary the first cause. */
export async function mendsFrom(offers: readonly Offer[], leads: ErrorLeads): Promise<Mend[]> {
  const usable: Usable[] = [];
  for (const offer of offers) {
    const placed = await Promise.all(offer.fixes.map((fix) => place(fix, leads)));
    const fixes = placed.filter((fix) => fix.length > 0 && isHonest(fix));
    if (fixes.length > 0) usable.push({ ...offer, fixes });
  }
  const [first] = usable;
  if (!first) return [];
  const sharesCause = ({ message, fixes }: Usable): boolean =>
    message === first.message || fixes.some((fix) => first.fixes.some((other) => keyOf(fix) === keyOf(other)));
  const amount = Math.min(first.fixes.length, mostMends);
  return Array.from({ length: amount }, (_, rank) => ({
    texts: textsWith(usable.map((offer) => offer.fixes[sharesCause(offer) ? rank : 0] ?? [])),
    why: first.message
      .replace(/\n.*/s, '')
      .replace(/\.$/, '')
      .replace(/^[a-z]/, (letter) => letter.toUpperCase()),
    at: first.at,
    cost: amount === 1 ? 1 : 2 + rank,
  }));
}

/** Nothing, if any of it lies where no patch may go. */
async function place(fix: readonly Replacement[], { codebase, protection }: ErrorLeads): Promise<Fix> {
  const placed: Fix = [];
  for (const { path, start, end, text } of fix) {
    const file = protection.reasonFor(path) ? undefined : await codebase.file(path);
    if (!file) return [];
    const offsetOf = ([row, column]: Replacement['start']): number => offsetOfRow(file.lines, row) + column;
    placed.push({ file, start: offsetOf(start), end: offsetOf(end), text: text.replaceAll('\r\n', '\n') });
  }
  return placed;
}

/** It keeps as many of the user's words as there were, and adds no evasion. */
function isHonest(fix: Fix): boolean {
  const old = fix.map(({ file, start, end }) => file.text.slice(start, end)).join(' ');
  const fresh = fix.map(({ text }) => text).join(' ');
  const growth = (pattern: RegExp): number => (fresh.match(pattern)?.length ?? 0) - (old.match(pattern)?.length ?? 0);
  return growth(/\w+/g) >= 0 && growth(evasion) <= 0;
}

/** Errors of one cause often offer the same fix. It is made once, and one that overlaps an earlier one is left out. */
function textsWith(fixes: readonly Fix[]): Map<string, string> {
  let taken: Fix = [];
  for (const fix of fixes) {
    const fresh = fix.filter((splice) => !taken.some((other) => keyOf([other]) === keyOf([splice])));
    const overlaps = fresh.some((a) => taken.some((b) => a.file === b.file && a.start < b.end && b.start < a.end));
    if (!overlaps) taken = [...taken, ...fresh];
  }
  const within = (file: SourceFile): Fix => taken.filter((splice) => splice.file === file);
  return new Map(taken.map(({ file }) => [file.path, spliced(file.text, within(file))]));
}

function keyOf(fix: Fix): string {
  return JSON.stringify(fix.map(({ file, start, end, text }) => [file.path, start, end, text]));
}
