import { isExportList, type Definition } from '../../patch/outline.js';
import { insertion, offsetOfRow, type Splice } from '../../patch/splices.js';
import { sourceOf, type SourceFile } from '../codebase.js';
import { identifiersOf, similarity, squeeze, stemsOf } from '../words.js';
import { namesBoundBy, type Piece } from './code-blocks.js';
import { formOf, headOf, indentAt, lineEndAfter, moved } from './fitting.js';

/** Two names of two words that share one are no kin. */
const leastAlike = 0.5;
const docComment = /(?:\/\*\*(?:(?!\*\/)[^])*\*\/|(?:\/\/\/.*\s*)*\/\/\/.*)\s*$/;
const goDocComment = /\/\/ (?!Missing:)\w+ .*(?:\n\/\/.*)*\n$/;
const afterTheCode =
  /^(if __name__ ==|if \(require\.main|(module\.)?exports\b(?!.*(\bfunction\b|=>))|export default [\w$]+;?$)/;

/** The wanted definitions, with those that they use in turn and the methods of their types. The last version of each wins. */
export function additionsOf(pieces: Piece[], isWanted: (piece: Piece) => boolean): Piece[] {
  const named = pieces.filter(({ name }) => name);
  const chosen = new Set(named.filter(isWanted));
  for (const { text, name } of chosen) {
    const names = identifiersOf(text);
    for (const other of named) {
      if (namesBoundBy(other).some((one) => names.has(one)) || other.symbol.startsWith(`${name}.`)) chosen.add(other);
    }
  }
  const isLast = (piece: Piece): boolean => named.findLast((one) => identityOf(one) === identityOf(piece)) === piece;
  return named.filter((piece) => chosen.has(piece) && isLast(piece));
}

/** A name is shared by a type and its `impl` blocks, by overloads, and by a property's getter and setter. */
function identityOf(piece: Piece): string {
  const head = piece.whole.slice(piece.start, piece.bodyStart);
  const hasNamesakes = /^impl\b|^@\w+\.setter|^@overload|^[gs]et /m.test(head) || /\w[\]>]* \w+[,)]/.test(head);
  return piece.symbol + (hasNamesakes ? squeeze(head) : '');
}

/**
 * A member goes after the last of its sort in its class or object. A helper goes before the first definition that
 * changed, and anything else after the file's others. `others` are added with it.
 */
export async function insert(file: SourceFile, changed: Definition[], piece: Piece, others: Piece[]): Promise<Splice> {
  const member = await insertMember(file, changed, piece, others);
  if (member) return member;
  const gap = file.language?.family === 'python' ? '\n\n\n' : '\n\n';
  const text = await documented(file, piece, '', others);
  let first = piece.supplies ? undefined : changed.toSorted((a, b) => a.start - b.start)[0];
  while (first?.parent) first = first.parent;
  const last = first ? undefined : lastBefore(file, piece, others);
  const isListed = last?.kind === 'statement' && piece.kind === 'statement' && !text.includes('\n');
  if (last)
    return insertion(lineEndAfter(file, last), (isListed ? '\n' : piece.kind === 'statement' ? '\n\n' : gap) + text);
  first ??= file.definitions[0];
  if (!first) return insertion(file.text.trimEnd().length, file.text.trim() ? gap + text : `${text}\n`);
  let row = first.startRow;
  while (/^\s*(#(?!!\/)|\/\/|\/?\*)/.test(file.lines[row - 1] ?? '')) row--;
  return insertion(offsetOfRow(file.lines, row), text + gap);
}

async function insertMember(
  file: SourceFile,
  changed: Definition[],
  piece: Piece,
  others: Piece[],
): Promise<Splice | undefined> {
  const family = file.language?.family;
  const head = headOf(piece.whole, piece);
  const ownerName =
    piece.owner ?? piece.supplies?.owner ?? others.find((other) => other.supplies?.owner)?.supplies?.owner;
  const namesakes = file.definitions.filter(
    ({ kind, name }) => name === ownerName && (kind === 'class' || family === 'javascript' || family === 'java'),
  );
  const isTraitImpl = (one: Definition): boolean => /^impl\b.*\bfor\b/s.test(headOf(file.text, one));
  const owner = namesakes.find((one) => !isTraitImpl(one)) ?? changed.find((old) => old.parent)?.parent;
  const takesSelf = /^(pub\S* )?(async )?(def|fn) \w+(<.*>)?\((&(mut )?)?(self|cls)\b/.test(head);
  const isAssigned = family === 'javascript' && /^[\w$]+\.[\w$.]+ =/.test(piece.text);
  const isMember =
    piece.parent || piece.owner || takesSelf || family === 'java' || (piece.supplies?.owner && !isAssigned);
  if (!isMember || family === 'go') return undefined;

  if (!owner) {
    const type = family === 'rust' && file.definitions.findLast(({ name, parent }) => name === ownerName && !parent);
    const text = type && `\n\nimpl ${type.name} {\n    ${await documented(file, piece, '    ', others)}\n}`;
    return type && text ? insertion(lineEndAfter(file, type), text) : undefined;
  }
  const members = file.definitions.filter(({ parent }) => parent === owner);
  const isOfObject = owner.kind === 'statement' && family === 'javascript';
  const outer = indentAt(file.text, owner.start);
  const indent = members[0] ? indentAt(file.text, members[0].start) : outer + (family === 'javascript' ? '  ' : '    ');
  const written = await documented(file, piece, indent, others);
  const code =
    family === 'javascript' && piece.supplies ? written.replace(/^(?:export )?(async )?function /m, '$1') : written;
  if (isOfObject) {
    const isProperty = piece.supplies || ['method', 'property'].includes(formOf(head));
    const last = members.at(-1);
    return last && isProperty ? insertion(last.end, `,\n${indent}${code}`) : undefined;
  }
  if (owner.kind !== 'class') return undefined;

  const isConstant = (text: string): boolean =>
    /^[A-Z]\w*\s*([({]|$)/.test(text) && /\benum\b/.test(headOf(file.text, owner));
  const fields = members.filter(({ kind }) => kind === 'statement');
  const constant =
    piece.kind === 'statement' && isConstant(piece.text) && fields.findLast((one) => isConstant(sourceOf(file, one)));
  if (constant) return insertion(constant.end, `,\n${indent}${code}`);
  const isField = piece.kind === 'statement';
  const namesake = closestTo(piece, members);
  const last = (isField ? fields.findLast(({ name }) => name) : namesake) ?? members.at(-1);
  if (!last)
    return insertion(
      file.text.slice(0, owner.end - 1).trimEnd().length,
      `\n${indent}${code}${owner.endRow > owner.startRow ? '' : `\n${outer}`}`,
    );
  return insertion(lineEndAfter(file, last), `${isField && last.kind === 'statement' ? '' : '\n'}\n${indent}${code}`);
}

/** What a new top-level piece follows: a constant the file's constants, a Go method its type's, and the rest the last function. */
function lastBefore(file: SourceFile, piece: Piece, others: Piece[]): Definition | undefined {
  const isCode = (one: Definition): boolean =>
    !one.parent && !one.isTest && !isExportList(one, sourceOf(file, one)) && !afterTheCode.test(sourceOf(file, one));
  const top = file.definitions.filter(isCode);
  const blocks = top.filter(({ kind }) => kind === 'function' || kind === 'class');
  const used = identifiersOf(piece.text);
  const head = top.filter(({ start }) => start < (blocks[0]?.start ?? Infinity));
  const later = [...top.slice(head.length), ...others.filter((other) => other.kind !== 'statement')];
  const isConstant =
    piece.kind === 'statement' && !/^(pub\S* |export )?(type|struct|enum|interface)\b|^#\[/.test(piece.text);
  if (isConstant && !later.some(({ name }) => used.has(name))) return head.at(-1);
  const [type] = piece.symbol.split('.');
  if (piece.symbol !== piece.name) return top.findLast(({ symbol }) => symbol.split('.')[0] === type) ?? top.at(-1);
  // A decorator or a default value has to be defined further up.
  const inHead = identifiersOf(piece.whole.slice(piece.start, piece.bodyStart));
  const below = top.slice(
    Math.max(
      0,
      top.findLastIndex(({ name }) => inHead.has(name)),
    ),
  );
  const kin = piece.kind === 'function' ? closestTo(piece, below) : undefined;
  return (
    kin ??
    (file.language?.family === 'python' || file.language?.family === 'javascript' ? blocks.at(-1) : undefined) ??
    top.at(-1)
  );
}

/** The last function of the same name or, for what was asked for, of a name that is mostly the same. */
function closestTo({ name, supplies }: Piece, definitions: Definition[]): Definition | undefined {
  const alike = (one: Definition): number => similarity(name, one.name, (text) => [...stemsOf(text)]);
  const kin = definitions.filter(
    (one) => one.kind === 'function' && (one.name === name || (supplies && alike(one) > leastAlike)),
  );
  return kin.sort((a, b) => alike(a) - alike(b)).at(-1);
}

/** What was asked for keeps the documentation that the reply gave it. */
async function documented(file: SourceFile, piece: Piece, indent: string, others: Piece[]): Promise<string> {
  const pattern = file.language?.family === 'go' ? goDocComment : docComment;
  const comment = others.some(({ supplies }) => supplies)
    ? pattern.exec(piece.whole.slice(0, piece.start))?.[0]
    : undefined;
  const lines = comment?.trim().split('\n') ?? [];
  const above = lines.map((line) => `${line.trim().replace(/^\*/, ' *')}\n${indent}`);
  return above.join('') + (await moved(file, piece, indent));
}
