import type { Proposal } from '../../fix/result.js';
import type { Start } from '../run/fix.js';
import type { DescribedResult } from '../worker/fix-jobs.js';
import type { ChangeText } from '../worker/patch-jobs.js';

/** A tested proposal, with all that it takes to show it, test it again and apply it. */
export interface Offer {
  /** The same for the offers of one run. A notification's button carries it, so an old one cannot act on a new patch. */
  batch: number;
  root: string;
  start: Start;
  proposal: Proposal;
  partial: boolean;
  sections: { title: string; lines: string[] }[];
  texts: ChangeText[];
}

let batches = 0;

export function offersOf({ result, descriptions }: DescribedResult, start: Start): Offer[] {
  const { root, outcome, proposals } = result;
  const batch = ++batches;
  return proposals.flatMap((proposal, index) => {
    const description = descriptions[index];
    return root && description
      ? [{ batch, root, start, proposal, partial: outcome === 'partial', ...description }]
      : [];
  });
}
