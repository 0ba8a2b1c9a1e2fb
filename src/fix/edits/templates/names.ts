import type { SyntaxNode } from '../../../patch/syntax.js';
import { identifiersOf } from '../../words.js';
import { isA, type Scope, type Tweak } from './template.js';

/** A name of the same function is likelier than one from elsewhere in the file. `unlike` is for one that is least alike. */
const costs = { sameLine: 1.1, nearby: 1.4, elsewhere: 1.6, unlike: 1.5 };
const mostRivals = 3;
/** Names that share less of their length at their two ends are not mistaken for each other. */
const leastAlike = 0.35;

/** A name that was copied and not adapted, or completed wrongly, gives way to one that is like it and is used as it is. */
export function swapName(node: SyntaxNode, scope: Scope): Tweak[] {
  if (node.childCount > 0 || !node.type.endsWith('identifier')) return [];
  if (node.parent?.childForFieldName('name')?.equals(node) && !isA('call', node.parent)) return [];
  const isMember = node.previousSibling?.text === '.';
  const beside = identifiersOf(scope.lineOf(node));
  const rivals = [...scope.namesUsedLike(node)].flatMap(([text, isNearby]) => {
    const alike = likeness(node.text, text);
    const cost =
      (beside.has(text) ? costs.sameLine : isNearby ? costs.nearby : costs.elsewhere) + costs.unlike * (1 - alike);
    return text !== node.text && (alike >= leastAlike || (isNearby && isMember)) ? [{ node, text, cost }] : [];
  });
  // One that nothing uses yet is what the work most likely wrote for this place.
  return rivals
    .sort((a, b) => a.cost - b.cost)
    .filter(({ text }, index) => index < mostRivals || scope.uses.isIdle(text));
}

/** `names` are the file's. A variable from outside the function `top` is not in scope, unless it is a constant. */
export function namesIn(text: string, names: readonly SyntaxNode[], top: SyntaxNode): Scope['namesUsedLike'] {
  const useOf = ({ startIndex, endIndex }: SyntaxNode): string =>
    `${text[startIndex - 1] === '.' ? '.' : ''}${text[endIndex] === '(' ? '(' : ''}`;
  const byUse = new Map<string, Map<string, boolean>>();
  for (const node of names) {
    const [name, use] = [text.slice(node.startIndex, node.endIndex), useOf(node)];
    const isNearby = top.startIndex <= node.startIndex && node.startIndex < top.endIndex;
    const isConstant = !use.startsWith('.') && /^_*[A-Z]/.test(name);
    if (!isNearby && !use && !isConstant) continue;
    // A class is named with a bracket where it is declared, and without one where it is passed.
    for (const one of isConstant ? ['', '('] : [use]) {
      const known = byUse.get(one) ?? new Map<string, boolean>();
      byUse.set(one, known.set(name, isNearby || (known.get(name) ?? false)));
    }
  }
  const own = /^(?:async |def |func |fn |function |pub )*([\w$]+)/.exec(top.text)?.[1] ?? '';
  for (const known of byUse.values()) known.delete(own);
  return (node) => byUse.get(useOf(node)) ?? new Map();
}

/** From 0 to 1: how much of their length two texts share at their two ends. */
export function likeness(one: string, other: string): number {
  const shared = (ones: string[], others: string[]): number => {
    const differing = ones.findIndex((letter, index) => letter !== others[index]);
    return differing < 0 ? ones.length : differing;
  };
  const [ones, others] = [[...one], [...other]];
  const ends = shared(ones, others) + shared(ones.toReversed(), others.toReversed());
  return Math.min(ones.length, others.length, ends) / Math.max(ones.length, others.length, 1);
}
