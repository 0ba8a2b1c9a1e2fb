import { definitionAt } from '../../patch/outline.js';
import { pause } from '../../workspace/pause.js';
import { sourceOf, type SourceFile } from '../codebase.js';
import { condense } from '../condense.js';
import type { Cause } from '../diagnose/cause.js';
import { symbolOf, type Missing } from '../missing/missing.js';
import type { Problem } from '../problem.js';
import { identifiersOf, stemsOf } from '../words.js';
import { holdersOfMessages } from './messages.js';
import type { Spectrum } from './spectrum.js';
import type { Place, Pointers } from './suspect.js';

export interface Leads
  extends Pointers, Pick<Problem, 'codebase' | 'protection' | 'history' | 'failures' | 'testFiles'> {
  spectrum: Spectrum;
  cause: Cause;
  missing?: readonly Missing[];
}

export interface Clues extends Leads {
  places: Place[];
  /** Imports between a failing test and each file. */
  importDistance: Map<string, number>;
  /** Ochiai's measure by row. Empty for every file where the runner gave no coverage. */
  suspicion: Map<SourceFile, Map<number, number>>;
  uncommitted: Map<SourceFile, number[]>;
}

/** From 0 to about 1. */
type Strength = (place: Place) => number;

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
/** Where no test's code is found, so many test files stand for it. More would hold nearly every name. */
const mostWholeTests = 5;
const recentRevision = 'HEAD~2';
/** About what all the other signals give a strong suspect, so that the cause leads. */
const causeWeight = 10;
/** Where a change leaves other code ill-typed, that code is what has to follow, so it comes before the cause. */
const typeErrorWeight = 2 * causeWeight;

/**
 * The cause and the user's hint weigh most. Next is what singles out a few places in this very run, then what ties the test to many
 * by coverage, words or calls, and last what holds for whole files or for older work. Measure a change on the benchmarks.
 */
export async function signalsOf(clues: Clues): Promise<{ reason: string; weight: number; strength: Strength }[]> {
  const testCode = await testCodeOf(clues);
  const homes = clues.failures.flatMap(({ test }) => test?.file.path ?? []);
  const suspected = await viaReaders(clues, (place) => topSuspicion(clues, place));
  const run = await viaReaders(clues, (place) => Number(topSuspicion(clues, place) > 0));
  const names = clues.places.map(({ file, definition }) => `${definition.symbol} ${baseName(file.path)}`);
  const sources = clues.places.map(({ file, definition }) => sourceOf(file, definition));
  const [byName, byCode] = [await sharedWords(names, testCode, clues), await sharedWords(sources, testCode, clues)];
  const recent = await clues.history.rowsChangedSince(recentRevision, [...clues.suspicion.keys()]);
  const imported: Strength = ({ file }) => 1 / Math.max(1, clues.importDistance.get(file.path) ?? Infinity);
  const wording = holdersOfMessages(clues.places, [testCode, ...clues.failures.map(({ text }) => text)].join('\n'));
  const hints = identifiersOf(clues.hint);
  const hinted: Strength = ({ definition: { name } }) => Number(name.length >= shortestHinted && hints.has(name));
  return [
    { reason: 'it holds the change that broke the tests', weight: causeWeight, strength: holdingCause(clues) },
    { reason: 'it has a type error', weight: typeErrorWeight, strength: holdingTypeError(clues) },
    { reason: 'the failing test runs it', weight: 1.5, strength: run },
    { reason: 'few passing tests run it', weight: clues.spectrum.passing.length > 0 ? 2 : 0, strength: suspected },
    { reason: 'it is in the stack trace', weight: 2, strength: inTrace(clues) },
    { reason: "it holds the error's text", weight: 1, strength: (place) => wording.get(place) ?? 0 },
    { reason: 'the failing test leads to it', weight: 1, strength: calledFrom(testCode, homes, clues) },
    { reason: 'the failing test is written for its file', weight: 1, strength: kinTo(homes) },
    { reason: 'the failing test runs much of it', weight: 0.8, strength: await viaReaders(clues, bulk(clues)) },
    { reason: 'its name is in the test or the failure', weight: 1.5, strength: byName },
    { reason: 'it shares words with the test', weight: 1.5, strength: byCode },
    { reason: 'it has uncommitted changes', weight: 2, strength: holding(clues.uncommitted) },
    { reason: 'it was written for the failing test', weight: 2, strength: supplying(clues) },
    { reason: 'it changed in the last commits', weight: 0.7, strength: holding(recent) },
    { reason: 'the failing test imports its file', weight: 0.3, strength: imported },
    { reason: 'your hint names it', weight: 4, strength: hinted },
  ];
}

/** Whether the place is the smallest that holds a row of a file. */
export function isAt({ file, definition }: Place, path: string, row: number): boolean {
  return path === file.path && definitionAt(file.definitions, row) === definition;
}

async function testCodeOf({ failures, testFiles, codebase }: Leads): Promise<string> {
  const tests = failures.flatMap(({ test }) => test?.file.lines.slice(test.startRow, test.endRow + 1) ?? []);
  if (tests.length > 0) return tests.join('\n');
  const texts = await Promise.all(testFiles.slice(0, mostWholeTests).map((path) => codebase.text(path)));
  return texts.join('\n');
}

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

/** Extends a signal for functions to the constants that their executed rows read. */
async function viaReaders({ places, suspicion }: Clues, strength: Strength): Promise<Strength> {
  await pause();
  const byName = new Map<string, number>();
  for (const place of places) {
    const value = strength(place);
    if (value === 0) continue;
    const rows = suspicion.get(place.file);
    const { startRow, endRow } = place.definition;
    const executed = place.file.lines.slice(startRow, endRow + 1).filter((_, index) => rows?.has(startRow + index));
    for (const name of identifiersOf(executed.join('\n'))) byName.set(name, Math.max(byName.get(name) ?? 0, value));
  }
  return (place) =>
    place.definition.kind === 'statement' ? constantShare * (byName.get(place.definition.name) ?? 0) : strength(place);
}

function inTrace({ failures, places }: Clues): Strength {
  const stacks = failures.map(({ frames }) => [
    ...new Set(frames.flatMap(({ path, row }) => places.find((place) => isAt(place, path, row)) ?? [])),
  ]);
  return (place) => Math.max(0, ...stacks.map((stack) => (stack.includes(place) ? 1 / (1 + stack.indexOf(place)) : 0)));
}

function holdingTypeError({ failures }: Clues): Strength {
  return (place) => Number(failures.some(({ checker, frames: [at] }) => checker && at && isAt(place, at.path, at.row)));
}

/** A test file is named after its source. */
function kinTo(testFiles: string[]): Strength {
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
function calledFrom(testCode: string, testFiles: string[], { places }: Clues): Strength {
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
        const { file, definition } = place;
        callers.push({ code: sourceOf(file, definition), paths: [file.path], strength: calls.fading * value });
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

/** Each place has one of `texts`. Rare words count most, and those of the test's name double. The best place gets 1. */
async function sharedWords(texts: string[], testCode: string, { places, failures, hint }: Clues): Promise<Strength> {
  await pause();
  const titles = stemsOf([hint, ...failures.map((failure) => failure.name)].join(' '));
  const wanted = stemsOf(
    [...titles, testCode, ...failures.map((failure) => condense(failure.text, failureChars))].join(' '),
  );
  const stems = texts.map((text) => [...stemsOf(text)].filter((stem) => !keywords.has(stem)));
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

/** By its most suspect changed row, against the most suspect of all. */
function holdingCause(clues: Clues): Strength {
  return ({ file, definition }) => {
    const rows = [...causeRows(clues, file)].filter(([row]) => definitionAt(file.definitions, row) === definition);
    return Math.max(0, ...rows.map(([, strength]) => strength));
  };
}

/** The rows of the cause in a file, each with a strength up to 1. */
export function causeRows({ cause: { rows, at } }: Leads, { path }: SourceFile): Map<number, number> {
  const top = rows[0]?.score ?? 0;
  const own = rows.filter((one) => one.path === path && one.score > 0);
  const strengths = new Map(own.map(({ row, score }) => [row, score / top]));
  return at?.path === path ? strengths.set(at.row, 1) : strengths;
}

/** What was missing at first has been written since, and has never been seen to work. */
function supplying({ cause: { missing = [] }, codebase }: Clues): Strength {
  const symbols = new Set(missing.map(symbolOf));
  return ({ file: { path }, definition: { symbol, parent } }) =>
    Number(
      codebase.kept.has(path) &&
        (symbols.has(symbol) || symbols.has(parent?.symbol ?? '') || !codebase.snapshot.files.includes(path)),
    );
}

function holding(rowsByFile: Map<SourceFile, number[]>): Strength {
  const changed = new Set(
    [...rowsByFile].flatMap(([file, rows]) => rows.map((row) => definitionAt(file.definitions, row))),
  );
  return (place) => Number(changed.has(place.definition));
}

function baseName(path: string): string {
  return path.replace(/^.*\/|\.\w+$/g, '');
}
