import type { FixRequest } from '../../fix/request.js';
import type { FixResult } from '../../fix/result.js';
import type { DescribedResult } from '../../worker/fix-jobs.js';
import type { JobFront } from '../../worker/messages.js';
import type { FileChange } from '../../workspace/file-change.js';
import { names } from '../../workspace/remedy.js';
import { unsavedBuffers } from '../buffers.js';
import { setKey } from '../context-keys.js';
import { failure, nextSteps } from '../next-steps.js';
import { hideNotificationsWith, info, showLog, warning, type Notification } from '../notification.js';
import { withCommands } from '../remedies.js';
import { offersOf, updateTestsButton, withOriginOf, type Offer } from '../review/offer.js';
import { runJob } from '../run-job.js';
import { requestFor, type Start } from '../settings.js';
import type { Workbench } from '../workbench.js';

export interface TestedOffers {
  result: FixResult;
  offers: Offer[];
}

/** Searches for a fix. With `seenPatches`, what it finds joins the open review; otherwise it replaces it. */
export async function fix(workbench: Workbench, start: Start): Promise<Notification | undefined> {
  const { runs, review, edit, terminalRuns } = workbench;
  runs.requireIdle();
  if (!start.seenPatches) {
    await edit.closeUnlessEdited();
    await review.closeUnlessEdited();
  }
  await hideNotificationsWith('closedLoop.apply');
  await runs.view.reveal();
  const tested = await terminalRuns.withOfferHidden(() => testInSandbox(workbench, start));
  return tested.offers.length > 0 ? present(workbench, tested) : runs.withNextSteps(withDiagnosis(tested.result));
}

/** Tests `changes`, or else searches. Settings and unsaved buffers are read afresh, also to repeat a `start`. */
export async function testInSandbox({ runs }: Workbench, start: Start, changes?: FileChange[]): Promise<TestedOffers> {
  const request = { ...(await requestFor(start.folder)), ...start, unsaved: await unsavedBuffers() };
  return runs.run(start, async (front) => {
    const described = await (changes ? runJob('retest', { request, changes }, front) : search(request, front));
    // That one gets a button.
    const remedies = described.result.remedies?.filter(({ control }) => control !== 'intended');
    const result = { ...described.result, message: withCommands({ ...described.result, remedies }) };
    const offers = offersOf(described, start, runs.state?.targets ?? []);
    return { result, offers, status: offers[0]?.headline ?? result.message, confinement: result.confinement };
  });
}

function search(request: FixRequest, front: JobFront): Promise<DescribedResult> {
  setKey('searching', true);
  return runJob('fix', request, front).finally(() => setKey('searching', false));
}

/** Tests an offer again, with its changes as they are for today's files. */
export async function retest(workbench: Workbench, offer: Offer, changes: FileChange[]): Promise<TestedOffers> {
  const { result, offers } = await testInSandbox(workbench, offer.start, changes);
  return { result, offers: offers.map((retested) => withOriginOf(offer, retested)) };
}

export async function present(
  { review }: Workbench,
  { result, offers }: TestedOffers,
): Promise<Notification | undefined> {
  const [offer] = offers;
  if (!offer) return notificationWithoutFix(result);
  await review.add(offers);
  // The diff takes keys before its opening has been reported.
  if (!review.offers.includes(offer)) return undefined;
  const discard = { title: 'Discard', command: 'closedLoop.discard', args: [offer.batch] };
  const apply = { title: 'Apply', command: 'closedLoop.apply', args: [offer.batch] };
  const meant = offer.mayBeMeant ? [updateTestsButton] : [];
  return offer.partial
    ? warning(result.message, { ...apply, title: 'Apply partial patch' }, ...meant, discard)
    : info(result.message, apply, ...meant, discard, ...nextSteps(result.errorCode).slice(0, 1 - meant.length));
}

/** What broke comes first, as it is the most that the user has to go on. */
function withDiagnosis(result: FixResult): Notification | undefined {
  const message = [result.diagnosis?.summary, result.message].filter(Boolean).join(' ');
  const closing = notificationWithoutFix({ ...result, message });
  return closing && names(result, 'intended')
    ? { ...closing, buttons: [updateTestsButton, ...closing.buttons] }
    : closing;
}

export function notificationWithoutFix({ outcome, message, errorCode }: FixResult): Notification | undefined {
  if (outcome === 'cancelled') return undefined;
  if (outcome === 'error') return failure(message, errorCode);
  if (outcome === 'already-green') return info(message, ...nextSteps('no-tests'));
  if (outcome === 'flaky') return warning(message, showLog);
  const retries = [
    { title: 'Try with a hint', command: 'closedLoop.fixWithHint', args: ['again'] },
    { title: 'Allow more', command: 'closedLoop.fixAllowing', args: ['again'] },
  ];
  return warning(message, ...(nextSteps(errorCode).length > 0 ? nextSteps(errorCode) : retries), showLog);
}
