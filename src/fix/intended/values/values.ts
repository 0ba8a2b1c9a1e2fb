import { spliced, type Splice } from '../../../patch/splices.js';
import { withTree, type SyntaxNode } from '../../../patch/syntax.js';
import { contains, covers, scopeAt } from '../../../sandbox/doubts/checks.js';
import { escapeRegExp } from '../../../workspace/text.js';
import type { Codebase, SourceFile } from '../../codebase.js';
import type { Symptom, Update } from '../update.js';
import { turnedRound } from './answers.js';
import { columnOf, type Column } from './columns.js';
import { comparisonsIn, type Comparison, type Operand } from './comparisons.js';
import type { Style } from './containers.js';
import { delegatedAt } from './delegated.js';
import { expectationsOf } from './expectations.js';
import { endsAnotherCheck, flagChecksIn } from './flags.js';
import { cellOf, goTableOf, rowOf, withCell, type GoTable } from './go-tables.js';
import { literalsIn } from './literals.js';
import { mismatchesIn, rowLabelIn, type Mismatch } from './mismatches.js';
import { readPrinted, type Printed } from './printed.js';
import { gapTo, partRestatements, restatements, type Written } from './restate.js';
import { cellsHolding } from './tables.js';

/** Beyond this, a printed value is not the one that the test has written. */
const widestGap = 0.8;
/** Each is a run. */
const most = { ways: 4, cells: 3 };

/** The edits that would make the failing assertion expect what came, the likeliest first. They change no input. */
export async function valueUpdates(symptom: Symptom, codebase: Codebase): Promise<Update[]> {
  const [frame] = symptom.frames;
  const file = frame && (await codebase.file(frame.path));
  if (!frame || !file?.language) return [];
  const style = styleOf(file, file.language.family);
  const mismatches = mismatchesIn(symptom.text);
  const {
    direct,
    turned = [],
    tabled,
  } = await withTree(file.language, file.text, (root) => {
    const { node: scope } = scopeAt(root, frame.row, style.family);
    const expectations = failingAt(scope, frame.row).flatMap((one) => expectationsOf(one, scope, style.family));
    const table = expectations.find(({ written }) => !written);
    const operand = table?.comparison.operands[table.side]?.[0];
    const isPart = table?.comparison.isPart ?? false;
    const label = rowLabelIn(symptom.text);
    if (label !== undefined) {
      const flag = flagChecksIn(scope).find(({ report }) => covers(report, frame.row))?.flag;
      if (flag && endsAnotherCheck(flag, label, scope)) return { direct: [] };
      return { direct: rowWays(goTableOf(flag ?? operand, scope), label, mismatches, isPart, style) };
    }
    const ways = expectations.flatMap(({ written = [], comparison }) =>
      writtenWays(written, comparison.isPart, mismatches, style).map((way) =>
        withEcho(way, written, comparison, style),
      ),
    );
    return {
      direct: ways.slice(0, most.ways),
      turned: turnedRound(scope, frame.row, symptom.text, style.family),
      tabled: table && operand && { side: table.side, isPart, column: columnOf(operand, scope, style.family) },
    };
  });
  const atCheck = (way: Splice[]): Update => ({ ...updateOf(file, way), isAtCheck: true });
  const updates = [
    ...direct.map(atCheck),
    ...turned.map((way): Update => ({ ...atCheck(way), kind: 'answer', isTentative: true })),
  ];
  for (const path of tabled ? new Set([...symptom.frames.map((one) => one.path).reverse(), symptom.file]) : []) {
    const holder = await codebase.file(path ?? '');
    if (holder && tabled) updates.push(...(await tableUpdates(holder, symptom, mismatches, tabled)));
  }
  return updates;
}

/** Whether the check that fails has a value written for it, which is all of it that a model may change. */
export function hasWrittenValue(scope: SyntaxNode, row: number, family: Style['family']): boolean {
  return failingAt(scope, row).some((one) => expectationsOf(one, scope, family).some(({ written }) => written));
}

function failingAt(scope: SyntaxNode, row: number): Comparison[] {
  const around = comparisonsIn(scope).filter(({ extent }) => covers(extent, row));
  if (around.length === 0) return delegatedAt(scope, row);
  const least = Math.min(...around.map(({ extent }) => extent.text.length));
  return around.filter(({ extent }) => extent.text.length === least);
}

/** Where the failure names the row, no other cell comes into question. */
function rowWays(
  table: GoTable | undefined,
  label: string,
  [mismatch]: Mismatch[],
  isPart: boolean,
  style: Style,
): Splice[][] {
  const row = table && rowOf(table, label);
  if (!row || !mismatch) return [];
  const cell = cellOf(table, row);
  if (!cell) return withCell(table, row, mismatch.sides[1], style.text);
  const [from, to] = [readPrinted(mismatch.sides[0]), readPrinted(mismatch.sides[1])];
  const written = { literals: literalsIn([cell], style.family), start: cell.startIndex, end: cell.endIndex };
  return gapTo(written, from, style) <= widestGap ? waysFor(written, from, to, isPart, style).slice(0, most.ways) : [];
}

/** A message such as `want 19` repeats the value, and would mislead if it stayed. */
function withEcho(way: Splice[], [value]: Operand, { extent, node }: Comparison, { text, family }: Style): Splice[] {
  if (!value) return way;
  const bare = (code: string): string => code.replace(/^(["'])(.*)\1$/, '$2');
  const now = bare(spliced(text.slice(0, value.endIndex), way).slice(value.startIndex));
  const echo = new RegExp(
    `\\b(?:want|expect|should|must)[^%]*?(?<![\\w.])(${escapeRegExp(bare(value.text))})(?!\\.?\\w)`,
    'di',
  );
  const messages = literalsIn([extent], family).filter((one) => one.kind === 'string' && !contains(node, one.node));
  const echoes = messages.flatMap(({ node: { text: message, startIndex } }) => {
    const [start = 0, end = 0] = echo.exec(message)?.indices?.[1] ?? [];
    return start < end ? { start: startIndex + start, end: startIndex + end, text: now } : [];
  });
  return /["'`%{\n]/.test(now) || way.some(({ end }) => end > value.endIndex) ? way : [...way, ...echoes];
}

function writtenWays(nodes: Operand, isPart: boolean, mismatches: Mismatch[], style: Style): Splice[][] {
  const [first, last] = [nodes[0], nodes.at(-1)];
  if (!first || !last) return [];
  const written = { literals: literalsIn(nodes, style.family), start: first.startIndex, end: last.endIndex };
  const own = readPrinted(style.text.slice(written.start, written.end));
  const readings = mismatches.flatMap(({ sides }) => {
    const [one, other] = [readPrinted(sides[0]), readPrinted(sides[1])];
    if (!sides[0]) return [{ from: own, to: other, gap: widestGap }];
    const [forth, back] = [gapTo(written, one, style), gapTo(written, other, style)];
    return [forth <= back ? { from: one, to: other, gap: forth } : { from: other, to: one, gap: back }];
  });
  return readings
    .filter(({ gap }) => gap <= widestGap)
    .sort((a, b) => a.gap - b.gap)
    .flatMap(({ from, to }) => waysFor(written, from, to, isPart, style));
}

function waysFor(written: Written, from: Printed, to: Printed, isPart: boolean, style: Style): Splice[][] {
  if (isPart && !/^[[{]/.test(style.text.slice(written.start))) return partRestatements(written, to);
  // An object that only has to be matched would match more without a key.
  return isPart && to.atoms.length < from.atoms.length ? [] : restatements(written, from, to, style);
}

/** A cell may be an input, so there the failure has to say which value was expected. */
async function tableUpdates(
  file: SourceFile,
  { frames, text, name, line }: Symptom,
  mismatches: Mismatch[],
  { side, isPart, column }: { side: number; isPart: boolean; column?: Column },
): Promise<Update[]> {
  if (!file.language) return [];
  const style = styleOf(file, file.language.family);
  const rows = frames.filter(({ path }) => path === file.path).map(({ row }) => row);
  const isCheckHere = frames[0]?.path === file.path;
  return withTree(file.language, file.text, (root) => {
    const { node: test } = scopeAt(root, rows.at(-1) ?? (line ?? 1) - 1, style.family);
    const scope = test.parent?.type === 'decorated_definition' ? test.parent : test;
    const check = (isCheckHere && failingAt(root, rows[0] ?? 0)[0]?.extent) || root.descendantForIndex(0) || root;
    const failing = { told: `${name}\n${text}`, rows: rows.slice(isCheckHere ? 1 : 0), scope, check, column };
    for (const { sides, isLabelled } of mismatches.filter(({ sides }) => sides[0])) {
      const [one, other] = [readPrinted(sides[0]), readPrinted(sides[1])];
      const [from, to] = isLabelled || side === 0 ? [one, other] : [other, one];
      const ways = cellsHolding(from, root, failing, style).flatMap((cell) =>
        waysFor(cell, from, to, isPart, style).slice(0, 1),
      );
      if (ways.length === 0) continue;
      // Rows that expect the same fail alike, so no run shows that one of them has been put right.
      const together = ways.flat().filter(({ start }) => scope.startIndex <= start && start < scope.endIndex);
      return [...ways.slice(0, most.cells), ...(ways.length > 1 ? [together] : [])].map((way) => ({
        ...updateOf(file, way),
        outdates: from.source,
        isTentative: true,
      }));
    }
    return [];
  });
}

function updateOf({ path }: SourceFile, splices: Splice[]): Update {
  return { kind: 'value', edits: new Map([[path, splices]]) };
}

function styleOf({ text }: SourceFile, family: Style['family']): Style {
  const amount = (quote: string): number => text.split(quote).length;
  const hasChoice = family === 'python' || family === 'javascript';
  return { family, text, quote: hasChoice && amount("'") > amount('"') ? "'" : '"' };
}
