import { isCode } from '../../patch/languages.js';
import { definitionAt, isExportList, type Definition } from '../../patch/outline.js';
import { pause } from '../../workspace/pause.js';
import { sourceOf, type Codebase, type SourceFile } from '../codebase.js';
import type { Failure } from '../failure.js';
import type { Protection } from '../guard/protected-paths.js';
import type { History } from './history.js';
import { importedFrom } from './imported-files.js';
import { isIdle, signals, type Clues, type Signal } from './signals.js';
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

const mostFiles = 200;
const mostSuspects = 120;
/** A fix may be to call a function that never ran, but is seldom in it. */
const idleShare = 0.5;
const recentRevision = 'HEAD~2';

/** Best first. */
export async function locate(leads: Leads): Promise<Suspect[]> {
  const clues = await gatherClues(leads);
  const readers: (Signal & { strength: (place: Place) => number })[] = [];
  for (const signal of signals) {
    await pause();
    readers.push({ ...signal, strength: signal.read(clues) });
  }
  const selected = selectedBy(leads, clues.places);
  const scored: Omit<Suspect, 'rows'>[] = [];
  for (const place of clues.places) {
    await pause();
    const parts = readers.map(({ reason, weight, strength }) => ({ reason, value: weight * strength(place) }));
    const share = isIdle(clues, place) ? idleShare : 1;
    for (const part of parts) part.value *= share;
    parts.push(
      { reason: 'you selected it', value: selected.has(place.definition) ? 1000 : 0 },
      { reason: 'you named its file', value: leads.files.includes(place.file.path) ? 100 : 0 },
    );
    const sum = parts.reduce((total, part) => total + part.value, 0);
    const reason = parts.sort((a, b) => b.value - a.value)[0]?.reason ?? '';
    scored.push({ ...place, score: sum * prior(leads, place), reason });
  }
  const ranked = scored.sort((a, b) => b.score - a.score);
  const best = Math.min(ranked[0]?.score ?? 0, 8);
  return ranked
    .filter((suspect) => suspect.score >= best / 5)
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
  const unled = code.length <= 50 || led.every((path) => protection.isTest(path)) ? code : [];
  const paths = new Set([...leads.files, ...(leads.selection ? [leads.selection.path] : []), ...led, ...unled]);

  const files: SourceFile[] = [];
  for (const path of [...paths].filter((path) => !protection.reasonFor(path)).slice(0, mostFiles)) {
    await pause();
    const file = await codebase.file(path);
    if (file) files.push(file);
  }
  const changedRows = async (revision: string, changed: string[]): Promise<Map<SourceFile, number[]>> => {
    const chosen = files.filter((file) => changed.includes(file.path)).slice(0, 30);
    return new Map(
      await Promise.all(chosen.map(async (file) => [file, await history.rowsChangedSince(revision, file)] as const)),
    );
  };
  return {
    places: files.flatMap((file) =>
      file.definitions
        .filter((definition) => canBeSuspect(leads, file, definition))
        .map((definition) => ({ file, definition })),
    ),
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

/** Where no failure leads to a test's code, the whole of the test files stands for it. */
async function testCodeOf({ failures, testFiles, codebase }: Leads): Promise<string> {
  const tests = failures.flatMap(({ test }) => test?.file.lines.slice(test.startRow, test.endRow + 1) ?? []);
  return (tests.length > 0 ? tests : await Promise.all(testFiles.slice(0, 5).map((path) => codebase.text(path)))).join(
    '\n',
  );
}

function canBeSuspect({ protection, failures, selection }: Leads, file: SourceFile, definition: Definition): boolean {
  if (definition.kind === 'class' || (definition.isTest && !protection.allowTestEdits)) return false;
  if (definition.kind === 'statement' && /^[rub]?['"]|^pass$/.test(sourceOf(file, definition))) return false;
  if (definition.kind !== 'import') return true;
  const rows = failures.flatMap(({ frames }) =>
    frames.filter((frame) => frame.path === file.path).map((frame) => frame.row),
  );
  if (selection?.path === file.path) rows.push(selection.startRow);
  return rows.some((row) => definitionAt(file.definitions, row) === definition);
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

/** Lists of exports and type declarations name everything and decide nothing. Tests come last even where they may be edited. */
function prior({ protection }: Leads, { file, definition }: Place): number {
  if (protection.isTest(file.path) || definition.isTest) return 0.6;
  const source = sourceOf(file, definition);
  if (isExportList(definition, source)) return 0.3;
  const declaresType = /^(#\[.*\s+)*(export |pub(\(\w+\))? )?(type|interface|struct|enum|mod) /.test(source);
  return definition.kind === 'statement' && declaresType ? 0.6 : 1;
}

function suspectRows({ failures, selection }: Leads, clues: Clues, { file, definition }: Place): Map<number, number> {
  const rows = new Map<number, number>();
  const add = (row: number, value: number): void => {
    if (row >= definition.startRow && row <= definition.endRow) rows.set(row, (rows.get(row) ?? 0) + value);
  };
  for (const [row, value] of clues.suspicion.get(file) ?? []) add(row, value);
  for (const row of clues.uncommitted.get(file) ?? []) add(row, 1);
  for (const frame of failures[0]?.frames ?? []) if (frame.path === file.path) add(frame.row, 0.5);
  if (selection?.path === file.path) for (let row = selection.startRow; row <= selection.endRow; row++) add(row, 4);
  return rows;
}
