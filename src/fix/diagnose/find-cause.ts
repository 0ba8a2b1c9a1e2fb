import { pause } from '../../workspace/pause.js';
import { sampleCoverage } from '../locate/coverage.js';
import { noSpectrum, type Spectrum } from '../locate/spectrum.js';
import type { Frame } from '../locate/trace.js';
import type { Problem } from '../problem.js';
import { identifiersOf } from '../words.js';
import { unknownCause, type Cause, type TriedMend } from './cause.js';
import { tell } from './describe.js';
import { chiefError } from './error.js';
import { findMend } from './mending.js';
import { findSlip, narrow } from './narrow.js';
import { findOrigin, type Origin } from './origin.js';
import { hunksOf, smallPiecesOf, type Piece } from './parts.js';
import { holds, narrowedTo, rankRows, suspicionOf, type SuspectRow } from './suspicion.js';
import { Trials } from './trials.js';
import { isMerging, uncommittedWork } from './versions.js';
import { changedRows, type Work } from './work.js';

/**
 * Finds what broke, with no model, and tells the user as it goes. The error is read first, as that is quickest. Then
 * the targets run on older versions, and the work that turned them red is narrowed. Coverage is taken only if needed.
 */
export async function findCause(problem: Problem, signal: AbortSignal): Promise<{ cause: Cause; spectrum: Spectrum }> {
  const { repair, codebase, failures, protection, judge } = problem;
  repair.phase('diagnose', 'Looking for what broke');
  const trials = new Trials(problem, signal);
  const work = await uncommittedWork(problem);
  const source = work.filter(({ path }) => !protection.isTest(path));
  const tests = work.filter(({ path }) => protection.isTest(path));
  const mend = await findMend({ codebase, failures, work: source, protection, repair, signal }, trials);
  if (mend) tell(problem, { ...unknownCause, mend, at: mend.at });
  const spectrum = mend?.isGreen ? noSpectrum : await sampleCoverage(problem, codebase, judge.baseline.targets, signal);

  const isReached = async (): Promise<boolean> =>
    (await rankRows(hunksOf(source), problem, spectrum)).some((row) => row.isReached);
  const origin: Origin =
    mend?.isGreen && explains(source, mend, problem)
      ? { kind: 'uncommitted', work: source, wasGreen: false }
      : await findOrigin(problem, trials, { source, tests }, isReached);
  const isMerge = source.length > 0 && (await isMerging(repair.root));
  const cause = await withinWork({ ...unknownCause, ...origin, mend, isMerge }, origin, problem, trials, spectrum);
  tell(problem, cause);
  return { cause, spectrum };
}

/** Whether the work wrote the line of the mend or of the error, or removed a name that the error misses. */
function explains(work: Work, mend: TriedMend, { failures, protection }: Problem): boolean {
  const error = chiefError(failures, protection.isTest);
  const isWritten = (at?: Frame): boolean => at !== undefined && changedRows(work, at.path).has(at.row);
  const named = [...identifiersOf(error.text)];
  const losesName = work.some(({ old = '', file }) => {
    const [before, after] = [identifiersOf(old), identifiersOf(file?.text ?? '')];
    return named.some((name) => before.has(name) && !after.has(name));
  });
  return isWritten(mend.at) || isWritten(error.at) || losesName;
}

async function withinWork(
  found: Cause,
  { witness }: Origin,
  problem: Problem,
  trials: Trials,
  spectrum: Spectrum,
): Promise<Cause> {
  const { work, mend, wasGreen } = found;
  const whole = hunksOf(work);
  const rows = await rankRows(whole, problem, spectrum);
  const small = await slipSizedPieces(work, rows);
  const guessed = { ...found, rows, at: mend?.at ?? rows[0], untried: small.map((piece) => [piece]) };
  if (mend?.isGreen || whole.length === 0) return guessed;
  tell(problem, guessed);

  const { slip, untried } = await findSlip(small, trials, problem.codebase);
  const larger = !slip && wasGreen ? await narrow(whole, (one) => suspicionOf(one, rows), trials, witness) : undefined;
  const part = slip ? [slip] : larger;
  const narrowed = part ? narrowedTo(part, rows, whole) : rows;
  const line = slip ?? (larger?.length === 1 ? larger.find((piece) => piece.rows.length === 1) : undefined);
  const [top] = narrowed;
  // A row outside the part has gained only if it is in a function that the part calls.
  const isInCallee = top && part && !holds(part, top) && !rows.includes(top);
  const at = line && !isInCallee ? { path: line.changed.path, row: line.rows.at(-1) ?? 0 } : (mend?.at ?? top);
  return { ...guessed, rows: narrowed, at, isInCallee, part, untried: untried.map((piece) => [piece]) };
}

/** The most suspect first. */
async function slipSizedPieces(work: Work, rows: readonly SuspectRow[]): Promise<Piece[]> {
  const scored: { piece: Piece; score: number }[] = [];
  for (const changed of work) {
    await pause();
    const own = rows.filter(({ path, score }) => path === changed.path && score > 0);
    if (own.length > 0)
      scored.push(...smallPiecesOf(changed).map((piece) => ({ piece, score: suspicionOf([piece], own) })));
  }
  return scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ piece }) => piece);
}
