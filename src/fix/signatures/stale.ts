import type { Codebase } from '../codebase.js';
import type { Work } from '../diagnose/work.js';
import type { Failure } from '../failure.js';
import type { Protection } from '../guard/protected-paths.js';
import type { Frame } from '../locate/trace.js';
import type { Repair } from '../repair.js';
import { followSignatures, type Following } from './follow.js';

export interface StaleLeads {
  codebase: Codebase;
  work: Work;
  failures: readonly Failure[];
  protection: Protection;
  repair: Repair;
  /** The work is a commit. Calls that came after it are right, so only an error shows a call to be stale. */
  isPast?: boolean;
}

/** Follows the work's signatures in the source. The calls in tests are then the `barred` ones. */
export async function followInSource(leads: StaleLeads): Promise<Following> {
  const { codebase, work, protection, isPast } = leads;
  return followSignatures(codebase, work, {
    flagged: await placesOfErrors(leads),
    onlyFlagged: isPast,
    mayEdit: ({ path, isInlineTest }) => !protection.reasonFor(path) && !protection.isTest(path) && !isInlineTest,
  });
}

/** The failures are only the first few. The checkers have been asked about this code, and remember their answer. */
async function placesOfErrors({ codebase, failures, repair }: StaleLeads): Promise<Frame[]> {
  const frames = failures.flatMap((failure) => failure.frames);
  if (!failures.some(({ checker }) => checker)) return frames;
  const { types } = await repair.test({ changes: await codebase.changes(codebase.kept), types: 'alone' });
  return [...frames, ...(types?.errors ?? []).map(({ file = '', line = 0 }) => ({ path: file, row: line - 1 }))];
}
