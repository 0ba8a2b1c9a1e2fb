import { indentOf, indentWidth } from './code-lines.js';

/** One level of a file's indentation, where the file shows one. */
export function indentUnit(lines: readonly string[]): string | undefined {
  const indents = lines.filter((line) => /^\s*[^\s*]/.test(line)).map(indentOf);
  const steps = new Map<string, number>();
  indents.forEach((indent, index) => {
    const previous = indents[index - 1];
    if (previous === undefined || indent.length <= previous.length) return;
    const step = indent.endsWith('\t') ? '\t' : indent.slice(previous.length);
    steps.set(step, (steps.get(step) ?? 0) + 1);
  });
  return [...steps].sort((a, b) => b[1] - a[1] || a[0].length - b[0].length)[0]?.[0];
}

/**
 * Moves code to `indent`, with `unit` for each level. Its first line is at `ownIndent`, and is returned with none.
 * The rows in `verbatim` lie within a string, and stay.
 */
export function reindent(
  code: string,
  ownIndent: string,
  indent: string,
  unit: string | undefined,
  verbatim: ReadonlySet<number>,
): string {
  const [first = '', ...rest] = code.split('\n');
  const movable = rest.filter((line, index) => line.trim() && !verbatim.has(index + 1));
  const base = baseWidth(first, ownIndent, movable);
  const ownUnit = indentWidth(indentUnit([' '.repeat(base) + first.trimStart(), ...movable.map(spaced)]) ?? '    ');
  const moved = rest.map((line, index) => {
    if (verbatim.has(index + 1)) return line;
    if (!line.trim()) return '';
    const extra = Math.max(0, indentWidth(line) - base);
    const levels = (unit ?? ' '.repeat(ownUnit)).repeat(Math.floor(extra / ownUnit));
    return indent + levels + ' '.repeat(extra % ownUnit) + line.trimStart();
  });
  return [first.trimStart(), ...moved].join('\n');
}

/** Models often strip the first line's indentation alone, so the other lines say where it belongs. */
function baseWidth(first: string, ownIndent: string, rest: string[]): number {
  const last = rest.at(-1);
  if (ownIndent || last === undefined) return indentWidth(ownIndent);
  const least = Math.min(...rest.map(indentWidth));
  if (/^\s*[}\])]/.test(last) && !/^\s*(async )?def /.test(first)) return least;
  const step = indentUnit(rest.map(spaced));
  return step && least > step.length && least % step.length === 0 ? least - step.length : 0;
}

function spaced(line: string): string {
  return ' '.repeat(indentWidth(line)) + line.trimStart();
}
