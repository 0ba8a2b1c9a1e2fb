import { namedChildren, present, type SyntaxNode } from '../../../patch/syntax.js';
import { swapName } from './names.js';
import { isA, operatorOf, sidesOf, textWithin, type Scope, type Template, type Tweak } from './template.js';

/** Tweaks that put one thing in the place of another. */
export const swaps: Template[] = [
  swapOperator,
  compareByValue,
  swapOpposite,
  swapSibling,
  shiftNumber,
  swapVariable,
  swapName,
  swapLiteral,
  swapOperands,
  swapStatements,
];

/**
 * A swap with one obvious rival comes first: an operator, an opposite, a number that is off by one. Then those that
 * reorder or choose among many, and last those that only guess. Each `next` is added for every likelier rival.
 */
const costs = {
  operator: { first: 1, ofAssignment: 3, next: 0.5 },
  opposite: { word: 1, flag: 1.5, unheardOf: 3.5 },
  sibling: 2,
  /** Most of Java's `==` are between numbers, where `equals` does not compile. One beside a string is a slip. */
  byValue: { ofString: 0.8, other: 3 },
  number: { less: 1.2, more: 1.4, zero: 2.6, one: 2.8, negative: 3, fewerDigits: 3, moreDigits: 4 },
  variable: { alike: 1.9, other: 2.9, next: 0.25 },
  literal: { quotedName: 1, blank: 2.8, variable: 4.4, next: 0.2 },
  /** The order of a sum matters only for text and lists. */
  order: { operands: 2.4, summands: 3.6, statements: 3.8 },
};
/** The nearest variables that are tried in the place of another, and of a number. Each is a candidate at every use. */
const mostRivals = { ofVariable: 5, ofNumber: 3 };
/** A longer list is data, and a call with more arguments names them. */
const longestSwapped = 3;
const mostSwappedArguments = 6;
const decimalBase = 10;

/** Each operator's rivals, likeliest first. */
const operatorRivals: Record<string, string[]> = {
  '<': ['<=', '>', '>='],
  '<=': ['<', '>=', '>'],
  '>': ['>=', '<', '<='],
  '>=': ['>', '<=', '<'],
  '==': ['!=', '<=', '>='],
  '!=': ['==', '<', '>'],
  '===': ['!==', '<=', '>='],
  '!==': ['===', '<', '>'],
  '+': ['-', '*'],
  '-': ['+'],
  '*': ['/', '+'],
  '/': ['*', '//', '%'],
  '//': ['/', '%'],
  '%': ['/', '//'],
  '**': ['*'],
  '&&': ['||'],
  '||': ['&&', '??'],
  '??': ['||'],
  and: ['or'],
  or: ['and'],
  '&': ['|', '^'],
  '|': ['&', '^'],
  '^': ['&', '|'],
  '<<': ['>>'],
  '>>': ['<<'],
  '+=': ['-=', '=', '*='],
  '-=': ['+=', '='],
  '*=': ['+=', '/='],
  '/=': ['*='],
  '//=': ['%='],
  '%=': ['//='],
  '=': ['+='],
  '++': ['--'],
  '--': ['++'],
  in: ['not in'],
  'not in': ['in'],
  is: ['is not'],
  'is not': ['is'],
  '..': ['..='],
  '..=': ['..'],
};

const onlyIn: Record<string, Scope['family']> = { '//': 'python', '//=': 'python', '??': 'javascript' };

/** Words that are mistaken for each other. A pair matches within a name too, as in `toLowerCase`. */
const opposites = [
  ['min', 'max'],
  ['floor', 'ceil'],
  ['any', 'all'],
  ['some', 'every'],
  ['lower', 'upper'],
  ['starts', 'ends'],
  ['prefix', 'suffix'],
  ['left', 'right'],
  ['first', 'last'],
  ['lstrip', 'rstrip'],
  ['push', 'unshift'],
  ['pop', 'shift'],
  ['append', 'extend'],
  ['keys', 'values'],
  ['true', 'false'],
  ['break', 'continue'],
  ['round', 'floor'],
  ['round', 'ceil'],
  ['sum', 'max'],
  ['int', 'float'],
  ['int', 'round'],
  ['encode', 'decode'],
];

/** Library functions that are mistaken for each other. These match only as whole names. */
const siblings = [
  ['find', 'filter', 'findIndex', 'rfind', 'index'],
  ['slice', 'splice', 'substr', 'substring'],
  ['keys', 'values', 'items', 'entries'],
  ['split', 'rsplit', 'partition', 'rpartition'],
  ['strip', 'lstrip', 'rstrip', 'removeprefix', 'removesuffix'],
  ['trim', 'trimStart', 'trimEnd'],
  ['Trim', 'TrimLeft', 'TrimRight', 'TrimPrefix', 'TrimSuffix'],
  ['match', 'search', 'fullmatch', 'test', 'exec'],
  ['get', 'pop', 'setdefault', 'popleft'],
  ['add', 'append', 'update', 'remove', 'discard'],
  ['replace', 'replaceAll'],
  ['indexOf', 'lastIndexOf', 'includes', 'has', 'startsWith'],
  ['Index', 'LastIndex'],
  ['Contains', 'HasPrefix'],
  ['map', 'forEach', 'flatMap'],
  ['parseInt', 'parseFloat', 'Number'],
  ['list', 'tuple', 'set'],
  ['str', 'repr'],
];

function swapSibling(node: SyntaxNode): Tweak[] {
  const isCalled =
    node.childCount === 0 && [node, node.parent].some((one) => isA('arguments', one?.nextSibling ?? null));
  const group =
    isCalled && !node.nextSibling?.text.startsWith('.')
      ? siblings.find((names) => names.includes(node.text))
      : undefined;
  return (group ?? []).filter((text) => text !== node.text).map((text) => ({ node, text, cost: costs.sibling }));
}

function swapOperator(operation: SyntaxNode, { family }: Scope): Tweak[] {
  const isOperation =
    isA('binary', operation) ||
    /assignment|^(update_expression|inc_statement|dec_statement|range_expression)$/.test(operation.type);
  const operators = isOperation ? present(operation.children).filter((child) => !child.isNamed) : [];
  return operators.flatMap((node) => {
    const rivals = operatorRivals[node.text]?.filter((rival) => (onlyIn[rival] ?? family) === family) ?? [];
    const first = node.text === '=' ? costs.operator.ofAssignment : costs.operator.first;
    return rivals.map((text, index) => ({ node, text, cost: first + costs.operator.next * index }));
  });
}

/** Java's `==` asks whether two objects are the same one. */
function compareByValue(node: SyntaxNode, { family }: Scope): Tweak[] {
  const [left, right] = family === 'java' && /^[=!]=$/.test(operatorOf(node)) ? namedChildren(node) : [];
  const mayBeObject = ({ type }: SyntaxNode): boolean =>
    /^(identifier|string_literal|method_invocation|(field|array)_access)$/.test(type);
  if (!left || !right || ![left, right].every(mayBeObject)) return [];
  const text = `${operatorOf(node) === '!=' ? '!' : ''}${left.text}.equals(${right.text})`;
  const { ofString, other } = costs.byValue;
  return [{ node, text, cost: [left, right].some(({ type }) => type === 'string_literal') ? ofString : other }];
}

function swapOpposite(node: SyntaxNode, scope: Scope): Tweak[] {
  const isFlag = /^(true|false|break|continue)$/i.test(node.text);
  const isMember = /^(attribute|(member|selector|field)_expression|field_access)$/.test(node.parent?.type ?? '');
  const isCalled = isMember || isA('call', node.parent);
  if (node.childCount > 0 || !(isFlag || (isCalled && node.type.endsWith('identifier')))) return [];
  const bothWays = opposites.flatMap((pair) => [pair, pair.toReversed()]);
  return bothWays.flatMap(([from = '', to = '']) => {
    const pattern = new RegExp(`(?<=^|^is|_)${from}(?=$|with|[A-Z_])|${capital(from)}(?![a-z])`);
    const text = node.text.replace(pattern, (found) => (found === from ? to : capital(to)));
    // A library has its opposites. The project's own names have one only if the file shows it.
    const isUnheardOf = !scope.namesUsedLike(node).has(text) && scope.uses.isBound(node.text);
    const { flag, word, unheardOf } = costs.opposite;
    return text === node.text ? [] : [{ node, text, cost: isFlag ? flag : isUnheardOf ? unheardOf : word }];
  });
}

function shiftNumber(node: SyntaxNode): Tweak[] {
  if (!isA('number', node) || !/^\d{1,9}(\.0)?$/.test(node.text)) return [];
  const value = Number(node.text);
  const rivals: [number, number][] = [
    [value - 1, value === 0 ? costs.number.negative : costs.number.less],
    [value + 1, costs.number.more],
    [0, costs.number.zero],
    [1, costs.number.one],
    [value * decimalBase, costs.number.moreDigits],
  ];
  if (value > 0 && value % decimalBase === 0) rivals.push([value / decimalBase, costs.number.fewerDigits]);
  const suffix = node.text.endsWith('.0') ? '.0' : '';
  return rivals
    .filter(([rival]) => rival !== value)
    .map(([rival, cost]) => ({ node, text: `${rival}${suffix}`, cost }));
}

function swapVariable(node: SyntaxNode, scope: Scope): Tweak[] {
  const parent = node.parent;
  if (node.type !== 'identifier' || !parent || /parameter|declarator|pattern/.test(parent.type)) return [];
  if (['function', 'attribute', 'name', 'field'].some((field) => parent.childForFieldName(field)?.equals(node)))
    return [];
  const variables = scope.variablesBefore(node);
  if (!variables.includes(node.text)) return [];
  // Names that look alike, such as `row1` and `row2` or `i` and `j`, are the ones that get mixed up.
  const isAlike = (name: string): boolean => name.replace(/\d+$|^.$/, '') === node.text.replace(/\d+$|^.$/, '');
  const { alike, other, next } = costs.variable;
  return variables
    .filter((name) => name !== node.text)
    .slice(0, mostRivals.ofVariable)
    .map((text, index) => ({ node, text, cost: (isAlike(text) ? alike : other) + next * index }));
}

/** A value that should have been a variable, a name in quotes, or the wrong one of a blank and an empty string. */
function swapLiteral(node: SyntaxNode, scope: Scope): Tweak[] {
  const string = node.isNamed && /string(_literal)?$/.test(node.type) ? node.text : '';
  const [, quote, content] = /^(['"])(\w*| )\1$/.exec(string) ?? [];
  const { blank, quotedName, variable, next } = costs.literal;
  if (content === '' || content === ' ') return [{ node, text: `${quote}${content ? '' : ' '}${quote}`, cost: blank }];
  if (content) return scope.variablesBefore(node).includes(content) ? [{ node, text: content, cost: quotedName }] : [];
  const variables = isA('number', node) ? scope.variablesBefore(node).slice(0, mostRivals.ofNumber) : [];
  return variables.map((text, index) => ({ node, text, cost: variable + next * index }));
}

function swapOperands(node: SyntaxNode): Tweak[] {
  const isOrdered = /^(-|\/\/?|%|\*\*|\+)$/.test(operatorOf(node));
  const isArguments = isA('arguments', node);
  const isList = /^(tuple|expression_list|array|list)$/.test(node.type) && namedChildren(node).length <= longestSwapped;
  const isChoice = isA('choice', node);
  const parts = isChoice ? sidesOf(node) : isOrdered || isArguments || isList ? namedChildren(node) : [];
  const cost = node.child(1)?.text === '+' ? costs.order.summands : costs.order.operands;
  return parts.slice(0, mostSwappedArguments).flatMap((one, index) => {
    const other = parts[index + 1];
    if (!other) return [];
    const swapped = other.text + textWithin(node, one.endIndex, other.startIndex) + one.text;
    return [
      {
        node,
        text: textWithin(node, node.startIndex, one.startIndex) + swapped + textWithin(node, other.endIndex),
        cost,
      },
    ];
  });
}

/** Two neighbours, of which one writes what the other reads. */
function swapStatements(node: SyntaxNode): Tweak[] {
  const isSimple = (one: SyntaxNode | null): one is SyntaxNode =>
    /^(expression|assignment|inc|dec|if)_statement$/.test(one?.type ?? '');
  const next = node.nextNamedSibling;
  const block = node.parent;
  if (!block || !isSimple(node) || !isSimple(next)) return [];
  const writes = (one: SyntaxNode, other: SyntaxNode): boolean =>
    other.text.split(/\W+/).includes(/^(\w+) ?([-+*/%]*=(?!=)|\+\+|--)/.exec(one.text)?.[1] ?? ' ');
  if (!writes(node, next) && !writes(next, node)) return [];
  const between = textWithin(block, node.endIndex, next.startIndex);
  return [{ node, end: next.endIndex, text: next.text + between + node.text, cost: costs.order.statements }];
}

function capital(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}
