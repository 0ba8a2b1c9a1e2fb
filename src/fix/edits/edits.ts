import type { Definition } from '../../patch/outline.js';
import { spliced, type Splice } from '../../patch/splices.js';
import { present, withTree, type SyntaxNode } from '../../patch/syntax.js';
import { pause } from '../../workspace/pause.js';
import type { SourceFile, Texts } from '../codebase.js';
import type { Failure } from '../failure.js';
import { identifiersOf } from '../words.js';
import { plainly } from './degenerate.js';
import { Habits } from './habits.js';
import { borrowings, lineBorrowings } from './lookalikes.js';
import { additions } from './templates/additions.js';
import { cuts } from './templates/cuts.js';
import { grafts } from './templates/grafts.js';
import { scopeOf, steersLoop } from './templates/scope.js';
import { steps } from './templates/steps.js';
import { swaps } from './templates/swaps.js';
import { wraps } from './templates/wraps.js';
import { namesWithin } from './uses.js';

/** One repair, made at one place or at several that read the same. A lower `cost` is a likelier repair. */
export interface Edit {
  file: SourceFile;
  row: number;
  splices: Splice[];
  cost: number;
  /** Equal for the same repair of the same code. */
  key: string;
}

const templates = [...swaps, ...cuts, ...additions, ...grafts, ...wraps, ...steps];
/** Longer code is seldom copied word for word, and comparing it costs memory. */
const longestCopy = 300;
/** Added to a template's own cost, and on the same scale. */
const costs = {
  /** Most edits to a loop's step make it endless, and each costs a time-out. But where a test hangs, they come first. */
  loopStep: 1.5,
  loopStepOfHang: -1,
};
const mostOrigins = 4_000;
const mostOriginsOfLine = 150;
/** Each is held against every line of its file. */
const mostComparedRows = 60;
/** Code that is longer or lies deeper is generated, or a table. An edit copies its text, and climbs its parents. */
const longestOrigin = 4_000;
const deepestOrigin = 60;

/** Some rows of a definition, the most suspect first. */
export interface Site {
  definition: Definition;
  rows: readonly number[];
}

/** The small repairs at some sites of a file. Where they lie adds nothing to their cost. `old` is the file before the work. */
export async function editsIn(
  file: SourceFile,
  sites: readonly Site[],
  failures: readonly Failure[],
  old = file.text,
): Promise<Edit[]> {
  const { language } = file;
  if (!language) return [];
  const hangs = failures.some(({ text, isHung }) => isHung || /time(d |d-|-)?out|endless|infinite/i.test(text));
  const loopCost = hangs ? costs.loopStepOfHang : costs.loopStep;
  const known = identifiersOf(old);
  const fresh = file.definitions.map(({ name }) => name.replace(/.*\./, '')).filter((name) => !known.has(name));
  const borrowed = lineBorrowings(file, sites.flatMap(({ rows }) => rows).slice(0, mostComparedRows));
  return withTree(language, file.text, async (root) => {
    const [names, habits] = [namesWithin(root), new Habits(file)];
    const edits: Edit[] = [];
    for (const { definition, rows } of sites) {
      // A closure sees the variables of the functions around it.
      let outer = definition;
      while (outer.parent?.kind === 'function') outer = outer.parent;
      const top = root.descendantForIndex(outer.coreStart, outer.end) ?? root;
      const scope = await scopeOf(top, file, language.family, names, fresh);
      const add = (row: number, splice: Splice, cost: number, key: unknown): void => {
        const balance =
          scope.uses.costOf(file.text.slice(splice.start, splice.end), splice.text) + habits.costOf(splice);
        edits.push({ file, row, splices: [splice], cost: cost + balance, key: JSON.stringify([file.path, key]) });
      };
      for (const { row, splice, cost } of [
        ...borrowings({ file, definition }),
        ...borrowed.filter(({ row }) => rows.includes(row)),
      ])
        add(row, splice, cost, splice);
      for (const origin of nodesStartingIn(top, rows).filter(({ endIndex }) => endIndex <= definition.end)) {
        await pause();
        if (origin.startIndex < definition.bodyStart && !isDefault(origin)) continue;
        const looping = steersLoop(origin) ? loopCost : 0;
        for (const tweak of templates.flatMap((template) => template(origin, scope)).flatMap(plainly)) {
          const { node, start = node.startIndex, end = node.endIndex, text, cost } = tweak;
          const splice = { ...(text ? { start, end } : wholeLines(file.text, node)), text };
          add(origin.startPosition.row, splice, cost + looping, [surroundingsOf(node), text.slice(0, longestCopy)]);
        }
      }
    }
    return edits;
  });
}

/** The likeliest first. Copied code has its bug copied too, so a repair is also made at every copy, for `extraCost`. */
export function inOrder(edits: readonly Edit[], extraCost: number): Edit[] {
  const copies = new Map<string, Map<number | undefined, Edit>>();
  for (const edit of edits) {
    const byStart = copies.get(edit.key) ?? new Map<number | undefined, Edit>();
    copies.set(edit.key, byStart.set(edit.splices[0]?.start, edit));
  }
  const everywhere = [...copies.values()].flatMap((byStart) => {
    const [first, ...others] = byStart.values();
    if (!first || others.length === 0) return [];
    const splices = [first, ...others].flatMap((edit) => edit.splices);
    return [{ ...first, splices, cost: first.cost + extraCost }];
  });
  return [...edits, ...everywhere].sort((a, b) => a.cost - b.cost);
}

export function textsOf({ file, splices }: Pick<Edit, 'file' | 'splices'>): Texts {
  return new Map([[file.path, spliced(file.text, splices)]]);
}

/** A parameter's default value, which is all of a signature that a template may change. */
function isDefault(node: SyntaxNode): boolean {
  const { parent } = node;
  const holdsDefault = /default_parameter$|assignment_pattern$|^(required|optional)_parameter$/.test(
    parent?.type ?? '',
  );
  return holdsDefault && ['value', 'right'].some((field) => parent?.childForFieldName(field)?.equals(node));
}

/** Equal for the same node in copies of a short piece of code. */
function surroundingsOf({ parent, startIndex, endIndex }: SyntaxNode): string {
  const isShort = parent !== null && parent.endIndex - parent.startIndex <= longestCopy;
  return isShort
    ? `${startIndex - parent.startIndex}-${endIndex - parent.startIndex} ${parent.text}`
    : `${startIndex}-${endIndex}`;
}

/** In the order of the text, outer before inner. Where there are too many, those of the first `rows` are kept. */
function nodesStartingIn(top: SyntaxNode, rows: readonly number[]): SyntaxNode[] {
  const byRow = new Map(rows.map((row): [number, SyntaxNode[]] => [row, []]));
  const found: SyntaxNode[] = [];
  const visit = (node: SyntaxNode, depth: number): void => {
    const [from, to] = [node.startPosition.row, node.endPosition.row];
    if (depth > deepestOrigin || !rows.some((row) => from <= row && row <= to)) return;
    const ofRow = byRow.get(from);
    if (ofRow && ofRow.length < mostOriginsOfLine && node.endIndex - node.startIndex <= longestOrigin) {
      ofRow.push(node);
      found.push(node);
    } else if (from === to && ofRow?.length === mostOriginsOfLine) return;
    for (const child of present(node.children)) visit(child, depth + 1);
  };
  visit(top, 0);
  const kept = new Set([...byRow.values()].flat().slice(0, mostOrigins));
  return found.filter((node) => kept.has(node));
}

/** A dropped statement takes its lines with it, where it has them to itself. */
function wholeLines(text: string, node: SyntaxNode): { start: number; end: number } {
  const start = text.lastIndexOf('\n', node.startIndex) + 1;
  const isAlone = !text.slice(start, node.startIndex).trim() && text[node.endIndex] === '\n';
  return isAlone ? { start, end: node.endIndex + 1 } : { start: node.startIndex, end: node.endIndex };
}
