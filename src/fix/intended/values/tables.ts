import type { SyntaxNode } from '../../../patch/syntax.js';
import { contains, covers } from '../../../sandbox/doubts/checks.js';
import { wordPattern } from '../../diagnose/errors/names/project.js';
import { isInColumn, type Column } from './columns.js';
import { valuesOf, type Style } from './containers.js';
import { literalsIn, type Literal } from './literals.js';
import { isContainer, type Printed } from './printed.js';
import { gapTo, type Written } from './restate.js';

/** What tells the failing row of a table from the others. */
export interface Case {
  /** The test's name and its failure, which mostly hold the inputs. */
  told: string;
  /** The lines of the file that the failure came through. */
  rows: number[];
  /** The test. */
  scope: SyntaxNode;
  /** The comparison, which is no cell. */
  check: SyntaxNode;
  column?: Column;
}

/** A printed value may be cut short, and a written one indented. */
const widestGap = 0.35;
/** Against the share of a row's other cells that the failure names. */
const weights = { onTheWay: 2, inTest: 0.5, lastInRow: 0.25 };

/** The cells of a file's tables that hold `value`, the likeliest first. */
export function cellsHolding(value: Printed, root: SyntaxNode, failing: Case, style: Style): Written[] {
  const all = literalsIn([root], style.family);
  const inside = (node: SyntaxNode): Literal[] =>
    all.filter(({ start, end }) => node.startIndex <= start && end <= node.endIndex);
  const atoms = new Set(valuesOf(value.atoms));
  const isSeed = (one: Literal): boolean =>
    atoms.has(valuesOf([one])[0] ?? '') ||
    (one.kind === 'string' && value.text.includes(one.value.trim().split('\n')[0] ?? ''));
  const cells = new Map<number, { cell: Written; score: number }>();
  for (const seed of all.filter((one) => isSeed(one) && !contains(failing.check, one.node))) {
    let best = { cell: { literals: [seed], start: seed.start, end: seed.end }, node: seed.node };
    for (
      let node = seed.node.parent;
      node && (isContainer(value) || /binary|concat/.test(node.type));
      node = node.parent
    ) {
      const cell = { literals: inside(node), start: node.startIndex, end: node.endIndex };
      if (gapTo(cell, value, style) > gapTo(best.cell, value, style)) break;
      if (gapTo(cell, value, style) < gapTo(best.cell, value, style)) best = { cell, node };
    }
    if (cells.has(best.cell.start) || gapTo(best.cell, value, style) > widestGap) continue;
    if (failing.column && !isInColumn(best.node, failing.column)) continue;

    const othersIn = (node: SyntaxNode): Literal[] =>
      inside(node).filter((one) => one.kind !== 'word' && !best.cell.literals.includes(one));
    let row = best.node;
    while (row.parent && othersIn(row).length === 0) row = row.parent;
    cells.set(best.cell.start, {
      cell: best.cell,
      score: scoreOf(best.cell, row, othersIn(row), failing) - gapTo(best.cell, value, style),
    });
  }
  return [...cells.values()].sort((a, b) => b.score - a.score).map(({ cell }) => cell);
}

function scoreOf(cell: Written, row: SyntaxNode, others: Literal[], { told, rows, scope }: Case): number {
  // Go names a subtest with underscores for spaces.
  const isTold = (value: string): boolean => told.search(wordPattern(value)) >= 0;
  const named = others.filter(({ value }) => isTold(value) || isTold(value.replaceAll(' ', '_')));
  const isOnTheWay = rows.some((line) => covers(row, line)) && !contains(row, scope);
  return (
    named.length / (others.length || 1) +
    weights.onTheWay * Number(isOnTheWay) +
    weights.inTest * Number(contains(scope, row)) +
    weights.lastInRow * Number(others.every(({ start }) => start < cell.start))
  );
}
