import { indentOf } from '../../patch/code-lines.js';
import { isInside, type Definition } from '../../patch/outline.js';
import { sourceOf, type SourceFile } from '../codebase.js';
import type { TestSource } from '../failure.js';
import type { Place } from '../locate/suspect.js';
import { identifiersOf } from '../words.js';

const longestLine = 200;

/** A definition with the comment above it, as the file has them. */
export function withComment({ file, definition }: Place): string {
  const indent = indentOf(file.lines[definition.startRow] ?? '');
  return [...commentAbove(file, definition), indent + sourceOf(file, definition)].join('\n');
}

export function commentAbove(file: SourceFile, definition: Definition): string[] {
  if (definition.kind === 'window') return [];
  let row = definition.startRow;
  if (/\*\/\s*$/.test(file.lines[row - 1] ?? '')) {
    row = Math.max(
      0,
      file.lines.findLastIndex((line, index) => index < row && line.includes('/*')),
    );
  }
  while (/^\s*(#(?!!)|\/\/)/.test(file.lines[row - 1] ?? '')) row--;
  return file.lines.slice(row, definition.startRow).slice(0, 30);
}

/** The test, cut down to its first line and what leads up to the failure where it is longer than `maxChars`. */
export function testExcerpt({ file, startRow, endRow, failing }: TestSource, maxChars: number): string {
  const rows = (from: number, to: number): string[] =>
    file.lines
      .slice(from, to + 1)
      .filter((line) => line.trim())
      .map((line) => line.slice(0, longestLine));
  const fits = (lines: string[]): boolean => lines.join('\n').length <= maxChars;
  const all = rows(startRow, endRow);
  if (fits(all)) return all.join('\n');
  let [from, to] = failing ? [failing.startRow, failing.endRow] : [startRow + 1, startRow + 1];
  while (to > from && !fits(rows(from, to))) to--;
  while (from > startRow + 1 && fits(rows(from - 1, to))) from--;
  while (to < endRow && fits(rows(from, to + 1))) to++;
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
