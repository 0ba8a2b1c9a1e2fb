import { posix } from 'node:path';
import { indentUnit, reindent } from '../../patch/indentation.js';
import { codeLines } from '../../patch/code-lines.js';
import { languageOf } from '../../patch/languages.js';
import { spliced } from '../../patch/splices.js';
import { packageIn } from '../../runners/java/classes.js';
import type { SourceFile } from '../codebase.js';
import { siblingsOf } from '../missing/siblings.js';
import type { Context } from '../search/context.js';
import { identifiersOf } from '../words.js';
import { parseCode, type CodeBlock, type Piece } from './code-blocks.js';
import { calls } from './match.js';
import { namedFile } from './named-file.js';
import type { Sight } from './sight.js';

export interface NewFiles {
  /** By path. */
  texts: Map<string, string>;
  /** What is for files that exist. */
  rest: CodeBlock[];
}

const notCode = /^(sh|bash|shell|console|output|log|diff|patch)$/i;
const tryout = /^(if __name__ ==|if \(require\.main|print\b|console\.|assert\b|func (main|Test\w*)\(|fn main\()/;
const leadingComment = /^(\/\*[^]*?\*\/|(?:(?:\/\/|#)(?![!/[]).*\n)*(?:\/\/|#)(?![!/[]).*)\n/;
const packageClause = /^package [\w.]+;?[ \t]*\n*/m;

/** Takes the blocks that are whole new files out of a reply, and makes each a file like those around it. */
export async function readNewFiles(blocks: CodeBlock[], context: Context, sight: Sight): Promise<NewFiles> {
  const codes = new Map<string, string>();
  const rest: CodeBlock[] = [];
  for (const block of blocks) {
    const { path: named, code } = await namedFile(block, context, sight);
    const path = notCode.test(block.info) ? undefined : await newPathOf(named, code, context, sight);
    if (!path) {
      rest.push(block);
      continue;
    }
    const { pieces } = await parseCode(code, languageOf(path));
    const isForOther = (piece: Piece): boolean => sight.wants(piece)?.isNewFile === false;
    for (const piece of pieces.filter(isForOther)) rest.push({ label: '', info: block.info, code: piece.text });
    const own = withoutPieces(
      code,
      pieces.filter((piece) => isForOther(piece) || isAside(piece, pieces, path, sight)),
    );
    const earlier = codes.get(path);
    const { pieces: known } = await parseCode(earlier ?? '', languageOf(path));
    const isAddition =
      earlier && !pieces.some(({ name, symbol }) => name && known.some((one) => one.symbol === symbol));
    if (own.trim()) codes.set(path, isAddition ? `${earlier}\n\n${own.replace(packageClause, '')}` : own);
  }
  const texts = new Map<string, string>();
  for (const [path, code] of codes) texts.set(path, await asFile(path, code, context));
  return { texts, rest };
}

/** A model that is asked for one thing often names no file, or the one that it was shown for its style. */
async function newPathOf(
  named: string | undefined,
  code: string,
  { codebase, protection }: Context,
  sight: Sight,
): Promise<string | undefined> {
  if (named && !codebase.files.includes(named))
    return protection.reasonFor(named) || protection.isTest(named) ? undefined : named;
  const asked = sight.missing.filter(({ isNewFile }) => isNewFile);
  const { pieces } = await parseCode(code, asked[0]?.file.language);
  const wanted = pieces.map((piece) => sight.wants(piece)).find((one) => one?.isNewFile);
  if (wanted) return named && wanted.mayMove && !protection.isTest(named) ? undefined : wanted.file.path;
  const [only] = asked;
  return !named && sight.missing.length === 1 && (!only?.name || only.isDefault) ? only?.file.path : undefined;
}

/** A test, a trial of the code, or the test's own import of this file. */
function isAside(piece: Piece, pieces: Piece[], path: string, sight: Sight): boolean {
  const { kind, name, text, isTest } = piece;
  if (sight.wants(piece)) return false;
  if (isTest || (tryout.test(text) && !/(^|\/)(__)?main(__)?\.\w+$/.test(path))) return true;
  if (kind === 'import') {
    const isDefinedHere = pieces.some((other) => sight.wants(other) && identifiersOf(text).has(other.name));
    return isDefinedHere && identifiersOf(text).has(posix.parse(path).name);
  }
  // A variable that only a trial reads is a part of that trial.
  const readers = pieces.filter((other) => other !== piece && identifiersOf(other.text).has(name));
  return calls(piece, pieces) && readers.length > 0 && readers.every((other) => tryout.test(other.text));
}

function withoutPieces(code: string, pieces: Piece[]): string {
  const own = pieces.filter(({ whole }) => whole === code);
  const cuts = own.map(({ start, end }) => {
    const above = /((^|\n)[ \t]*(#|\/\/).*)*\s*$/.exec(code.slice(0, start))?.index ?? start;
    return { start: Math.max(above, ...own.map((other) => (other.end <= start ? other.end : 0))), end, text: '' };
  });
  return spliced(code, cuts)
    .replace(/^\s*(#|\/\/) A new file\b.*/, '')
    .replace(/^\s*\n/, '')
    .trimEnd();
}

async function asFile(path: string, code: string, context: Context): Promise<string> {
  const language = languageOf(path);
  if (!language) return `${code}\n`;
  const siblings = await siblingsOf(path, context.codebase, context.protection.isTest);
  const licence = sharedStart(siblings, leadingComment);
  const clause = await packageClauseOf(path, code, siblings, context);
  const [, ownLicence] = licence ? (/^\s*(\/\*[^]*?\*\/|((\/\/|#).*\n)+)/.exec(code) ?? []) : [];
  const bare = ownLicence && /copyright|licen[sc]e/i.test(ownLicence) ? code.replace(ownLicence, '').trimStart() : code;
  const hasClause = packageClause.test(bare);
  const body = await indentedLike(
    path,
    clause && hasClause ? bare.replace(packageClause, `${clause}\n\n`) : bare,
    siblings,
  );
  const strict = !code.includes('use strict') && sharedStart(siblings, /^(['"]use strict['"];?)\n/);
  const head = [strict, !hasClause && clause].filter(Boolean).map((part) => `${part}\n\n`);
  const gap = siblings[0]?.text.slice(licence?.length).startsWith('\n\n') ? '\n\n' : '\n';
  return `${licence ? licence + gap : ''}${head.join('')}${body}\n`;
}

/** What the nearest files all start with. One file alone shows no habit, except by a licence. */
function sharedStart(siblings: SourceFile[], pattern: RegExp): string | undefined {
  const starts = siblings.map(({ text }) => pattern.exec(text)?.[1]);
  const [first] = starts;
  const isShared = starts.filter((start) => start === first).length > 1;
  return isShared || (siblings.length === 1 && /copyright|licen[sc]e|use strict/i.test(first ?? ''))
    ? first
    : undefined;
}

/** The folder decides it, whatever the reply says. */
async function packageClauseOf(
  path: string,
  code: string,
  siblings: SourceFile[],
  { codebase }: Context,
): Promise<string | undefined> {
  const folder = posix.dirname(path);
  if (path.endsWith('.go')) {
    const beside = codebase.files.filter((file) => posix.dirname(file) === folder && file.endsWith('.go'));
    const texts = await Promise.all(beside.slice(0, 1).map((file) => codebase.text(file)));
    const name = /^package (\w+?)(_test)?\b/m.exec(texts[0] ?? '')?.[1] ?? posix.basename(folder).replace(/\W/g, '');
    return `package ${name || packageIn(code)}`;
  }
  if (!path.endsWith('.java')) return undefined;
  const roots = siblings.map((file) =>
    posix.join(
      file.path,
      '..',
      ...packageIn(file.text)
        .split('.')
        .filter(Boolean)
        .map(() => '..'),
    ),
  );
  const root =
    /^(.*\/)?src\/main\/java(?=\/)/.exec(path)?.[0] ?? roots.find((one) => one === '.' || path.startsWith(`${one}/`));
  const name = root === undefined ? packageIn(code) : posix.relative(root, folder).replaceAll('/', '.');
  return name ? `package ${name};` : undefined;
}

async function indentedLike(path: string, code: string, siblings: SourceFile[]): Promise<string> {
  const unit = path.endsWith('.go') ? '\t' : indentUnit(siblings.flatMap(({ lines }) => lines));
  if (!unit || unit === indentUnit(code.split('\n'))) return code;
  const lines = await codeLines(path, code, 0, Infinity);
  const inStrings = lines.flatMap((line, row) => (line.continues && line.commentColumn === undefined ? row : []));
  return reindent(code, '', '', unit, new Set(inStrings));
}
