import type { Language } from '../../../../patch/languages.js';
import { namedChildren, type SyntaxNode } from '../../../../patch/syntax.js';

/**
 * `text` in place of `node`. A lower `cost` is a likelier tweak: about 1 for the slips that people make most, 2 to 3 for
 * rarer ones, and more for edits that fit nearly anywhere and so pass by chance. Measure a change on the benchmarks.
 */
export interface Tweak {
  node: SyntaxNode;
  /** Where the replaced text ends, if it goes on past the node. */
  end?: number;
  text: string;
  cost: number;
}

export interface Scope {
  family: Language['family'];
  /** The parameters and local variables declared before a node, nearest first. */
  variablesBefore(node: SyntaxNode): string[];
  /** The file's names that are used as this one is, as a member or in a call, and whether the function has each. */
  namesUsedLike(node: SyntaxNode): ReadonlyMap<string, boolean>;
}

export type Template = (node: SyntaxNode, scope: Scope) => Tweak[];

/** What the grammars call each kind of expression. */
const typesOfKind = {
  binary: /^(binary_expression|binary_operator|boolean_operator|comparison_operator)$/,
  call: /^(call|call_expression|method_invocation)$/,
  number: /^(integer|number|int_literal|integer_literal|decimal_integer_literal)$/,
  choice: /^(conditional|ternary)_expression$/,
};

export function isA(kind: keyof typeof typesOfKind, node: SyntaxNode | null): boolean {
  return node !== null && typesOfKind[kind].test(node.type);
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
