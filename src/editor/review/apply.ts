import * as vscode from 'vscode';
import type { FileChange } from '../../workspace/file-change.js';
import { messageOf, UserError } from '../../workspace/user-error.js';
import { listSome } from '../../workspace/wording.js';
import { currentBytes, startFrom } from '../buffers.js';
import { setKey } from '../context-keys.js';
import { info, showLog, warning, type Notification } from '../notification.js';
import { runJob } from '../run-job.js';
import { present, retest } from '../run/fix.js';
import type { Workbench } from '../workbench.js';
import { dropEdit, type EditedTexts } from './edit.js';
import type { Offer } from './offer.js';
import { writeUndoably } from './undo.js';

let applying = false;

export async function apply(
  workbench: Workbench,
  batch?: unknown,
  choice?: unknown,
): Promise<Notification | undefined> {
  if (applying) return undefined;
  applying = true;
  try {
    const offer = workbench.review.requireShown(batch);
    if (choice !== dropEdit && (await workbench.edit.editedOffer())) {
      return warning(
        'Your edit of the proposal has not been tested. Nothing was applied.',
        { title: 'Test my edit', command: 'closedLoop.retestProposal' },
        { title: 'Apply without my edit', command: 'closedLoop.apply', args: [offer.batch, dropEdit] },
      );
    }
    const dropped = (await workbench.edit.read())?.edited;
    const { changes } = offer.proposal;
    const current = await currentBytes(offer.root, changes);
    if (startFrom(changes, current)) return await write(workbench, offer, dropped, '');
    return await retestAndWrite(workbench, offer, dropped, await runJob('carryOver', { changes, current }));
  } finally {
    applying = false;
  }
}

export async function discard(
  workbench: Workbench,
  batch?: unknown,
  choice?: unknown,
): Promise<Notification | undefined> {
  const { review, edit } = workbench;
  if (typeof batch === 'number' && batch !== review.current?.batch) return undefined;
  const hasEdit = (await edit.editedOffer()) !== undefined;
  if (choice !== dropEdit && (hasEdit || review.offers.some((offer) => offer.isEdited))) {
    return warning(
      'Discard your own edit of the proposal too? It is kept nowhere else.',
      { title: 'Keep my edit', command: hasEdit ? 'closedLoop.openEdit' : 'closedLoop.showReview' },
      { title: 'Discard my edit', command: 'closedLoop.discard', args: [review.current?.batch, dropEdit] },
    );
  }
  cancelRunForReview(workbench);
  await edit.close();
  await review.close();
  return undefined;
}

/** A search for another fix, or a retest, would open the review again after the user has decided. */
function cancelRunForReview({ runs, review }: Workbench): void {
  const start = runs.state?.start;
  if (start?.seenPatches || review.offers.some((offer) => offer.start === start)) runs.cancel();
}

async function retestAndWrite(
  workbench: Workbench,
  offer: Offer,
  dropped: EditedTexts | undefined,
  changes: FileChange[],
): Promise<Notification | undefined> {
  cancelRunForReview(workbench);
  await workbench.runs.whenCancelEnds();
  const tested = await retest(workbench, offer, changes);
  const [carried] = tested.offers;
  if (tested.result.outcome === 'cancelled' || !workbench.review.offers.includes(offer)) return undefined;
  if (!carried) {
    const refusal = 'The file has changed, so the patch was tested again. It was not applied.';
    throw new UserError(`${refusal} ${tested.result.message}`, tested.result.errorCode ?? 'changed-since-tested');
  }
  // The user agreed to a fix, and this is less.
  if (carried.partial && !offer.partial) return present(workbench, tested);
  return write(workbench, carried, dropped, ' The file had changed, so the patch was carried over and tested again.');
}

/** `dropped` is the edit's text when the user chose Apply. What they have typed there since stays open. */
async function write(
  workbench: Workbench,
  offer: Offer,
  dropped: EditedTexts | undefined,
  remark: string,
): Promise<Notification> {
  const { review, edit, runs, marks } = workbench;
  const { root, proposal } = offer;
  const id = await writeUndoably(workbench, root, proposal.changes);
  setKey('applied', true);
  marks.clear();
  cancelRunForReview(workbench);
  await edit.closeUnlessChanged(dropped);
  await review.close();
  await runs.documents.clear();

  const patchedFiles = proposal.changes.map((change) => change.path);
  const stillRed = proposal.proof.stillRed.length > 0 ? ` Still red: ${listSome(proposal.proof.stillRed)}.` : '';
  const names = proposal.changes.map(({ path, before }) => (before ? path : `${path} (new)`));
  const applied = `Applied the ${offer.partial ? 'partial patch' : 'patch'} to ${names.join(', ')}.${remark}${stillRed}`;
  const undo = { title: 'Undo', command: 'closedLoop.undo', args: [id] };
  const rerun = { title: 'Run the tests', command: 'closedLoop.verify', args: [vscode.Uri.file(offer.start.folder)] };
  try {
    const gap = await runJob('recordApply', { root, proof: proposal.proof, patchedFiles });
    return gap ? warning(`${applied} ${gap}`, rerun, undo) : info(applied, undo);
  } catch (error) {
    return warning(`${applied} No receipt was recorded: ${messageOf(error)}`, undo, showLog);
  }
}
