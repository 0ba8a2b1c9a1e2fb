import type { Language } from '../../../patch/languages.js';
import { namedChildren, type SyntaxNode } from '../../../patch/syntax.js';
import type { Uses } from '../uses.js';

/**
 * `text` in place of `node`. A lower `cost` is a likelier tweak: about 1 for the slips that people make most, 2 to 3 for
 * rarer ones, and more for edits that fit nearly anywhere and so pass by chance. Measure a change on the benchmarks.
 */
export interface Tweak {
  node: SyntaxNode;
  /** Where the replaced text starts and ends, if it goes on past the node. */
  start?: number;
  end?: number;
  text: string;
  cost: number;
}

export interface Scope {
  family: Language['family'];
  /** The text of the function. */
  source: string;
  /** Its variables, members, elements and short calls, and the file's strings and numbers. */
  values: readonly SyntaxNode[];
  constants: readonly SyntaxNode[];
  /** A semicolon, where the file has them. */
  statementEnd: string;
  /** The line on which a node starts. */
  lineOf(node: SyntaxNode): string;
  uses: Uses;
  /** The parameters and local variables declared before a node, nearest first. */
  variablesBefore(node: Pick<SyntaxNode, 'startIndex'>): string[];
  /** The file's names that are used as this one is, as a member or in a call, and whether the function has each. */
  namesUsedLike(node: SyntaxNode): ReadonlyMap<string, boolean>;
}

export type Template = (node: SyntaxNode, scope: Scope) => Tweak[];

/** What the grammars call each kind of expression. */
const typesOfKind = {
  binary: /^(binary_expression|binary_operator|boolean_operator|comparison_operator)$/,
  call: /^(call|call_expression|method_invocation)$/,
  number: /^(integer|number|int_literal|integer_literal|decimal_integer_literal)$/,
  string: /^(string|(interpreted_)?string_literal|rune_literal|char_literal)$/,
  arguments: /^(argument_list|arguments)$/,
  choice: /^(conditional|ternary)_expression$/,
};

export function isA(kind: keyof typeof typesOfKind, node: SyntaxNode | null): boolean {
  return node !== null && typesOfKind[kind].test(node.type);
}

/** A longer expression is seldom written twice. */
const longestValue = 40;
const valueTypes =
  /^(identifier|attribute|subscript|call|field_access|array_access|method_invocation|(member|selector|field|subscript|index|call|unary)_expression)$/;
const noValueFields = ['function', 'name', 'attribute', 'macro', 'type', 'key'];

/** Whether the node reads a variable, a member or an element, or makes a short call, and is used as it is. */
export function isValue(node: SyntaxNode): boolean {
  const { parent } = node;
  if (!parent || !valueTypes.test(node.type) || node.endIndex - node.startIndex > longestValue) return false;
  if (/parameter|pattern|import|^expression_statement$|^scoped_/.test(parent.type)) return false;
  const isTarget = !isA('binary', parent) && parent.childForFieldName('left')?.equals(node) && node.childCount === 0;
  const isOwner = /^(self|cls)$/.test(node.text);
  return !isTarget && !isOwner && !noValueFields.some((field) => parent.childForFieldName(field)?.equals(node));
}

export function operatorOf(node: SyntaxNode): string {
  return isA('binary', node) ? (node.child(1)?.text ?? '') : '';
}

/** What a call calls. In Java that is the bare name, beside what it is called on. */
export function calleeOf(call: SyntaxNode | null): SyntaxNode | null {
  return call && isA('call', call) ? (call.childForFieldName('function') ?? call.childForFieldName('name')) : null;
}

/** The node's text between two offsets of its file. */
export function textWithin(node: SyntaxNode, start: number, end = node.endIndex): string {
  return node.text.slice(start - node.startIndex, end - node.startIndex);
}

/** The two values of a choice, without its condition, which Python puts between them. */
export function sidesOf(choice: SyntaxNode): SyntaxNode[] {
  return namedChildren(choice).filter((_, index) => index !== (choice.type === 'ternary_expression' ? 0 : 1));
}
