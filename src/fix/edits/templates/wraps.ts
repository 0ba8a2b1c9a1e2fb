import { namedChildren, type SyntaxNode } from '../../../patch/syntax.js';
import { isA, isValue, operatorOf, textWithin, type Scope, type Template, type Tweak } from './template.js';

/** Tweaks that put brackets or a conversion around what is there. */
export const wraps: Template[] = [regroup, groupArguments, copyValue, convertValue];

/** `next` is added for each likelier form. */
const costs = { regroup: 1.8, groupArguments: 2.6, copy: 2.6, convert: 3.8, next: 0.15 };

/** With `$` for the value. */
const copies: Partial<Record<Scope['family'], string[]>> = {
  python: ['list($)', 'dict($)', '$.copy()'],
  javascript: ['{ ...$ }', '[...$]'],
};
const conversions: Partial<Record<Scope['family'], string[]>> = {
  python: ['str($)', 'int($)', 'len($)', 'tuple($)', 'sorted($)', '$.lower()', '$.strip()', '*$'],
  javascript: ['String($)', 'Number($)', '$.length', '$.toLowerCase()', '$.trim()', '...$'],
  go: ['len($)', '*$', '&$'],
  rust: ['$.len()', '*$', '&$', '$.clone()'],
};
const keeps = /^(assignment(_expression)?|variable_declarator|pair|return_statement|yield|for_statement)$/;

/** `a + b / 2` was to be `(a + b) / 2`, and `!a && b` was to be `!(a && b)`. */
function regroup(node: SyntaxNode): Tweak[] {
  const [left, right] = isA('binary', node) ? namedChildren(node) : [];
  if (!left || !right) return [];
  const bracketed = (start: number, end: number): Tweak => ({
    node,
    text: `${textWithin(node, node.startIndex, start)}(${textWithin(node, start, end)})${textWithin(node, end)}`,
    cost: costs.regroup,
  });
  const differs = (side: SyntaxNode): boolean => isA('binary', side) && operatorOf(side) !== operatorOf(node);
  const isArithmetic = (side: SyntaxNode): boolean => /^[-+*/%]/.test(operatorOf(side));
  const isSameKind = (side: SyntaxNode): boolean =>
    isArithmetic(side) ? isArithmetic(node) : /^(and|or|&&|\|\|)$/.test(operatorOf(side));
  const [firstOfRight, lastOfLeft] = [namedChildren(right)[0], namedChildren(left).at(-1)];
  const isLeftOpen = (differs(left) && isSameKind(left)) || operatorOf(left) === '-' || /^(not |!)/.test(left.text);
  return [
    ...(firstOfRight && differs(right) && isSameKind(right) ? [bracketed(left.startIndex, firstOfRight.endIndex)] : []),
    ...(lastOfLeft && isLeftOpen ? [bracketed(lastOfLeft.startIndex, right.endIndex)] : []),
  ];
}

/** The last arguments were to be one tuple, or one array. */
function groupArguments(node: SyntaxNode, { family }: Scope): Tweak[] {
  const items = isA('arguments', node) ? namedChildren(node).filter(({ type }) => type !== 'keyword_argument') : [];
  const [open, close] = family === 'python' ? '()' : '[]';
  const end = items.at(-1)?.endIndex;
  if (!end || (family !== 'python' && family !== 'javascript')) return [];
  return items
    .slice(0, -1)
    .slice(0, 2)
    .map(({ startIndex }) => ({
      node,
      text: `${textWithin(node, node.startIndex, startIndex)}${open}${textWithin(node, startIndex, end)}${close}${textWithin(node, end)}`,
      cost: costs.groupArguments,
    }));
}

/** A value that is stored, returned or looped over was to be a copy. */
function copyValue(node: SyntaxNode, { family }: Scope): Tweak[] {
  const isKept = keeps.test(node.parent?.type ?? '') && !isA('call', node) && isValue(node);
  return isKept ? inForms(node, copies[family], costs.copy) : [];
}

function convertValue(node: SyntaxNode, { family }: Scope): Tweak[] {
  const isArgument = isA('arguments', node.parent);
  const isUsed = isArgument || isA('binary', node.parent) || keeps.test(node.parent?.type ?? '');
  const forms = conversions[family]?.filter(
    (form) => isArgument || !/^[*.]/.test(form) || family === 'go' || family === 'rust',
  );
  return isUsed && isValue(node) ? inForms(node, forms, costs.convert) : [];
}

function inForms(node: SyntaxNode, forms: readonly string[] = [], cost: number): Tweak[] {
  return forms.map((form, index) => ({
    node,
    text: form.replace('$', () => node.text),
    cost: cost + costs.next * index,
  }));
}
