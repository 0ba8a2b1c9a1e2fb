import { isComment, namedChildren, present, type SyntaxNode } from '../../../patch/syntax.js';
import { calleeOf, type Family } from '../../../sandbox/doubts/checks.js';
import { escapeRegExp } from '../../../workspace/text.js';
import { escaped, unescaped } from './escapes.js';
import type { Atom } from './printed.js';

/** A string, a number or a word of a test's code. Its offsets are the file's. */
export interface Literal extends Atom {
  node: SyntaxNode;
  /** Of a string: where each unit of its value stands, and then its closing quote. */
  offsets?: number[];
  /** Of a string: how a text is written within it, if it can be. */
  escape?(text: string): string | undefined;
}

const stringTypes = /^(string|template_string|regex|text_block|(\w+_)?(string|char|character|rune)_literal)$/;
const numberTypes = /^(integer|float|number|(\w+_)?(int|integer|float|floating_point)_literal)$/;
const opening = /^([a-z]*)(#*)("""|'''|["'`/])/i;

export function isString(node: SyntaxNode): boolean {
  return node.isNamed && stringTypes.test(node.type);
}

export function literalsIn(nodes: readonly SyntaxNode[], family: Family): Literal[] {
  return nodes.flatMap((node): Literal[] => {
    if (isComment(node)) return [];
    if (isTemplateTable(node)) return literalsIn(substitutionsOf(node), family);
    if (isString(node)) return isCsvRow(node) ? cellsOf(node) : [stringAt(node, family)];
    if (node.isNamed && numberTypes.test(node.type)) return [numberAt(node)];
    if (node.childCount > 0) return literalsIn(present(node.children), family);
    const isWord = /^[\p{L}_$][\p{L}\d_$]*$/u.test(node.text) && node.text !== 'new';
    return isWord ? [{ kind: 'word', value: node.text, start: node.startIndex, end: node.endIndex, node }] : [];
  });
}

/** Without the letter that gives its type, which so stays when the number is replaced. */
function numberAt(node: SyntaxNode): Literal {
  const digits = /^0[xob]/i.test(node.text) ? node.text : node.text.replace(/_?([lfdn]|[iuf](\d+|size))$/i, '');
  const minus = node.previousSibling?.text === '-' && /unary|token_tree/.test(node.parent?.type ?? '') ? '-' : '';
  const value = minus + (/^0[xob]/i.test(digits) ? String(Number(digits)) : digits.replaceAll('_', ''));
  return { kind: 'number', value, start: node.startIndex - minus.length, end: node.startIndex + digits.length, node };
}

function stringAt(node: SyntaxNode, family: Family): Literal {
  const { text, startIndex: start, endIndex: end } = node;
  const [open = '', prefix = '', , quote = '"'] = opening.exec(text) ?? [];
  const inner = text.slice(open.length, text.lastIndexOf(quote));
  const isRaw = /r/i.test(prefix) || (family === 'go' && quote === '`');
  const spansLines = quote.length > 1 || inner.includes('\n');
  const { value, offsets } = unescaped(inner, isRaw);
  const escape = (more: string): string | undefined => {
    if (quote === '/') return escapeRegExp(more).replaceAll('/', '\\/').replaceAll('\n', '\\n');
    if (!isRaw) return escaped(more, quote, family, spansLines);
    return more.includes(quote) || (more.includes('\n') && !spansLines && quote !== '`') ? undefined : more;
  };
  return { kind: 'string', value, start, end, node, offsets: offsets.map((at) => start + open.length + at), escape };
}

/** jest and vitest take a table as a template, whose first line names the columns. */
export function isTemplateTable({ type, parent }: SyntaxNode): boolean {
  return type === 'template_string' && calleeOf(parent).endsWith('.each') && parent?.type === 'call_expression';
}

export function substitutionsOf(template: SyntaxNode): SyntaxNode[] {
  return namedChildren(template).filter(({ type }) => type === 'template_substitution');
}

/** JUnit takes a table as strings with commas. */
function isCsvRow(node: SyntaxNode): boolean {
  let outer = node.parent;
  while (outer && /^(element_value|annotation_argument)/.test(outer.type)) outer = outer.parent;
  return outer?.type === 'annotation' && outer.text.startsWith('@CsvSource');
}

function cellsOf(node: SyntaxNode): Literal[] {
  return [...node.text.matchAll(/(?<=')[^',|"]+(?=')|[^\s,|"'][^,|"\n]*/g)].map(({ 0: cell, index }) => {
    const [value, start] = [cell.trimEnd(), node.startIndex + index];
    const offsets = Array.from({ length: value.length + 1 }, (_, at) => start + at);
    const escape = (more: string): string | undefined => (/[,|"\\\n]/.test(more) ? undefined : more);
    return { kind: 'string', value, start, end: start + value.length, node, offsets, escape };
  });
}
