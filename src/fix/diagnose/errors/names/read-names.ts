import type { ErrorLeads, Mend } from '../mend.js';
import { addSelf, mendArguments } from './arguments.js';
import { addAwaits } from './awaits.js';
import { addBrackets, addNew, dropBrackets } from './calls.js';
import { mendDeclarations } from './declarations.js';
import { addMissingExports } from './missing-export.js';
import { addMissingImports } from './missing-import.js';
import { mendMixUps } from './mix-ups.js';
import { followMoves, respellModules } from './modules.js';
import { finishRenames } from './renames.js';
import { keepValues } from './returns.js';
import { sceneOf, type Finder } from './scene.js';
import { respellComplaints, respellStrays } from './spelling.js';
import { keepOnSelf, useUnused } from './unused.js';
import { reshapeNames } from './wrong-form.js';
import { addConversions, addPairs } from './wrong-type.js';

const ofNames: readonly Finder[] = [
  finishRenames,
  followMoves,
  addMissingImports,
  addMissingExports,
  reshapeNames,
  mendDeclarations,
  respellComplaints,
  respellModules,
  addSelf,
  addConversions,
  addPairs,
];
/** These slips may show as any failure, or as a mere wrong value. */
const ofValues: readonly Finder[] = [
  respellStrays,
  addAwaits,
  keepValues,
  addNew,
  addBrackets,
  dropBrackets,
  mendArguments,
  mendMixUps,
  useUnused,
  keepOnSelf,
];

/** Each costs a run of the tests. */
const mostMends = 6;
/** A cheaper mend explains the error so well that no more files need be read. */
const plain = 1.25;

/** Mends for the slips in names and calls. They are ranked together, since one error may have any of them for its cause. */
export async function readNames(leads: ErrorLeads): Promise<Mend[]> {
  const scene = await sceneOf(leads);
  if (!scene) return [];
  const found: Mend[] = [];
  for (const find of ofNames) found.push(...(await find(scene)));
  const isAboutNames = scene.complaints.some(({ kind }) => /^(unbound|export|module|keyword)$/.test(kind));
  if (!isAboutNames && !found.some(({ cost }) => cost < plain))
    for (const find of ofValues) found.push(...(await find(scene)));
  const mends = new Map<string, Mend>();
  for (const mend of found.sort((a, b) => a.cost - b.cost)) {
    if (mends.size === mostMends) break;
    const key = JSON.stringify([...mend.texts].sort());
    const isOpen = [...mend.texts.keys()].every((path) => !leads.protection.reasonFor(path));
    if (isOpen && mend.cost < Infinity && !mends.has(key)) mends.set(key, mend);
  }
  return [...mends.values()];
}
