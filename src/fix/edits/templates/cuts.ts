import { namedChildren, type SyntaxNode } from '../../../patch/syntax.js';
import { isA, operatorOf, sidesOf, textWithin, type Template, type Tweak } from './template.js';

/** Tweaks that take out what is too much. */
export const cuts: Template[] = [dropOperand, unwrapCall, dropItem, dropSlice, keepBranch, dropStatement];

/**
 * The more a cut takes out, the more it costs: a test is easily passed by doing less. What comes last was most likely
 * added last, so it goes first. A needless condition or `+ 1` is the commonest excess.
 */
const costs = {
  logic: { dropRight: 1.1, dropLeft: 1.6 },
  arithmetic: { dropRight: 2.2, dropLeft: 2.8 },
  dropOne: 1.1,
  keywordArgument: 2,
  slice: 2.6,
  call: 3,
  statement: 3.2,
  lastItem: 3.4,
  side: 3.4,
  condition: 3.6,
  wholeIf: 3.8,
  innerItem: 4.2,
};
/** A longer list is data, and would give a candidate for each entry. */
const longestList = 12;

function dropOperand(node: SyntaxNode): Tweak[] {
  const [left, right] = isA('binary', node) ? namedChildren(node) : [];
  if (!left || !right || /^([<>]=?|[=!]==?|(not )?in|is( not)?)$/.test(operatorOf(node))) return [];
  const { dropRight, dropLeft } = /^(and|or|&&|\|\|)$/.test(operatorOf(node)) ? costs.logic : costs.arithmetic;
  return [
    { node, text: left.text, cost: right.text === '1' ? costs.dropOne : dropRight },
    { node, text: right.text, cost: dropLeft },
  ];
}

function unwrapCall(node: SyntaxNode): Tweak[] {
  if (!isA('call', node) || node.parent?.type === 'expression_statement') return [];
  const given = namedChildren(node.childForFieldName('arguments'));
  const callee = node.childForFieldName('function') ?? node;
  const receiver = callee.childForFieldName('object') ?? callee.childForFieldName('value');
  const inner = given[0] ?? receiver;
  return inner && given.length <= 1 && callee.text !== 'len' ? [{ node, text: inner.text, cost: costs.call }] : [];
}

/** An element of a short list, or a call's last argument. */
function dropItem(node: SyntaxNode): Tweak[] {
  const items = namedChildren(node);
  const isArguments = isA('arguments', node);
  const isList = /^(list|array|set|tuple|literal_value|array_initializer)$/.test(node.type);
  if (!(isArguments || isList) || items.length < 2 || items.length > longestList) return [];
  return items.flatMap((item, index) => {
    const isLast = index === items.length - 1;
    if (isArguments && !isLast) return [];
    // An item goes with the comma before it, and the first with the one after it.
    const from = items[index - 1]?.endIndex ?? item.startIndex;
    const to = index === 0 ? items[1]?.startIndex : item.endIndex;
    const text = textWithin(node, node.startIndex, from) + textWithin(node, to ?? item.endIndex);
    const byPosition = isLast ? costs.lastItem : costs.innerItem;
    return [{ node, text, cost: item.type === 'keyword_argument' ? costs.keywordArgument : byPosition }];
  });
}

function dropSlice(node: SyntaxNode): Tweak[] {
  const isSlice =
    node.type === 'slice_expression' ||
    (node.type === 'subscript' && node.childForFieldName('subscript')?.type === 'slice');
  const [whole] = isSlice ? namedChildren(node) : [];
  return whole ? [{ node, text: whole.text, cost: costs.slice }] : [];
}

/** One side of a choice, or the one statement under an `if` without its condition. */
function keepBranch(node: SyntaxNode): Tweak[] {
  if (isA('choice', node)) return sidesOf(node).map(({ text }) => ({ node, text, cost: costs.side }));
  if (node.type !== 'if_statement' || node.childForFieldName('alternative')) return [];
  const body = node.childForFieldName('consequence');
  const text = body?.text.replace(/^\{|\}$/g, '').trim();
  return text && !text.includes('\n') ? [{ node, text, cost: costs.condition }] : [];
}

function dropStatement(node: SyntaxNode): Tweak[] {
  const isDroppable =
    /^(expression|assignment|inc|dec|break|continue|if)_statement$/.test(node.type) &&
    namedChildren(node.parent).length > 1;
  return isDroppable && !/^[rub]?['"]/.test(node.text)
    ? [{ node, text: '', cost: node.type === 'if_statement' ? costs.wholeIf : costs.statement }]
    : [];
}
