import { hunksBetween } from '../../patch/line-hunks.js';
import { tokensOf } from '../words.js';

/** What an edit does to some lines, in the terms by which another is known as the same. */
export interface Replacement {
  /** Each run of tokens that goes, with the one that comes. */
  swaps: string;
  /** The tokens on either side of a swap that say what it is about. */
  neighbours: string[];
  /** The old and the new code without its names. */
  shape: string;
}

const isName = (token = ''): boolean => /^[\p{L}_$]/u.test(token);

export function replacementOf(old: string, code: string): Replacement {
  const [before, after] = [tokensOf(old), tokensOf(code)];
  const swaps = new Set<string>();
  const neighbours: string[] = [];
  for (const { start, end, newStart, newEnd } of hunksBetween(before, after)) {
    const [gone, fresh] = [before.slice(start, end), after.slice(newStart, newEnd)];
    swaps.add(JSON.stringify([gone, fresh]));
    const [left, right] = [before[start - 1], before[end]];
    // Any call of a name is a site of its rename. Any comparison with a number is no site of another's mistake.
    if (isName(left) || (left === '.' && isName(gone[0]))) neighbours.push(`${left} …`);
    if (isName(right) || (right === '(' && isName(gone.at(-1)))) neighbours.push(`… ${right}`);
  }
  const shape = [before, after].map((tokens) => tokens.map((token) => (isName(token) ? '_' : token)).join(' '));
  return { swaps: [...swaps].sort().join(), neighbours, shape: JSON.stringify(shape) };
}

/** The same replacement at another site, or the same fix in a copy of the code. One cause needs both, or neither. */
export function areTwins(one: Replacement, other: Replacement): boolean {
  const isAlike = one.shape === other.shape || one.neighbours.some((token) => other.neighbours.includes(token));
  return one.swaps !== '' && one.swaps === other.swaps && isAlike;
}
