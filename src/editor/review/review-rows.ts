import { count, inert } from '../plain-text.js';
import { section, type Row } from '../rows.js';
import type { Offer } from './offer.js';

const showText = { title: 'Show the review as text', command: 'closedLoop.showReviewText' };

/** Rows are cut to the view's width and this text wraps, so what must be read stands here. */
export function reviewMessage(offer: Offer): string {
  const notes = offer.sections.find(isNotes)?.lines.map((line) => `⚠ ${line}`) ?? [];
  const sent = offer.sentTo ? [`Your code was sent to ${offer.sentTo}.`] : [];
  return inert([verdictOf(offer), ...sent, ...notes].join('\n'));
}

export function reviewRows(offer: Offer | undefined): Row[] {
  if (!offer) return [];
  const rows = offer.sections
    .filter((each) => !isNotes(each))
    .flatMap(({ title, lines }) =>
      section(
        title,
        lines.map((label, index) => ({ id: `${title} ${index}`, label, onClick: showText })),
      ),
    );
  if (offer.proposal.proof.scope === 'suite') return rows;
  const onClick = { title: 'Run the whole suite', command: 'closedLoop.runWholeSuite' };
  return [
    { id: 'whole suite', label: onClick.title, description: 'only a package ran', icon: 'run-all', onClick },
    ...rows,
  ];
}

export function reviewText(offer: Offer): string {
  const sections = offer.sections.map(({ title, lines }) => [title, ...lines.map((line) => `  ${line}`)].join('\n'));
  return `${[verdictOf(offer), ...sections].join('\n\n')}\n`;
}

function verdictOf({ partial, proposal }: Offer): string {
  return partial
    ? `Partial patch, not a fix: ${count(proposal.proof.stillRed.length, 'test')} still red.`
    : 'Tests pass with this patch, in a temp copy.';
}

function isNotes({ title }: { title: string }): boolean {
  return title === 'Notes';
}
