import { isSource } from '../../runners/ecosystems.js';
import { isExportList } from '../../patch/outline.js';
import { pause } from '../../workspace/pause.js';
import { sourceOf, type SourceFile } from '../codebase.js';
import { explainsAll } from '../missing/missing.js';
import { isGenerated } from './generated.js';
import { importedFrom } from './imported-files.js';
import { causeRows, isAt, isIdle, signalsOf, type Clues, type Leads } from './signals.js';
import { suspicionByRow } from './spectrum.js';
import type { Place, Suspect } from './suspect.js';

/** Each is parsed, while the user waits. */
const mostFiles = 200;
/** A project of no more files is searched whole. */
const smallProject = 50;
/** More than a search has time for. */
const mostSuspects = 120;
/** A fix may be to call a function that never ran, but is seldom in it. */
const idleShare = 0.5;

/** The user outranks all the signals together, and a selection outranks the rest of its file. */
const pointedScore = { selection: 1000, file: 100 };
/** A suspect needs a fifth of the best score. That counts only up to a strong one, or a pointer would leave no others. */
const cutoff = { strongScore: 8, divisor: 5 };
/** Export lists name everything and decide nothing, types decide little, and tests come late even where they may be edited. */
const priors = { exportList: 0.3, type: 0.6, test: 0.6 };
/** Beside coverage, which gives a row up to 1. An error often only surfaces in its frame; a selection outweighs all. */
const rowWeights = { frame: 0.5, uncommitted: 1, cause: 4, selected: 8 };

/** Best first. */
export async function locate(leads: Leads): Promise<Suspect[]> {
  const { missing = [], failures, cause, files, selection } = leads;
  // No code is suspect while all that fails is that something has yet to be written.
  if (explainsAll(missing, failures) && cause.work.length === 0 && files.length === 0 && !selection) return [];
  const clues = await gatherClues(leads);
  const signals = await signalsOf(clues);
  const scored: Omit<Suspect, 'rows'>[] = [];
  for (const place of clues.places) {
    await pause();
    const share = isIdle(clues, place) ? idleShare : 1;
    const parts = [
      ...signals.map(({ reason, weight, strength }) => ({ reason, value: weight * strength(place) * share })),
      { reason: 'you selected it', value: isSelected(leads, place) ? pointedScore.selection : 0 },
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
    .map((suspect) => ({ ...suspect, rows: suspectRows(clues, suspect) }));
}

async function gatherClues(leads: Leads): Promise<Clues> {
  const { codebase, history, failures, spectrum, protection } = leads;
  const traced = failures.flatMap((failure) => failure.frames.map((frame) => frame.path));
  const importDistance = await importedFrom(codebase, [...new Set([...leads.testFiles, ...traced])]);
  const uncommitted = await history.filesChangedSince('HEAD');
  const code = codebase.files.filter((path) => isSource(path) && !protection.isTest(path));
  const executed = spectrum.failing.flatMap((lines) => [...lines.keys()]);
  const led = [...traced, ...executed, ...codebase.kept.keys(), ...importDistance.keys(), ...uncommitted].filter(
    isSource,
  );
  // A test that starts a program, or finds a plugin by name, imports nothing that leads to the fault.
  const unled = code.length <= smallProject || led.every((path) => protection.isTest(path)) ? code : [];
  // The cause may lie in a template or in data, which nothing else leads to.
  const caused = [leads.cause.at, ...leads.cause.rows.filter(({ isReached }) => isReached)].flatMap(
    (at) => at?.path ?? [],
  );
  const pointed = [...leads.files, ...(leads.selection ? [leads.selection.path] : [])];
  const paths = new Set([...pointed, ...caused, ...led, ...unled]);

  const files: SourceFile[] = [];
  for (const path of [...paths].filter((path) => !protection.reasonFor(path)).slice(0, mostFiles)) {
    await pause();
    const file = await codebase.file(path);
    if (file && (pointed.includes(path) || !isGenerated(file))) files.push(file);
  }
  const places = files.flatMap((file) => file.definitions.map((definition) => ({ file, definition })));
  return {
    ...leads,
    places: places.filter((place) => canBeSuspect(leads, place)),
    importDistance,
    suspicion: new Map(files.map((file) => [file, suspicionByRow(spectrum, file.path)])),
    uncommitted: await history.rowsChangedSince('HEAD', files),
  };
}

function canBeSuspect({ protection, failures, selection, cause: { at } }: Leads, place: Place): boolean {
  const { file, definition } = place;
  if (definition.kind === 'class' || (definition.isTest && !protection.allowTestEdits)) return false;
  if (at && isAt(place, at.path, at.row)) return true;
  if (definition.kind === 'statement') return !/^[rub]?['"]|^pass$/.test(sourceOf(file, definition));
  if (definition.kind !== 'import' || (selection && isAt(place, selection.path, selection.startRow))) return true;
  return failures.some(({ frames }) => frames.some(({ path, row }) => isAt(place, path, row)));
}

/** Whether the selection overlaps the place, and no child of the place holds all of it. */
function isSelected({ selection }: Leads, { file, definition }: Place): boolean {
  if (selection?.path !== file.path) return false;
  const { startRow, endRow } = selection;
  if (definition.endRow < startRow || endRow < definition.startRow) return false;
  return !file.definitions.some((one) => one.parent === definition && one.startRow <= startRow && endRow <= one.endRow);
}

function prior({ protection }: Leads, { file, definition }: Place): number {
  if (protection.isTest(file.path) || definition.isTest) return priors.test;
  const source = sourceOf(file, definition);
  if (isExportList(definition, source)) return priors.exportList;
  const declaresType = /^(#\[.*\s+)*(export |pub(\(\w+\))? )?(type|interface|struct|enum|mod) /.test(source);
  return definition.kind === 'statement' && declaresType ? priors.type : 1;
}

function suspectRows(clues: Clues, { file, definition }: Place): Map<number, number> {
  const { failures, selection } = clues;
  const rows = new Map<number, number>();
  const add = (row: number, value: number): void => {
    if (row >= definition.startRow && row <= definition.endRow) rows.set(row, (rows.get(row) ?? 0) + value);
  };
  for (const [row, value] of clues.suspicion.get(file) ?? []) add(row, value);
  for (const row of clues.uncommitted.get(file) ?? []) add(row, rowWeights.uncommitted);
  for (const [row, strength] of causeRows(clues, file)) add(row, rowWeights.cause * strength);
  for (const frame of failures[0]?.frames ?? []) if (frame.path === file.path) add(frame.row, rowWeights.frame);
  if (selection?.path !== file.path) return rows;
  for (let row = selection.startRow; row <= selection.endRow; row++) add(row, rowWeights.selected);
  return rows;
}
