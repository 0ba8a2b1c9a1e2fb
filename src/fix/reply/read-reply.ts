import { posix } from 'node:path';
import type { Definition } from '../../patch/outline.js';
import { withoutUnusedImports } from '../../patch/unused-imports.js';
import { sourceOf, type SourceFile } from '../codebase.js';
import type { Candidate, UntestedAttempt } from '../candidate.js';
import { refusePath } from '../guard/guard.js';
import type { Place } from '../locate/suspect.js';
import { identifiersOf, similarity, squeeze } from '../words.js';
import { parseCode, readBlocks, type CodeBlock } from './code-blocks.js';
import { differs, matchPieces, textOf, type Match, type Piece } from './match.js';
import { emptyMerge, mergedText, type Merge, type Wanted } from './merge.js';
import { namedFile } from './named-file.js';
import { placingOf, type Placing } from './placing.js';
import type { Context } from '../search/context.js';
import { keepsTheRest, type Sight } from './sight.js';
import { replaceWindow } from './windows.js';

/** What one block of a reply holds. */
type BlockReading =
  | { kind: 'nothing' | 'unparsed' }
  | { kind: 'refused'; refusal: UntestedAttempt }
  | { kind: 'window'; path: string; text: string }
  | { kind: 'pieces'; home: SourceFile; isNamed: boolean; code: string; matches: Match[]; rest: Piece[] };

const saysMissing =
  /import|undefined:|not defined|cannot find|unresolved|no attribute|not provide an export|is not a (function|constructor)/i;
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
  const language = sight.places[0]?.file.language;
  const fenced = await readBlocks(reply, language);
  const isBareCode = fenced.length === 0 && language && (await parseCode(reply, language)).parses;
  const readings: BlockReading[] = [];
  for (const block of isBareCode ? [{ label: '', info: '', code: reply }] : fenced) {
    const reading = await readBlock(block, context, sight);
    if (reading.kind === 'refused') return reading.refusal;
    readings.push(reading);
  }

  const failure = context.failures.map(({ text }) => text.slice(0, failureChars)).join('\n');
  const texts = new Map(
    readings.flatMap((reading) => (reading.kind === 'window' ? [[reading.path, reading.text] as const] : [])),
  );
  const pieces = readings.filter((reading) => reading.kind === 'pieces');
  // An edit to what is protected goes on to the guard, which refuses it and says what would allow it.
  const isProtected = (file: SourceFile, { isTest }: Definition): boolean =>
    context.protection.reasonFor(file.path) !== undefined || (isTest && !context.protection.allowTestEdits);
  const placing = (match: Match): Placing =>
    isProtected(match.file, match.old) ? 'replaces' : placingOf(match, sight, keepsLookalikes);
  const merges = gatherMerges(pieces, placing);
  for (const merge of merges) {
    const { file, replacements } = merge;
    const wanted = wantedOf(merge, merges, failure);
    const merged = await mergedText(merge, wanted, sight);
    const text = await withoutUnusedImports(file.path, file.text, merged, wanted.offered);
    if (text !== file.text || replacements.size > 0) texts.set(file.path, text);
  }
  let isChanged = false;
  for (const [path, text] of texts) {
    const file = await context.codebase.file(path);
    isChanged ||= text !== file?.text;
    if (file && !keepsTheRest(file, text, (one) => sight.shows(file, one) || isProtected(file, one)))
      return { result: 'refused', detail: `It overwrites a part of ${path} that it was not shown` };
  }
  const guess = pieces.flatMap(({ matches }) => matches).find((one) => placing(one) === 'dropped' && differs(one));
  if (guess?.old.name && !isChanged)
    return { result: 'refused', detail: `It rewrites ${guess.old.symbol}, which it was not shown` };
  if (readings.some(({ kind }) => kind === 'unparsed') && !pieces.some(({ matches }) => matches.some(differs))) {
    return { result: 'syntax-error', detail: 'The code in the reply does not parse' };
  }
  if (texts.size > 0) return { texts };
  const detail =
    fenced.length > 0 ? 'The reply holds none of the functions that were shown' : 'The reply holds no code';
  return { result: 'no-code', detail };
}

async function readBlock(labelled: CodeBlock, context: Context, sight: Sight): Promise<BlockReading> {
  const shown = sight.places;
  const { path, block } = await namedFile(labelled, context, shown);
  const mentioned = path === undefined ? undefined : await context.codebase.file(path);
  const refusal = path === undefined ? undefined : refusePath(context.protection, path);
  const named = mentioned && !refusal && isAside(mentioned, block, shown) ? undefined : mentioned;
  // Prose mentions tests and configuration in passing, so such a name does not say how to read the block.
  const home = (refusal ? undefined : named) ?? shown[0]?.file;
  if (!home || (home.language && notCode.test(block.info))) return { kind: 'nothing' };

  const code = await parseCode(block.code, home.language);
  const tests = context.failures.flatMap((failure) => failure.test?.file ?? []);
  const suspected = [...shown, ...context.suspects].map((place) => place.file);
  const files = new Set([...(named ? [named] : []), ...suspected, ...tests]);
  const found = await matchPieces(code, { files: [...files], sight, named });
  const isEcho = ({ file, piece }: Match): boolean =>
    context.protection.reasonFor(file.path) !== undefined && isQuotation(textOf(piece), file);
  const matches = found.matches.filter((match) => !isEcho(match));
  if (refusal && !matches.some((match) => match.file !== named)) {
    const isTestOutput = named?.language && !(code.parses && testCode.test(block.code.replace(/[!=]==?/g, '')));
    return isTestOutput || isQuotation(block.code, named) ? { kind: 'nothing' } : { kind: 'refused', refusal };
  }
  if (!home.language) {
    const text = replaceWindow(home, block.code, shown);
    return text === undefined ? { kind: 'nothing' } : { kind: 'window', path: home.path, text };
  }
  if (code.parses)
    return { kind: 'pieces', home, isNamed: home === named, code: block.code, matches, rest: found.rest };
  return { kind: shown.some(({ definition: { name } }) => name && block.code.includes(name)) ? 'unparsed' : 'nothing' };
}

/** The last version of a definition wins, unless it only quotes the old one. What matches nothing goes with its block. */
function gatherMerges(
  readings: Extract<BlockReading, { kind: 'pieces' }>[],
  placing: (match: Match) => Placing,
): Merge[] {
  const merges = new Map<SourceFile, Merge>();
  const mergeFor = (file: SourceFile): Merge => {
    const merge = merges.get(file) ?? emptyMerge(file);
    merges.set(file, merge);
    return merge;
  };
  const all = readings.flatMap(({ matches }) => matches);
  for (const match of all.some(differs) ? all.filter(differs) : all) {
    const { replacements, siblings, extensions } = mergeFor(match.file);
    const isRepeat = siblings.some(({ piece }) => squeeze(textOf(piece)) === squeeze(textOf(match.piece)));
    const how = placing(match);
    if (how === 'replaces') replacements.set(match.old, match.piece);
    if (how === 'follows' && !isRepeat) siblings.push(match);
    if (how === 'extends') extensions.set(match.old, match);
  }
  for (const { home, isNamed, matches, rest } of readings) {
    // A new helper goes to another file only where the rest of the reply looks for it there.
    const module = posix.parse(home.path).name;
    const isImported =
      isNamed && readings.some((other) => other.home !== home && identifiersOf(other.code).has(module));
    const fallback = isImported ? home : (all[0]?.file ?? home);
    const { imports, additions } = mergeFor(matches[0]?.file ?? fallback);
    for (const piece of rest) {
      if (piece.item.kind === 'import' && !piece.item.parent) imports.push(textOf(piece));
      else if (piece.item.name) additions.push(piece);
    }
  }
  return [...merges.values()];
}

/** The names that the failure and the reply's other files may want of this file. It may import the `offered` ones just to pass them on. */
function wantedOf(merge: Merge, merges: Merge[], failure: string): Wanted & { offered: Set<string> } {
  const elsewhere = merges
    .filter((other) => other !== merge)
    .flatMap(({ replacements, siblings, additions, imports }) => [
      ...[...replacements.values(), ...siblings.map(({ piece }) => piece), ...additions].map(textOf),
      ...imports,
    ]);
  const lacking = failure.split('\n').filter((line) => saysMissing.test(line));
  const { dir, name } = posix.parse(merge.file.path);
  const module = /^(__init__|index|mod|lib)$/.test(name) ? posix.basename(dir) : name;
  const ofModule = [...lacking, ...elsewhere.flatMap((code) => code.split('\n'))].filter((line) =>
    identifiersOf(line).has(module),
  );
  return {
    offered: identifiersOf(ofModule.join('\n')),
    mentioned: identifiersOf(failure),
    missing: identifiersOf([...lacking, ...elsewhere].join('\n')),
  };
}

/** Prose may cite a README or a data file, and then give code that is more like what was shown. */
function isAside(file: SourceFile, { code }: CodeBlock, shown: readonly Place[]): boolean {
  if (file.language || shown.some((place) => place.file === file)) return false;
  return shown.some((place) => similarity(code, sourceOf(place.file, place.definition)) > similarity(code, file.text));
}

/** Models repeat the test that they were shown, which edits nothing. */
function isQuotation(code: string, file: SourceFile | undefined): boolean {
  const known = new Set(file?.lines.map((line) => line.trim()));
  return file !== undefined && code.split('\n').every((line) => !line.trim() || known.has(line.trim()));
}
