import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { UserError } from '../../workspace/user-error.js';
import { currentBytes } from '../buffers.js';
import { info, showLog, warning, type Ending } from '../ending.js';
import { endingWithoutFix, present, testInSandbox, type Tested } from '../run/fix.js';
import type { Workbench } from '../workbench.js';
import { runJob } from '../worker/run-job.js';
import { dropEdit } from './drafts.js';
import { withOriginOf } from './offer.js';
import { reviewText } from './review-rows.js';

export async function showReviewText({ review }: Workbench): Promise<void> {
  await review.documents.showText('Review.log', reviewText(review.require()), vscode.ViewColumn.Beside);
}

export async function savePatch({ review }: Workbench): Promise<Ending | undefined> {
  const { proposal, start, partial } = review.require();
  const file = await vscode.window.showSaveDialog({
    title: 'Save as a patch file',
    defaultUri: vscode.Uri.file(path.join(start.folder, partial ? 'partial.patch' : 'fix.patch')),
    filters: { Patches: ['patch', 'diff'] },
  });
  if (!file) return undefined;
  await writeFile(file.fsPath, proposal.patch, proposal.patchEncoding);
  return info(`Saved ${path.basename(file.fsPath)}. "git apply" takes it, from the repository's root.`);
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
  return presentRetest(workbench, tested, 'The proposal is withdrawn.');
}

export async function editProposal({ review, drafts }: Workbench, choice?: unknown): Promise<Ending | undefined> {
  const offer = review.require();
  const edited = choice === dropEdit ? undefined : await drafts.editedOffer();
  await drafts.open(edited ?? offer, review.documents);
  if (!edited || edited === offer) return undefined;
  return warning(
    'Your edit of another proposal is still open.',
    { title: 'Test my edit', command: 'closedLoop.retestProposal' },
    { title: 'Drop my edit', command: 'closedLoop.editProposal', args: [dropEdit] },
  );
}

export async function retestProposal(workbench: Workbench): Promise<Ending | undefined> {
  const draft = await workbench.drafts.read();
  if (!draft) throw new UserError('No proposal is being edited. Run "Edit proposal" first.');
  const { start, root, proposal } = draft.offer;
  const current = await currentBytes(root, proposal.changes);
  const tested = await testInSandbox(workbench, start, (request, front) =>
    runJob('retestEdited', { request, changes: proposal.changes, edited: draft.edited, current }, front),
  );
  tested.offers = tested.offers.map((retested) => ({ ...retested, sentTo: draft.offer.sentTo }));
  if (tested.offers.length > 0) await workbench.drafts.closeUnlessChanged(draft.edited);
  return presentRetest(workbench, tested, 'Your edit was not added to the review.');
}

async function presentRetest(workbench: Workbench, tested: Tested, refusal: string): Promise<Ending | undefined> {
  const { result, offers } = tested;
  if (offers.length > 0) return present(workbench, tested);
  return ['not-fixed', 'flaky'].includes(result.outcome)
    ? warning(`${refusal} ${result.message}`, showLog)
    : endingWithoutFix(result);
}
