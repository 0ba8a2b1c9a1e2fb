import { indentOf } from '../../../patch/code-lines.js';
import type { TestSource, Rows } from '../../failure.js';
import type { Table } from './tables.js';

/** A longer line is data, and its start says enough. */
const longestLine = 200;
/** In rows from the failure. What follows it never ran, and other cases only show what else has to hold. */
const setbacks = { afterFailure: 40, otherCase: 8 };

/**
 * Code of a test, within `maxChars`. It keeps its first line, the statement and the case that fail, and the lines that
 * open the blocks around those. Then it keeps what is nearest to them.
 */
export function excerptOf(source: TestSource, tables: readonly Table[], maxChars: number): string {
  const { file, failing } = source;
  const lineAt = (row: number): string => file.lines[row]?.slice(0, longestLine) ?? '';
  const all = rowsIn(source).filter((row) => lineAt(row).trim());
  const cases = tables.flatMap((table) => table.failing ?? []);
  const besideCase = new Set(tables.filter((table) => table.failing).flatMap(rowsIn));
  const inTables = new Set(tables.flatMap(rowsIn));
  const inCases = new Set(cases.flatMap(rowsIn));
  const anchor = failing?.startRow ?? source.startRow;
  const distance = (row: number): number => {
    if (inCases.has(row)) return 0;
    if (besideCase.has(row)) return setbacks.otherCase + Math.abs(row - (cases[0]?.startRow ?? source.startRow));
    if (failing && row > failing.endRow) return setbacks.afterFailure + row - failing.endRow;
    if (failing && row >= anchor && !inTables.has(row)) return 0;
    const [from, to] = [Math.min(row, anchor), Math.max(row, anchor)];
    return all.filter((one) => from <= one && one < to && !besideCase.has(one)).length;
  };
  const openersOf = (row: number): number[] => {
    const opener = all.findLast((one) => one < row && indentOf(lineAt(one)).length < indentOf(lineAt(row)).length);
    return opener === undefined ? [] : [opener, ...openersOf(opener)];
  };
  const nearestFirst = all.map((row) => ({ row, far: distance(row) })).sort((a, b) => a.far - b.far);
  const openers = [anchor, ...cases.map(({ startRow }) => startRow)].flatMap(openersOf);
  const kept = new Set<number>();
  let room = maxChars;
  for (const row of new Set([source.startRow, anchor, ...openers, ...nearestFirst.map(({ row }) => row)])) {
    room -= lineAt(row).length + 1;
    if (room < 0 && kept.size > 1) break;
    kept.add(row);
  }
  const gapAt = (row: number, index: number): string[] =>
    kept.has(all[index - 1] ?? -1) ? [`${indentOf(lineAt(row))}...`] : [];
  return all.flatMap((row, index) => (kept.has(row) ? lineAt(row) : gapAt(row, index))).join('\n');
}

function rowsIn({ startRow, endRow }: Rows): number[] {
  return Array.from({ length: endRow - startRow + 1 }, (_, index) => startRow + index);
}
