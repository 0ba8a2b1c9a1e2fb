import { isCode } from '../../patch/languages.js';
import { codeLines } from '../../patch/code-lines.js';
import { hasCode } from '../../patch/line-edit.js';
import { definitionAt } from '../../patch/outline.js';
import type { Codebase, SourceFile } from '../codebase.js';
import type { Failure } from '../failure.js';
import { suspicionByRow, type Spectrum } from '../locate/spectrum.js';
import type { Frame } from '../locate/trace.js';
import { identifiersOf, stemsOf } from '../words.js';
import { errorText } from './error.js';
import type { Part } from './parts.js';

/** A row of the work, and how likely it is to hold the slip. */
export interface SuspectRow extends Frame {
  score: number;
  /** Whether a failing test runs it, or may for all that is known. */
  isReached: boolean;
  /** Whether one was seen to. */
  isExecuted: boolean;
}

interface RedCode {
  failures: readonly Failure[];
  codebase: Codebase;
}

const weights = {
  /** A row that failing tests alone run gets all of it. */
  executed: 2,
  /** Where coverage cannot tell: a constant, a signature, or a runner that gives none. */
  untraced: { code: 1, data: 0.3 },
  /** An error surfaces in its innermost frame, but the wrong value was often made just above it, or by a caller. */
  frame: { innermost: 2, outer: 0.6, above: 0.8, ledThere: 1.2 },
  /** The share that is left to a row that raises an error on purpose. It shows the fault, and seldom holds it. */
  raising: 0.5,
  /** For a row that holds a name that the error quotes, and for one that shares all its words with the test. */
  quoted: 1.5,
  words: 1,
  /** Lines that compare, count or choose go wrong more often than those that only pass values on. */
  decides: 0.4,
  /** For the rows without which a target passes, and for a new function that only they call. */
  narrowed: 2,
  bypassed: 4,
};
const rowsAboveFrame = 3;
const mostInvolvedFiles = 100;
/** Prose and tools' settings. Tests seldom read them, and where they do, taking them back shows that. */
const unread = /\.(md|rst|adoc)$|(^|\/)([A-Z]+(\.txt)?$|\.)/;
const raises = /\b(raise|throw|panic)\b/;
const isGuard = /^\s*if\b/;
const decision = /\b(if|elif|while|for|not|and|or|return)\b|[<>!=]=|[-+]=| [-+<>] |&&|\|\||\b\d+\b/;

/** The rows of code among `pieces`, the most suspect first. */
export async function rankRows(
  pieces: Part,
  { failures, codebase }: RedCode,
  spectrum: Spectrum,
): Promise<SuspectRow[]> {
  const mentioned = await textsInvolved({ failures, codebase }, spectrum);
  const errors = failures.map(({ text }) => errorText(text)).join('\n');
  const quoted = identifiersOf(errors.match(/(['"`])[\w.$]+\1|\b[\w$]+(?= is not )/g)?.join(' ') ?? '');
  const tests = failures.flatMap(({ name, test }) => [
    name,
    ...(test?.file.lines.slice(test.startRow, test.endRow + 1) ?? []),
  ]);
  const words = stemsOf([errors, ...tests].join('\n'));
  const ranked: SuspectRow[] = [];
  for (const file of new Set(pieces.flatMap(({ changed }) => changed.file ?? []))) {
    const { path } = file;
    const rows = new Set(pieces.filter(({ changed }) => changed.file === file).flatMap((piece) => piece.rows));
    const executed = suspicionByRow(spectrum, path);
    const lines = await codeLines(path, file.text, 0, file.lines.length - 1);
    for (const { row, text } of lines.filter((line) => rows.has(line.row) && hasCode(line))) {
      const run = executionOf(file, row, executed, spectrum.failing.length > 0 ? mentioned : undefined);
      const framed = frameWeight(failures, file, row, decision.test(text) && executed.has(row));
      const stems = [...stemsOf(text)];
      const signs =
        weights.quoted * Number([...identifiersOf(text)].some((name) => quoted.has(name))) +
        weights.words * (stems.filter((stem) => words.has(stem)).length / (stems.length + 1)) +
        weights.decides * Number(isCode(path) && decision.test(text));
      const share = raises.test(text) && !isGuard.test(text) ? weights.raising : 1;
      const isReached = run > 0 || framed > 0;
      ranked.push({
        path,
        row,
        isReached,
        isExecuted: executed.has(row),
        score: isReached ? share * (run + framed + signs) : 0,
      });
    }
  }
  return ranked.sort((a, b) => b.score - a.score);
}

/**
 * `rows` again, once a target is known to pass without `part`. Where that only stops calling a function that the work
 * added, the fault is more likely in the function.
 */
export function narrowedTo(part: Part, rows: readonly SuspectRow[], whole: Part): SuspectRow[] {
  const removed = part.map(({ changed, splice }) => changed.file?.text.slice(splice.start, splice.end)).join('\n');
  const dropped = identifiersOf(removed);
  const isBypassed = ({ path, row, isReached }: SuspectRow): boolean => {
    const { file, old = '' } = whole.find(({ changed }) => changed.path === path)?.changed ?? {};
    const { name = '', startRow } = definitionAt(file?.definitions ?? [], row) ?? {};
    return (
      isReached && dropped.has(name) && !identifiersOf(old).has(name) && !holds(part, { path, row: startRow ?? row })
    );
  };
  const gainOf = (one: SuspectRow): number =>
    isBypassed(one) ? weights.bypassed : weights.narrowed * Number(holds(part, one));
  return rows
    .map((one) => (gainOf(one) > 0 ? { ...one, isReached: true, score: one.score + gainOf(one) } : one))
    .sort((a, b) => b.score - a.score);
}

/** That of its most suspect row. */
export function suspicionOf(part: Part, rows: readonly SuspectRow[]): number {
  return rows.find((row) => holds(part, row))?.score ?? 0;
}

export function holds(part: Part, { path, row }: Frame): boolean {
  return part.some(({ changed, rows }) => changed.path === path && rows.includes(row));
}

/** The failures, and the files that the failing tests are in or were seen to run. */
async function textsInvolved({ failures, codebase }: RedCode, { failing }: Spectrum): Promise<string[]> {
  const paths = new Set(failing.flatMap((lines) => [...lines.keys()]));
  const run = await Promise.all([...paths].slice(0, mostInvolvedFiles).map((path) => codebase.text(path)));
  return [...run, ...failures.flatMap(({ text, test }) => [text, test?.file.text])].map((text) => text ?? '');
}

/**
 * Coverage knows only the bodies of functions, and of a statement it may know only the first row. Other rows count if
 * the `involved` texts name their file or constant. Those are absent where the runner gave no coverage.
 */
function executionOf(file: SourceFile, row: number, executed: Map<number, number>, involved?: string[]): number {
  const holder = definitionAt(file.definitions, row);
  const stem = /([^/.]+)[^/]*$/.exec(file.path)?.[1];
  const isNamed = (name?: string): boolean => !involved || (!!name && involved.some((text) => text.includes(name)));
  if (!isCode(file.path)) return isNamed(stem) && !unread.test(file.path) ? weights.untraced.data : 0;
  if (!involved || holder?.kind !== 'function') {
    return executed.size > 0 || isNamed(holder?.name) || isNamed(stem) ? weights.untraced.code : 0;
  }
  const bodyRow = file.text.slice(0, holder.bodyStart).split('\n').length - 1;
  const isEntered = [...executed.keys()].some((other) => other >= bodyRow && other <= holder.endRow);
  if (row < bodyRow) return isEntered ? weights.untraced.code : 0;
  let first = row;
  while (first > bodyRow && !executed.has(first) && /[,([+&|]\s*$/.test(file.lines[first - 1] ?? '')) first--;
  return weights.executed * (executed.get(first) ?? 0);
}

/** An error that is raised on purpose points at the conditions that led there. */
function frameWeight(failures: readonly Failure[], file: SourceFile, row: number, hasDecided: boolean): number {
  const { innermost, outer, above, ledThere } = weights.frame;
  const weightOf = (frame: Frame, depth: number): number => {
    if (frame.path !== file.path) return 0;
    if (frame.row === row) return depth === 0 ? innermost : outer;
    if (depth > 0 || row > frame.row) return 0;
    const isSameFunction = definitionAt(file.definitions, row) === definitionAt(file.definitions, frame.row);
    if (hasDecided && isSameFunction && raises.test(file.lines[frame.row] ?? '')) return ledThere;
    return row >= frame.row - rowsAboveFrame ? above : 0;
  };
  return Math.max(0, ...failures.flatMap(({ frames }) => frames.map(weightOf)));
}
