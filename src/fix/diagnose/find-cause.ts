import { sampleCoverage } from '../locate/coverage.js';
import { noSpectrum, type Spectrum } from '../locate/spectrum.js';
import type { Frame } from '../locate/trace.js';
import { findMissing } from '../missing/find.js';
import { explainsAll, type Missing } from '../missing/missing.js';
import type { Problem } from '../problem.js';
import { findResigning } from '../signatures/resigning.js';
import { identifiersOf } from '../words.js';
import { unknownCause, type Cause, type TriedMend } from './cause.js';
import { tell } from './describe.js';
import { chiefError } from './error.js';
import type { Mend } from './errors/mend.js';
import { guessesFor } from './guesses.js';
import { findMend, rivalLine } from './mending.js';
import { narrow } from './narrow.js';
import { findOrigin, type Origin } from './origin.js';
import { hunksOf } from './parts.js';
import { holds, narrowedTo, rankRows } from './suspicion.js';
import { Trials } from './trials.js';
import { tryGuesses } from './try-guesses.js';
import { isMerging } from './versions.js';
import { changedRows, type Work } from './work.js';

interface Evidence {
  problem: Problem;
  trials: Trials;
  spectrum: Spectrum;
  mends: readonly Mend[];
}

/**
 * Finds what broke, with no model, and tells the user as it goes. The error is read first, as that is quickest. Then
 * the targets run on older versions, and the work that turned them red is narrowed. Coverage is taken only if needed.
 */
export async function findCause(problem: Problem, signal: AbortSignal): Promise<{ cause: Cause; spectrum: Spectrum }> {
  const { repair, codebase, failures, protection, judge, work } = problem;
  repair.phase('diagnose', 'Looking for what broke');
  const trials = new Trials(problem, signal);
  const source = work.filter(({ path }) => !protection.isTest(path));
  const tests = work.filter(({ path }) => protection.isTest(path));
  // Unsure mends wait for their place among the other guesses, which the filter tries quickly once the tests load.
  const mends: Mend[] = [];
  const putOff = judge.baseline.unloaded.length === 0 ? (one: Mend): number => mends.push(one) : undefined;
  const leads = { codebase, failures, work: source, protection, repair, signal };
  let mend = await findMend(leads, trials, putOff);
  if (mend) tell(problem, { ...unknownCause, mend, at: mend.at });
  const spectrum = mend?.isGreen ? noSpectrum : await sampleCoverage(problem, codebase, judge.baseline.targets, signal);

  const isReached = async (): Promise<boolean> =>
    (await rankRows(hunksOf(source), problem, spectrum)).some((row) => row.isReached);
  const unwritten = mend?.isGreen ? [] : await findMissing(problem, { codebase, failures, work: source });
  const origin: Origin =
    mend?.isGreen && explains(source, mend, problem)
      ? { kind: 'uncommitted', work: source, wasGreen: false }
      : source.length === 0 && cameFirst(tests, unwritten, problem)
        ? { kind: 'new-test', work: [], wasGreen: false }
        : await findOrigin(problem, trials, { source, tests }, isReached);
  const ofOrigin = origin.kind === 'commit' ? { ...leads, work: origin.work, isPast: true } : leads;
  const resigning = await findResigning(ofOrigin, mend?.left);
  if (resigning && origin.kind === 'commit' && !mend?.isGreen) mend = (await findMend(ofOrigin, trials)) ?? mend;
  const isMerge = source.length > 0 && (await isMerging(repair.root));
  const missing = mend?.isGreen ? [] : origin.kind === 'commit' ? await findMissing(problem, ofOrigin) : unwritten;
  const cause = await withinWork({ ...unknownCause, ...origin, mend, isMerge, missing, resigning }, origin, {
    problem,
    trials,
    spectrum,
    mends,
  });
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

/** Whether the tests have only now begun to ask for what they miss. No older version can then say more. */
function cameFirst(tests: Work, missing: readonly Missing[], { failures }: Problem): boolean {
  const isNewlyUsed = ({ name, uses }: Missing): boolean =>
    uses.length > 0 &&
    uses.every(({ path }) => tests.some((one) => one.path === path && !identifiersOf(one.old ?? '').has(name)));
  return explainsAll(missing, failures) && missing.every(isNewlyUsed);
}

async function withinWork(
  found: Cause,
  { witness }: Origin,
  { problem, trials, spectrum, mends }: Evidence,
): Promise<Cause> {
  const { codebase, failures, protection } = problem;
  const { work, mend } = found;
  const whole = hunksOf(work);
  const rows = await rankRows(whole, problem, spectrum);
  const ranked = { ...found, rows, at: found.resigning?.signatures[0] ?? mend?.at ?? rows[0] };
  if (mend?.isGreen) return ranked;
  // No small edit of a signature that is meant would show a slip.
  if (found.resigning) return { ...ranked, wasGuessed: true };
  if (whole.length > 0) tell(problem, ranked);

  const guesses = await guessesFor({ work, rows, mends, spectrum, failures, codebase, isTest: protection.isTest });
  const guessed = { ...ranked, wasGuessed: true, ...(await tryGuesses(guesses, trials)) };
  const [slip, second] = guessed.passed;
  if (slip?.why) {
    const { at, cost, why } = slip;
    const rival = second && (await rivalLine(slip.texts(), second.texts(), codebase));
    return { ...guessed, at, mend: { texts: slip.texts(), at, cost, why, rival, isGreen: true } };
  }
  if (slip && !slip.piece) return { ...guessed, at: slip.at, mend: undefined };

  const part = slip?.piece ? [slip.piece] : await narrow(guessed, trials, witness);
  const narrowed = part ? narrowedTo(part, rows, whole) : rows;
  const line = part?.length === 1 ? part.find((piece) => slip || piece.rows.length === 1) : undefined;
  const [top] = narrowed;
  // A row outside the part has gained only if it is in a function that the part calls.
  const isInCallee = top && part && !holds(part, top) && !rows.includes(top);
  const at = line && !isInCallee ? { path: line.changed.path, row: line.rows.at(-1) ?? 0 } : (mend?.at ?? top);
  return { ...guessed, rows: narrowed, at, isInCallee, part };
}
