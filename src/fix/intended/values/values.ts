import type { Splice } from '../../../patch/splices.js';
import { descendants, withTree, type SyntaxNode } from '../../../patch/syntax.js';
import { argumentsOf, covers, scopeAt } from '../../../sandbox/doubts/checks.js';
import type { Codebase, SourceFile } from '../../codebase.js';
import type { Symptom, Update } from '../update.js';
import { callTypes, comparisonsIn, isVagueIfDenied, lastNameOf, type Comparison } from './comparisons.js';
import type { Style } from './containers.js';
import { expectationsOf, type Expectation } from './expectations.js';
import { literalsIn } from './literals.js';
import { mismatchesIn, type Mismatch } from './mismatches.js';
import { readPrinted, type Printed } from './printed.js';
import { gapTo, partRestatements, restatements, type Written } from './restate.js';
import { cellsHolding } from './tables.js';

/** Beyond this, a printed value is not the one that the test has written. */
const widestGap = 0.8;
/** Each is a run. */
const most = { ways: 4, cells: 3 };
const opposites = [
  ['assertTrue', 'assertFalse'],
  ['isTrue', 'isFalse'],
  ['toBeTruthy', 'toBeFalsy'],
  ['True', 'False'],
];

/** The edits that would make the failing assertion expect what came, the likeliest first. They change no input. */
export async function valueUpdates(symptom: Symptom, codebase: Codebase): Promise<Update[]> {
  const [frame] = symptom.frames;
  const file = frame && (await codebase.file(frame.path));
  if (!frame || !file?.language) return [];
  const style = styleOf(file, file.language.family);
  const mismatches = mismatchesIn(symptom.text);
  const { direct, tabled } = await withTree(file.language, file.text, (root) => {
    const { node: scope } = scopeAt(root, frame.row, style.family);
    const expectations = failingAt(scope, frame.row).flatMap((one) => expectationsOf(one, scope, style.family));
    const ways = expectations.flatMap((one) => writtenWays(one, mismatches, style));
    const table = expectations.find(({ written }) => !written);
    return {
      direct: [...ways.slice(0, most.ways), ...turnedRound(scope, frame.row)],
      tabled: table && { side: table.side, isPart: table.comparison.isPart },
    };
  });
  const updates = direct.map((way): Update => ({ ...updateOf(file, way), isAtCheck: true }));
  for (const path of tabled ? new Set([...symptom.frames.map((one) => one.path).reverse(), symptom.file]) : []) {
    const holder = await codebase.file(path ?? '');
    if (holder && tabled) updates.push(...(await tableUpdates(holder, symptom, mismatches, tabled)));
  }
  return updates;
}

function failingAt(scope: SyntaxNode, row: number): Comparison[] {
  const around = comparisonsIn(scope).filter(({ extent }) => covers(extent, row));
  const least = Math.min(...around.map(({ extent }) => extent.text.length));
  return around.filter(({ extent }) => extent.text.length === least);
}

function writtenWays({ written: nodes, comparison }: Expectation, mismatches: Mismatch[], style: Style): Splice[][] {
  const [first, last] = [nodes?.[0], nodes?.at(-1)];
  if (!nodes || !first || !last) return [];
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
    .flatMap(({ from, to }) => waysFor(written, from, to, comparison.isPart, style));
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
  { side, isPart }: { side: number; isPart: boolean },
): Promise<Update[]> {
  if (!file.language) return [];
  const style = styleOf(file, file.language.family);
  const rows = frames.filter(({ path }) => path === file.path).map(({ row }) => row);
  const isCheckHere = frames[0]?.path === file.path;
  return withTree(file.language, file.text, (root) => {
    const { node: test } = scopeAt(root, rows.at(-1) ?? (line ?? 1) - 1, style.family);
    const scope = test.parent?.type === 'decorated_definition' ? test.parent : test;
    const check = (isCheckHere && failingAt(root, rows[0] ?? 0)[0]?.extent) || root.descendantForIndex(0) || root;
    const failing = { told: `${name}\n${text}`, rows: rows.slice(isCheckHere ? 1 : 0), scope, check };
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
      }));
    }
    return [];
  });
}

/** An assertion that a question's answer is yes, for one that it is no. */
function turnedRound(scope: SyntaxNode, row: number): Splice[][] {
  return descendants(scope, callTypes).flatMap((call) => {
    const name = lastNameOf(call);
    const text = opposites.find((pair) => pair.includes(name))?.find((other) => other !== name);
    if (!text || !covers(call, row) || isVagueIfDenied(call.text)) return [];
    const end = argumentsOf(call)[0]?.parent?.startIndex ?? call.lastChild?.startIndex ?? 0;
    return [[{ start: end - name.length, end, text }]];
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
