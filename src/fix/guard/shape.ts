import { languageOf } from '../../patch/languages.js';
import { definitionAt, readOutline, type Definition } from '../../patch/outline.js';
import { errorRows, withTree } from '../../patch/syntax.js';
import { countDeadCode } from './dead-code.js';

/** What the guard compares before and after an edit. A file with no grammar has an empty shape. */
export interface Shape {
  errorRows: number[];
  deadCode: number;
  definitions: Definition[];
  /** The text of the tests that live in the file. */
  inlineTests: string;
  /** Each line of a doctest, with the symbol that it documents. */
  examples: { symbol?: string; line: string }[];
}

export async function shapeOf(path: string, text: string): Promise<Shape> {
  const language = languageOf(path);
  if (!language) return { errorRows: [], deadCode: 0, definitions: [], inlineTests: '', examples: [] };
  return withTree(language, text, (root) => {
    const definitions = readOutline(root);
    const tests = definitions.filter((definition) => definition.isTest).map(({ start, end }) => text.slice(start, end));
    const examples = text
      .split('\n')
      .flatMap((line, row) =>
        /^\s*>>> /.test(line) ? { symbol: definitionAt(definitions, row)?.symbol, line: line.trim() } : [],
      );
    return {
      errorRows: errorRows(root),
      deadCode: countDeadCode(root),
      definitions,
      inlineTests: tests.join('\n'),
      examples,
    };
  });
}

/** A new definition may bring examples of its own. */
export function editsInlineTests(before: Shape, after: Shape): boolean {
  const known = new Set(before.definitions.map(({ symbol }) => symbol));
  const linesOf = ({ examples }: Shape): string =>
    examples.flatMap(({ symbol, line }) => (symbol === undefined || known.has(symbol) ? line : [])).join('\n');
  return before.inlineTests !== after.inlineTests || linesOf(before) !== linesOf(after);
}

export async function breaksShape(path: string, oldText: string, text: string): Promise<boolean> {
  const [before, after] = [await shapeOf(path, oldText), await shapeOf(path, text)];
  return after.errorRows.length > before.errorRows.length || after.deadCode > before.deadCode;
}
