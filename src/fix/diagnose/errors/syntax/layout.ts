import { indentOf, indentWidth } from '../../../../patch/code-lines.js';
import type { Token } from './tokens.js';

export const openers = ['(', '[', '{'];
export const closers = [')', ']', '}'];

/** What a sign adds to the number of open brackets. */
export function depthStep(sign: string): number {
  return Number(openers.includes(sign)) - Number(closers.includes(sign));
}

/** How many more openers than closers there are, of each kind. */
export function surplusOf(signs: readonly string[]): number[] {
  const amount = (wanted?: string): number => signs.filter((sign) => sign === wanted).length;
  return openers.map((opener, kind) => amount(opener) - amount(closers[kind]));
}

/** Each place where the brackets say one thing and the indentation another, as the rows that may hold its slip. */
export function misfits(tokens: readonly Token[], lines: readonly string[]): number[][] {
  const found: number[][] = [];
  const open: { closer?: string; row: number; home: number; endsRow?: boolean; isOverrun?: boolean }[] = [];
  /** The indentation of the row on which the current statement or item began. */
  let home = 0;
  tokens.forEach(({ text, row, startsRow }, index) => {
    const [last, step] = [open.at(-1), depthStep(text)];
    if (startsRow) {
      const homeAbove = Math.max(home, indentWidth(lines[tokens[index - 1]?.row ?? 0] ?? ''));
      home = indentWidth(lines[row] ?? '');
      const above = tokens[index - 1];
      if (above && /^[;}]$/.test(above.text) && home > homeAbove) found.push([above.row, row]);
      const mayAlign = step < 0 || text === 'case' || text === 'default';
      if (last && !last.isOverrun && (mayAlign ? home < last.home : home <= last.home)) {
        last.isOverrun = true;
        found.push([last.row, above?.endRow ?? row]);
      }
    }
    if (step > 0)
      open.push({ closer: closers[openers.indexOf(text)], row, home, endsRow: tokens[index + 1]?.startsRow });
    if (step >= 0) return;
    if (last?.closer !== text || (startsRow ? home > last.home : text === '}' && last.endsRow)) {
      const header = tokens.findLast((it) => it.startsRow && it.row < row && indentWidth(lines[it.row] ?? '') <= home);
      found.push([row, header?.row ?? row, last?.row ?? row]);
    }
    if (last?.closer === text) home = Math.min(home, open.pop()?.home ?? home);
  });
  const unclosed = open.findLast(({ isOverrun }) => !isOverrun);
  return unclosed ? [...found, [unclosed.row, tokens.at(-1)?.endRow ?? 0]] : found;
}

/** Whether Python accepts the indentation, which its grammar here does not check. */
export function isWellIndented(tokens: readonly Token[], lines: readonly string[]): boolean {
  let [depth, levels] = [0, ['']];
  for (const [index, { text, row, startsRow }] of tokens.entries()) {
    const previous = tokens[index - 1]?.text;
    if (startsRow && depth === 0 && previous !== '\\') {
      const [indent, level = ''] = [indentOf(lines[row] ?? ''), levels.at(-1)];
      const fits = previous === ':' ? indent !== level && indent.startsWith(level) : levels.includes(indent);
      if (!fits) return false;
      levels = [...levels.filter(({ length }) => length < indent.length), indent];
    }
    depth += depthStep(text);
  }
  return tokens.at(-1)?.text !== ':';
}
