import { namedChildren, type SyntaxNode } from '../../../patch/syntax.js';
import { identifiersOf, similarity, stemsOf, tokensOf } from '../../words.js';
import { likeness } from './names.js';
import { isA, isValue, operatorOf, textWithin, type Scope, type Template, type Tweak } from './template.js';

/** Tweaks that bring in code from nearby: what was meant has mostly been written once already. */
export const grafts: Template[] = [swapValue, swapConstant, addArgument, addOffset];

/** `unlike` is for a rival that shares nothing with what it replaces, and `next` is added for every likelier rival. */
const costs = {
  value: { first: 1.9, unlike: 1.5, next: 0.2 },
  constant: { first: 1.8, unlike: 2, next: 0.2 },
  argument: { first: 3, next: 0.2 },
  offset: { first: 2.8, unlike: 1, next: 0.15 },
};
const mostRivals = { values: 5, constants: 3, arguments: 3, offsets: 4 };
/** A value on the same row counts as this much more alike, and less so with each row between. */
const nearness = 0.4;
/** Longer text is a message, which no other stands in for. */
const longestConstant = 40;

/** A variable, member, element or short call gives way to another that the function uses. */
function swapValue(node: SyntaxNode, scope: Scope): Tweak[] {
  if (!isValue(node)) return [];
  const isPlain = (one: SyntaxNode): boolean => one.childCount === 0;
  const rivals = scope.values
    .filter((one) => one.text !== node.text && !(isPlain(one) && isPlain(node)))
    .filter((one) => one.endIndex <= node.startIndex || one.startIndex >= node.endIndex)
    .map((one) => {
      const alike = Math.max(
        likeness(node.text, one.text),
        similarity(node.text, one.text, (text) => [...stemsOf(text)]),
      );
      return { text: one.text, alike: Math.min(1, alike + nearness / (1 + rowsBetween(one, node))) };
    });
  return best(node, rivals, costs.value, mostRivals.values);
}

/** A key, a sign or a number gives way to another of its kind in the file. */
function swapConstant(node: SyntaxNode, scope: Scope): Tweak[] {
  const isText = isA('string', node);
  if (!(isText || isA('number', node)) || node.text.length > longestConstant) return [];
  const rivals = scope.constants
    .filter((one) => isA('string', one) === isText && one.text.length <= longestConstant)
    .filter((one) => tokensOf(one.text).join().replace(/['"]/g, '') !== tokensOf(node.text).join().replace(/['"]/g, ''))
    .map((one) => {
      const alike = isText ? likeness(node.text.slice(1, -1), one.text.slice(1, -1)) : 0;
      return { text: one.text, alike: Math.min(1, alike + nearness / (1 + rowsBetween(one, node) / 2)) };
    });
  return best(node, rivals, costs.constant, mostRivals.constants);
}

/** A variable that a call does not pass on. Go's and Rust's compilers would have said so. */
function addArgument(node: SyntaxNode, scope: Scope): Tweak[] {
  if (!isA('arguments', node) || (scope.family !== 'python' && scope.family !== 'javascript')) return [];
  const passed = identifiersOf(node.parent?.parent?.text ?? node.text);
  const last = namedChildren(node).at(-1);
  const at = last?.endIndex ?? node.startIndex + 1;
  const names = scope.variablesBefore(node).filter((name) => !passed.has(name));
  const idleFirst = names.sort((a, b) => Number(scope.uses.isIdle(b)) - Number(scope.uses.isIdle(a)));
  return idleFirst.slice(0, mostRivals.arguments).flatMap((name, index) => {
    const forms = scope.family === 'python' ? [`${name}=${name}`, name] : [name];
    return forms.map((form, nth) => ({
      node,
      text: textWithin(node, node.startIndex, at) + (last ? `, ${form}` : form) + textWithin(node, at),
      cost: costs.argument.first + costs.argument.next * (index + nth),
    }));
  });
}

/** An index lacks what the function adds to another: `old[j]` beside `new[start + i]`. */
function addOffset(node: SyntaxNode, scope: Scope): Tweak[] {
  const isIndex = /^(subscript|(subscript|index)_expression|array_access)$/.test(node.parent?.type ?? '');
  if (!isIndex || node.startIndex === node.parent?.startIndex || !isValue(node)) return [];
  const owner = node.parent?.firstChild?.text ?? '';
  const rivals = scope.values
    .filter((one) => operatorOf(one.parent ?? one) === '+' && one.text !== node.text)
    .map((one) => ({
      text: `${one.text} + ${node.text}`,
      alike: Math.min(1, likeness(owner, one.text) + nearness / (1 + rowsBetween(one, node))),
    }));
  return best(node, rivals, costs.offset, mostRivals.offsets);
}

function best(
  node: SyntaxNode,
  rivals: { text: string; alike: number }[],
  { first, unlike, next }: typeof costs.value,
  most: number,
): Tweak[] {
  const byText = new Map<string, number>();
  for (const { text, alike } of rivals.sort((a, b) => b.alike - a.alike))
    if (!byText.has(text)) byText.set(text, alike);
  return [...byText]
    .slice(0, most)
    .map(([text, alike], index) => ({ node, text, cost: first + unlike * (1 - alike) + next * index }));
}

function rowsBetween(one: SyntaxNode, other: SyntaxNode): number {
  return Math.abs(one.startPosition.row - other.startPosition.row);
}
