import type { Splice } from '../../../patch/splices.js';
import { present, withTree, type SyntaxNode } from '../../../patch/syntax.js';
import { pause } from '../../../workspace/pause.js';
import { sourceOf } from '../../codebase.js';
import { changedRows } from '../../diagnose/work.js';
import type { Suspect } from '../../locate/suspect.js';
import type { Context } from '../../search/context.js';
import { suspectLines } from '../suspect-lines.js';
import { borrowings } from './lookalikes.js';
import { additions } from './templates/additions.js';
import { cuts } from './templates/cuts.js';
import { namesIn } from './templates/names.js';
import { steersLoop, variablesOf } from './templates/scope.js';
import { swaps } from './templates/swaps.js';
import type { Scope } from './templates/template.js';

/** One repair, made at one place or at several that read the same. A lower `cost` is a likelier repair. */
export interface Edit {
  suspect: Suspect;
  row: number;
  splices: Splice[];
  cost: number;
  /** Equal for the same repair of the same code. */
  key: string;
}

const templates = [...swaps, ...cuts, ...additions];
/** About as many edits as the default time limit can test, and the suspects that give them. */
const mostEdits = 600;
const mostSuspects = 8;
/** Longer code is seldom copied word for word, and comparing it costs memory. */
const longestCopy = 300;
/** Added to a template's own cost, and on the same scale. */
const costs = {
  /** For a suspect, or a row of the cause, that has no score at all, against the best one; `mostBehind` keeps such a one in the running. */
  behind: 6,
  mostBehind: 4,
  /** For a line that the failing tests single out least. */
  coldLine: 1.5,
  /** Most edits to a loop's step make it endless, and each costs a time-out. But where a test hangs, they come first. */
  loopStep: 1.5,
  loopStepOfHang: -1,
  /** Where the tests came with the work, the fault may be older than both, but seldom is. */
  outsideWork: 4,
  /** Just after the same repair in one place. */
  everyCopy: 0.3,
};
/** Of one suspect, the most suspect first. They give many times more edits than are ever tried. */
const mostLines = 400;
const mostOrigins = 4_000;
const mostOriginsOfLine = 150;
/** Code that is longer or lies deeper is generated, or a table. An edit copies its text, and climbs its parents. */
const longestOrigin = 4_000;
const deepestOrigin = 60;

/** The likeliest first. */
export async function planEdits({ suspects, protection, failures, cause, codebase }: Context): Promise<Edit[]> {
  const hangs = failures.some(({ text }) => /time(d |d-|-)?out|endless|infinite/i.test(text));
  const loopCost = hangs ? costs.loopStepOfHang : costs.loopStep;
  const edits: Edit[] = [];
  // Bending a test's numbers until it passes is never a repair.
  const sources = suspects.filter(({ file, definition }) => !protection.isTest(file.path) && !definition.isTest);
  for (const suspect of sources.slice(0, mostSuspects)) {
    // A kept patch has dealt with the cause, and what is still red has another.
    const isLed = cause.work.length > 0 && codebase.kept.size === 0;
    const changed = changedRows(cause.work, suspect.file.path);
    for (const edit of await editsFor(suspect, loopCost)) {
      const isOutside = isLed && !changed.has(edit.row);
      if (isOutside && cause.wasGreen) continue;
      const row = isLed && cause.rows.find(({ path, row }) => path === suspect.file.path && row === edit.row);
      const [own, best] = row ? [row.score, cause.rows[0]?.score] : [suspect.score, sources[0]?.score];
      const behind = Math.min(costs.mostBehind, costs.behind * (1 - own / (best || 1)));
      edits.push({ ...edit, cost: edit.cost + behind + (isOutside ? costs.outsideWork : 0) });
    }
  }
  return [...edits, ...atEveryCopy(edits)].sort((a, b) => a.cost - b.cost).slice(0, mostEdits);
}

async function editsFor(suspect: Suspect, loopCost: number): Promise<Edit[]> {
  const { file, definition, rows } = suspect;
  const { language } = file;
  if (!language) return [];
  const own = (await suspectLines(suspect)).slice(0, mostLines).map((line) => line.row);
  const hottest = [...rows.values()].reduce((most, value) => Math.max(most, value), 0);
  return withTree(language, file.text, async (root) => {
    const top = root.descendantForIndex(definition.start, definition.end) ?? root;
    const origins = nodesStartingIn(top, own).filter(
      ({ startIndex, endIndex }) => startIndex >= definition.bodyStart && endIndex <= definition.end,
    );
    const scope: Scope = {
      family: language.family,
      variablesBefore: await variablesOf(top),
      namesUsedLike: namesIn(file.text, sourceOf(file, definition)),
    };
    const edits: Edit[] = borrowings(suspect).map(({ row, splice, cost }) => ({
      suspect,
      row,
      splices: [splice],
      cost,
      key: JSON.stringify([file.path, splice]),
    }));
    for (const origin of origins) {
      await pause();
      const coldness = hottest > 0 ? costs.coldLine * (1 - (rows.get(origin.startPosition.row) ?? 0) / hottest) : 0;
      const looping = steersLoop(origin) ? loopCost : 0;
      const repairs = templates.flatMap((template) => template(origin, scope));
      for (const { node, end = node.endIndex, text, cost } of repairs) {
        edits.push({
          suspect,
          row: origin.startPosition.row,
          splices: [{ ...(text ? { start: node.startIndex, end } : wholeLines(file.text, node)), text }],
          cost: cost + coldness + looping,
          key: JSON.stringify([file.path, surroundingsOf(node), text.slice(0, longestCopy)]),
        });
      }
    }
    return edits;
  });
}

/** Copied code has its bug copied too. */
function atEveryCopy(edits: Edit[]): Edit[] {
  const copies = new Map<string, Map<number | undefined, Edit>>();
  for (const edit of edits) {
    const byStart = copies.get(edit.key) ?? new Map<number | undefined, Edit>();
    copies.set(edit.key, byStart.set(edit.splices[0]?.start, edit));
  }
  return [...copies.values()].flatMap((byStart) => {
    const [first, ...others] = byStart.values();
    if (!first || others.length === 0) return [];
    const splices = [first, ...others].flatMap((edit) => edit.splices);
    return [{ ...first, splices, cost: first.cost + costs.everyCopy }];
  });
}

/** Equal for the same node in copies of a short piece of code. */
function surroundingsOf({ parent, startIndex, endIndex }: SyntaxNode): string {
  const isShort = parent !== null && parent.endIndex - parent.startIndex <= longestCopy;
  return isShort
    ? `${startIndex - parent.startIndex}-${endIndex - parent.startIndex} ${parent.text}`
    : `${startIndex}-${endIndex}`;
}

/** In the order of the text, outer before inner. Where there are too many, those of the first `rows` are kept. */
function nodesStartingIn(top: SyntaxNode, rows: number[]): SyntaxNode[] {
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
