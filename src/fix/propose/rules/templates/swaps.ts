import { namedChildren, present, type SyntaxNode } from '../../../../patch/syntax.js';
import { binaryTypes, choiceTypes, numberTypes, sidesOf, type Repair, type Scope, type Template } from './template.js';

/** Repairs that put one thing in the place of another. */
export const swaps: Template[] = [
  swapOperator,
  swapOpposite,
  shiftNumber,
  swapVariable,
  swapLiteral,
  swapOperands,
  swapStatements,
];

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
  ['sum', 'max'],
  ['int', 'float'],
  ['int', 'round'],
] as const;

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

/** A value that should have been a variable, a name in quotes, or the wrong one of a blank and an empty string. */
function swapLiteral(node: SyntaxNode, scope: Scope): Repair[] {
  const [, quote, content] =
    (node.isNamed && /string(_literal)?$/.test(node.type) && /^(['"])(\w*| )\1$/.exec(node.text)) || [];
  if (content === '' || content === ' ') return [{ node, text: `${quote}${content ? '' : ' '}${quote}`, cost: 2.8 }];
  if (content) return scope.variablesBefore(node).includes(content) ? [{ node, text: content, cost: 1 }] : [];
  const variables = numberTypes.test(node.type) ? scope.variablesBefore(node).slice(0, 3) : [];
  return variables.map((text, index) => ({ node, text, cost: 4.4 + 0.2 * index }));
}

function swapOperands(node: SyntaxNode): Repair[] {
  const isOrdered = binaryTypes.test(node.type) && /^(-|\/\/?|%|\*\*|\+)$/.test(node.child(1)?.text ?? '');
  const isList =
    /^(argument_list|arguments|tuple|expression_list|array|list)$/.test(node.type) && namedChildren(node).length <= 3;
  const isChoice = choiceTypes.test(node.type);
  const parts = isChoice ? sidesOf(node) : namedChildren(node);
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

/** Two neighbours, of which one writes what the other reads. */
function swapStatements(node: SyntaxNode): Repair[] {
  const isSimple = (one: SyntaxNode | null): one is SyntaxNode =>
    /^(expression|assignment|inc|dec|if)_statement$/.test(one?.type ?? '');
  const next = node.nextNamedSibling;
  const block = node.parent;
  if (!block || !isSimple(node) || !isSimple(next)) return [];
  const writes = (one: SyntaxNode, other: SyntaxNode): boolean =>
    other.text.split(/\W+/).includes(/^(\w+) ?([-+*/%]*=(?!=)|\+\+|--)/.exec(one.text)?.[1] ?? ' ');
  if (!writes(node, next) && !writes(next, node)) return [];
  const between = block.text.slice(node.endIndex - block.startIndex, next.startIndex - block.startIndex);
  return [{ node, end: next.endIndex, text: next.text + between + node.text, cost: 3.8 }];
}

function capital(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}
