import * as vscode from 'vscode';
import { sameBytes } from '../../patch/carry-over.js';
import { UserError } from '../../workspace/user-error.js';
import { currentBytes } from '../buffers.js';
import { showLog, warning, type Ending } from '../ending.js';
import { endingWithoutFix, present, testInSandbox, type Tested } from '../run/fix.js';
import type { Workbench } from '../workbench.js';
import type { JobEvent } from '../../worker/messages.js';
import { runJob } from '../../worker/run-job.js';
import { dropEdit } from './drafts.js';
import { withOriginOf } from './offer.js';
import { reviewText } from './review-rows.js';

export async function showReviewText({ review }: Workbench): Promise<void> {
  await review.documents.showText('Review.log', reviewText(review.require()), vscode.ViewColumn.Beside);
}

export async function runWholeSuite(workbench: Workbench): Promise<Ending | undefined> {
  const offer = workbench.review.require();
  const { root, start, proposal } = offer;
  const current = await currentBytes(root, proposal.changes);
  const changes = await runJob('carryOver', { changes: proposal.changes, current });
  const tested = await testInSandbox(workbench, start, (request, front) =>
    runJob('retest', { request, changes }, front),
  );
  tested.offers = tested.offers.map((retested) => withOriginOf(offer, retested));
  // The newer evidence stands in for the older, whichever way it went.
  const hasVerdict = ['fixed', 'partial', 'not-fixed', 'flaky'].includes(tested.result.outcome);
  if (hasVerdict) await workbench.review.withdraw(proposal);
  const losesTyping = hasVerdict && offer.isEdited && tested.offers.length === 0;
  if (losesTyping && !(await workbench.drafts.editedOffer())) await workbench.drafts.open(offer, true);
  return presentRetest(workbench, tested, 'The proposal is withdrawn.');
}

export async function editProposal({ review, drafts }: Workbench, choice?: unknown): Promise<Ending | undefined> {
  if (choice === dropEdit) await drafts.close();
  const edited = await drafts.editedOffer();
  await drafts.open(edited ?? review.require());
  if (!edited || !review.current || edited === review.current) return undefined;
  return warning(
    'Your edit of another proposal is still open.',
    { title: 'Test my edit', command: 'closedLoop.retestProposal' },
    { title: 'Drop my edit', command: 'closedLoop.editProposal', args: [dropEdit] },
  );
}

export async function retestProposal(workbench: Workbench): Promise<Ending | undefined> {
  const draft = await workbench.drafts.read();
  if (!draft) throw new UserError('No proposal is being edited. Run "Edit proposal" first.');
  const { offer, edited } = draft;
  const { changes } = offer.proposal;
  const current = await currentBytes(offer.root, changes);
  let output = '';
  const tested = await testInSandbox(workbench, offer.start, (request, front) => {
    const report = (event: JobEvent): void => {
      if (event.kind === 'log' && event.topic === 'tests') output = event.text;
      front.report(event);
    };
    return runJob('retestEdited', { request, changes, edited, current }, { ...front, report });
  });
  tested.offers = tested.offers.map((retested) => ({ ...retested, sentTo: offer.sentTo, isEdited: true }));
  if (tested.offers.length > 0) await workbench.drafts.closeUnlessChanged(edited);

  const refusal = 'Your edit was not added to the review.';
  // An edit that was carried over ran with other line numbers.
  const ranAsTyped = changes.every((change) => sameBytes(change.before, current.get(change.path) ?? null));
  const edits = offer.texts.map((text) => ({ ...text, after: edited.get(text.path) ?? text.after }));
  const hasFailed = tested.result.outcome === 'not-fixed';
  const fault = hasFailed && (await runJob('editFault', { edits, output: ranAsTyped ? output : '' }));
  if (!fault) return presentRetest(workbench, tested, refusal);
  const place = `line ${fault.line} of ${fault.path}`;
  const cause = fault.isSyntax ? `It does not parse at ${place}.` : `${tested.result.message} The tests name ${place}.`;
  const goThere = { title: `Go to line ${fault.line}`, command: 'closedLoop.openEdit', args: [fault] };
  return warning(`${refusal} ${cause}`, goThere, showLog);
}

async function presentRetest(workbench: Workbench, tested: Tested, refusal: string): Promise<Ending | undefined> {
  const { result, offers } = tested;
  if (offers.length > 0) return present(workbench, tested);
  return ['not-fixed', 'flaky'].includes(result.outcome)
    ? warning(`${refusal} ${result.message}`, showLog)
    : endingWithoutFix(result);
}
