import { definitionAt } from '../../patch/outline.js';
import { sourceOf, type SourceFile } from '../codebase.js';
import { condense } from '../condense.js';
import type { Failure } from '../failure.js';
import { identifiersOf, stemsOf } from '../words.js';
import type { Place } from './suspect.js';

export interface Clues {
  places: Place[];
  failures: Failure[];
  hint: string;
  /** The code of the failing tests, and the files that hold it. */
  testCode: string;
  testFiles: string[];
  /** Imports between a failing test and each file. */
  importDistance: Map<string, number>;
  /** Ochiai's measure by row. Empty for every file where the runner gave no coverage. */
  suspicion: Map<SourceFile, Map<number, number>>;
  hasPassing: boolean;
  uncommitted: Map<SourceFile, number[]>;
  recent: Map<SourceFile, number[]>;
}

/** From 0 to about 1. */
export type Strength = (place: Place) => number;

export interface Signal {
  reason: string;
  weight: number;
  read(clues: Clues): Strength;
}

const keywords = stemsOf('def fn func function const let var pub return if else for in self this test assert');

/** A shorter name is in any sentence by chance. */
const shortestHinted = 3;
/** A constant is nearly as suspect as the most suspect function that reads it. */
const constantShare = 0.85;
/** A file that holds the failing test itself, as in Rust, is closer kin than one that is named alike. */
const ownFileKinship = 1.5;
/** A function that runs so many rows has all the room for a fault. */
const fullRows = 15;
/**
 * Each call further from the test counts less, until it is too faint to follow. A place is followed again only for a
 * real gain, which keeps the walk short.
 */
const calls = { fading: 0.75, faintest: 0.15, leastGain: 1.2 };
/** A long text shares words by chance, so its sum is damped by its length. The padding keeps a one-word text from winning. */
const damping = { power: 0.4, paddingWords: 3 };
/** Of each failure. Beyond its error and values, its words are those of the runner. */
const failureChars = 600;

/**
 * The user's hint weighs most. Next is what singles out a few places in this very run, then what ties the test to many
 * by coverage, words or calls, and last what holds for whole files or for older work. Measure a change on the benchmarks.
 */
export const signals: Signal[] = [
  { reason: 'the failing test runs it', weight: 1.5, read: viaReaders(runByFailing) },
  { reason: 'few passing tests run it', weight: 2, read: viaReaders(sparedByPassing) },
  { reason: 'it is in the stack trace', weight: 2, read: inTrace },
  { reason: 'the failing test leads to it', weight: 1, read: calledFromTest },
  { reason: 'the failing test is written for its file', weight: 1, read: kinToTests },
  { reason: 'the failing test runs much of it', weight: 0.8, read: viaReaders(bulk) },
  { reason: 'its name is in the test or the failure', weight: 1.5, read: (clues) => sharedWords(clues, nameOf) },
  { reason: 'it shares words with the test', weight: 1.5, read: (clues) => sharedWords(clues, codeOf) },
  { reason: 'it has uncommitted changes', weight: 2, read: (clues) => holding(clues.uncommitted) },
  { reason: 'it changed in the last commits', weight: 0.7, read: (clues) => holding(clues.recent) },
  { reason: 'the failing test imports its file', weight: 0.3, read: nearByImports },
  { reason: 'your hint names it', weight: 4, read: hinted },
];

/** Whether the failing tests were seen to load a function's file and never to enter it. */
export function isIdle(clues: Clues, place: Place): boolean {
  const isTraced = (clues.suspicion.get(place.file)?.size ?? 0) > 0;
  return isTraced && place.definition.kind === 'function' && topSuspicion(clues, place) === 0;
}

/** Rows of a function's body. Its first row, and any top-level statement, run on import and so say nothing. */
function topSuspicion({ suspicion }: Clues, { file, definition }: Place): number {
  const rows = suspicion.get(file);
  if (!rows?.size || definition.kind === 'statement') return 0;
  const bodyRow = definition.startRow + file.text.slice(definition.start, definition.bodyStart).split('\n').length - 1;
  const opensWithBrace = file.language?.family !== 'python' && definition.kind !== 'window';
  const first = opensWithBrace ? Math.min(bodyRow + 1, definition.endRow) : bodyRow;
  let top = 0;
  for (let row = first; row <= definition.endRow; row++) {
    const value = rows.get(row) ?? 0;
    if (value > top && definitionAt(file.definitions, row) === definition) top = value;
  }
  return top;
}

function runByFailing(clues: Clues): Strength {
  return (place) => Number(topSuspicion(clues, place) > 0);
}

function sparedByPassing(clues: Clues): Strength {
  return (place) => (clues.hasPassing ? topSuspicion(clues, place) : 0);
}

function nearByImports({ importDistance }: Clues): Strength {
  return ({ file }) => 1 / Math.max(1, importDistance.get(file.path) ?? Infinity);
}

function hinted({ hint }: Clues): Strength {
  const names = identifiersOf(hint);
  return ({ definition: { name } }) => Number(name.length >= shortestHinted && names.has(name));
}

/** Extends a signal for functions to the constants that their executed rows read. */
function viaReaders(read: Signal['read']): Signal['read'] {
  return (clues) => {
    const strength = read(clues);
    const byName = new Map<string, number>();
    for (const place of clues.places) {
      const value = strength(place);
      if (value === 0) continue;
      const rows = clues.suspicion.get(place.file);
      const { startRow, endRow } = place.definition;
      const executed = place.file.lines.slice(startRow, endRow + 1).filter((_, index) => rows?.has(startRow + index));
      for (const name of identifiersOf(executed.join('\n'))) byName.set(name, Math.max(byName.get(name) ?? 0, value));
    }
    return (place) =>
      place.definition.kind === 'statement'
        ? constantShare * (byName.get(place.definition.name) ?? 0)
        : strength(place);
  };
}

function inTrace({ failures, places }: Clues): Strength {
  const files = new Map(places.map(({ file }) => [file.path, file]));
  const definitions = new Set(places.map((place) => place.definition));
  const strengths = new Map<unknown, number>();
  for (const { frames } of failures) {
    const hit = frames.map(({ path, row }) => definitionAt(files.get(path)?.definitions ?? [], row));
    const stack = [...new Set(hit)].filter((definition) => definition && definitions.has(definition));
    stack.forEach((one, depth) => strengths.set(one, Math.max(strengths.get(one) ?? 0, 1 / (1 + depth))));
  }
  return (place) => strengths.get(place.definition) ?? 0;
}

/** A test file is named after its source. */
function kinToTests({ testFiles }: Clues): Strength {
  const subject = (path: string): string => baseName(path).replace(/^test[-_]|[-_.]?(tests?|spec)$|^_+/gi, '');
  const subjects = new Set(testFiles.map(subject));
  return ({ file }) => (testFiles.includes(file.path) ? ownFileKinship : Number(subjects.has(subject(file.path))));
}

/** A function that only passes a call on has little room for a fault. Without coverage, half its rows count. */
function bulk({ suspicion }: Clues): Strength {
  const isCovered = [...suspicion.values()].some((rows) => rows.size > 0);
  return ({ file, definition: { kind, startRow, endRow } }) => {
    if (kind !== 'function') return 0;
    let ran = 0;
    for (let row = startRow + 1; row <= endRow; row++) ran += Number(suspicion.get(file)?.has(row) ?? false);
    const rows = isCovered ? ran : (endRow - startRow) / 2;
    return Math.min(1, Math.log(1 + rows) / Math.log(1 + fullRows));
  };
}

/**
 * A call graph by name alone: it over-approximates, and so serves every language. A name means what the caller's own
 * file defines, or else all its bearers, each the less the more there are.
 */
function calledFromTest({ places, testCode, testFiles }: Clues): Strength {
  const bearers = new Map<string, Place[]>();
  for (const place of places) {
    const namesakes = bearers.get(callName(place)) ?? [];
    namesakes.push(place);
    bearers.set(callName(place), namesakes);
  }
  const strengths = new Map<Place, number>();
  const callers = [{ code: testCode, paths: testFiles, strength: 1 }];
  for (const { code, paths, strength } of callers) {
    for (const name of identifiersOf(code)) {
      const all = bearers.get(name) ?? [];
      const own = all.filter(({ file }) => paths.includes(file.path));
      const meant = own.length > 0 ? own : all;
      const value = strength / Math.sqrt(Math.max(1, new Set(meant.map(({ file }) => file)).size));
      for (const place of meant) {
        if (value <= Math.max(calls.faintest, calls.leastGain * (strengths.get(place) ?? 0))) continue;
        strengths.set(place, value);
        callers.push({ code: codeOf(place), paths: [place.file.path], strength: calls.fading * value });
      }
    }
  }
  return (place) => strengths.get(place) ?? 0;
}

/** Constructors and operators are called by their class's name, and a default export by its file's. */
function callName({ file, definition: { name, kind, parent } }: Place): string {
  if (/^(__\w+__|constructor)$/.test(name)) return parent?.name ?? '';
  return /^(default|module\.exports)$/.test(name) && kind === 'function' ? baseName(file.path) : name;
}

/** Rare words count most, and those of the test's name double. The best place gets 1. */
function sharedWords({ places, failures, testCode, hint }: Clues, textOf: (place: Place) => string): Strength {
  const titles = stemsOf([hint, ...failures.map((failure) => failure.name)].join(' '));
  const wanted = stemsOf(
    [...titles, testCode, ...failures.map((failure) => condense(failure.text, failureChars))].join(' '),
  );
  const stems = places.map((place) => [...stemsOf(textOf(place))].filter((stem) => !keywords.has(stem)));
  const holders = new Map<string, number>();
  for (const stem of stems.flat()) holders.set(stem, (holders.get(stem) ?? 0) + 1);
  const worth = (stem: string): number =>
    (titles.has(stem) ? 2 : Number(wanted.has(stem))) * Math.log(1 + places.length / (holders.get(stem) ?? 1));
  const sums = stems.map(
    (own) => own.reduce((sum, stem) => sum + worth(stem), 0) / (own.length + damping.paddingWords) ** damping.power,
  );
  const best = sums.reduce((a, b) => Math.max(a, b), Number.MIN_VALUE);
  const strengths = new Map(places.map((place, index) => [place, (sums[index] ?? 0) / best]));
  return (place) => strengths.get(place) ?? 0;
}

function holding(rowsByFile: Map<SourceFile, number[]>): Strength {
  const changed = new Set(
    [...rowsByFile].flatMap(([file, rows]) => rows.map((row) => definitionAt(file.definitions, row))),
  );
  return (place) => Number(changed.has(place.definition));
}

function nameOf({ file, definition }: Place): string {
  return `${definition.symbol} ${baseName(file.path)}`;
}

function codeOf({ file, definition }: Place): string {
  return sourceOf(file, definition);
}

function baseName(path: string): string {
  return path.replace(/^.*\/|\.\w+$/g, '');
}
