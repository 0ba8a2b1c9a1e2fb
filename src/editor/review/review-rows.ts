import { describeFinding, summariseOpinion } from '../../fix/opinion/opinion-text.js';
import type { Opinion } from '../../fix/opinion/opinion.js';
import type { ReviewSection } from '../../fix/review-text.js';
import { firstOf } from '../../workspace/wording.js';
import { inert } from '../plain-text.js';
import { section, type Row } from '../rows.js';
import { canRunWholeSuite, updateTestsButton, type Offer } from './offer.js';

/** Hundreds of tests must not push the other sections away. A click shows them all. */
const mostLines = 12;
const showText = { title: 'Show the review as text', command: 'closedLoop.showReviewText' };
const askOpinion = { title: 'Get a second opinion', command: 'closedLoop.secondOpinion' };
const runSuite = { title: 'Run the whole suite', command: 'closedLoop.runWholeSuite' };

/** Rows can be folded or scrolled away, so what must be read stands here. */
export function reviewMessage(offer: Offer): string {
  const notes = offer.sections.find(isNotes)?.lines.map((line) => `⚠ ${line}`) ?? [];
  const sent = offer.sentTo ? [`Your code was sent to ${offer.sentTo}.`] : [];
  return inert([offer.headline, ...sent, ...notes].join('\n'));
}

export function reviewRows(offer: Offer | undefined): Row[] {
  if (!offer) return [];
  const rows = offer.sections
    .filter((each) => !isNotes(each))
    .flatMap(({ title, lines }) =>
      section(
        title,
        firstOf(lines, mostLines).map((label, index) => ({ id: `${title} ${index}`, label, onClick: showText })),
      ),
    );
  const suite = {
    id: 'whole suite',
    label: runSuite.title,
    description: 'it timed out',
    icon: 'run-all',
    onClick: runSuite,
  };
  const meant = { id: 'meant', label: updateTestsButton.title, icon: 'beaker', onClick: updateTestsButton };
  return [
    ...(offer.mayBeMeant ? [meant] : []),
    ...(canRunWholeSuite(offer) ? [suite] : []),
    ...opinionRows(offer.opinion),
    ...rows,
  ];
}

export function reviewText(offer: Offer): string {
  const { opinion } = offer;
  const advice = opinion
    ? [{ title: 'Second opinion', lines: [summariseOpinion(opinion), ...opinion.findings.map(describeFinding)] }]
    : [];
  const sections = [...offer.sections, ...advice].map(({ title, lines }) =>
    [title, ...lines.map((line) => `  ${line}`)].join('\n'),
  );
  return `${[offer.headline, ...sections].join('\n\n')}\n`;
}

function opinionRows(opinion: Opinion | undefined): Row[] {
  if (!opinion) return [{ id: 'ask', label: askOpinion.title, icon: 'comment-discussion', onClick: askOpinion }];
  const rows = opinion.findings.map((finding, index) => ({
    id: `finding ${index}`,
    label: finding.message,
    description: `${finding.path}:${finding.line} · ${finding.personas.join(', ')}`,
    tooltip: describeFinding(finding),
    icon: finding.borneOutBy ? 'warning' : 'comment',
    onClick: { title: 'Open the line', command: 'closedLoop.openFinding', args: [finding.path, finding.line] },
  }));
  const summary = { id: 'opinion', label: summariseOpinion(opinion), onClick: showText };
  return section('Second opinion', [...rows, summary], 'advice');
}

function isNotes({ title }: ReviewSection): boolean {
  return title === 'Notes';
}
