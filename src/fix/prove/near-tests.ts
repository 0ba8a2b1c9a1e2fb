import { posix } from 'node:path';
import { languageOf } from '../../patch/languages.js';
import { definitionAt, type Definition } from '../../patch/outline.js';
import { holdsTests } from '../../runners/test-files/test-files.js';
import { isTestPath } from '../../runners/test-paths.js';
import { sourceOf, type Codebase, type SourceFile } from '../codebase.js';
import { changedRows, type Work } from '../diagnose/work.js';
import { identifiersOf, stemsOf } from '../words.js';

/** A file of tests or, with `name`, one class or function at its top level. */
export interface TestGroup {
  path: string;
  name?: string;
  /** Whether the work wrote some of it. */
  isChanged: boolean;
}

interface Piece extends TestGroup {
  text: string;
}

/** A suite with less code is seldom slow enough for a part of it to pay. */
const leastSuiteChars = 30_000;
const mostRead = 2_000;
/** Each costs a parse, and a place on a command line. */
const mostFiles = 30;
/** The shares of the suite's code that have run after each ring. The first is over in about a runner's start. */
const ringShares = [1 / 10, 1 / 2];
/** A name counts for less with each step from a changed function: to its class, or to a caller. */
const weights = { step: 0.5, changedTest: 1, fileName: 0.2 };
const mostCallSteps = 2;

/** The tests that the work most likely turned red, in rings: the nearest first. None where the suite is small. */
export async function testsNear(work: Work, codebase: Codebase, byDefinition: boolean): Promise<TestGroup[][]> {
  const files = await testFiles(work, codebase);
  const suiteChars = charsOf(files);
  if (suiteChars < leastSuiteChars) return [];
  const source = work.filter(({ path }) => !isTestPath(path));
  const names = namesOf(source);
  const fileStems = source.map(({ path }) => [...stemsOf(posix.parse(path).name)]).filter(({ length }) => length > 0);
  const nearFiles = ranked(files, names, fileStems).slice(0, mostFiles);
  const pieces = byDefinition ? ranked(await definitionsIn(nearFiles, work, codebase), names, fileStems) : nearFiles;

  const rings: Piece[][] = [];
  for (const share of ringShares) {
    const fits = (count: number): boolean =>
      charsOf([...rings.flat(), ...pieces.slice(0, count)]) <= share * suiteChars;
    let count = 1;
    while (count < pieces.length && fits(count + 1)) count++;
    if (pieces.length > 0 && (rings.length === 0 || fits(count))) rings.push(pieces.splice(0, count));
  }
  return rings;
}

async function testFiles(work: Work, codebase: Codebase): Promise<Piece[]> {
  const changed = new Set(work.map(({ path }) => path));
  // Rust keeps most tests in the files that they test.
  const mayHoldTests = (path: string): boolean => (isTestPath(path) || path.endsWith('.rs')) && !!languageOf(path);
  const paths = new Set([...changed, ...codebase.snapshot.files].filter(mayHoldTests));
  const files: Piece[] = [];
  for (const path of [...paths].slice(0, mostRead)) {
    const text = (await codebase.snapshot.read(path))?.toString();
    if (text && holdsTests(path, text)) files.push({ path, text, isChanged: changed.has(path) });
  }
  return files;
}

async function definitionsIn(files: readonly Piece[], work: Work, codebase: Codebase): Promise<Piece[]> {
  const pieces: Piece[] = [];
  for (const { path } of files) {
    const file = await codebase.file(path);
    if (!file) continue;
    const rows = [...changedRows(work, path)];
    for (const one of file.definitions.filter((one) => !one.parent && /^(function|class)$/.test(one.kind))) {
      const isChanged = rows.some((row) => one.startRow <= row && row <= one.endRow);
      pieces.push({ path, name: one.name, text: sourceOf(file, one), isChanged });
    }
  }
  return pieces;
}

/** What a test of the work would name, each with its weight: the changed definitions, their classes and their callers. */
function namesOf(source: Work): Map<string, number> {
  const files = source.flatMap(({ file }) => file ?? []);
  let reached = files.flatMap((file) =>
    [...changedRows(source, file.path)].flatMap((row) => definitionAt(file.definitions, row) ?? []),
  );
  const names = new Map<string, number>();
  for (let steps = 0; steps <= mostCallSteps; steps++) {
    const fresh = [...new Set(reached)].filter((one) => ownName(one) && !names.has(ownName(one)));
    for (const one of fresh) names.set(ownName(one), weights.step ** steps);
    const called = fresh.filter(({ kind }) => kind !== 'class').map(ownName);
    reached = [...fresh.flatMap(({ parent }) => parent ?? []), ...files.flatMap((file) => usersOf(called, file))];
  }
  return names;
}

function usersOf(names: readonly string[], file: SourceFile): Definition[] {
  return file.definitions.filter((one) => {
    const used = one.kind === 'function' ? identifiersOf(sourceOf(file, one)) : undefined;
    return names.some((name) => used?.has(name));
  });
}

function ownName({ name }: Definition): string {
  return name.slice(name.lastIndexOf('.') + 1);
}

/** Those with any sign, the nearest first. A name that many of them hold says little of each. */
function ranked(pieces: readonly Piece[], names: ReadonlyMap<string, number>, fileStems: string[][]): Piece[] {
  const scored = pieces.map((piece) => {
    const own = stemsOf(posix.basename(piece.path));
    const isNamesake = fileStems.some((stems) => stems.every((stem) => own.has(stem)));
    const score = weights.changedTest * Number(piece.isChanged) + weights.fileName * Number(isNamesake);
    return { piece, score, words: identifiersOf(piece.text) };
  });
  for (const [name, weight] of names) {
    const holders = scored.filter(({ words }) => words.has(name));
    for (const holder of holders) holder.score += weight / Math.sqrt(holders.length);
  }
  return scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ piece }) => piece);
}

function charsOf(pieces: readonly Piece[]): number {
  return pieces.reduce((sum, { text }) => sum + text.length, 0);
}
