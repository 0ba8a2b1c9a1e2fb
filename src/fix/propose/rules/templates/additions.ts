import { namedChildren, type SyntaxNode } from '../../../../patch/syntax.js';
import { binaryTypes, callTypes, numberTypes, type Repair, type Scope, type Template } from './template.js';

/** Repairs that add what is missing. */
export const additions: Template[] = [negate, shiftBound, takeMagnitude];

function negate(node: SyntaxNode, { family }: Scope): Repair[] {
  const operand = /^(not_operator|unary_operator|unary_expression)$/.test(node.type)
    ? namedChildren(node)[0]
    : undefined;
  if (operand && /^(not|!|-)/.test(node.text))
    return [{ node, text: operand.text, cost: numberTypes.test(operand.type) ? 2.5 : 1.2 }];
  const condition = node.childForFieldName('condition');
  const test = condition?.type === 'parenthesized_expression' ? namedChildren(condition)[0] : condition;
  if (!test || (binaryTypes.test(test.type) && test.type !== 'boolean_operator') || /^(not |!)/.test(test.text))
    return [];
  const text = test.type === 'boolean_operator' ? `(${test.text})` : test.text;
  return [{ node: test, text: (family === 'python' ? 'not ' : '!') + text, cost: 1.6 }];
}

/** Off by one: a bound of a range or a slice, an index, or the side of a comparison. */
function shiftBound(node: SyntaxNode): Repair[] {
  const parent = node.parent;
  if (!parent || !node.isNamed || numberTypes.test(node.type) || /[+-] ?1$/.test(node.text)) return [];
  const callee =
    parent.parent && callTypes.test(parent.parent.type)
      ? (parent.parent.childForFieldName('function')?.text ?? '')
      : '';
  const isBound =
    /(^|\.)(range|slice|substring)$/.test(callee) ||
    (/^(slice|slice_expression|range_expression)$/.test(parent.type) &&
      !parent.childForFieldName('operand')?.equals(node));
  const isIndex =
    ['subscript', 'index'].some((field) => parent.childForFieldName(field)?.equals(node)) && node.type !== 'slice';
  const isLength =
    /^len\([\w.]+\)$|^[\w.]+\.(length|len\(\)|size\(\))$/.test(node.text) && !/[+-] ?1$/.test(parent.text);
  if (!isBound && !isIndex && !isLength) return [];
  const cost = isBound ? 1.8 : 2.6;
  return [
    { node, text: `${node.text} + 1`, cost },
    { node, text: `${node.text} - 1`, cost: cost + 0.2 },
  ];
}

function takeMagnitude(node: SyntaxNode, { family }: Scope): Repair[] {
  if (!binaryTypes.test(node.type) || node.child(1)?.text !== '-' || numberTypes.test(node.child(2)?.type ?? ''))
    return [];
  const text = {
    python: `abs(${node.text})`,
    javascript: `Math.abs(${node.text})`,
    java: `Math.abs(${node.text})`,
    go: `math.Abs(${node.text})`,
    rust: `(${node.text}).abs()`,
  }[family];
  return [{ node, text, cost: 2.2 }];
}
