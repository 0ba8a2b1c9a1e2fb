import { isComment, namedChildren, type SyntaxNode } from '../../../../patch/syntax.js';
import { binaryTypes, callTypes, choiceTypes, sidesOf, type Repair, type Template } from './template.js';

/** Repairs that take out what is too much. */
export const cuts: Template[] = [dropOperand, unwrapCall, dropItem, dropSlice, keepBranch, dropStatement];

function dropOperand(node: SyntaxNode): Repair[] {
  const [left, right] = binaryTypes.test(node.type) ? namedChildren(node) : [];
  const operator = node.child(1)?.text ?? '';
  if (!left || !right || /^([<>]=?|[=!]==?|(not )?in|is( not)?)$/.test(operator)) return [];
  const isLogic = /^(and|or|&&|\|\|)$/.test(operator);
  return [
    { node, text: left.text, cost: isLogic || right.text === '1' ? 1.1 : 2.2 },
    { node, text: right.text, cost: isLogic ? 1.6 : 2.8 },
  ];
}

function unwrapCall(node: SyntaxNode): Repair[] {
  if (!callTypes.test(node.type) || node.parent?.type === 'expression_statement') return [];
  const given = namedChildren(node.childForFieldName('arguments'));
  const callee = node.childForFieldName('function');
  const receiver = callee?.childForFieldName('object') ?? callee?.childForFieldName('value');
  const inner = given.length === 1 ? given[0] : given.length === 0 ? receiver : undefined;
  return inner && callee?.text !== 'len' ? [{ node, text: inner.text, cost: 3 }] : [];
}

/** An element of a short list, or a call's last argument. */
function dropItem(node: SyntaxNode): Repair[] {
  const items = namedChildren(node);
  const isArguments = /^(argument_list|arguments)$/.test(node.type);
  if (
    items.length < 2 ||
    items.length > 12 ||
    !(isArguments || /^(list|array|set|tuple|literal_value)$/.test(node.type))
  )
    return [];
  return items.flatMap((item, index) => {
    if (isArguments && index < items.length - 1) return [];
    const [from, to] =
      index > 0 ? [items[index - 1]?.endIndex, item.endIndex] : [item.startIndex, items[1]?.startIndex];
    const text = node.text.slice(0, (from ?? 0) - node.startIndex) + node.text.slice((to ?? 0) - node.startIndex);
    return [{ node, text, cost: item.type === 'keyword_argument' ? 2 : index === items.length - 1 ? 3.4 : 4.2 }];
  });
}

function dropSlice(node: SyntaxNode): Repair[] {
  const isSlice =
    node.type === 'slice_expression' ||
    (node.type === 'subscript' && node.childForFieldName('subscript')?.type === 'slice');
  const [whole] = isSlice ? namedChildren(node) : [];
  return whole ? [{ node, text: whole.text, cost: 2.6 }] : [];
}

/** One side of a choice, or the one statement under an `if` without its condition. */
function keepBranch(node: SyntaxNode): Repair[] {
  if (choiceTypes.test(node.type)) return sidesOf(node).map(({ text }) => ({ node, text, cost: 3.4 }));
  const body =
    node.type === 'if_statement' && !node.childForFieldName('alternative')
      ? node.childForFieldName('consequence')
      : null;
  const text = body?.text.replace(/^\{|\}$/g, '').trim();
  return text && !text.includes('\n') ? [{ node, text, cost: 3.6 }] : [];
}

function hasNeighbour(node: SyntaxNode): boolean {
  return (['previousNamedSibling', 'nextNamedSibling'] as const).some((side) => {
    let other = node[side];
    while (other && isComment(other)) other = other[side];
    return other !== null;
  });
}

function dropStatement(node: SyntaxNode): Repair[] {
  const isDroppable =
    /^(expression|assignment|inc|dec|break|continue|if)_statement$/.test(node.type) && hasNeighbour(node);
  return isDroppable && !/^[rub]?['"]/.test(node.text)
    ? [{ node, text: '', cost: node.type === 'if_statement' ? 3.8 : 3.2 }]
    : [];
}
