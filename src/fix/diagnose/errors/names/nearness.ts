import { stemsOf } from '../../../words.js';

/** The most that a slip of the fingers gives. Beyond it two names only have a word in common. */
export const typo = 0.7;
/** In a shorter name, two wrong letters make another word. */
const longName = 6;

/** How far one name is from being the other: up to `typo`, then up to 2 for kindred names, and else infinite. */
export function gapBetween(one: string, other: string): number {
  if (one === other) return Infinity;
  const [a, b] = [plain(one), plain(other)];
  if (a === b) return 0.1;
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  const edits = long.length - short.length > 2 ? Infinity : editsBetween(a, b);
  if (edits === 1 && long.length > 2) return long.length > 3 ? 0.3 : 0.6;
  if (edits === 2 && long.length >= longName) return typo;
  const [ones, others] = [stemsOf(one), stemsOf(other)];
  const shared = (2 * [...ones].filter((stem) => others.has(stem)).length) / (ones.size + others.size || 1);
  if (shared >= 0.5) return 1.8 - shared;
  return short.length > 1 && isShortFor(short, long) ? 1.3 : Infinity;
}

/** Whether the names differ only as a person would make them differ: in case, in underscores, or by a plural. */
export function isVariant(one: string, other: string): boolean {
  return plain(one).replace(/e?s$|e$/, '') === plain(other).replace(/e?s$|e$/, '');
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[_#-]/g, '');
}

/** As `idx` is for `index`. */
function isShortFor(short: string, long: string): boolean {
  let found = 0;
  for (const letter of long) if (letter === short[found]) found++;
  return found === short.length && short[0] === long[0] && (long.startsWith(short) || long.length <= 2 * short.length);
}

/** Letters added, dropped, changed, or swapped with their neighbour. */
function editsBetween(a: string, b: string): number {
  let [older, last]: [number[], number[]] = [[], Array.from({ length: b.length + 1 }, (_, column) => column)];
  const at = (row: number[], column: number): number => row[column] ?? Infinity;
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const swap = a[i] === b[j - 1] && a[i - 1] === b[j] ? at(older, j - 1) + 1 : Infinity;
      row.push(Math.min(at(row, j) + 1, at(last, j + 1) + 1, at(last, j) + Number(a[i] !== b[j]), swap));
    }
    [older, last] = [last, row];
  }
  return at(last, b.length);
}
