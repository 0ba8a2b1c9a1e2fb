import { posix } from 'node:path';
import type { Definition } from '../../patch/outline.js';
import { sourceOf, type SourceFile } from '../codebase.js';
import type { Candidate, UntestedAttempt } from '../candidate.js';
import { refusePath } from '../guard/guard.js';
import type { Place } from '../locate/suspect.js';
import { identifiersOf, similarity, squeeze } from '../words.js';
import { applyEdits } from './apply-edits.js';
import { parseCode, readBlocks, type CodeBlock, type ParsedCode, type Piece } from './code-blocks.js';
import { editsIn } from './edits.js';
import { unescapedReply, withoutBackslashes, withoutEntities } from './escapes.js';
import { withExports } from './exports.js';
import { matchPieces, type Match } from './match.js';
import { mergedText, type Part } from './merge.js';
import { namedFile } from './named-file.js';
import { readNewFiles } from './new-files.js';
import { placingOf, type Placing } from './placing.js';
import type { Context } from '../search/context.js';
import type { Sight } from './sight.js';
import { writtenByCalls } from './tool-calls.js';
import { keepsTheRest } from './unseen.js';
import { replaceWindows } from './windows.js';

/** What one block of a reply holds. */
interface Reading {
  /** The file that it is read as a part of. */
  home: SourceFile;
  isNamed: boolean;
  code: string;
  parses: boolean;
  matches: Match[];
  rest: Piece[];
}

type Read = { texts: Map<string, string> } | UntestedAttempt;

/** Of each failure. A missing name is reported at its start, and a long log would mention every name. */
const failureChars = 2000;
/** What a test's code has and its output lacks, once comparisons are taken out. */
const testCode = /assert|expect|skip|\b(test|it|describe|def|func|fn)\b|=(?!=)\s+[^=]/;
const notCode = /^(sh|bash|shell|console|text|txt|plaintext|output|log|diff|patch)$/i;

/**
 * Turns a reply into new texts for the files. It changes only code that was in `sight`, which is also what it most
 * likely means. With `keepsLookalikes`, a statement that may be either a new version or a new sibling is a sibling.
 */
export async function readReply(
  reply: string,
  context: Context,
  sight: Sight,
  { keepsLookalikes = true } = {},
): Promise<Candidate> {
  const asWritten = await readAsWritten(reply, context, sight, keepsLookalikes);
  // Code may hold JSON that only looks like a call, so this reading comes second.
  const inner = 'texts' in asWritten ? undefined : (writtenByCalls(reply) ?? unescapedReply(reply));
  const read = inner === undefined ? asWritten : await readAsWritten(inner, context, sight, keepsLookalikes);
  return 'texts' in read ? { texts: await withExports(read.texts, sight.missing, context) } : read;
}

/** Its edits where it has some and they fit, and otherwise its code. */
async function readAsWritten(reply: string, context: Context, sight: Sight, keepsLookalikes: boolean): Promise<Read> {
  const blocks = await readBlocks(reply, sight.files[0]?.language);
  const edits = editsIn(reply, blocks);
  const edited = edits.length > 0 ? await applyEdits(edits, context, sight) : undefined;
  for (const { file, text, lostRows } of edited ?? []) {
    if (context.protection.reasonFor(file.path)) continue;
    const open = file.definitions.filter((one) => sight.shows(file, one) || isProtected(context, file, one));
    const isOpen = (row: number): boolean => open.some(({ startRow, endRow }) => startRow <= row && row <= endRow);
    if (!lostRows.every(isOpen) || !(await keepsTheRest(file, text, (one) => open.includes(one))))
      return overwrites(file);
  }
  if (edited) return { texts: new Map(edited.map(({ file, text }) => [file.path, text])) };
  // A diff that quotes nothing of a file is all of its code.
  const whole = edits
    .filter(({ before }) => sight.missing.length > 0 && before.every((line) => !line.trim()))
    .map(({ label, after }) => ({ label, info: '', code: after.join('\n') }));
  const fromCode = await readCode(reply, [...blocks, ...whole], context, sight, keepsLookalikes);
  if (edits.length === 0 || 'texts' in fromCode || fromCode.result === 'refused') return fromCode;
  return { result: 'no-code', detail: 'The lines that its edit replaces have no single place in the code' };
}

async function readCode(
  reply: string,
  fenced: CodeBlock[],
  context: Context,
  sight: Sight,
  keepsLookalikes: boolean,
): Promise<Read> {
  const language = sight.files[0]?.language;
  const isBareCode = fenced.length === 0 && language && (await parseCode(reply, language)).parses;
  const readings: Reading[] = [];
  const created = await readNewFiles(isBareCode ? [{ label: '', info: '', code: reply }] : fenced, context, sight);
  for (const block of created.rest) {
    const reading = await readBlock(block, context, sight, keepsLookalikes);
    if (reading && 'result' in reading) return reading;
    if (reading) readings.push(reading);
  }

  const placing = (match: Match): Placing =>
    isProtected(context, match.file, match.old) ? 'replaces' : placingOf(match, sight, keepsLookalikes);
  const parsed = readings.filter(({ home, parses }) => home.language && parses);
  const parts = partsOf(parsed, placing, sight);
  const failure = context.failures.map(({ text }) => text.slice(0, failureChars)).join('\n');
  const texts = new Map<SourceFile, string>();
  for (const home of new Set(readings.flatMap(({ home }) => (home.language ? [] : home)))) {
    const blocks = readings.filter((one) => one.home === home).map(({ code }) => code);
    const text = replaceWindows(home, blocks, sight.places);
    if (text !== undefined) texts.set(home, text);
  }
  for (const file of new Set(parts.map((part) => part.file))) {
    const text = await mergedText(file, parts, failure, sight, [...created.texts.values()]);
    if (text !== file.text || parts.some((part) => part.file === file && part.how === 'replaces'))
      texts.set(file, text);
  }

  const given = parts.flatMap((part) => (part.how === 'replaces' && part.old.kind !== 'class' ? part : []));
  for (const [file, text] of texts) {
    const mayChange = (one: Definition): boolean => sight.shows(file, one) || isProtected(context, file, one);
    const gave = given.flatMap((part) => (part.file === file ? part.old : []));
    if (!(await keepsTheRest(file, text, mayChange, gave))) return overwrites(file);
  }
  const changes = parsed.flatMap(({ matches }) => matches).filter(({ differs }) => differs);
  const guess = changes.find((match) => placing(match) === 'dropped');
  if (guess?.old.name && created.texts.size === 0 && [...texts].every(([file, text]) => text === file.text))
    return { result: 'refused', detail: `It rewrites ${guess.old.symbol}, which it was not shown` };
  const asked = [...sight.places.map(({ definition }) => definition), ...sight.missing];
  const isBroken = ({ parses, code }: Reading): boolean =>
    !parses && asked.some(({ name }) => name && code.includes(name));
  const supplies = created.texts.size > 0 || parts.some(({ piece }) => piece.supplies);
  if (changes.length === 0 && !supplies && readings.some(isBroken))
    return { result: 'syntax-error', detail: 'The code in the reply does not parse' };
  const all = new Map([...[...texts].map(([{ path }, text]) => [path, text] as const), ...created.texts]);
  if (all.size > 0) return { texts: all };
  const other =
    sight.missing.length > 0 ? 'none of the code that was asked for' : 'none of the functions that were shown';
  const lacking = fenced.length > 0 ? other : 'no code';
  return { result: 'no-code', detail: `The reply holds ${lacking}` };
}

function overwrites({ path }: SourceFile): UntestedAttempt {
  return { result: 'refused', detail: `It overwrites a part of ${path} that it was not shown` };
}

/** An edit to what is protected goes on to the guard, which refuses it and says what would allow it. */
function isProtected({ protection }: Context, file: SourceFile, { isTest }: Definition): boolean {
  return protection.reasonFor(file.path) !== undefined || (isTest && !protection.allowTestEdits);
}

/** Nothing, for a block that is not code or only quotes what is protected. */
async function readBlock(
  block: CodeBlock,
  context: Context,
  sight: Sight,
  keepsLookalikes: boolean,
): Promise<Reading | UntestedAttempt | null> {
  const shown = sight.places;
  const { path, code: written } = await namedFile(block, context, sight);
  const mentioned = path === undefined ? undefined : await context.codebase.file(path);
  const refusal = path === undefined ? undefined : refusePath(context.protection, path);
  const named = mentioned && !refusal && isAside(mentioned, written, shown) ? undefined : mentioned;
  // Prose mentions tests and configuration in passing, so such a name does not say how to read the block.
  const home = (refusal ? undefined : named) ?? sight.files[0];
  if (!home || (home.language && notCode.test(block.info))) return null;

  const { code, pieces, parses } = await unescaped(withoutEntities(written, home.text), home);
  const tests = context.failures.flatMap((failure) => failure.test?.file ?? []);
  const suspected = [...sight.files, ...context.suspects.map((place) => place.file)];
  const files = new Set([...(named ? [named] : []), ...suspected, ...tests]);
  const addsOverloads = keepsLookalikes && (sight.missing.length > 0 || context.cause.kind === 'new-test');
  const found = await matchPieces(withOwner(pieces, block, home), { files: [...files], sight, named, addsOverloads });
  const isEcho = ({ file, piece }: Match): boolean =>
    context.protection.reasonFor(file.path) !== undefined && isQuotation(piece.text, file);
  const matches = found.matches.filter((match) => !isEcho(match));
  if (refusal && !matches.some((match) => match.file !== named)) {
    const isTestOutput = named?.language && !(parses && testCode.test(code.replace(/[!=]==?/g, '')));
    return isTestOutput || isQuotation(code, named) ? null : refusal;
  }
  return { home, isNamed: home === named, code, parses, matches, rest: found.rest };
}

/** A heading such as "basket.py (Basket.total):" says whose method it is. */
function withOwner(pieces: Piece[], { label }: CodeBlock, home: SourceFile): Piece[] {
  const [, owner, name] = /\((?:\w+\.)*(\w+)\.(\w+)\)[:*`\s]*$/m.exec(label) ?? [];
  if (!home.definitions.some((one) => one.kind === 'class' && one.name === owner)) return pieces;
  const isBare = (piece: Piece): boolean => piece.name === name && piece.symbol === name;
  return pieces.map((piece) => (isBare(piece) ? { ...piece, owner, symbol: `${owner}.${name}` } : piece));
}

/** Code that does not parse may have been escaped as for a string. */
async function unescaped(written: string, { language }: SourceFile): Promise<ParsedCode & { code: string }> {
  const asWritten = { ...(await parseCode(written, language)), code: written };
  const code = withoutBackslashes(written);
  const other = asWritten.parses || code === written ? undefined : await parseCode(code, language);
  return other?.parses ? { ...other, code } : asWritten;
}

/** The last version of a definition wins, unless it only quotes the old one. What matches nothing goes with its block. */
function partsOf(readings: Reading[], placing: (match: Match) => Placing, sight: Sight): Part[] {
  const all = readings.flatMap(({ matches }) => matches);
  const differing = all.filter(({ differs }) => differs);
  const placed = new Map<Definition | string, Part>();
  for (const match of differing.length > 0 ? differing : all) {
    const how = placing(match);
    const sibling = `${match.file.path}\0${squeeze(match.piece.text)}`;
    if (how !== 'dropped') placed.set(how === 'follows' ? sibling : match.old, { ...match, how });
  }
  const added = readings.flatMap(({ home, isNamed, matches, rest }) => {
    // A new helper goes to another file only where the rest of the reply looks for it there, or changes that file too.
    const module = posix.parse(home.path).name;
    const isImported =
      isNamed && readings.some((other) => other.home !== home && identifiersOf(other.code).has(module));
    const isChanged = all.some(({ file }) => file === home) || sight.missing.some(({ file }) => file === home);
    const homeOf = ({ supplies }: Piece): SourceFile | undefined =>
      supplies && (supplies.isNewFile || (isNamed && supplies.mayMove) ? home : supplies.file);
    const file =
      rest.map(homeOf).find(Boolean) ??
      matches[0]?.file ??
      (isImported || (isNamed && isChanged) ? home : (all[0]?.file ?? home));
    return rest.map((piece): Part => ({ how: 'adds', file: homeOf(piece) ?? file, piece }));
  });
  return [...placed.values(), ...added];
}

/** Prose may cite a README or a data file, and then give code that is more like what was shown. */
function isAside(file: SourceFile, code: string, shown: readonly Place[]): boolean {
  if (file.language || shown.some((place) => place.file === file)) return false;
  return shown.some((place) => similarity(code, sourceOf(place.file, place.definition)) > similarity(code, file.text));
}

/** Models repeat the test that they were shown, which edits nothing. */
function isQuotation(code: string, file: SourceFile | undefined): boolean {
  const known = new Set(file?.lines.map((line) => line.trim()));
  return file !== undefined && code.split('\n').every((line) => !line.trim() || known.has(line.trim()));
}
