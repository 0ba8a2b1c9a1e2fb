import { descendants, namedChildren, withTree, type SyntaxNode } from '../../../patch/syntax.js';
import type { SourceFile } from '../../codebase.js';
import type { Failure, Rows } from '../../failure.js';

/** A list of cases in a test, from its first entry to its last. */
export interface Table extends Rows {
  /** The one that the failure names, where it singles one out. */
  failing?: Rows & { text: string };
}

const listTypes = [
  ...['list', 'tuple', 'array', 'literal_value', 'array_expression'],
  ...['array_initializer', 'element_value_array_initializer'],
];
const literal = /(["'`])((?:\\.|(?!\1)[^\\\n])+)\1|(?<![\w.])-?\d+(?:\.\d+)?/g;
const filledIn = /\$?\{\w+\}/;
/** pytest numbers a parameter that it cannot print, as in `[options2-expected2]`, and Go a case that has no name. */
const caseNumber = /[[-]([a-z_]+)(\d+)[\]-]|\/#(\d+)$/;
/** A value in the test's name says more than one in its message, which holds what came out too. */
const nameWeight = 3;

/** The outermost lists within the rows that have their entries on lines of their own. */
export async function tablesIn(file: SourceFile, rows: Rows, failure: Failure): Promise<Table[]> {
  if (!file.language) return [];
  return withTree(file.language, file.text, (root) => {
    const lists = descendants(root, listTypes).filter((node) => {
      const [first, second] = namedChildren(node);
      const isWithin = rows.startRow <= node.startPosition.row && node.endPosition.row <= rows.endRow;
      return isWithin && first && second && first.endPosition.row < second.startPosition.row;
    });
    const outermost = lists.filter(
      (node) => !lists.some((other) => other.startIndex < node.startIndex && node.endIndex <= other.endIndex),
    );
    return outermost.map((list) => {
      const entries = namedChildren(list);
      const failing = failingEntry(entries, failure, file);
      const [first = list, last = list] = [entries[0], entries.at(-1)];
      return {
        startRow: first.startPosition.row,
        endRow: last.endPosition.row,
        failing: failing && { ...rowsOf(failing), text: failing.text },
      };
    });
  });
}

function rowsOf({ startPosition, endPosition }: SyntaxNode): Rows {
  return { startRow: startPosition.row, endRow: endPosition.row };
}

/** By its number, or else by the values that the failure repeats. Those that few entries hold count most. */
function failingEntry(
  entries: SyntaxNode[],
  { name, text }: Failure,
  { text: source }: SourceFile,
): SyntaxNode | undefined {
  const [, parameter, ofPytest, ofGo] = caseNumber.exec(name) ?? [];
  // A value such as `utf8` only looks numbered.
  if (ofGo || (ofPytest && !source.includes(`${parameter}${ofPytest}`))) return entries[Number(ofPytest ?? ofGo)];
  // The lines of a stack, and the numbered code that a runner quotes, hold numbers and other cases.
  const message = text.replace(/^\s*(at |>? *\d+ +\|).*|\.\w+:\d+(:\d+)?/gm, '');
  const values = entries.map(
    (entry) =>
      new Set(
        [...entry.text.matchAll(literal)].flatMap(([all, , inner]) => inner?.split(filledIn).filter(Boolean) ?? all),
      ),
  );
  const holders = new Map<string, number>();
  for (const value of values.flatMap((own) => [...own])) holders.set(value, (holders.get(value) ?? 0) + 1);
  const worth = (value: string): number =>
    ((holds(name, value) ? nameWeight : Number(holds(message, value))) * value.length) / (holders.get(value) ?? 1);
  const scores = values.map((own) => [...own].reduce((sum, value) => sum + worth(value), 0));
  const best = scores.reduce((a, b) => Math.max(a, b), 0);
  return best > 0 && scores.indexOf(best) === scores.lastIndexOf(best) ? entries[scores.indexOf(best)] : undefined;
}

/** As a whole value, and not as a part of a longer one. Go writes a name's spaces as `_`. */
export function holds(text: string, value: string): boolean {
  const pattern = value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll(' ', '[ _]');
  return new RegExp(`${/^[\w.]/.test(value) ? '(?<![\\w.])' : ''}${pattern}(?!\\w|\\.\\d)`).test(text);
}
