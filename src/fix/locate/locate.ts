import { isCode } from '../../patch/languages.js';
import { definitionAt, isExportList, type Definition } from '../../patch/outline.js';
import { pause } from '../../workspace/pause.js';
import { sourceOf, type Codebase, type SourceFile } from '../codebase.js';
import type { Failure } from '../failure.js';
import type { Protection } from '../guard/protected-paths.js';
import type { History } from './history.js';
import { importedFrom } from './imported-files.js';
import { isIdle, signals, type Clues, type Signal, type Strength } from './signals.js';
import { suspicionByRow, type Spectrum } from './spectrum.js';
import type { Place, Suspect } from './suspect.js';

/** Where the user says that the fault is. Paths are root-relative, rows count from 0. */
export interface Pointers {
  files: string[];
  selection?: { path: string; startRow: number; endRow: number };
  hint: string;
}

export interface Leads extends Pointers {
  codebase: Codebase;
  protection: Protection;
  history: History;
  failures: Failure[];
  /** The files of the failing tests, or those that the test command names. */
  testFiles: string[];
  spectrum: Spectrum;
}

/** Each is parsed, while the user waits. */
const mostFiles = 200;
/** Each costs a call of git. */
const mostChangedFiles = 30;
/** A project of no more files is searched whole. */
const smallProject = 50;
/** More than a search has time for. */
const mostSuspects = 120;
/** A fix may be to call a function that never ran, but is seldom in it. */
const idleShare = 0.5;
const recentRevision = 'HEAD~2';
/** Where no test's code is found, so many test files stand for it. More would hold nearly every name. */
const mostWholeTests = 5;

/** The user outranks all the signals together, and a selection outranks the rest of its file. */
const pointedScore = { selection: 1000, file: 100 };
/** A suspect needs a fifth of the best score. That counts only up to a strong one, or a pointer would leave no others. */
const cutoff = { strongScore: 8, divisor: 5 };
/** Export lists name everything and decide nothing, types decide little, and tests come late even where they may be edited. */
const priors = { exportList: 0.3, type: 0.6, test: 0.6 };
/** Beside coverage, which gives a row up to 1. An error often only surfaces in its frame; a selection outweighs all. */
const rowWeights = { frame: 0.5, uncommitted: 1, selected: 4 };

/** Best first. */
export async function locate(leads: Leads): Promise<Suspect[]> {
  const clues = await gatherClues(leads);
  const readers: (Signal & { strength: Strength })[] = [];
  for (const signal of signals) {
    await pause();
    readers.push({ ...signal, strength: signal.read(clues) });
  }
  const selected = selectedBy(leads, clues.places);
  const scored: Omit<Suspect, 'rows'>[] = [];
  for (const place of clues.places) {
    await pause();
    const share = isIdle(clues, place) ? idleShare : 1;
    const parts = [
      ...readers.map(({ reason, weight, strength }) => ({ reason, value: weight * strength(place) * share })),
      { reason: 'you selected it', value: selected.has(place.definition) ? pointedScore.selection : 0 },
      { reason: 'you named its file', value: leads.files.includes(place.file.path) ? pointedScore.file : 0 },
    ];
    const sum = parts.reduce((total, part) => total + part.value, 0);
    const reason = parts.sort((a, b) => b.value - a.value)[0]?.reason ?? '';
    scored.push({ ...place, score: sum * prior(leads, place), reason });
  }
  const ranked = scored.sort((a, b) => b.score - a.score);
  const leastScore = Math.min(ranked[0]?.score ?? 0, cutoff.strongScore) / cutoff.divisor;
  return ranked
    .filter((suspect) => suspect.score >= leastScore)
    .slice(0, mostSuspects)
    .map((suspect) => ({ ...suspect, rows: suspectRows(leads, clues, suspect) }));
}

async function gatherClues(leads: Leads): Promise<Clues> {
  const { codebase, history, failures, spectrum, protection } = leads;
  const traced = failures.flatMap((failure) => failure.frames.map((frame) => frame.path));
  const importDistance = await importedFrom(codebase, [...new Set([...leads.testFiles, ...traced])]);
  const [uncommitted, recent] = await Promise.all([
    history.filesChangedSince('HEAD'),
    history.filesChangedSince(recentRevision),
  ]);
  const code = codebase.snapshot.files.filter((path) => isCode(path) && !protection.isTest(path));
  const executed = spectrum.failing.flatMap((lines) => [...lines.keys()]);
  const led = [...traced, ...executed, ...importDistance.keys(), ...uncommitted].filter(isCode);
  // A test that starts a program, or finds a plugin by name, imports nothing that leads to the fault.
  const unled = code.length <= smallProject || led.every((path) => protection.isTest(path)) ? code : [];
  const paths = new Set([...leads.files, ...(leads.selection ? [leads.selection.path] : []), ...led, ...unled]);

  const files: SourceFile[] = [];
  for (const path of [...paths].filter((path) => !protection.reasonFor(path)).slice(0, mostFiles)) {
    await pause();
    const file = await codebase.file(path);
    if (file) files.push(file);
  }
  const changedRows = async (revision: string, changed: string[]): Promise<Map<SourceFile, number[]>> => {
    const chosen = files.filter((file) => changed.includes(file.path)).slice(0, mostChangedFiles);
    return new Map(
      await Promise.all(chosen.map(async (file) => [file, await history.rowsChangedSince(revision, file)] as const)),
    );
  };
  const places = files.flatMap((file) => file.definitions.map((definition) => ({ file, definition })));
  return {
    places: places.filter((place) => canBeSuspect(leads, place)),
    failures,
    hint: leads.hint,
    testCode: await testCodeOf(leads),
    testFiles: [...new Set(failures.flatMap(({ test }) => test?.file.path ?? []))],
    importDistance,
    hasPassing: spectrum.passing.length > 0,
    suspicion: new Map(files.map((file) => [file, suspicionByRow(spectrum, file.path)])),
    uncommitted: await changedRows('HEAD', uncommitted),
    recent: await changedRows(recentRevision, recent),
  };
}

async function testCodeOf({ failures, testFiles, codebase }: Leads): Promise<string> {
  const tests = failures.flatMap(({ test }) => test?.file.lines.slice(test.startRow, test.endRow + 1) ?? []);
  if (tests.length > 0) return tests.join('\n');
  const texts = await Promise.all(testFiles.slice(0, mostWholeTests).map((path) => codebase.text(path)));
  return texts.join('\n');
}

function canBeSuspect({ protection, failures, selection }: Leads, { file, definition }: Place): boolean {
  if (definition.kind === 'class' || (definition.isTest && !protection.allowTestEdits)) return false;
  if (definition.kind === 'statement' && /^[rub]?['"]|^pass$/.test(sourceOf(file, definition))) return false;
  if (definition.kind !== 'import') return true;
  const pointed = failures
    .flatMap(({ frames }) => frames)
    .concat(selection ? { ...selection, row: selection.startRow } : []);
  return pointed.some(({ path, row }) => path === file.path && definitionAt(file.definitions, row) === definition);
}

/** What the selection overlaps, but for a definition whose child holds all of it. */
function selectedBy({ selection }: Leads, places: Place[]): Set<Definition> {
  const definitions = places.find(({ file }) => file.path === selection?.path)?.file.definitions;
  if (!selection || !definitions) return new Set();
  const { startRow, endRow } = selection;
  const selected = new Set(definitions.filter((one) => one.startRow <= endRow && startRow <= one.endRow));
  for (const child of definitions) {
    if (child.parent && child.startRow <= startRow && endRow <= child.endRow) selected.delete(child.parent);
  }
  return selected;
}

function prior({ protection }: Leads, { file, definition }: Place): number {
  if (protection.isTest(file.path) || definition.isTest) return priors.test;
  const source = sourceOf(file, definition);
  if (isExportList(definition, source)) return priors.exportList;
  const declaresType = /^(#\[.*\s+)*(export |pub(\(\w+\))? )?(type|interface|struct|enum|mod) /.test(source);
  return definition.kind === 'statement' && declaresType ? priors.type : 1;
}

function suspectRows({ failures, selection }: Leads, clues: Clues, { file, definition }: Place): Map<number, number> {
  const rows = new Map<number, number>();
  const add = (row: number, value: number): void => {
    if (row >= definition.startRow && row <= definition.endRow) rows.set(row, (rows.get(row) ?? 0) + value);
  };
  for (const [row, value] of clues.suspicion.get(file) ?? []) add(row, value);
  for (const row of clues.uncommitted.get(file) ?? []) add(row, rowWeights.uncommitted);
  for (const frame of failures[0]?.frames ?? []) if (frame.path === file.path) add(frame.row, rowWeights.frame);
  if (selection?.path !== file.path) return rows;
  for (let row = selection.startRow; row <= selection.endRow; row++) add(row, rowWeights.selected);
  return rows;
}
