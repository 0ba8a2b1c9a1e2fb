import type { Language } from '../../../../patch/languages.js';
import { namedChildren, type SyntaxNode } from '../../../../patch/syntax.js';

/**
 * `text` in place of `node`. A lower `cost` is a likelier repair: about 1 for the slips that people make most, 2 to 3 for
 * rarer ones, and more for edits that fit nearly anywhere and so pass by chance. Measure a change on the benchmarks.
 */
export interface Repair {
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
}

export type Template = (node: SyntaxNode, scope: Scope) => Repair[];

export const binaryTypes = /^(binary_expression|binary_operator|boolean_operator|comparison_operator)$/;
export const callTypes = /^(call|call_expression|method_invocation)$/;
export const numberTypes = /^(integer|number|int_literal|integer_literal|decimal_integer_literal)$/;
export const choiceTypes = /^(conditional|ternary)_expression$/;

export function operatorOf(node: SyntaxNode): string {
  return binaryTypes.test(node.type) ? (node.child(1)?.text ?? '') : '';
}

/** The node's text between two offsets of its file. */
export function textWithin(node: SyntaxNode, start: number, end = node.endIndex): string {
  return node.text.slice(start - node.startIndex, end - node.startIndex);
}

/** The two values of a choice, without its condition, which Python puts between them. */
export function sidesOf(choice: SyntaxNode): SyntaxNode[] {
  return namedChildren(choice).filter((_, index) => index !== (choice.type === 'ternary_expression' ? 0 : 1));
}
