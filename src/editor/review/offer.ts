import type { Opinion } from '../../fix/opinion/opinion.js';
import type { ReviewSection } from '../../fix/review-text.js';
import type { TestResult } from '../../runners/test-run.js';
import type { DescribedResult, Description } from '../../worker/fix-jobs.js';
import { names } from '../../workspace/remedy.js';
import type { Button } from '../notification.js';
import type { Start } from '../settings.js';

/** A tested proposal, with all that it takes to show it, test it again and apply it. */
export interface Offer extends Description {
  /** The same for the offers of one run. A notification's button carries it, so an old one cannot act on a new patch. */
  batch: number;
  root: string;
  start: Start;
  partial: boolean;
  /** The user's change turned old tests red, so those may be what is wrong. */
  mayBeMeant?: boolean;
  fixedTests: TestResult[];
  opinion?: Opinion;
  /** It holds the user's own typing, so it leaves the review only when they say so. */
  isEdited?: boolean;
}

export const updateTestsButton: Button = {
  title: 'Keep my change, update the tests',
  command: 'closedLoop.updateTests',
  args: ['again'],
};

/** From the clock, as a review that outlives a reload keeps its numbers. */
let batches = Date.now();

export function offersOf({ result, descriptions }: DescribedResult, start: Start, targets: TestResult[]): Offer[] {
  const { root = start.folder, outcome } = result;
  const batch = ++batches;
  return descriptions.map((description) => {
    const fixed = new Set(description.proposal.proof.fixed);
    const fixedTests = targets.filter((test) => fixed.has(test.id));
    return {
      ...description,
      batch,
      root,
      start,
      partial: outcome === 'partial',
      mayBeMeant: names(result, 'intended'),
      fixedTests,
    };
  });
}

/** A new run helps only where time ran out, as it reads the setting afresh. */
export function canRunWholeSuite(offer: Offer | undefined): boolean {
  return offer?.proposal.proof.gap?.kind === 'timed-out';
}

/** A patch that was tested again still comes from where it came from. */
export function withOriginOf(original: Offer, retested: Offer): Offer {
  const isOrigin = ({ title }: ReviewSection): boolean => title === 'Origin';
  const sections = [
    ...original.sections.filter(({ title }) => title === 'What it mends'),
    ...retested.sections.filter((section) => !isOrigin(section)),
    ...original.sections.filter(isOrigin),
  ];
  // A patch that was carried over has other line numbers.
  const opinion = retested.proposal.patch === original.proposal.patch ? original.opinion : undefined;
  return {
    ...retested,
    sections,
    sentTo: original.sentTo,
    isEdited: original.isEdited,
    mayBeMeant: original.mayBeMeant,
    opinion,
  };
}
