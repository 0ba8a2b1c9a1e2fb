import * as vscode from 'vscode';
import { UserError } from '../../workspace/user-error.js';
import { currentBytes, startFrom } from '../buffers.js';
import { showLog, warning, type Notification } from '../notification.js';
import { runJob } from '../run-job.js';
import { notificationWithoutFix, present, retest, testInSandbox, type TestedOffers } from '../run/fix.js';
import type { Workbench } from '../workbench.js';
import { dropEdit } from './edit.js';
import { reviewText } from './review-rows.js';

export async function showReviewText({ review }: Workbench): Promise<void> {
  await review.documents.showText('Review.log', reviewText(review.require()), vscode.ViewColumn.Beside);
}

export async function runWholeSuite(workbench: Workbench): Promise<Notification | undefined> {
  const offer = workbench.review.require();
  const { root, proposal } = offer;
  const current = await currentBytes(root, proposal.changes);
  const changes = await runJob('carryOver', { changes: proposal.changes, current });
  const tested = await retest(workbench, offer, changes);
  // The newer evidence stands in for the older, whichever way it went.
  const hasVerdict = ['fixed', 'partial', 'not-fixed', 'flaky'].includes(tested.result.outcome);
  if (hasVerdict) await workbench.review.withdraw(proposal);
  const losesTyping = hasVerdict && offer.isEdited && tested.offers.length === 0;
  if (losesTyping && !(await workbench.edit.editedOffer())) await workbench.edit.open(offer, true);
  return presentRetest(workbench, tested, 'The proposal is withdrawn.');
}

export async function editProposal({ review, edit }: Workbench, choice?: unknown): Promise<Notification | undefined> {
  if (choice === dropEdit) await edit.close();
  const edited = await edit.editedOffer();
  await edit.open(edited ?? review.require());
  if (!edited || !review.current || edited === review.current) return undefined;
  return warning(
    'Your edit of another proposal is still open.',
    { title: 'Test my edit', command: 'closedLoop.retestProposal' },
    { title: 'Drop my edit', command: 'closedLoop.editProposal', args: [dropEdit] },
  );
}

export async function retestProposal(workbench: Workbench): Promise<Notification | undefined> {
  const typed = await workbench.edit.read();
  if (!typed) throw new UserError('No proposal is being edited. Run "Edit proposal" first.');
  const { offer, edited } = typed;
  const { changes } = offer.proposal;
  const current = await currentBytes(offer.root, changes);
  const carried = await runJob('carryOver', { changes, edited, current });
  const { result, offers } = await testInSandbox(workbench, offer.start, carried);
  const tested = { result, offers: offers.map((retested) => ({ ...retested, sentTo: offer.sentTo, isEdited: true })) };
  if (offers.length > 0) await workbench.edit.closeUnlessChanged(edited);

  const refusal = 'Your edit was not added to the review.';
  // An edit that was carried over ran with other line numbers.
  const output = startFrom(changes, current) ? workbench.runs.state?.output : '';
  const edits = offer.texts.map((text) => ({ ...text, after: edited.get(text.path) ?? text.after }));
  const fault = result.outcome === 'not-fixed' && (await runJob('editFault', { edits, output }));
  if (!fault) return presentRetest(workbench, tested, refusal);
  const place = `line ${fault.line} of ${fault.path}`;
  const cause = fault.isSyntax ? `It does not parse at ${place}.` : `${result.message} The tests name ${place}.`;
  const goThere = { title: `Go to line ${fault.line}`, command: 'closedLoop.openEdit', args: [fault] };
  return warning(`${refusal} ${cause}`, goThere, showLog);
}

async function presentRetest(
  workbench: Workbench,
  tested: TestedOffers,
  refusal: string,
): Promise<Notification | undefined> {
  const { result, offers } = tested;
  if (offers.length > 0) return present(workbench, tested);
  return ['not-fixed', 'flaky'].includes(result.outcome)
    ? warning(`${refusal} ${result.message}`, showLog)
    : notificationWithoutFix(result);
}
