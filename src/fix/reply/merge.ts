import { posix } from 'node:path';
import { nextItem } from '../../patch/bindings.js';
import { addImport } from '../../patch/imports.js';
import { isInside, type Definition } from '../../patch/outline.js';
import { insertion, type Splice, spliced } from '../../patch/splices.js';
import { withoutUnusedImports } from '../../patch/unused-imports.js';
import type { SourceFile } from '../codebase.js';
import { hasNamesOf, identifiersOf } from '../words.js';
import { additionsOf, insert } from './additions.js';
import { namesBoundBy, type Piece } from './code-blocks.js';
import { formOf, headOf, indentAt, lineEndAfter, moved } from './fitting.js';
import { calls, type Match } from './match.js';
import type { Placing } from './placing.js';
import type { Sight } from './sight.js';
import { importedNames, onlyAdds } from './unseen.js';

/** A piece of a reply, and what it does to a file. One that `adds` matches nothing there. */
export type Part = (Match & { how: Placing }) | { how: 'adds'; file: SourceFile; piece: Piece };

const saysMissing =
  /import|undefined:|not defined|cannot find|unresolved|no attribute|not provide an export|is not a (function|constructor)/i;
const listItem = /(?<=[[({,]\s*)['"\w$][^,\])}\n]*?(?=\s*[,\])}])/g;
/** Of a JavaScript function in any form: the parameters with any return type, and the body. */
const parametersAndBody = /^[^(]*(\([^]*?\)(?::[^={]+?)?)\s*(?:=>\s*)?(\{[^]*\});?$/;

/** The file with its share of a reply's parts. Its other definitions are never touched, so none can be lost. */
export async function mergedText(
  file: SourceFile,
  parts: Part[],
  failure: string,
  sight: Sight,
  newFiles: string[],
): Promise<string> {
  const own = parts.filter((part) => part.file === file);
  const replaced = own.flatMap((part) => (part.how === 'replaces' ? part.old : []));
  const isCovered = (old: Definition): boolean =>
    old.kind !== 'class' && replaced.some((outer) => outer !== old && outer.kind !== 'class' && isInside(old, outer));
  const splices: Splice[] = [];
  const changed: Definition[] = [];
  for (const part of own) {
    if (part.how === 'adds' || (part.how === 'replaces' && isCovered(part.old))) continue;
    if (part.how === 'extends') splices.push(...extend(part));
    else if (part.old.kind === 'class') splices.push(...(await replaceHeader(part, sight)));
    else {
      splices.push(await (part.how === 'follows' ? follow(part) : replace(part)));
      changed.push(part.old);
    }
  }

  // What the failure says is missing, and what the reply's other files use, is needed although this file does not use it.
  const elsewhere = parts.filter((part) => part.file !== file && part.how !== 'extends').map(({ piece }) => piece.text);
  const needs = [...failure.split('\n').filter((line) => saysMissing.test(line)), ...elsewhere, ...newFiles].join('\n');
  const [missing, mentioned] = [identifiersOf(needs), identifiersOf(failure)];
  const used = identifiersOf(splices.map(({ text }) => text).join('\n'));
  const isWanted = (piece: Piece): boolean => {
    const { kind, name, parent, isTest } = piece;
    // A new method may be a hook that nothing names. A usage example's variable may share a name with the failure.
    const isHook = parent !== undefined && kind === 'function' && !isTest;
    const isMissing = missing.has(name.replace(/^(module\.)?exports\./, '')) && !calls(piece, replaced);
    const isUsed = namesBoundBy(piece).some((one) => used.has(one));
    return (
      piece.supplies !== undefined || isUsed || isHook || isMissing || (kind !== 'statement' && mentioned.has(name))
    );
  };
  const fresh = own.filter(({ how }) => how === 'adds').map(({ piece }) => piece);
  // A definition of what the file imports is a guess at another file's code.
  const imported = fresh.length > 0 ? await importedNames(file) : new Set<string>();
  const isOwn = ({ symbol, supplies }: Piece): boolean => supplies !== undefined || !imported.has(symbol);
  const additions = additionsOf(fresh.filter(isOwn), isWanted);
  for (const piece of additions) splices.push(await insert(file, changed, piece, additions));

  let text = spliced(file.text, splices);
  for (const piece of fresh.filter(({ kind, parent }) => kind === 'import' && !parent))
    text = await addImport(file.path, text, piece.text, (old) => sight.quotes(old));
  return withoutUnusedImports(file.path, file.text, text, namesAskedOf(file, needs));
}

/** A file may import these just to pass them on. */
function namesAskedOf({ path }: SourceFile, needs: string): Set<string> {
  const { dir, name } = posix.parse(path);
  const module = /^(__init__|index|mod|lib)$/.test(name) ? posix.basename(dir) : name;
  const lines = needs.split('\n').filter((line) => identifiersOf(line).has(module));
  return identifiersOf(lines.join('\n'));
}

async function follow({ file, old, piece }: Match): Promise<Splice> {
  const indent = indentAt(file.text, old.start);
  const gap = old.endRow > old.startRow ? '\n\n' : '\n';
  return insertion(lineEndAfter(file, old), gap + indent + (await moved(file, piece, indent)));
}

function extend({ file, old, before, piece }: Match): Splice[] {
  const sourceModuleOf = (list: string): string | undefined => /\bfrom\s*['"](.*)['"]/.exec(list)?.[1];
  const last = [...before.matchAll(listItem)].at(-1);
  if (!last || sourceModuleOf(before) !== sourceModuleOf(piece.text)) return [];
  const range = { start: old.start + last.index, end: old.start + last.index + last[0].length };
  const fresh = (piece.text.match(listItem) ?? []).filter((item) => !hasNamesOf(before, item));
  return fresh.map((item) => insertion(range.end, nextItem(file.text, range, item)));
}

async function replace(match: Match): Promise<Splice> {
  const { file, old, piece } = match;
  const takesPrefix = hasOwnPrefix(match);
  const from = takesPrefix ? 'start' : 'coreStart';
  const [start, end] = [old[from], old.end];
  const text = await moved(file, { ...piece, start: piece[from] }, indentAt(file.text, start));
  const [oldText, oldHead] = [file.text.slice(start, end), headOf(file.text, old)];
  const areFunctions = file.language?.family === 'javascript' && old.kind === 'function' && piece.kind === 'function';
  if (areFunctions && !takesPrefix && formOf(oldHead) !== formOf(headOf(piece.whole, piece)))
    return { start, end, text: inFormOf(oldText, oldHead, text) };
  const visibility = /^pub(\([^)]*\))? /.exec(oldText)?.[0] ?? '';
  return { start, end, text: text.startsWith('pub') ? text : visibility + text };
}

/** Whether the reply's decorators, attributes and `export` take the place of the old ones. Those that it only leaves out stay. */
function hasOwnPrefix({ file, old, piece }: Match): boolean {
  const prefix = piece.whole.slice(piece.start, piece.coreStart);
  const isScript =
    prefix.startsWith('export') && !/^(import|export)\b/m.test(file.text) && !/\.(mjs|[cm]?tsx?)$/.test(file.path);
  const marksOf = (text: string): string[] => text.match(/(?:^|@|#\[)[\w.]+/g) ?? [];
  const [olds, marks] = [marksOf(file.text.slice(old.start, old.coreStart)), marksOf(prefix)];
  const isKind = (mark: string): boolean => /^@(staticmethod|classmethod|(cached_)?property)$/.test(mark);
  const isKept = (mark: string): boolean => marks.includes(mark) || (isKind(mark) && marks.some(isKind));
  return prefix !== '' && !isScript && olds.every(isKept);
}

/** The new parameters and body under the old binding, since `function fee` in place of `exports.fee =` drops the export. */
function inFormOf(old: string, oldHead: string, text: string): string {
  const [, parameters, body] = parametersAndBody.exec(text) ?? [];
  if (!parameters || !body) return text;
  const binding = oldHead.replace(/\([^]*|[\w$]+\s*=>\s*$/, '');
  return `${binding}${parameters}${/=>\s*$/.test(oldHead) ? ' => ' : ' '}${body}${old.endsWith(';') ? ';' : ''}`;
}

/** A reply often wraps a method in a bare class of the right name, which says nothing about its bases. */
async function replaceHeader(match: Match, sight: Sight): Promise<Splice[]> {
  const { file, old, piece } = match;
  const heads = [headOf(file.text, old), headOf(piece.whole, piece)];
  const [before = '', after = ''] = heads.map((head) => head.split('\n')[0]);
  const isBare =
    identifiersOf(after).size < identifiersOf(before).size || file.language?.family === 'rust' || /[(,]$/.test(before);
  // Nor does such a wrapper say anything by its decorator, so that counts only on a class that comes whole.
  const members = new Set(piece.members.map(({ name }) => name));
  const isWhole = file.definitions.every(({ parent, name }) => parent !== old || members.has(name));
  const isDecorated = isWhole && piece.text.startsWith('@') && hasOwnPrefix(match);
  const [start, end] = [isDecorated ? old.start : old.coreStart, old.coreStart + (isBare ? 0 : before.length)];
  const decorators = { ...piece, end: piece.coreStart + 1 };
  const prefix = isDecorated ? (await moved(file, decorators, indentAt(file.text, start))).slice(0, -1) : '';
  const text = prefix + (isBare ? '' : after);
  return sight.shows(file, old) || onlyAdds(file.text.slice(start, end), text) ? [{ start, end, text }] : [];
}
