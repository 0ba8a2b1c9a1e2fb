import { indentOf } from '../../patch/code-lines.js';
import { indentUnit, reindent } from '../../patch/indentation.js';
import type { Definition } from '../../patch/outline.js';
import type { SourceFile, Texts } from '../codebase.js';
import { refusePath, type Rejection } from '../guard/guard.js';
import type { Place } from '../locate/suspect.js';
import { similarity } from '../words.js';
import { parseCode, readBlocks, type CodeBlock, type ParsedCode } from './code-blocks.js';
import { differs, mergedText, resemblance, textOf, type Merge, type Piece } from './merge.js';
import { namedFile } from './named-file.js';
import type { Brief } from './proposer.js';

type Reading = { texts: Texts } | { rejection: Rejection };

const notCode = /^(sh|bash|shell|console|text|txt|plaintext|output|log|diff|patch)$/i;

/** Turns a reply into new texts for the files. `shown` is what its prompt held, which is what it most likely means. */
export async function readReply(reply: string, brief: Brief, shown: readonly Place[]): Promise<Reading> {
  const language = shown[0]?.file.language;
  const fencedBlocks = await readBlocks(reply, language);
  const isBareCode = fencedBlocks.length === 0 && language && (await parseCode(reply, language)).parses;
  const blocks = isBareCode ? [{ label: '', info: '', code: reply }] : fencedBlocks;
  const merges = new Map<SourceFile, Merge>();
  const texts = new Map<string, string>();
  const loose: ParsedCode[] = [];
  let unparsed = false;

  for (const labelled of blocks) {
    const { path, block } = await namedFile(labelled, brief, shown);
    const file = path === undefined ? undefined : await brief.codebase.file(path);
    const home = file ?? shown[0]?.file;
    if (!home || (language && !file && notCode.test(block.info))) continue;
    const code = await parseCode(block.code, home.language);
    const { matches, rest } = matchPieces(code, searchOrder(brief, shown, file), shown, file);
    const refusal =
      path !== undefined && !matches.some((match) => match.file.path !== path) && refusePath(brief.protection, path);
    if (refusal && !isQuotation(block, file)) return { rejection: refusal };
    if (refusal) continue;

    if (!home.language) {
      const text = replaceWindow(home, block, shown);
      if (text !== undefined) texts.set(home.path, text);
    } else if (!code.parses) {
      unparsed ||= shown.some(({ definition }) => definition.name && block.code.includes(definition.name));
    } else if (matches.length === 0) {
      loose.push(code);
    }
    for (const { file: target, old, piece } of code.parses ? matches : []) {
      const merge = merges.get(target) ?? { file: target, replacements: new Map(), additions: [], imports: [] };
      merges.set(target, merge);
      if (differs(piece, target, old)) merge.replacements.set(old, piece);
    }
    const first = matches[0] && merges.get(matches[0].file);
    if (first) addRest(first, rest);
  }

  const [main] = merges.values();
  for (const code of main ? loose : [])
    addRest(
      main as Merge,
      code.items.map((item) => ({ code, item })),
    );
  for (const merge of merges.values()) texts.set(merge.file.path, await mergedText(merge));
  const changes = [...merges.values()].some((merge) => merge.replacements.size > 0);
  if (unparsed && !changes)
    return { rejection: { result: 'syntax-error', detail: 'The code in the reply does not parse' } };
  if (texts.size > 0) return { texts };
  const detail =
    blocks.length > 0 && !isBareCode
      ? 'The reply holds none of the functions that were shown'
      : 'The reply holds no code';
  return { rejection: { result: 'no-code', detail } };
}

function searchOrder(brief: Brief, shown: readonly Place[], named: SourceFile | undefined): SourceFile[] {
  const tests = brief.failures.flatMap((failure) => failure.test?.file ?? []);
  return [
    ...new Set([...(named ? [named] : []), ...[...shown, ...brief.suspects].map((place) => place.file), ...tests]),
  ];
}

interface Match {
  file: SourceFile;
  old: Definition;
  piece: Piece;
}

/** Finds each definition of the code in the files. A class is matched member by member. */
function matchPieces(
  code: ParsedCode,
  files: SourceFile[],
  shown: readonly Place[],
  named: SourceFile | undefined,
): { matches: Match[]; rest: Piece[] } {
  const matches: Match[] = [];
  const rest: Piece[] = [];
  const visit = (item: Definition): void => {
    const piece = { code, item };
    const wasShown = (old: Definition): boolean =>
      shown.some(
        ({ definition }) =>
          definition.start <= old.start &&
          old.end <= definition.end &&
          files.some((file) => file.definitions.includes(old) && file.definitions.includes(definition)),
      );
    const found = files.flatMap((file, rank) =>
      file.definitions.flatMap((old) => {
        const likeness = item.kind === 'import' && !wasShown(old) ? 0 : resemblance(piece, file, old);
        // A helper that happens to share its name with a function of some other file is still a new helper.
        const isStranger = rank > 0 && likeness < 1.75 && !shown.some((place) => place.file === file) && !old.isTest;
        if (likeness === 0 || isStranger || matches.some((match) => match.old === old)) return [];
        return [
          { file, old, piece, score: likeness + (wasShown(old) ? 0.7 : 0) + (file === named ? 3 : 0) - rank / 100 },
        ];
      }),
    );
    const best = found.sort((a, b) => b.score - a.score)[0];
    if (best) matches.push(best);
    else rest.push(piece);
    if (best && item.kind === 'class') code.all.filter((member) => member.parent === item).forEach(visit);
  };
  code.items.forEach(visit);
  return { matches, rest };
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
function isQuotation(block: CodeBlock, file: SourceFile | undefined): boolean {
  const known = new Set(file?.lines.map((line) => line.trim()));
  return file !== undefined && block.code.split('\n').every((line) => !line.trim() || known.has(line.trim()));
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
