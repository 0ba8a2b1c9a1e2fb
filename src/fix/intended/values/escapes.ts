import type { Family } from '../../../sandbox/doubts/checks.js';

/** What stands between a string's quotes, read. */
export interface Unescaped {
  value: string;
  /** Where each unit of `value` starts in the text, and then the text's length. */
  offsets: number[];
}

const piece = /\\(?:u\{([\da-f]+)\}|u([\da-f]{4})|x([\da-f]{2})|(0[0-7]{2})|([^]))|[^]/gi;
const byLetter: Record<string, string> = { n: '\n', t: '\t', r: '\r', 0: '\0', '\n': '' };
const letters: Record<string, string> = { '\n': 'n', '\t': 't', '\r': 'r' };

export function unescaped(text: string, isRaw = false): Unescaped {
  const read: Unescaped = { value: '', offsets: [] };
  for (const match of text.matchAll(isRaw ? /[^]/g : piece)) {
    const [whole, braced, wide, narrow, octal, letter] = match;
    const hex = braced ?? wide ?? narrow;
    const code = hex ? parseInt(hex, 16) : octal && parseInt(octal, 8);
    const units = typeof code === 'number' ? String.fromCodePoint(code) : letter ? (byLetter[letter] ?? letter) : whole;
    read.value += units;
    read.offsets.push(...Array.from({ length: units.length }, () => match.index));
  }
  read.offsets.push(text.length);
  return read;
}

/** `value` as it is written between these quotes. */
export function escaped(value: string, quote: string, family: Family, keepsLineEnds = false): string {
  return value.replace(/[\\'"`\p{Cc}]|\$\{/gu, (sign) => {
    if (keepsLineEnds && /[\n\t]/.test(sign)) return sign;
    if (sign === '\\' || sign === quote || (sign === '${' && quote === '`')) return `\\${sign}`;
    if (!/\p{Cc}/u.test(sign)) return sign;
    const hex = sign.charCodeAt(0).toString(16).padStart(2, '0');
    return `\\${letters[sign] ?? (family === 'java' ? `u00${hex}` : `x${hex}`)}`;
  });
}
