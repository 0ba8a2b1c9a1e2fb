import { definitionAt } from '../../patch/outline.js';
import { isTypeError, type TestResult } from '../../runners/test-run.js';
import { errorText } from '../diagnose/error.js';
import { runnersTrace } from '../locate/spectrum.js';
import { framesIn } from '../locate/trace.js';
import type { Patch } from '../prove/prove.js';
import type { Verdict } from '../prove/verdict.js';
import { readPatchedFile } from '../review/patched-file.js';
import type { Context } from './context.js';

/** One traced run of so many shows whether the red tests pass through a patch. */
const mostTraced = 20;
const tracingTimeoutMs = 30_000;

/**
 * Whether the targets that a partial patch leaves red have another cause than those that it turns green: none raises an
 * error that a mended one raised, and none runs the patch. A patch that only dodges the cause for some tests fails this.
 */
export async function endsItsCause(patch: Patch, verdict: Verdict, context: Context): Promise<boolean> {
  const { problem, protection, codebase, budget, proposers } = context;
  const [green = [], red = []] = [verdict.green, verdict.red].map((all) => all.filter((one) => !isTypeError(one)));
  const isNews = ({ id }: TestResult): boolean => context.red.some((test) => test.id === id);
  // Each type error stands by itself. But a blind edit can end one in many wrong ways.
  if (verdict.green.some(isNews) && !green.some(isNews))
    return (
      patch.origin.why !== undefined || proposers.some(({ name, calls }) => calls && name === patch.origin.proposer)
    );
  const before = (test: TestResult): TestResult | undefined => context.red.find(({ id }) => id === test.id);
  const crashOf = (test: TestResult | undefined): string | undefined => {
    const [innermost] = framesIn(test?.failure ?? '', codebase.snapshot.files, test?.file);
    return innermost && !protection.isTest(innermost.path) ? errorText(test?.failure ?? '') : undefined;
  };
  const mended = new Set(green.flatMap((test) => crashOf(before(test)) ?? []));
  if (red.some((test) => mended.has(crashOf(test) ?? ''))) return false;
  // The error that it was read from is gone, and those tests may well have to run its line.
  if (patch.origin.why || red.length === 0) return true;

  const only = red.slice(0, mostTraced);
  const options = { changes: patch.changes, only, coverage: true, timeoutMs: tracingTimeoutMs, signal: budget.signal };
  const executed = runnersTrace('nothing', only) ? undefined : (await problem.repair.test(options)).executed;
  if (!executed?.all.size) return red.every((test) => failsAlike(test, before(test)));
  const files = await Promise.all(patch.changes.map(readPatchedFile));
  return !files.some(({ path, after, edit: { hunks, startRow } }) =>
    hunks.some(({ newStart, newEnd }) => {
      // Every test of a module runs its imports.
      const isImport = (row: number): boolean => definitionAt(after.definitions, startRow + row)?.kind === 'import';
      if (newStart < newEnd && isImport(newStart) && isImport(newEnd - 1)) return false;
      const rows = newStart === newEnd ? [newStart - 1, newStart] : [newStart, newEnd - 1];
      const [first = 0, last = 0] = rows.map((row) => startRow + row + 1);
      return [...(executed.all.get(path) ?? [])].some((line) => first <= line && line <= last);
    }),
  );
}

function failsAlike(test: TestResult, before: TestResult | undefined): boolean {
  return errorText(test.failure ?? '') === errorText(before?.failure ?? '');
}
