import { indentOf } from '../../patch/code-lines.js';
import { isInside, type Definition } from '../../patch/outline.js';
import { sourceOf, type SourceFile } from '../codebase.js';
import type { TestSource } from '../failure.js';
import type { Place } from '../locate/suspect.js';
import { identifiersOf } from '../words.js';

/** A longer line is data, and its start says enough. */
const longestLine = 200;
/** Set-up that stands further above a failure is seldom about it. */
const mostRowsAbove = 100;
/** A longer comment is a licence or a manual. */
const mostCommentRows = 30;
/** Longer documentation is mostly examples and lists of parameters. */
const longestInlineDocs = 600;
/** With less room than this the model is slow, so a test is shown whole only if it takes this small a share of it. */
const tightRoom = { chars: 600, wholeShare: 0.4 };
/** A docstring of under 100 characters costs little, and stays in the code. */
const longDocstring = /^r?("""|''')([^]{100,}?)\1\s+(?=\S)/;
const oneLineAssertion = /^\s*(self\.assert|assert(?![\w, ]* :?= )|expect ?\(|require\.[A-Z]).*[^,([{\s]\s*$/;

/** A definition with the comment above it, as the file has them. */
export function withComment({ file, definition }: Place): string {
  const indent = indentOf(file.lines[definition.startRow] ?? '');
  return [...commentAbove(file, definition), indent + sourceOf(file, definition)].join('\n');
}

/** The same, unless its documentation is a manual. Then that stands apart, to be cut. */
export function withShortDocs(place: Place): { docs: string; code: string } {
  const apart = apartFromDocs(place);
  return apart.docs.length > longestInlineDocs ? apart : { docs: '', code: withComment(place) };
}

/** A small model types a long docstring or comment out again, so this keeps it apart from the code. */
export function apartFromDocs({ file, definition }: Place): { docs: string; code: string } {
  const head =
    indentOf(file.lines[definition.startRow] ?? '') + file.text.slice(definition.start, definition.bodyStart);
  const body = file.text.slice(definition.bodyStart, definition.end);
  const [whole = '', , docstring = ''] = (file.language?.family === 'python' && longDocstring.exec(body)) || [];
  const isOneString = !/"""|'''/.test(docstring);
  const comment = commentAbove(file, definition).map((line) => line.replace(/^\s*(\/\/+|\/?\*+\/?|#+)|\*\/\s*$/g, ''));
  const docs = [...comment, ...(isOneString ? docstring.split('\n') : [])].map((line) => line.trim()).filter(Boolean);
  return { docs: docs.join('\n'), code: head + body.slice(isOneString ? whole.length : 0) };
}

export function commentAbove(file: SourceFile, definition: Definition): string[] {
  if (definition.kind === 'window') return [];
  let row = definition.startRow;
  if (/\*\/\s*$/.test(file.lines[row - 1] ?? '')) {
    const opening = file.lines.findLastIndex((line, index) => index < row && line.includes('/*'));
    row = Math.max(0, opening);
  }
  while (/^\s*(#(?!!)|\/\/)/.test(file.lines[row - 1] ?? '')) row--;
  return file.lines.slice(row, definition.startRow).slice(0, mostCommentRows);
}

/**
 * The test, cut down to its first line and what leads up to the failure where it is longer than `maxChars`. The
 * assertions beside the failing one go first.
 */
export function testExcerpt({ file, startRow, endRow, failing }: TestSource, maxChars: number): string {
  const isAside = (line: string, row: number): boolean =>
    failing !== undefined && (row < failing.startRow || row > failing.endRow) && oneLineAssertion.test(line);
  const rows = (from: number, to: number, withAsides = false): string[] =>
    file.lines
      .slice(from, to + 1)
      .filter((line, index) => line.trim() && (withAsides || !isAside(line, from + index)))
      .map((line) => line.slice(0, longestLine));
  const fits = (lines: string[], share = 1): boolean => lines.join('\n').length <= share * maxChars;
  const all = rows(startRow, endRow, true);
  if (fits(all, maxChars > tightRoom.chars ? 1 : tightRoom.wholeShare)) return all.join('\n');
  let [from, to] = failing ? [failing.startRow, failing.endRow] : [startRow + 1, startRow + 1];
  while (to > from && !fits(rows(from, to))) to--;
  const highest = Math.max(startRow + 1, from - mostRowsAbove);
  while (from > highest && fits(rows(from - 1, to))) from--;
  while (!failing && to < endRow && fits(rows(from, to + 1))) to++;
  return [...(from > startRow ? rows(startRow, startRow) : []), ...rows(from, to)].join('\n');
}

/** What the places use from their own file and cannot see: imports, constants, and functions or their signatures. */
export function definitionsUsedBy(file: SourceFile, places: readonly Place[], maxChars: number): string[] {
  const own = places.filter((place) => place.file === file).map((place) => place.definition);
  const used = identifiersOf(own.map((definition) => sourceOf(file, definition)).join('\n'));
  const isUsed = (definition: Definition): boolean => {
    if (definition.kind === 'class' || definition.isTest || definition.parent?.kind === 'function') return false;
    if (own.some((shown) => isInside(definition, shown) || isInside(shown, definition))) return false;
    if (definition.kind !== 'import') return used.has(definition.name);
    return [...identifiersOf(sourceOf(file, definition))].some(
      (name) => used.has(name) && !/^(import|from|as|const|require|use|type)$/.test(name),
    );
  };
  const excerpts: string[] = [];
  let room = maxChars;
  for (const definition of file.definitions.filter(isUsed)) {
    const whole = sourceOf(file, definition);
    const signature =
      definition.kind === 'function'
        ? `${file.text.slice(definition.coreStart, definition.bodyStart).trimEnd()} ...`
        : whole;
    const text = [whole, signature].find((version) => version.length <= Math.min(room, maxChars / 2));
    if (text === undefined) continue;
    excerpts.push(text);
    room -= text.length;
  }
  return excerpts;
}
