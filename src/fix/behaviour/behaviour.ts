import { randomUUID } from 'node:crypto';
import nodePath from 'node:path';
import type { CodeLine } from '../../patch/code-lines.js';
import { plainCode } from '../../patch/line-edit.js';
import { outline } from '../../patch/outline.js';
import { withoutChecks } from '../../sandbox/doubts/trial.js';
import type { FileChange } from '../../workspace/file-change.js';
import { mayHoldSecret } from '../../workspace/secret-values.js';
import { messageOf } from '../../workspace/user-error.js';
import type { Cause } from '../diagnose/cause.js';
import type { Problem } from '../problem.js';
import type { Note, Proposal, Rival } from '../result.js';
import { isUnproved } from '../review-text.js';
import { withRivalNote } from '../review/notes.js';
import { readPatchedFile, type PatchedFile } from '../review/patched-file.js';
import type { Call } from './calls.js';
import { onlyComputes, remembers } from './harmless.js';
import { instrument } from './instrument.js';
import { readObservations, type Observation } from './observations.js';
import { inOrder, reported, type Compared } from './report.js';
import { functionIn, reachOf, staysWithin, type Source, type Watched } from './watched.js';

interface Contender {
  proposal: Proposal;
  files: PatchedFile[];
  functions: Watched[];
}

/** It runs beside the contenders, and is not on offer. */
interface Outsider {
  rival: Rival;
  of: Proposal;
  files: PatchedFile[];
}

/** The patch is proved, and waits for this. What the run has written by then still counts. */
const longestRunMs = 6_000;
/** With less, a runner would hardly start. */
const shortestRunMs = 1_500;
/** Of what a time limit has left. The project's lint steps come next. */
const shareOfLimit = 1 / 2;
const notCompared: Note = {
  kind: 'not-checked',
  message: 'The time limit left no time to compare the patch with the old code, or with other patches that pass.',
};
const comparison = /[=!]==?|[<>]=?|\b(in|is|case|includes|startswith|startsWith)\b/g;

/**
 * The proposals with what each does to calls near the tests' own, the best first. It costs one run of the targets for
 * all of them. Where that cannot be had, or fails, they get no more than a note on a rival.
 */
export async function withBehaviour(problem: Problem, cause: Cause, proposals: Proposal[]): Promise<Proposal[]> {
  return (await compared(problem, cause, proposals)).map(withRivalNote);
}

async function compared(problem: Problem, cause: Cause, proposals: Proposal[]): Promise<Proposal[]> {
  try {
    const contenders = await contendersAmong(proposals, problem);
    if (isTooLate(problem, contenders.length > 0))
      return proposals.map((one) => ({ ...one, notes: [...one.notes, notCompared] }));
    return contenders.length > 0 ? inOrder(proposals, await compare(problem, cause, contenders)) : proposals;
  } catch (error) {
    const { front } = problem.repair;
    front.cancel.throwIfAborted();
    front.report({ kind: 'log', topic: 'tests', text: `The behaviour was not compared: ${messageOf(error)}` });
    return proposals;
  }
}

/** Once the limit has passed, the look for rivals may have been cut short too. */
function isTooLate({ repair: { limit }, judge }: Problem, hasRun: boolean): boolean {
  const neededMs = Math.max(shortestRunMs, judge.targetsMs);
  return limit.signal.aborted || (hasRun && neededMs <= longestRunMs && neededMs > shareOfLimit * limit.leftMs);
}

/** The first proposal's files are those that run, so another takes part only if it needs no names of its own. */
async function contendersAmong(proposals: Proposal[], { protection }: Problem): Promise<Contender[]> {
  const contenders: Contender[] = [];
  for (const proposal of proposals) {
    const { why, proof, changes } = proposal;
    const isWanted = !why && !isUnproved(proof) && !changes.some(({ path }) => protection.isTest(path));
    const files = isWanted ? await Promise.all(changes.map(readPatchedFile)) : [];
    const reach = reachOf(files);
    if (!reach && contenders.length === 0) break;
    if (reach && (contenders.length === 0 || !reach.addsNames))
      contenders.push({ proposal, files, functions: reach.functions });
  }
  return contenders;
}

/** The versions are numbered: the contenders, the outsiders, the unpatched code, then the committed code. */
async function compare(problem: Problem, cause: Cause, contenders: Contender[]): Promise<Compared[]> {
  const { repair, judge } = problem;
  const { sandbox, limit } = repair;
  const timeoutMs = Math.min(longestRunMs, repair.testTimeoutMs, shareOfLimit * limit.leftMs);
  if (timeoutMs < shortestRunMs || judge.targetsMs > timeoutMs) return [];

  const watched = [...new Map(contenders.flatMap((one) => one.functions).map((one) => [keyOf(one), one])).values()];
  const outsiders = (await Promise.all(contenders.map(outsidersOf))).flat();
  const patches = [...contenders, ...outsiders].map(({ files }) => files);
  const versions = await versionsOf(cause, patches, watched);
  const { isSealed } = sandbox.confinement;
  const isFit = ({ path, symbol }: Watched): boolean =>
    versions
      .map((version) => version.get(path) as Source)
      .every((source) => !remembers(source, symbol) && (isSealed || onlyComputes(source, symbol)));
  if (!watched.every(isFit)) return [];

  const log = nodePath.join(sandbox.marks, `compare-${randomUUID()}`);
  const changes = new Map(contenders[0]?.proposal.changes.map((change): [string, FileChange] => [change.path, change]));
  for (const path of new Set(watched.map((one) => one.path))) {
    const sources = versions.map((version) => version.get(path)) as [Source, ...Source[]];
    const ids = new Map(
      watched.flatMap((one, id): [string, number][] => (one.path === path ? [[one.symbol, id]] : [])),
    );
    const text = await instrument(path, sources, ids, { log, versions: versions.length, takesObjects: isSealed });
    const [change] = text === undefined ? [] : await problem.codebase.changes(new Map([[path, text]]));
    if (!change) return [];
    changes.set(path, change);
  }
  await sandbox.runForMarks({
    changes: [...changes.values()],
    plan: withoutChecks(repair.plan),
    only: judge.neighbourhood,
    // Made-up calls may upset a test, which is no reason to look for it in the whole suite.
    mayBeAbsent: true,
    timeoutMs,
    signal: repair.signal,
  });
  repair.front.cancel.throwIfAborted();

  const seen = readObservations(log, sandbox.mask).filter(({ outcomes }) => outcomes.length === versions.length);
  const callsOf = (number: number): Call[] => seen.map((one) => callOf(one, number, contenders.length, patches.length));
  return contenders.map(({ proposal, files }, number) => {
    const rivals = outsiders.flatMap(({ rival, of, files: own }, index) =>
      of === proposal ? { ...rival, calls: callsOf(contenders.length + index), addsCase: addsCase(own) } : [],
    );
    const places = watched.map(({ path, symbol }) => {
      const { startRow = 0, endRow = 0 } = functionIn(versions[number]?.get(path) as Source, symbol) ?? {};
      return { path, symbol, line: startRow + 1, endLine: endRow + 1 };
    });
    return reported(proposal, callsOf(number), rivals, places, addsCase(files));
  });
}

async function outsidersOf({ proposal, functions }: Contender): Promise<Outsider[]> {
  const outsiders: Outsider[] = [];
  for (const rival of proposal.rivals ?? []) {
    const files = await Promise.all(rival.changes.map(readPatchedFile));
    if (staysWithin(files, functions)) outsiders.push({ rival, of: proposal, files });
  }
  return outsiders;
}

/** Each version has every watched file. */
async function versionsOf(cause: Cause, patches: PatchedFile[][], watched: Watched[]): Promise<Map<string, Source>[]> {
  const unpatched = new Map(patches.flat().map(({ path, before }) => [path, before]));
  const patched = patches.map(
    (files) => new Map([...unpatched, ...files.map(({ path, after }): [string, Source] => [path, after])]),
  );
  const committed = new Map(unpatched);
  for (const { path, old } of cause.wasGreen ? cause.work : [])
    if (old && unpatched.has(path)) committed.set(path, { text: old, definitions: await outline(path, old) });
  const textsIn = (version: Map<string, Source>): (string | undefined)[] =>
    watched.map(({ path, symbol }) => {
      const source = version.get(path) as Source;
      const found = functionIn(source, symbol);
      return found && source.text.slice(found.start, found.end);
    });
  const [olds, nows] = [textsIn(committed), textsIn(unpatched)];
  const isUsable = olds.every((old) => old && !mayHoldSecret(old)) && olds.some((old, index) => old !== nows[index]);
  return [...patched, unpatched, ...(isUsable ? [committed] : [])];
}

function callOf({ outcomes, ...facts }: Observation, number: number, contenders: number, patches: number): Call {
  const [before, committed] = outcomes.slice(patches) as [Call['before'], Call['committed']];
  const othersAmong = (count: number): Call['rivals'] =>
    outcomes.slice(0, count).filter((_, index) => index !== number);
  const [rivals, offers] = [othersAmong(patches), othersAmong(contenders)];
  return { ...facts, before, after: outcomes[number] as Call['after'], committed, rivals, offers };
}

function addsCase(files: readonly PatchedFile[]): boolean {
  const comparisons = (lines: CodeLine[]): number =>
    plainCode(lines, { strings: false }).match(comparison)?.length ?? 0;
  return files.some(({ edit }) => comparisons(edit.added) > comparisons(edit.removed));
}

function keyOf({ path, symbol }: Watched): string {
  return `${path}\0${symbol}`;
}
