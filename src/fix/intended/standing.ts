import type { TestPlan } from '../../runners/test-plan.js';
import {
  isRed,
  isTypeError,
  testsPass,
  typeResultIn,
  type LoadError,
  type TestResult,
  type TestRun,
} from '../../runners/test-run.js';
import { updateVariable, type Updating } from '../../runners/updating.js';
import type { Codebase } from '../codebase.js';
import { framesIn, type Frame } from '../locate/trace.js';
import type { Problem } from '../problem.js';
import { isInTests, type MeantChange } from './change.js';
import type { Symptom } from './update.js';

/** How far the update of the tests has come. */
export interface Standing {
  /** With the updates that have been kept. */
  codebase: Codebase;
  run: TestRun;
  /** The outdated tests that do not pass yet. */
  red: TestResult[];
  loads: boolean;
  symptoms: Symptom[];
}

/** Go and the compilers start each complaint with its place. jest goes on after a snapshot that differs. */
const complaint = /^(?=[ \t]*\S+\.(?:go|java|tsx?):\d+(?::\d+)?: |Error: expect\()/m;

export async function standingAfter(
  run: TestRun,
  codebase: Codebase,
  asked: readonly TestResult[],
  { problem, change }: { problem: Problem; change: MeantChange },
): Promise<Standing> {
  const { baseline } = problem.judge;
  const old = [
    ...baseline.run.loadErrors.filter((error) => !baseline.unloaded.includes(error)),
    ...change.before.loadErrors,
  ];
  const errors: LoadError[] = run.loadErrors.filter(({ file }) => !old.some((error) => error.file === file));
  const typed = asked.filter(isTypeError).flatMap((error) => typeResultIn(run, error) ?? []);
  const results = new Map([...run.tests, ...typed].map((test) => [test.id, test]));
  const red = asked
    .map((test) => results.get(test.id) ?? test)
    .filter(({ id }) => results.get(id)?.status !== 'passed');
  const complaints: Omit<Symptom, 'frames'>[] = [
    ...errors.map(({ file, message }) => ({ id: '', name: '', file, text: message })),
    ...red.filter(isRed).map((test) => ({ ...test, text: test.failure ?? '' })),
    ...(run.evidence === 'exit-code' && !testsPass(run) ? [{ id: '', name: '', text: run.output }] : []),
  ];
  const symptoms: Symptom[] = [];
  for (const { id, name, file, line, text: whole } of complaints) {
    for (const text of whole.split(complaint).filter((part) => part.trim())) {
      const frames: Frame[] = [];
      for (const frame of framesIn(text, codebase.snapshot.files, file))
        if (await isInTests(problem, codebase, frame)) frames.push(frame);
      if (frames.length > 0 || text === whole) symptoms.push({ id, name, file, line, text, frames });
    }
  }
  return { codebase, run, red, loads: errors.length === 0 && run.ending === 'exited', symptoms };
}

/** The same tests, with the runner asked to print values whole, or to store its snapshots too. */
export function planFor(plan: TestPlan, updating: Updating): TestPlan {
  return { ...plan, steps: plan.steps.map((step) => ({ ...step, env: { ...step.env, [updateVariable]: updating } })) };
}
