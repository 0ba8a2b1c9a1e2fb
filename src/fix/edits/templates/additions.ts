import { namedChildren, type SyntaxNode } from '../../../patch/syntax.js';
import { calleeOf, isA, operatorOf, type Scope, type Template, type Tweak } from './template.js';

/** Tweaks that add what is missing. */
export const additions: Template[] = [negate, shiftBound, takeMagnitude];

/** A stray `not` or a missing one is common, and a stray minus before a number is not. A bound slips more often than an index. */
const costs = { dropNot: 1.2, addNot: 1.6, shiftBound: 1.8, magnitude: 2.2, dropMinus: 2.5, shiftIndex: 2.6 };
/** An exclusive end that stops one short is the usual slip, so `+ 1` goes first. */
const downwardCost = 0.2;

function negate(node: SyntaxNode, { family }: Scope): Tweak[] {
  const [operand] = /^(not_operator|unary_operator|unary_expression)$/.test(node.type) ? namedChildren(node) : [];
  if (operand && /^(not|!|-)/.test(node.text))
    return [{ node, text: operand.text, cost: isA('number', operand) ? costs.dropMinus : costs.dropNot }];
  const condition = node.childForFieldName('condition');
  const test = condition?.type === 'parenthesized_expression' ? namedChildren(condition)[0] : condition;
  if (!test || (isA('binary', test) && test.type !== 'boolean_operator') || /^(not |!)/.test(test.text)) return [];
  const text = /^(boolean_operator|instanceof_expression)$/.test(test.type) ? `(${test.text})` : test.text;
  return [{ node: test, text: (family === 'python' ? 'not ' : '!') + text, cost: costs.addNot }];
}

/** Off by one: a bound of a range or a slice, an index, or the side of a comparison. */
function shiftBound(node: SyntaxNode): Tweak[] {
  const parent = node.parent;
  if (!parent || !node.isNamed || isA('number', node) || /[+-] ?1$/.test(node.text)) return [];
  const callee = /^argument/.test(parent.type) ? (calleeOf(parent.parent)?.text ?? '') : '';
  const isBound =
    /(^|\.)(range|slice|substring|subList|copyOfRange)$/.test(callee) ||
    (/^(slice|slice_expression|range_expression)$/.test(parent.type) &&
      !parent.childForFieldName('operand')?.equals(node));
  const isIndex =
    callee === 'charAt' ||
    (['subscript', 'index'].some((field) => parent.childForFieldName(field)?.equals(node)) && node.type !== 'slice');
  const isLength =
    /^len\([\w.]+\)$|^[\w.]+\.(length|(len|length|size)\(\))$/.test(node.text) && !/[+-] ?1$/.test(parent.text);
  if (!isBound && !isIndex && !isLength) return [];
  const cost = isBound ? costs.shiftBound : costs.shiftIndex;
  return [
    { node, text: `${node.text} + 1`, cost },
    { node, text: `${node.text} - 1`, cost: cost + downwardCost },
  ];
}

function takeMagnitude(node: SyntaxNode, { family }: Scope): Tweak[] {
  if (operatorOf(node) !== '-' || isA('number', node.child(2))) return [];
  const text = {
    python: `abs(${node.text})`,
    javascript: `Math.abs(${node.text})`,
    java: `Math.abs(${node.text})`,
    go: `math.Abs(${node.text})`,
    rust: `(${node.text}).abs()`,
  }[family];
  return [{ node, text, cost: costs.magnitude }];
}
