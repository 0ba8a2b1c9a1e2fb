import { hasHung, isTypeError, type TestRun } from '../../runners/test-run.js';
import { notLoadedAmong } from '../../sandbox/canary.js';
import { listSome } from '../../workspace/wording.js';
import { condense } from '../condense.js';
import type { Verdict } from '../prove/verdict.js';
import type { Patch } from '../prove/prove.js';
import type { Attempt } from './attempt.js';
import { attemptsOn, type Context } from './context.js';

/** Enough of a failure to tell whether it has changed. */
const signatureChars = 200;

/**
 * Where a patch leaves the failure just as it was, learns whether the tests load its files at all, so that no more of
 * the budget goes on those that they do not. One such file casts doubt on the other suspects' files too.
 */
export async function checkLoading(
  patch: Patch,
  verdict: Verdict,
  context: Context,
  attempts: readonly Attempt[],
): Promise<Map<string, boolean>> {
  // A checker reads files that no test loads.
  if (context.problem.judge.baseline.targets.some(isTypeError)) return new Map();
  const isAsBefore = signatureOf(verdict.run, context) === signatureOf(context.run, context);
  if (verdict.result !== 'still-red' || !isAsBefore || context.run.loadErrors.length > 0 || hasHung(context.run))
    return new Map();

  const asked = attemptsOn(context, attempts).flatMap(({ loads }) => [...(loads?.keys() ?? [])]);
  const traced = context.failures.flatMap(({ frames }) => frames.map(({ path }) => path));
  const known = new Set([...context.executed, ...traced, ...asked]);
  const doubted = [...new Set(context.suspects.map(({ file }) => file.path))].filter((path) => !known.has(path));
  const patched = doubted.filter((path) => patch.texts.has(path));
  const loads = await ask(patched, context);
  if (![...loads.values()].includes(false)) return loads;
  const others = doubted.filter((path) => !patched.includes(path));
  return new Map([...loads, ...(await ask(others, context))]);
}

async function ask(paths: string[], { problem, codebase, budget: { signal } }: Context): Promise<Map<string, boolean>> {
  if (paths.length === 0) return new Map();
  const { repair, judge } = problem;
  repair.phase('verify', `Checking that the tests load ${listSome(paths)}`);
  const changes = await codebase.changes(codebase.kept);
  const { run: reference } = await judge.targets(changes, { signal });
  const trial = { changes, reference, only: judge.selection, timeoutMs: repair.testTimeoutMs, signal };
  const unloaded = await notLoadedAmong(repair.sandbox, paths, trial);
  return new Map(paths.map((path) => [path, !unloaded.includes(path)]));
}

function signatureOf(run: TestRun, { red }: Context): string {
  if (run.evidence === 'exit-code') return String(run.exitCode);
  const failures = red.map(({ id }) => run.tests.find((test) => test.id === id)?.failure ?? '');
  return JSON.stringify([run.loadErrors.length, failures.map((text) => condense(text, signatureChars).split('\n')[0])]);
}
