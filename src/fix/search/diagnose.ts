import { definitionAt, type Definition } from '../../patch/outline.js';
import type { ExecutedLines } from '../../runners/test-run.js';
import { readFailures } from '../failure.js';
import { addNote } from '../repair.js';
import { locate } from '../locate/locate.js';
import { measureSpectrum, type Spectrum } from '../locate/spectrum.js';
import { describeSuspect } from '../locate/suspect.js';
import type { Problem } from '../problem.js';
import type { Policy } from '../propose/policy.js';
import type { Attempt } from './attempt.js';
import type { Budget } from './budget.js';
import { attemptsOn, type Context } from './context.js';
import { readPointers } from './pointers.js';
import { bestPartial, isDone, owesATurn, proposalsOf, unloadedFiles } from './progress.js';
import type { Turn } from './schedule.js';

type Unlocated = Omit<Context, 'suspects' | 'executed' | 'exhausted'>;

/** A quick model is shown more suspects than anyone would read. */
const mostListed = 40;
/** Tracing lines makes a run a few times slower, and the tracer itself takes seconds to start. */
const tracing = { slowdown: 3, leastTimeoutMs: 20_000 };

/** The first context: the code as the user has it. */
export async function diagnose(problem: Problem, proposers: readonly Policy[], budget: Budget): Promise<Context> {
  const { codebase, failures, protection } = problem;
  const { run, targets: red } = problem.judge.baseline;
  const pointers = await readPointers(problem);
  return located({ codebase, run, red, failures, pointers, protection, proposers, problem, budget });
}

/** The context for the turn after this one. */
export async function advance(turn: Turn, context: Context, attempts: readonly Attempt[]): Promise<Context> {
  const ofTurn = attempts.filter((attempt) => attempt.turn === turn.number);
  const unloaded = unloadedFiles(ofTurn);
  const suspects = context.suspects.filter(({ file }) => !unloaded.includes(file.path));
  const exhausted = ofTurn.length > 0 ? context.exhausted : [...context.exhausted, turn.proposer];
  // Other suspects give every proposer new work.
  const next = unloaded.length > 0 ? { ...context, suspects, exhausted: [] } : { ...context, exhausted };

  // A proposer that is owed a turn gets it on the code as it is, since another's partial patch may be luck.
  const partial = bestPartial(attemptsOn(context, attempts))?.partial;
  if (!partial || owesATurn(next, attempts) || proposalsOf(attempts).length > 0 || isDone(next, attempts)) return next;
  const { run, red } = partial.verdict;
  const codebase = context.problem.codebase.keeping(partial.texts);
  const failures = await readFailures(codebase, run, red, context.protection.isTest);
  return located({ ...next, codebase, run, red, failures });
}

/** Ranks the suspects, and tells the user of them. */
async function located(context: Unlocated): Promise<Context> {
  const { problem, codebase, failures, pointers, protection, budget } = context;
  const { repair, history, testFiles } = problem;
  repair.phase('locate', 'Looking for the fault');
  // The first of these runs come before the search, like the baseline, and the time limit leaves them out.
  const isFirst = codebase === problem.codebase;
  const spectrum = await budget.charging(isFirst ? 0 : 1, () => sampleCoverage(context));
  const suspects = await budget.stoppable(() =>
    locate({ ...pointers, codebase, protection, history, failures, testFiles, spectrum }),
  );

  const listed = suspects.slice(0, mostListed).map(describeSuspect);
  if (isFirst) repair.record.suspects = listed;
  repair.front.report({ kind: 'suspects', suspects: listed });
  for (const message of codebase.unreadable.values()) addNote(repair, { kind: 'unreadable', message });
  const executed = new Set(spectrum.failing.flatMap((lines) => [...lines.keys()]));
  return { ...context, suspects, executed, exhausted: [] };
}

async function sampleCoverage(context: Unlocated): Promise<Spectrum> {
  const { problem, codebase, red } = context;
  if (red.length === 0) return { failing: [], passing: [] };
  const { tests, durationMs } = problem.judge.baseline.run;
  const changes = await codebase.changes(codebase.kept);
  const timeoutMs = Math.max(tracing.leastTimeoutMs, tracing.slowdown * durationMs);
  return measureSpectrum(
    (only) => problem.repair.test({ changes, only, coverage: true, timeoutMs }),
    red,
    tests,
    (executed) => spansFunctions(executed, context),
  );
}

/** Whether more than one function of the source ran, so that passing tests could clear some. */
async function spansFunctions(executed: ExecutedLines, { codebase, protection }: Unlocated): Promise<boolean> {
  const functions = new Set<Definition>();
  for (const [path, lines] of executed) {
    if (protection.isTest(path)) continue;
    const definitions = (await codebase.file(path))?.definitions ?? [];
    for (const line of lines) {
      const definition = definitionAt(definitions, line - 1);
      if (definition?.kind === 'function') functions.add(definition);
    }
    if (functions.size > 1) return true;
  }
  return false;
}
