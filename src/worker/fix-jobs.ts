import { runFix } from '../fix/fix.js';
import type { FixRequest } from '../fix/request.js';
import type { FixResult, Proposal } from '../fix/result.js';
import { retestChanges } from '../fix/retest.js';
import { describeProposal, headlineOf, type ReviewSection } from '../fix/review-text.js';
import { remoteHostOf } from '../model/host.js';
import type { FileChange } from '../workspace/file-change.js';
import type { JobFront } from './messages.js';
import { textsOf, type ChangeText } from './patch-jobs.js';

/** A result with what the host needs to draw each proposal. */
export interface DescribedResult {
  result: FixResult;
  descriptions: Description[];
}

export interface Description {
  proposal: Proposal;
  headline: string;
  sections: ReviewSection[];
  texts: ChangeText[];
  sentTo?: string;
}

export async function fix(request: FixRequest, front: JobFront): Promise<DescribedResult> {
  return describeResult(await runFix(request, front));
}

export async function retest(
  { request, changes }: { request: FixRequest; changes: FileChange[] },
  front: JobFront,
): Promise<DescribedResult> {
  return describeResult(await retestChanges(request, changes, front));
}

export function describeResult(result: FixResult): DescribedResult {
  const descriptions = result.proposals.map((proposal) => ({
    proposal,
    headline: headlineOf(proposal.proof, result.outcome === 'partial'),
    sections: describeProposal(proposal, result),
    texts: textsOf(proposal.changes),
    sentTo: remoteHostOf(result.model),
  }));
  return { result, descriptions };
}
