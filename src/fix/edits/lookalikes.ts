import { indentOf } from '../../patch/code-lines.js';
import { hunksBetween } from '../../patch/line-hunks.js';
import type { Definition } from '../../patch/outline.js';
import { insertion, offsetOfRow, spliced, type Splice } from '../../patch/splices.js';
import { sourceOf, type SourceFile } from '../codebase.js';
import { hunksOf, smallPiecesOf, withinLine } from '../diagnose/parts.js';
import type { Place } from '../locate/suspect.js';
import { differingTokens, similarity, tokensOf } from '../words.js';

/** An edit that makes some code more like other code, with a template's `cost`. */
export interface Borrowing {
  row: number;
  splice: Splice;
  cost: number;
}

/** Functions or lines that share fewer of their tokens were not written after one pattern. */
const leastAlike = 0.6;
const mostModels = { functions: 4, lines: 3 };
/** A forgotten step is a line, or a short guard. */
const mostBorrowedRows = 4;
/** A line with fewer tokens is like too many. */
const leastTokens = 4;
/**
 * A line that is missing is surer than a difference within one, most of which are meant. `next` is for each nearer
 * model, and `unlike` for one that shares nothing.
 */
const costs = { lines: 1.8, withinLine: 3, neighbour: 2.6, next: 0.2, unlike: 2 };
const simpleStatement = /^[\w$*][^]*[^\s:{([,]$/;

/** Where a function differs a little from those that are most like it, it may have been meant not to. */
export function borrowings({ file, definition }: Place): Borrowing[] {
  if (definition.kind !== 'function') return [];
  return modelsFor(file, definition).flatMap((model, rank) => {
    const { bodyStart: start, end } = definition;
    // The model stands in for an older version of the function, so its differences are taken back as those of work are.
    const old = spliced(file.text, [{ start, end, text: file.text.slice(model.bodyStart, model.end) }]);
    const changed = { path: file.path, old, file, hunks: hunksBetween(old.split('\n'), file.lines) };
    const guards = hunksOf([changed]).filter(
      ({ splice }) => splice.start === splice.end && splice.text.trim().split('\n').length <= mostBorrowedRows,
    );
    return [...guards, ...smallPiecesOf(changed)].map(({ splice, rows: [row = 0] }) => ({
      row,
      splice,
      cost: (splice.text.endsWith('\n') ? costs.lines : costs.withinLine) + costs.next * rank,
    }));
  });
}

/** The same for single rows: each may lack a part of a line that is like it, or the line beside that one. */
export function lineBorrowings({ lines }: SourceFile, rows: readonly number[]): Borrowing[] {
  const tokens = new Map(lines.map((line) => [line, tokensOf(line)]));
  const wordsOf = (line: string): string[] => tokens.get(line) ?? [];
  return rows.flatMap((row) => {
    const line = lines[row] ?? '';
    const offset = offsetOfRow(lines, row);
    const models = (wordsOf(line).length < leastTokens ? [] : lines)
      .map((text, at) => ({ text, at, alike: similarity(line, text, wordsOf) }))
      .filter(({ at, alike }) => at !== row && alike >= leastAlike)
      .sort((a, b) => b.alike - a.alike || Math.abs(a.at - row) - Math.abs(b.at - row))
      .slice(0, mostModels.lines);
    return models.flatMap(({ text, at, alike }, rank) => {
      const doubt = costs.unlike * (1 - alike) + costs.next * rank;
      // A part that starts the line is another kind of statement.
      const parts = withinLine(text, line, offset).filter(
        (one) => one.text.trim() && one.start > offset + indentOf(line).length,
      );
      return [
        ...parts.map((splice) => ({ row, splice, cost: costs.withinLine + doubt })),
        ...neighboursOf(at, row, lines).map((splice) => ({ row, splice, cost: costs.neighbour + doubt })),
      ];
    });
  });
}

/** The statements beside the row `model`, put beside `row`, with the names in which the two differ adapted. */
function neighboursOf(model: number, row: number, lines: readonly string[]): Splice[] {
  const [own = '', other = ''] = [lines[row], lines[model]];
  const { removed, added } = differingTokens(other, own);
  const adapt = (word: string): string => (removed.length === added.length && added[removed.indexOf(word)]) || word;
  return [-1, 1].flatMap((step) => {
    const neighbour = lines[model + step] ?? '';
    const code = neighbour.trim().replace(/[\w$]+/g, adapt);
    const isMissing = [row - 1, row, row + 1].every((near) => lines[near]?.trim() !== code);
    const fits = indentOf(neighbour) === indentOf(other) && simpleStatement.test(code) && isMissing;
    return fits ? [insertion(offsetOfRow(lines, Math.max(row, row + step)), `${indentOf(own)}${code}\n`)] : [];
  });
}

function modelsFor(file: SourceFile, own: Definition): Definition[] {
  const source = sourceOf(file, own);
  return file.definitions
    .filter((other) => other !== own && other.kind === 'function' && !other.isTest)
    .map((other) => ({ other, alike: similarity(source, sourceOf(file, other), tokensOf) }))
    .filter(({ alike }) => alike >= leastAlike && alike < 1)
    .sort((a, b) => b.alike - a.alike)
    .slice(0, mostModels.functions)
    .map(({ other }) => other);
}
