import { runFix } from '../fix/fix.js';
import type { FixRequest } from '../fix/request.js';
import { retestChanges } from '../fix/retest.js';
import type { FileChange, Overlay } from '../workspace/file-change.js';
import { describeResult, type DescribedResult } from './descriptions.js';
import type { JobFront } from './messages.js';
import { carryAllOver, withEdits } from './patch-jobs.js';

interface Retest {
  request: FixRequest;
  changes: FileChange[];
}

export async function fix(request: FixRequest, front: JobFront): Promise<DescribedResult> {
  return describeResult(await runFix(request, front));
}

export async function retest({ request, changes }: Retest, front: JobFront): Promise<DescribedResult> {
  return describeResult(await retestChanges(request, changes, front));
}

export async function retestEdited(
  { request, changes, edited, current }: Retest & { edited: Map<string, string>; current: Overlay },
  front: JobFront,
): Promise<DescribedResult> {
  return retest({ request, changes: carryAllOver({ changes: withEdits(changes, edited), current }) }, front);
}
