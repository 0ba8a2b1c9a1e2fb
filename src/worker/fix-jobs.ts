import { runFix } from '../fix/fix.js';
import type { FixRequest } from '../fix/request.js';
import { retestChanges } from '../fix/retest.js';
import type { FileChange } from '../workspace/file-change.js';
import { describeResult, type DescribedResult } from './descriptions.js';
import type { JobFront } from './messages.js';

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
