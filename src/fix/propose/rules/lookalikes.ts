import { hunksBetween } from '../../../patch/line-hunks.js';
import type { Definition } from '../../../patch/outline.js';
import { spliced, type Splice } from '../../../patch/splices.js';
import { sourceOf, type SourceFile } from '../../codebase.js';
import { hunksOf, smallPiecesOf } from '../../diagnose/parts.js';
import type { Place } from '../../locate/suspect.js';
import { similarity, tokensOf } from '../../words.js';

/** An edit that makes a function more like another, with a template's `cost`. */
export interface Borrowing {
  row: number;
  splice: Splice;
  cost: number;
}

/** Functions that share fewer of their tokens were not written after one pattern. */
const leastAlike = 0.6;
const mostModels = 4;
/** A forgotten step is a line, or a short guard. */
const mostBorrowedRows = 4;
/** A line that is missing is surer than a difference within one, most of which are meant. `next` is for each nearer model. */
const costs = { lines: 1.8, withinLine: 3, next: 0.2 };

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

function modelsFor(file: SourceFile, own: Definition): Definition[] {
  const source = sourceOf(file, own);
  return file.definitions
    .filter((other) => other !== own && other.kind === 'function' && !other.isTest)
    .map((other) => ({ other, alike: similarity(source, sourceOf(file, other), tokensOf) }))
    .filter(({ alike }) => alike >= leastAlike && alike < 1)
    .sort((a, b) => b.alike - a.alike)
    .slice(0, mostModels)
    .map(({ other }) => other);
}
