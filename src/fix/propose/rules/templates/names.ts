import type { SyntaxNode } from '../../../../patch/syntax.js';
import type { Scope, Tweak } from './template.js';

/** A name of the same function is likelier than one from elsewhere in the file. `unlike` is for one that is least alike. */
const costs = { nearby: 1.4, elsewhere: 2.2, unlike: 1.5 };
const mostRivals = 3;
/** Names that share less of their length at their two ends are not mistaken for each other. */
const leastAlike = 0.35;

/** A name with the dot before it and the bracket after it, which say how it is used. */
const usedName = /(\.?)([\p{L}_$#][\p{L}\d_$]*)(\(?)/gu;

/** A name that was copied and not adapted, or completed wrongly, gives way to one that is like it and is used as it is. */
export function swapName(node: SyntaxNode, scope: Scope): Tweak[] {
  if (node.childCount > 0 || !node.type.endsWith('identifier')) return [];
  const rivals = [...scope.namesUsedLike(node)].flatMap(([text, isNearby]) => {
    const alike = likeness(node.text, text);
    const cost = (isNearby ? costs.nearby : costs.elsewhere) + costs.unlike * (1 - alike);
    return text !== node.text && alike >= leastAlike ? [{ node, text, cost }] : [];
  });
  return rivals.sort((a, b) => a.cost - b.cost).slice(0, mostRivals);
}

/** `own` is the function's text. A variable from elsewhere in the file is not in scope, unless it is a constant. */
export function namesIn(text: string, own: string): Scope['namesUsedLike'] {
  const byUse = new Map<string, Map<string, boolean>>();
  for (const source of [text, own]) {
    for (const [, dot, name = '', bracket] of source.matchAll(usedName)) {
      const use = `${dot}${bracket}`;
      if (source !== own && !use && !/^_*[A-Z]/.test(name)) continue;
      byUse.set(use, (byUse.get(use) ?? new Map<string, boolean>()).set(name, source === own));
    }
  }
  return ({ startIndex, endIndex }) =>
    byUse.get(`${text[startIndex - 1] === '.' ? '.' : ''}${text[endIndex] === '(' ? '(' : ''}`) ?? new Map();
}

function likeness(one: string, other: string): number {
  const shared = (ones: string[], others: string[]): number => {
    const differing = ones.findIndex((letter, index) => letter !== others[index]);
    return differing < 0 ? ones.length : differing;
  };
  const [ones, others] = [[...one], [...other]];
  const ends = shared(ones, others) + shared(ones.toReversed(), others.toReversed());
  return Math.min(1, ends / Math.max(ones.length, others.length));
}
