import type { TestResult, TestRun } from '../../runners/test-run.js';
import { complaintsIn } from '../diagnose/errors/names/complaints.js';
import { framesIn, type Frame } from '../locate/trace.js';
import { followInSource, type StaleLeads } from './stale.js';

/** A signature that the user has changed on purpose, and that some of its calls in the source have not followed. */
export interface Resigning {
  signatures: Frame[];
  /** The tests that have stale calls too. No patch of the source turns those green, but one that takes the change back. */
  staleTests: string[];
}

/** How the targets fare with a patch. */
export interface Remainder {
  run: TestRun;
  green: readonly TestResult[];
  red: readonly TestResult[];
}

/** A checker has to point at a stale call, or else `withMend` to show that nothing but stale tests stays red. */
export async function findResigning(leads: StaleLeads, withMend?: Remainder): Promise<Resigning | undefined> {
  const { failures, codebase } = leads;
  const isChecked = failures.some(({ checker }) => checker);
  if (!isChecked && !withMend?.green.length) return undefined;
  // A parameter that its own function still uses went by a slip.
  if (complaintsIn(failures, codebase.files).some(({ kind }) => kind === 'unbound')) return undefined;
  const { followed, unsolved, barred, signatures } = await followInSource(leads);
  const resigning = { signatures, staleTests: [...new Set(barred.map(({ path }) => path))] };
  const isShown = isChecked && [...followed, ...unsolved].some(({ isFlagged }) => isFlagged);
  const isTried = withMend && followed.length > 0 && leavesOnlyStaleTests(withMend, resigning, codebase.files);
  return isShown || isTried ? resigning : undefined;
}

export function leavesOnlyStaleTests(
  { red, run }: Remainder,
  { staleTests }: Resigning,
  files: readonly string[],
): boolean {
  const isStale = (file = '', text = ''): boolean =>
    staleTests.includes(file) || framesIn(text, files, file).some(({ path }) => staleTests.includes(path));
  return (
    red.every(({ file, failure }) => isStale(file, failure)) &&
    run.loadErrors.every(({ file, message }) => isStale(file, message))
  );
}
