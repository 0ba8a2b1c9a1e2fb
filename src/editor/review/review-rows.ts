import { count, inert } from '../plain-text.js';
import { section, type Row } from '../rows.js';
import type { Offer } from './offer.js';

const showText = { title: 'Show the review as text', command: 'closedLoop.showReviewText' };

/** Rows are cut to the view's width and this text wraps, so what must be read stands here. */
export function reviewMessage({ partial, proposal: { proof, notes } }: Offer): string {
  const verdict = partial
    ? `Partial patch, not a fix: ${count(proof.stillRed.length, 'test')} still red.`
    : `Tests pass with this patch, in a copy of the workspace.`;
  const caution = notes.length > 0 ? ` Read the ${notes.length === 1 ? 'note' : 'notes'} before you apply it.` : '';
  return inert(verdict + caution);
}

export function reviewRows(offer: Offer | undefined): Row[] {
  if (!offer) return [];
  const rows = offer.sections.flatMap(({ title, lines }) =>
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
  return `${[reviewMessage(offer), ...sections].join('\n\n')}\n`;
}
