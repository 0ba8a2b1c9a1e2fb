import type { Language } from '../../patch/languages.js';
import { namedChildren, present, type SyntaxNode } from '../../patch/syntax.js';

/** `text` in place of `node`. A lower `cost` is a likelier repair. */
export interface Repair {
  node: SyntaxNode;
  text: string;
  cost: number;
}

export interface Scope {
  family: Language['family'];
  /** The parameters and local variables declared before a node, nearest first. */
  variablesBefore(node: SyntaxNode): string[];
}

type Template = (node: SyntaxNode, scope: Scope) => Repair[];

/** Each operator's rivals, likeliest first. */
const operatorRivals: Record<string, string> = {
  '<': '<= > >=',
  '<=': '< >= >',
  '>': '>= < <=',
  '>=': '> <= <',
  '==': '!= <= >=',
  '!=': '== < >',
  '===': '!== <= >=',
  '!==': '=== < >',
  '+': '- *',
  '-': '+',
  '*': '/ +',
  '/': '* // %',
  '//': '/ %',
  '%': '/ //',
  '**': '*',
  '&&': '||',
  '||': '&& ??',
  '??': '||',
  and: 'or',
  or: 'and',
  '&': '| ^',
  '|': '& ^',
  '^': '& |',
  '<<': '>>',
  '>>': '<<',
  '+=': '-= = *=',
  '-=': '+= =',
  '*=': '+= /=',
  '/=': '*=',
  '//=': '%=',
  '%=': '//=',
  '=': '+=',
  '++': '--',
  '--': '++',
  in: 'not_in',
  'not in': 'in',
  is: 'is_not',
  'is not': 'is',
  '..': '..=',
  '..=': '..',
};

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
] as const;

const binaryTypes = /^(binary_expression|binary_operator|boolean_operator|comparison_operator)$/;
const callTypes = /^(call|call_expression|method_invocation)$/;
const numberTypes = /^(integer|number|int_literal|integer_literal|decimal_integer_literal)$/;

export const templates: Template[] = [
  swapOperator,
  swapOpposite,
  shiftNumber,
  dropOperand,
  negate,
  shiftBound,
  swapVariable,
  swapOperands,
  unwrapCall,
  takeMagnitude,
  dropStatement,
];

function swapOperator(node: SyntaxNode, { family }: Scope): Repair[] {
  const isOperation =
    binaryTypes.test(node.type) ||
    /assignment|^(update_expression|inc_statement|dec_statement|range_expression)$/.test(node.type);
  return (isOperation ? present(node.children) : [])
    .filter((child) => !child.isNamed)
    .flatMap((operator) => {
      const rivals = (operatorRivals[operator.text]?.split(' ') ?? []).filter((rival) =>
        rival.startsWith('//') ? family === 'python' : rival !== '??' || family === 'javascript',
      );
      return rivals.map((rival, index) => ({
        node: operator,
        text: rival.replace('_', ' '),
        cost: (operator.text === '=' ? 3 : 1) + 0.8 * index,
      }));
    });
}

function swapOpposite(node: SyntaxNode): Repair[] {
  const isFlag = /^(true|false|break|continue)$/i.test(node.text);
  const isCalled =
    /^(attribute|member_expression|selector_expression|field_expression|call|call_expression|method_invocation)$/.test(
      node.parent?.type ?? '',
    );
  if (node.childCount > 0 || !(isFlag || (isCalled && node.type.endsWith('identifier')))) return [];
  return opposites.flatMap(([one, other]) =>
    [
      [one, other],
      [other, one],
    ].flatMap(([from = '', to = '']) => {
      const pattern = new RegExp(`(?<=^|^is|_)${from}(?=$|with|[A-Z_])|${capital(from)}(?![a-z])`);
      const text = node.text.replace(pattern, (found) => (found === from ? to : capital(to)));
      return text === node.text ? [] : [{ node, text, cost: isFlag ? 1.5 : 1 }];
    }),
  );
}

function shiftNumber(node: SyntaxNode): Repair[] {
  if (!numberTypes.test(node.type) || !/^\d{1,9}(\.0)?$/.test(node.text)) return [];
  const value = Number(node.text);
  const rivals: [number, number][] = [
    [value - 1, value === 0 ? 3 : 1.2],
    [value + 1, 1.4],
    [0, 2.6],
    [1, 2.8],
    [value * 10, 4],
  ];
  if (value >= 10 && value % 10 === 0) rivals.push([value / 10, 3]);
  const suffix = node.text.endsWith('.0') ? '.0' : '';
  return rivals
    .filter(([rival]) => rival !== value)
    .map(([rival, cost]) => ({ node, text: `${rival}${suffix}`, cost }));
}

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

function swapVariable(node: SyntaxNode, scope: Scope): Repair[] {
  const parent = node.parent;
  if (node.type !== 'identifier' || !parent || /parameter|declarator|pattern/.test(parent.type)) return [];
  if (['function', 'attribute', 'name'].some((field) => parent.childForFieldName(field)?.equals(node))) return [];
  const variables = scope.variablesBefore(node);
  if (!variables.includes(node.text)) return [];
  // Names that look alike, such as `row1` and `row2` or `i` and `j`, are the ones that get mixed up.
  const isAlike = (name: string): boolean => name.replace(/\d+$|^.$/, '') === node.text.replace(/\d+$|^.$/, '');
  return variables
    .filter((name) => name !== node.text)
    .slice(0, 5)
    .map((text, index) => ({ node, text, cost: (isAlike(text) ? 1.9 : 2.9) + 0.25 * index }));
}

function swapOperands(node: SyntaxNode): Repair[] {
  const isOrdered = binaryTypes.test(node.type) && /^(-|\/\/?|%|\*\*|\+)$/.test(node.child(1)?.text ?? '');
  const isList =
    /^(argument_list|arguments|tuple|expression_list|array|list)$/.test(node.type) && namedChildren(node).length <= 3;
  const isChoice = /^(conditional|ternary)_expression$/.test(node.type);
  const parts = namedChildren(node).filter(
    (part, index) => !isChoice || index !== (node.type === 'ternary_expression' ? 0 : 1),
  );
  const [one, other] = isOrdered || isList || isChoice ? parts : [];
  if (!one || !other) return [];
  const slice = (from: number, to: number): string => node.text.slice(from - node.startIndex, to - node.startIndex);
  const text =
    slice(node.startIndex, one.startIndex) +
    other.text +
    slice(one.endIndex, other.startIndex) +
    one.text +
    slice(other.endIndex, node.endIndex);
  return [{ node, text, cost: node.child(1)?.text === '+' ? 3.6 : 2.4 }];
}

function unwrapCall(node: SyntaxNode): Repair[] {
  if (!callTypes.test(node.type) || node.parent?.type === 'expression_statement') return [];
  const given = namedChildren(node.childForFieldName('arguments'));
  const callee = node.childForFieldName('function');
  const receiver = callee?.childForFieldName('object') ?? callee?.childForFieldName('value');
  const inner = given.length === 1 ? given[0] : given.length === 0 ? receiver : undefined;
  return inner && callee?.text !== 'len' ? [{ node, text: inner.text, cost: 3 }] : [];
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

function dropStatement(node: SyntaxNode): Repair[] {
  const isDroppable =
    /^(expression|assignment|inc|dec|break|continue|if)_statement$/.test(node.type) &&
    namedChildren(node.parent).length > 1;
  return isDroppable && !/^[rub]?['"]/.test(node.text)
    ? [{ node, text: '', cost: node.type === 'if_statement' ? 3.8 : 3.2 }]
    : [];
}

function capital(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}
