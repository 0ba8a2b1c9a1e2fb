import { nextItem } from '../../patch/bindings.js';
import { codeLines, indentOf } from '../../patch/code-lines.js';
import { addImport } from '../../patch/imports.js';
import { indentUnit, reindent } from '../../patch/indentation.js';
import { isInside, type Definition } from '../../patch/outline.js';
import { insertion, offsetOfRow, type Splice, spliced } from '../../patch/splices.js';
import { sourceOf, type SourceFile } from '../codebase.js';
import { identifiersOf } from '../words.js';
import type { ParsedCode } from './code-blocks.js';
import { ownerOf, textOf, type Match, type Piece } from './match.js';
import { onlyAdds, type Sight } from './sight.js';

/** What a reply holds for one file. The file's other definitions are never touched, so none can be lost. */
export interface Merge {
  file: SourceFile;
  replacements: Map<Definition, Piece>;
  /** Statements that go after one that is like them. */
  siblings: Match[];
  /** Lists of exports that gain the reply's new items. */
  extensions: Map<Definition, Match>;
  /** Definitions that the file lacks. Only those that the new code uses are added. */
  additions: Piece[];
  imports: string[];
}

/** Names for which a definition is added although the file's new code does not use it. */
export interface Wanted {
  /** In the failure. That is enough for a function or a class, but a usage example's variable may share such a name. */
  mentioned: ReadonlySet<string>;
  /** Said to be missing, or used by the reply's other files. */
  missing: ReadonlySet<string>;
}

const listItem = /(?<=[[({,]\s*)['"\w$][^,\])}\n]*?(?=\s*[,\])}])/g;
/** Of a JavaScript function in any form: the parameters with any return type, and the body. */
const parametersAndBody = /^[^(]*(\([^]*?\)(?::[^={]+?)?)\s*(?:=>\s*)?(\{[^]*\});?$/;

export function emptyMerge(file: SourceFile): Merge {
  return { file, replacements: new Map(), siblings: [], extensions: new Map(), additions: [], imports: [] };
}

export async function mergedText(
  { file, replacements, siblings, extensions, additions, imports }: Merge,
  { mentioned, missing }: Wanted,
  sight: Sight,
): Promise<string> {
  const isCovered = (old: Definition): boolean =>
    old.kind !== 'class' &&
    [...replacements.keys()].some((outer) => outer !== old && outer.kind !== 'class' && isInside(old, outer));
  const outermost = [...replacements].filter(([old]) => !isCovered(old));
  const olds = outermost.map(([old]) => old);
  const splices: Splice[] = [];
  for (const [old, piece] of outermost) {
    const isClass = old.kind === 'class';
    const splice = isClass ? await replaceHeader(file, old, piece) : await replace(file, old, piece);
    const keepsUnseen =
      !isClass || sight.shows(file, old) || onlyAdds(file.text.slice(splice.start, splice.end), splice.text);
    if (keepsUnseen) splices.push(splice);
  }
  for (const sibling of siblings) splices.push(await follow(sibling));
  splices.push(...[...extensions.values()].flatMap(extend));
  const used = new Set(splices.flatMap((splice) => [...identifiersOf(splice.text)]));
  const changed = [...olds.filter((old) => old.kind !== 'class'), ...siblings.map(({ old }) => old)];
  for (const piece of additions) {
    const { kind, name } = piece.item;
    const isExample = kind === 'statement' && olds.some((old) => old.name && textOf(piece).includes(`${old.name}(`));
    if (isExample) continue;
    const offered = name.replace(/^(module\.)?exports\./, '');
    if (missing.has(offered) || (kind !== 'statement' && mentioned.has(name))) used.add(name);
  }
  for (const piece of usedAdditions(additions, used)) splices.push(await insert(file, changed, piece));
  let text = spliced(file.text, splices);
  for (const statement of imports) text = await addImport(file.path, text, statement, (old) => sight.quotes(old));
  return text;
}

async function follow({ file, old, piece }: Match): Promise<Splice> {
  const indent = indentAt(file.text, old.start);
  const text = await moved(file, piece.code, piece.item.start, piece.item.end, indent);
  const gap = old.endRow > old.startRow ? '\n\n' : '\n';
  return insertion(lineEndAfter(file, old), gap + indent + text);
}

function extend({ file, old, piece }: Match): Splice[] {
  const sourceModuleOf = (list: string): string | undefined => /\bfrom\s*['"](.*)['"]/.exec(list)?.[1];
  const [before, after] = [sourceOf(file, old), textOf(piece)];
  const [known, last] = [identifiersOf(before), [...before.matchAll(listItem)].at(-1)];
  if (!last || sourceModuleOf(before) !== sourceModuleOf(after)) return [];
  const range = { start: old.start + last.index, end: old.start + last.index + last[0].length };
  const fresh = [...after.matchAll(listItem)].filter(
    ([item]) => ![...identifiersOf(item)].every((name) => known.has(name)),
  );
  return [insertion(range.end, fresh.map(([item]) => nextItem(file.text, range, item)).join(''))];
}

async function replace(file: SourceFile, old: Definition, piece: Piece): Promise<Splice> {
  const { code, item } = piece;
  const takesPrefix = hasOwnPrefix(file, old, piece);
  const [start, from] = takesPrefix ? [old.start, item.start] : [old.coreStart, item.coreStart];
  const text = await moved(file, code, from, item.end, indentAt(file.text, start));
  if (file.language?.family === 'javascript' && old.kind === 'function' && item.kind === 'function' && !takesPrefix) {
    const oldHead = headOf(file, old);
    if (formOf(oldHead) !== formOf(headOf(code, item)))
      return { start, end: old.end, text: inFormOf(file.text.slice(start, old.end), oldHead, text) };
  }
  const visibility = /^pub(\([^)]*\))? /.exec(file.text.slice(start, old.end))?.[0] ?? '';
  return { start, end: old.end, text: text.startsWith('pub') ? text : visibility + text };
}

/** Whether the reply's decorators, attributes and `export` take the place of the old ones. Those that it only leaves out stay. */
function hasOwnPrefix(file: SourceFile, old: Definition, { code, item }: Piece): boolean {
  const [oldPrefix, prefix] = [file.text.slice(old.start, old.coreStart), code.text.slice(item.start, item.coreStart)];
  const isScript =
    prefix.startsWith('export') && !/^(import|export)\b/m.test(file.text) && !/\.(mjs|[cm]?tsx?)$/.test(file.path);
  const marksOf = (text: string): string[] => text.match(/(?:^|@|#\[)[\w.]+/g) ?? [];
  const [olds, marks] = [marksOf(oldPrefix), marksOf(prefix)];
  const isKind = (mark: string): boolean => /^@(staticmethod|classmethod|(cached_)?property)$/.test(mark);
  const isKept = (mark: string): boolean => marks.includes(mark) || (isKind(mark) && marks.some(isKind));
  return prefix !== '' && !isScript && olds.every(isKept);
}

function formOf(head: string): 'declaration' | 'assignment' | 'property' | 'method' {
  if (/^(async )?function\b|^(const|let|var)\b/.test(head)) return 'declaration';
  if (/^[^(=]*=/.test(head)) return 'assignment';
  return /^[^(=]*:/.test(head) ? 'property' : 'method';
}

/** The new parameters and body under the old binding, since `function fee` in place of `exports.fee =` drops the export. */
function inFormOf(old: string, oldHead: string, text: string): string {
  const [, parameters, body] = parametersAndBody.exec(text) ?? [];
  if (!parameters || !body) return text;
  const binding = oldHead.replace(/\([^]*|[\w$]+\s*=>\s*$/, '');
  return `${binding}${parameters}${/=>\s*$/.test(oldHead) ? ' => ' : ' '}${body}${old.endsWith(';') ? ';' : ''}`;
}

/** A reply often wraps a method in a bare class of the right name, which says nothing about its bases. */
async function replaceHeader(file: SourceFile, old: Definition, piece: Piece): Promise<Splice> {
  const { code, item } = piece;
  const [before = '', after = ''] = [headOf(file, old), headOf(code, item)].map((head) => head.split('\n')[0]);
  const isBare =
    identifiersOf(after).size < identifiersOf(before).size || file.language?.family === 'rust' || /[(,]$/.test(before);
  // Nor does such a wrapper say anything by its decorator, so that counts only on a class that comes whole.
  const isWhole = file.definitions.every(
    ({ parent, name }) => parent !== old || code.all.some((member) => member.parent === item && member.name === name),
  );
  const isDecorated = isWhole && code.text[item.start] === '@' && hasOwnPrefix(file, old, piece);
  const indent = indentAt(file.text, old.start);
  const prefix = isDecorated ? (await moved(file, code, item.start, item.coreStart + 1, indent)).slice(0, -1) : '';
  return {
    start: isDecorated ? old.start : old.coreStart,
    end: old.coreStart + (isBare ? 0 : before.length),
    text: prefix + (isBare ? '' : after),
  };
}

/** With those that they use in turn. A new method may be a hook that nothing names. The last version of each wins. */
function usedAdditions(additions: Piece[], used: ReadonlySet<string>): Piece[] {
  const isHook = ({ parent, kind, isTest }: Definition): boolean =>
    parent !== undefined && kind === 'function' && !isTest;
  const chosen = new Set(additions.filter(({ item }) => used.has(item.name) || isHook(item)));
  for (const piece of chosen) {
    const names = identifiersOf(textOf(piece));
    for (const other of additions) if (names.has(other.item.name)) chosen.add(other);
  }
  const isLast = (piece: Piece): boolean =>
    additions.findLast(({ item }) => item.symbol === piece.item.symbol) === piece;
  return additions.filter((piece) => chosen.has(piece) && isLast(piece));
}

/** A method goes after the last of its class or object, anything else before the first definition that changed, or at the end. */
async function insert(file: SourceFile, changed: Definition[], piece: Piece): Promise<Splice> {
  const { code, item } = piece;
  const isMethod =
    item.parent !== undefined ||
    /^(async )?(def|fn) \w+\((&(mut )?)?(self|cls)\b/.test(code.text.slice(item.coreStart));
  const owner =
    file.definitions.find(({ kind, name }) => kind === 'class' && name === ownerOf(piece)) ??
    changed.find((old) => old.parent)?.parent;
  const isOfObject =
    item.parent !== undefined &&
    owner?.kind === 'statement' &&
    file.language?.family === 'javascript' &&
    ['method', 'property'].includes(formOf(headOf(code, item)));
  const lastMember =
    isOfObject || (isMethod && owner?.kind === 'class')
      ? file.definitions.findLast((member) => member.parent === owner)
      : undefined;
  if (lastMember) {
    const indent = indentAt(file.text, lastMember.start);
    const end = isOfObject ? lastMember.end : lineEndAfter(file, lastMember);
    const text = await moved(file, code, item.start, item.end, indent);
    return insertion(end, `${isOfObject ? ',' : '\n'}\n${indent}${text}`);
  }
  let first = changed.toSorted((a, b) => a.start - b.start)[0];
  while (first?.parent) first = first.parent;
  const gap = file.language?.family === 'python' ? '\n\n\n' : '\n\n';
  const text = await moved(file, code, item.start, item.end, '');
  if (!first) return insertion(file.text.trimEnd().length, gap + text);
  let row = first.startRow;
  while (/^\s*(#(?!!\/)|\/\/|\/?\*)/.test(file.lines[row - 1] ?? '')) row--;
  return insertion(offsetOfRow(file.lines, row), text + gap);
}

async function moved(file: SourceFile, code: ParsedCode, start: number, end: number, indent: string): Promise<string> {
  const text = code.text.slice(start, end);
  const firstRow = code.text.slice(0, start).split('\n').length - 1;
  const lines = await codeLines(file.path, code.text, firstRow, firstRow + text.split('\n').length - 1);
  const verbatim = new Set(
    lines.filter((line) => line.continues && line.commentColumn === undefined).map((line) => line.row - firstRow),
  );
  return reindent(text, indentAt(code.text, start), indent, indentUnit(file.lines), verbatim);
}

function headOf({ text }: { text: string }, { coreStart, bodyStart }: Definition): string {
  return text.slice(coreStart, bodyStart);
}

function lineEndAfter({ text }: SourceFile, { end }: Definition): number {
  return `${text}\n`.indexOf('\n', end);
}

function indentAt(text: string, offset: number): string {
  return indentOf(text.slice(offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1));
}
