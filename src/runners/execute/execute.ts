import { realpathSync } from 'node:fs';
import path from 'node:path';
import { compiles } from '../node/builds.js';
import type { TestPlan } from '../test-plan.js';
import { runSteps } from './sequence.js';
import { selectionOf } from './selection.js';
import type { TestResult, TestRun } from '../test-run.js';

export interface RunTestsOptions {
  /** The copy. */
  root: string;
  /** Empty, private and outside the copy. */
  scratch: string;
  env: NodeJS.ProcessEnv;
  /** The sandbox's interpreter, which stands wherever the command means the plan's. */
  python?: string;
  execute(
    command: string | string[],
    options: { cwd: string; env: NodeJS.ProcessEnv; onOutput?(text: string, stream: string): void },
  ): Promise<Pick<TestRun, 'ending' | 'exitCode' | 'output' | 'durationMs'>>;
  /** Tests of an earlier run; the result holds these alone. One with an empty id stands for all tests of its file. */
  only?: readonly TestResult[];
  /** Tests of an earlier run, whose packages are run whole. */
  packagesOf?: readonly TestResult[];
  coverage?: boolean;
}

export async function runTests(plan: TestPlan, given: RunTestsOptions): Promise<TestRun> {
  // Runners report real paths.
  const options = { ...given, root: realpathSync(given.root) };
  const only = selectionOf(plan, options.only, options.packagesOf);
  if (!only) return runSteps(plan, options, undefined);

  const units = only.map(({ unit }) => unit);
  const known = (way: Way): boolean => !units.some((unit) => deadEnds.get(plan)?.has(`${way} ${unit}`));
  const ways: Way[] = units.every((unit) => plan.unbuiltTests.includes(unit)) ? ['unbuilt', 'narrow'] : ['narrow'];
  const tried: Way[] = [];
  const attempt = (way: Way): Promise<TestRun> => {
    const steps = plan.steps.filter((step) => way !== 'unbuilt' || !compiles(step));
    const scratch = path.join(options.scratch, way);
    return runSteps({ ...plan, steps }, { ...options, scratch }, way === 'whole' ? undefined : only);
  };

  let run: TestRun | undefined;
  for (const way of ways.filter(known)) {
    run = await attempt(way);
    if (!missesTests(run, options.only) && !(way === 'unbuilt' && lacksFile(run))) break;
    tried.push(way);
    run = undefined;
  }
  run ??= await attempt('whole');
  if (run.tests.length > 0 && !missesTests(run, options.only) && !lacksFile(run)) {
    const learned = tried.flatMap((way) => units.map((unit) => `${way} ${unit}`));
    deadEnds.set(plan, new Set([...(deadEnds.get(plan) ?? []), ...learned]));
  }
  return run;
}

/**
 * The ways to run named tests, quickest first. Leaving the build out fails a test that reads a built file, and loading
 * one file misses a test that a shared module declares. Neither shows until it is tried.
 */
type Way = 'unbuilt' | 'narrow' | 'whole';

/** The ways that failed for a file where a slower one worked. */
const deadEnds = new WeakMap<TestPlan, Set<string>>();

function missesTests(run: TestRun, only: readonly TestResult[] = []): boolean {
  const isExplained =
    run.tests.some((test) => test.status === 'failed') || (run.loadErrors.length > 0 && run.exitCode !== 0);
  if (run.ending !== 'exited' || isExplained) return false;
  const reported = new Set(run.tests.map((test) => test.id));
  return only.some(({ id }) => id && !reported.has(id));
}

function lacksFile({ loadErrors, tests }: TestRun): boolean {
  const texts = [...loadErrors.map((error) => error.message), ...tests.map((test) => test.failure ?? '')];
  return texts.some((text) => /ENOENT|Cannot find (module|package)|Failed to (load|resolve)/.test(text));
}
