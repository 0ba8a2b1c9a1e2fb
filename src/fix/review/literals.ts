import { codeLines, type CodeLine, type Token } from '../../patch/code-lines.js';
import type { Failure } from '../failure.js';

/** Of a failure. The values come first, and the numbers further on are those of a stack or a log. */
const printedChars = 2000;

export function literalsIn(lines: readonly CodeLine[]): string[] {
  const isLiteral = (token: Token): boolean => token.kind === 'number' || token.kind === 'string';
  return lines
    .flatMap((line) => line.tokens)
    .filter(isLiteral)
    .map((token) => token.text.trim().replace(/^['`](.*)['`]$/, '"$1"'));
}

/** False for a value that any code holds, such as 0 or "". */
export function isTelling(literal: string): boolean {
  return !/^([012]|0\.0|1\.0|"[^\w]?")$/.test(literal);
}

/** The literals that stand alone as a result: after `return`, `=>` or `?`, in `Ok` or `Some`, or as a line's only token. */
export function resultsIn(lines: readonly CodeLine[]): string[] {
  const isResult = (token: Token, index: number, tokens: Token[]): boolean => {
    const earlier = tokens.slice(0, index).map(({ text }) => text);
    const [before = '', callee = ''] = earlier.filter((text) => text !== '-').reverse();
    const after = tokens[index + 1]?.text ?? '';
    if (before === '(') return after === ')' && /^(Ok|Some)$/.test(callee);
    if (before === '?' && after === ':') return true;
    // Beside an error, Go returns a zero that says nothing.
    if (after === ',') return /^(return|=>)$/.test(before) && isTelling(token.text.trim());
    return /^(return|=>|\?|\{|)$/.test(before) && /^(;|\}|if|)$/.test(after);
  };
  return literalsIn(lines.map((line) => ({ ...line, tokens: line.tokens.filter(isResult) })));
}

/** The values that a failing test gives and expects. */
export async function literalsOfTest({ name, text, test }: Failure): Promise<string[]> {
  const printed = `${name}\n${text.slice(0, printedChars)}`;
  const numbers: string[] = printed.match(/(?<![\w:./])\d+(?:\.\d+)?(?![\w:])/g) ?? [];
  // Where the test's code was not found, its failure still shows the values.
  if (!test) return numbers;
  const { file, startRow, endRow } = test;
  const own = literalsIn(await codeLines(file.path, file.text, startRow, endRow));
  if (own.some((literal) => /^\d/.test(literal) && isTelling(literal))) return own;

  // A table of cases, or the call of a helper, lies outside the function. Its row holds a value that the failure shows.
  const isPrinted = (literal: string): boolean =>
    numbers.includes(literal) ||
    [literal, `'${literal.slice(1, -1)}'`].some((form) => literal.startsWith('"') && printed.includes(form));
  const rows = (await codeLines(file.path, file.text, 0, Infinity)).map((line) => literalsIn([line]));
  return [...own, ...rows.filter((row) => row.some((literal) => isTelling(literal) && isPrinted(literal))).flat()];
}
