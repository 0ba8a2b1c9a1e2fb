import type { Codebase } from '../codebase.js';
import { findCause } from '../diagnose/find-cause.js';
import { findMend } from '../diagnose/mending.js';
import { Trials } from '../diagnose/trials.js';
import { workIn } from '../diagnose/work.js';
import { readFailures } from '../failure.js';
import { addNote } from '../repair.js';
import { sampleCoverage } from '../locate/coverage.js';
import { locate } from '../locate/locate.js';
import type { Spectrum } from '../locate/spectrum.js';
import { describeSuspect } from '../locate/suspect.js';
import { findMissing } from '../missing/find.js';
import type { Frame } from '../locate/trace.js';
import type { Problem } from '../problem.js';
import type { Policy } from '../propose/policy.js';
import { withNewTargets, type Attempt, type PartialPatch } from './attempt.js';
import type { Budget } from './budget.js';
import { attemptsOn, type Context } from './context.js';
import { readPointers } from './pointers.js';
import { bestPartial, haveAllTried, isDone, proposalsOf, unloadedFiles } from './progress.js';
import type { Turn } from './schedule.js';

type Unlocated = Omit<Context, 'suspects' | 'executed' | 'exhausted'>;

/** A quick model is shown more suspects than anyone would read. */
const mostListed = 40;

/** The first context: the code as the user has it, and what broke. */
export async function diagnose(problem: Problem, proposers: readonly Policy[], budget: Budget): Promise<Context> {
  const { codebase, failures, protection } = problem;
  const { run, targets: red } = problem.judge.baseline;
  const pointers = await readPointers(problem);
  const { cause, spectrum } = await budget.stoppable(() => findCause(problem, budget.signal));
  const code = { codebase, run, red, failures, mend: cause.mend, missing: cause.missing ?? [] };
  return located({ ...code, cause, pointers, protection, proposers, problem: { ...problem, cause }, budget }, spectrum);
}

/** The context for the turn after this one. */
export async function advance(turn: Turn, context: Context, attempts: readonly Attempt[]): Promise<Context> {
  const ofTurn = attempts.filter((attempt) => attempt.turn === turn.number);
  const unloaded = unloadedFiles(ofTurn);
  const suspects = context.suspects.filter(({ file }) => !unloaded.includes(file.path));
  const exhausted = ofTurn.length > 0 ? context.exhausted : [...context.exhausted, turn.proposer];
  // Other suspects give every proposer new work.
  const next = unloaded.length > 0 ? { ...context, suspects, exhausted: [] } : { ...context, exhausted };

  const partial = bestPartial(attemptsOn(context, attempts))?.partial;
  if (!partial || proposalsOf(attempts).length > 0 || isDone(next, attempts)) return next;
  if (!partial.isSure && !haveAllTried(next, attempts)) return next;
  return next.budget.stoppable(() => builtOn(partial, next, attempts));
}

async function builtOn(partial: PartialPatch, context: Context, attempts: readonly Attempt[]): Promise<Context> {
  const { problem, protection, cause, budget } = context;
  const { signal } = budget;
  const { run, red } = partial.verdict;
  const codebase = problem.codebase.keeping(partial.texts);
  const failures = await readFailures(codebase, run, red, protection.isTest);
  const work = await workIn(codebase, cause.work);
  const trials = new Trials(withNewTargets(problem, attempts), signal);
  const mend = await findMend({ codebase, failures, work, protection, repair: problem.repair, signal }, trials);
  const missing = mend?.isGreen ? [] : await findMissing(problem, { codebase, failures, work });
  const spectrum = await sampleCoverage(problem, codebase, mend?.isGreen ? [] : red, signal);
  // A line that has been mended is no longer the best guess.
  const at = cause.at && !(await isMended(cause.at, problem.codebase, codebase)) ? cause.at : undefined;
  return located({ ...context, codebase, run, red, failures, mend, missing, cause: { ...cause, at } }, spectrum);
}

async function isMended({ path, row }: Frame, original: Codebase, patched: Codebase): Promise<boolean> {
  const line = (await original.file(path))?.lines[row];
  return line !== undefined && !(await patched.file(path))?.lines.includes(line);
}

/** Ranks the suspects, and tells the user of them. */
async function located(context: Unlocated, spectrum: Spectrum): Promise<Context> {
  const { problem, codebase, failures, missing, cause, pointers, protection, budget } = context;
  const { repair, history, testFiles } = problem;
  repair.phase('locate', 'Looking for the fault');
  const suspects = await budget.stoppable(() =>
    locate({ ...pointers, codebase, protection, history, failures, testFiles, spectrum, cause, missing }),
  );

  const listed = suspects.slice(0, mostListed).map(describeSuspect);
  if (codebase === problem.codebase) repair.record.suspects = listed;
  repair.front.report({ kind: 'suspects', suspects: listed });
  for (const message of codebase.unreadable.values()) addNote(repair, { kind: 'unreadable', message });
  const executed = new Set(spectrum.failing.flatMap((lines) => [...lines.keys()]));
  return { ...context, suspects, executed, exhausted: [] };
}
