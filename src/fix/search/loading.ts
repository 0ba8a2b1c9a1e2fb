import type { TestRun } from '../../runners/test-run.js';
import { isLoaded } from '../../sandbox/canary.js';
import { condense } from '../condense.js';
import type { Verdict } from '../prove/verdict.js';
import type { Patch } from '../prove/prove.js';
import type { Attempt } from './attempt.js';
import { attemptsOn, type Context } from './context.js';

/** Each file costs two runs of the targets, and so many say that the tests load none of the source. */
const mostUnloaded = 8;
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
  const loads = new Map<string, boolean>();
  const isAsBefore = signatureOf(verdict.run, context) === signatureOf(context.run, context);
  if (verdict.result !== 'still-red' || !isAsBefore || context.run.loadErrors.length > 0) return loads;

  const asked = attemptsOn(context, attempts).flatMap((attempt) => [...(attempt.loads ?? [])]);
  const traced = context.failures.flatMap(({ frames }) => frames.map(({ path }) => path));
  const known = new Set([...context.executed, ...traced, ...asked.map(([path]) => path)]);
  let unloaded = asked.filter(([, loaded]) => !loaded).length;
  const doubted = new Set(patch.texts.keys());
  for (const path of doubted) {
    if (known.has(path) || unloaded >= mostUnloaded || context.budget.signal.aborted) continue;
    loads.set(path, await mayBeLoaded(path, context));
    if (loads.get(path)) continue;
    unloaded++;
    for (const { file } of context.suspects) doubted.add(file.path);
  }
  return loads;
}

async function mayBeLoaded(path: string, { problem, codebase, budget: { signal } }: Context): Promise<boolean> {
  const { job, judge } = problem;
  job.phase('verify', `Checking that the tests load ${path}`);
  const changes = await codebase.changes(codebase.kept);
  const { run: reference } = await judge.targets(changes, { signal });
  const trial = { changes, reference, only: judge.selection, timeoutMs: job.testTimeoutMs, signal };
  return (await isLoaded(job.sandbox, path, trial)) !== 'not-loaded';
}

function signatureOf(run: TestRun, { red }: Context): string {
  if (run.evidence === 'exit-code') return String(run.exitCode);
  const failures = red.map(({ id }) => run.tests.find((test) => test.id === id)?.failure ?? '');
  return JSON.stringify([run.loadErrors.length, failures.map((text) => condense(text, signatureChars).split('\n')[0])]);
}
