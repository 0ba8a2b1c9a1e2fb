import type { FixResult } from '../../fix/result.js';
import { describeProposal, type ReviewSection } from '../../fix/review-text.js';
import { isLoopback, withoutCredentials } from '../../model/host.js';
import { textsOf, type ChangeText } from './patch-jobs.js';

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

export function describeResult(result: FixResult): DescribedResult {
  const { host, calls } = result.model;
  const descriptions = result.proposals.map((proposal) => ({
    sections: describeProposal(proposal, result),
    texts: textsOf(proposal.changes),
    sentTo: host && calls > 0 && !isLoopback(host) ? withoutCredentials(host) : undefined,
  }));
  return { result, descriptions };
}
