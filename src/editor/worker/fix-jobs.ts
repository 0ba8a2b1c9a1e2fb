import { runFix } from '../../fix/fix.js';
import type { FixRequest } from '../../fix/request.js';
import type { FixResult } from '../../fix/result.js';
import { retestChanges } from '../../fix/retest.js';
import { describeProposal, type ReviewSection } from '../../fix/review-text.js';
import { isLoopback } from '../../model/host.js';
import { decodeSource } from '../../patch/source-text.js';
import type { FileChange, Overlay } from '../../workspace/file-change.js';
import type { JobFront } from './messages.js';
import { carryAllOver, textsOf, type ChangeText } from './patch-jobs.js';

/** A result with what the host needs to draw each proposal, in the proposals' order. */
export interface DescribedResult {
  result: FixResult;
  descriptions: Description[];
}

export interface Description {
  sections: ReviewSection[];
  texts: ChangeText[];
  /** The host that got the code, where that is another machine. */
  sentTo?: string;
}

interface Retest {
  request: FixRequest;
  changes: FileChange[];
}

export async function fix(request: FixRequest, front: JobFront): Promise<DescribedResult> {
  return describe(await runFix(request, front));
}

export async function retest({ request, changes }: Retest, front: JobFront): Promise<DescribedResult> {
  return describe(await retestChanges(request, changes, front));
}

/** `edited` holds each file's new text by path. Lines that the user left alone keep their bytes. */
export async function retestEdited(
  { request, changes, edited, current }: Retest & { edited: Map<string, string>; current: Overlay },
  front: JobFront,
): Promise<DescribedResult> {
  const encoded = changes.map((change) => {
    const text = edited.get(change.path);
    if (text === undefined || !change.after) return change;
    return { ...change, after: decodeSource(change.path, change.before ?? change.after).encode(text) };
  });
  return retest({ request, changes: await carryAllOver({ changes: encoded, current }) }, front);
}

function describe(result: FixResult): DescribedResult {
  const { host, calls } = result.model;
  const descriptions = result.proposals.map((proposal) => ({
    sections: describeProposal(proposal, result),
    texts: textsOf(proposal.changes),
    sentTo: host && calls > 0 && !isLoopback(host) ? host : undefined,
  }));
  return { result, descriptions };
}
