import * as vscode from 'vscode';
import { sameBytes } from '../../patch/carry-over.js';
import type { FileChange } from '../../workspace/file-change.js';
import { messageOf, UserError } from '../../workspace/user-error.js';
import { listSome } from '../../workspace/wording.js';
import { currentBytes } from '../buffers.js';
import { setKey } from '../context-keys.js';
import { info, showLog, warning, type Ending } from '../ending.js';
import { present, testInSandbox } from '../run/fix.js';
import type { Workbench } from '../workbench.js';
import { runJob } from '../../worker/run-job.js';
import { dropEdit, type DraftTexts } from './drafts.js';
import { withOriginOf, type Offer } from './offer.js';
import { writeUndoably } from './undo.js';

let applying = false;

export async function apply(workbench: Workbench, batch?: unknown, choice?: unknown): Promise<Ending | undefined> {
  if (applying) return undefined;
  applying = true;
  try {
    const offer = workbench.review.requireShown(batch);
    if (choice !== dropEdit && (await workbench.drafts.editedOffer())) {
      return warning(
        'Your edit of the proposal has not been tested. Nothing was applied.',
        { title: 'Test my edit', command: 'closedLoop.retestProposal' },
        { title: 'Apply without my edit', command: 'closedLoop.apply', args: [offer.batch, dropEdit] },
      );
    }
    const dropped = (await workbench.drafts.read())?.edited;
    const { changes } = offer.proposal;
    const current = await currentBytes(offer.root, changes);
    if (changes.every((change) => sameBytes(change.before, current.get(change.path) ?? null))) {
      return await write(workbench, offer, dropped, '');
    }
    return await retestAndWrite(workbench, offer, dropped, await runJob('carryOver', { changes, current }));
  } finally {
    applying = false;
  }
}

export async function discard(workbench: Workbench, batch?: unknown, choice?: unknown): Promise<Ending | undefined> {
  const { review, drafts } = workbench;
  if (typeof batch === 'number' && batch !== review.current?.batch) return undefined;
  const hasDraft = (await drafts.editedOffer()) !== undefined;
  if (choice !== dropEdit && (hasDraft || review.offers.some((offer) => offer.isEdited))) {
    return warning(
      'Discard your own edit of the proposal too? It is kept nowhere else.',
      { title: 'Keep my edit', command: hasDraft ? 'closedLoop.openEdit' : 'closedLoop.showReview' },
      { title: 'Discard my edit', command: 'closedLoop.discard', args: [review.current?.batch, dropEdit] },
    );
  }
  cancelRunForReview(workbench);
  await drafts.close();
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
  dropped: DraftTexts | undefined,
  changes: FileChange[],
): Promise<Ending | undefined> {
  cancelRunForReview(workbench);
  await workbench.runs.whenCancelEnds();
  const tested = await testInSandbox(workbench, offer.start, (request, front) =>
    runJob('retest', { request, changes }, front),
  );
  tested.offers = tested.offers.map((retested) => withOriginOf(offer, retested));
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
  dropped: DraftTexts | undefined,
  remark: string,
): Promise<Ending> {
  const { review, drafts, runs } = workbench;
  const { root, proposal } = offer;
  const id = await writeUndoably(workbench, root, proposal.changes);
  setKey('applied', true);
  cancelRunForReview(workbench);
  await drafts.closeUnlessChanged(dropped);
  await review.close();
  await runs.documents.clear();

  const patchedFiles = proposal.changes.map((change) => change.path);
  const stillRed = proposal.proof.stillRed.length > 0 ? ` Still red: ${listSome(proposal.proof.stillRed)}.` : '';
  const applied = `Applied the ${offer.partial ? 'partial patch' : 'patch'} to ${patchedFiles.join(', ')}.${remark}${stillRed}`;
  const undo = { title: 'Undo', command: 'closedLoop.undo', args: [id] };
  const rerun = { title: 'Run the tests', command: 'closedLoop.verify', args: [vscode.Uri.file(offer.start.folder)] };
  try {
    const gap = await runJob('recordApply', { root, proof: proposal.proof, patchedFiles });
    return gap ? warning(`${applied} ${gap}`, rerun, undo) : info(applied, undo);
  } catch (error) {
    return warning(`${applied} No receipt was recorded: ${messageOf(error)}`, undo, showLog);
  }
}
