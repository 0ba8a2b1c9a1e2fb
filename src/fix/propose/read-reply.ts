import { indentOf } from '../../patch/code-lines.js';
import { indentUnit, reindent } from '../../patch/indentation.js';
import { identifiersOf, similarity } from '../words.js';
import type { SourceFile, Texts } from '../codebase.js';
import { refusePath, type Rejection } from '../guard/guard.js';
import type { Place } from '../locate/suspect.js';
import { parseCode, readBlocks, type CodeBlock } from './code-blocks.js';
import { differs, matchPieces, textOf, type Match, type Piece } from './match.js';
import { mergedText, type Merge } from './merge.js';
import { namedFile } from './named-file.js';
import type { Brief } from './proposer.js';

/** What one block of a reply holds. */
type BlockReading =
  | { kind: 'nothing' | 'unparsed' }
  | { kind: 'refused'; rejection: Rejection }
  | { kind: 'window'; path: string; text: string }
  | { kind: 'pieces'; home: SourceFile; matches: Match[]; rest: Piece[] };

const notCode = /^(sh|bash|shell|console|text|txt|plaintext|output|log|diff|patch)$/i;

/** Turns a reply into new texts for the files. `shown` is what its prompt held, which is what it most likely means. */
export async function readReply(
  reply: string,
  brief: Brief,
  shown: readonly Place[],
): Promise<{ texts: Texts } | { rejection: Rejection }> {
  const language = shown[0]?.file.language;
  const fenced = await readBlocks(reply, language);
  const isBareCode = fenced.length === 0 && language && (await parseCode(reply, language)).parses;
  const readings: BlockReading[] = [];
  for (const block of isBareCode ? [{ label: '', info: '', code: reply }] : fenced) {
    const reading = await readBlock(block, brief, shown);
    if (reading.kind === 'refused') return reading;
    readings.push(reading);
  }

  const missed = identifiersOf(brief.failures.map(({ text }) => text.slice(0, 2000)).join('\n'));
  const texts = new Map(
    readings.flatMap((reading) => (reading.kind === 'window' ? [[reading.path, reading.text] as const] : [])),
  );
  const pieces = readings.filter((reading) => reading.kind === 'pieces');
  for (const merge of gatherMerges(pieces)) {
    const text = await mergedText(merge, missed);
    if (text !== merge.file.text || merge.replacements.size > 0) texts.set(merge.file.path, text);
  }
  if (readings.some(({ kind }) => kind === 'unparsed') && !pieces.some(({ matches }) => matches.some(differs))) {
    return { rejection: { result: 'syntax-error', detail: 'The code in the reply does not parse' } };
  }
  if (texts.size > 0) return { texts };
  const detail =
    fenced.length > 0 ? 'The reply holds none of the functions that were shown' : 'The reply holds no code';
  return { rejection: { result: 'no-code', detail } };
}

async function readBlock(labelled: CodeBlock, brief: Brief, shown: readonly Place[]): Promise<BlockReading> {
  const { path, block } = await namedFile(labelled, brief, shown);
  const named = path === undefined ? undefined : await brief.codebase.file(path);
  const rejection = path === undefined ? undefined : refusePath(brief.protection, path);
  // Prose mentions tests and configuration in passing, so such a name does not say how to read the block.
  const home = (rejection ? undefined : named) ?? shown[0]?.file;
  if (!home || (home.language && notCode.test(block.info))) return { kind: 'nothing' };

  const code = await parseCode(block.code, home.language);
  const tests = brief.failures.flatMap((failure) => failure.test?.file ?? []);
  const files = new Set([
    ...(named ? [named] : []),
    ...[...shown, ...brief.suspects].map((place) => place.file),
    ...tests,
  ]);
  const found = matchPieces(code, { files: [...files], shown, named });
  const isEcho = ({ file, piece }: Match): boolean =>
    brief.protection.reasonFor(file.path) !== undefined && isQuotation(textOf(piece), file);
  const matches = found.matches.filter((match) => !isEcho(match));
  if (rejection && !matches.some((match) => match.file !== named)) {
    const isTestOutput =
      named?.language &&
      !(
        code.parses &&
        /assert|expect|skip|\b(test|it|describe|def|func|fn)\b|=(?!=)\s+[^=]/.test(block.code.replace(/[!=]==?/g, ''))
      );
    return isTestOutput || isQuotation(block.code, named) ? { kind: 'nothing' } : { kind: 'refused', rejection };
  }
  if (!home.language) {
    const text = replaceWindow(home, block, shown);
    return text === undefined ? { kind: 'nothing' } : { kind: 'window', path: home.path, text };
  }
  if (code.parses) return { kind: 'pieces', home, matches, rest: found.rest };
  return { kind: shown.some(({ definition: { name } }) => name && block.code.includes(name)) ? 'unparsed' : 'nothing' };
}

/** The last version of a definition wins, unless it only quotes the old one. What matches nothing goes with its block. */
function gatherMerges(readings: Extract<BlockReading, { kind: 'pieces' }>[]): Merge[] {
  const merges = new Map<SourceFile, Merge>();
  const mergeFor = (file: SourceFile): Merge => {
    const merge = merges.get(file) ?? { file, replacements: new Map(), additions: [], imports: [] };
    merges.set(file, merge);
    return merge;
  };
  const all = readings.flatMap(({ matches }) => matches);
  for (const { file, old, piece } of all.some(differs) ? all.filter(differs) : all)
    mergeFor(file).replacements.set(old, piece);
  for (const { home, matches, rest } of readings) addRest(mergeFor((matches[0] ?? all[0])?.file ?? home), rest);
  return [...merges.values()];
}

function addRest(merge: Merge, pieces: Piece[]): void {
  for (const piece of pieces) {
    const isOwnName = merge.file.definitions.some(
      ({ name, parent }) =>
        name &&
        !parent &&
        new RegExp(`[\\s{,]${name.replace(/\W/g, '.')}\\b`).test(textOf(piece).replace(/^from \S+/, '')),
    );
    if (piece.item.kind === 'import' && !isOwnName) merge.imports.push(textOf(piece));
    else if (piece.item.name) merge.additions.push(piece);
  }
}

/** Models repeat the test that they were shown, which edits nothing. */
function isQuotation(code: string, file: SourceFile | undefined): boolean {
  const known = new Set(file?.lines.map((line) => line.trim()));
  return file !== undefined && code.split('\n').every((line) => !line.trim() || known.has(line.trim()));
}

/** With no grammar, a block stands for the shown window that it is most like, or for the whole file. */
function replaceWindow(file: SourceFile, block: CodeBlock, shown: readonly Place[]): string | undefined {
  const whole = { start: 0, end: file.text.trimEnd().length };
  const spans = [...shown.filter((place) => place.file === file).map((place) => place.definition), whole].map(
    ({ start, end }) => {
      const old = file.text.slice(start, end);
      const from = start + old.search(/\S|$/);
      return { from, to: start + old.trimEnd().length, alike: similarity(old, block.code) };
    },
  );
  const best = spans.sort((a, b) => b.alike - a.alike)[0];
  const code = block.code.replace(/^\s*\n|\s+$/g, '');
  if (!best || best.alike < 0.5) return undefined;
  const indent = file.text.slice(file.text.lastIndexOf('\n', best.from) + 1, best.from);
  const fits = indentOf(code) === indent && indentUnit(code.split('\n')) === indentUnit(file.lines);
  const text = fits ? code.trimStart() : reindent(code, indentOf(code), indent, indentUnit(file.lines), new Set());
  return file.text.slice(0, best.from) + text + file.text.slice(best.to);
}
