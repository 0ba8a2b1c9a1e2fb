import { summariseOpinion } from '../../fix/opinion/opinion-text.js';
import { remoteHostOf } from '../../model/host.js';
import type { JobEvent } from '../../worker/messages.js';
import { unsavedBuffers } from '../buffers.js';
import { checkSetupButton } from '../next-steps.js';
import { info, showLog, warning, type Notification } from '../notification.js';
import { ignoreAfter, withProgress } from '../progress.js';
import { runJob } from '../run-job.js';
import { requestFor } from '../settings.js';
import type { Workbench } from '../workbench.js';

/** It is no run, so Apply never has to wait for it. */
export async function secondOpinion({ review, log }: Workbench): Promise<Notification | undefined> {
  const offer = review.require();
  const opinion = await withProgress('Closed Loop', ({ cancel, show }) =>
    review.whileAsking(cancel, async () => {
      show('Asking for a second opinion');
      const { root, proposal, fixedTests: tests, start } = offer;
      const { host, model, access, seed, timeLimitMs } = await requestFor(start.folder);
      const unsaved = await unsavedBuffers();
      const { changes, behaviour } = proposal;
      const request = { root, changes, behaviour, tests, unsaved, host, model, access, seed, timeLimitMs };
      const report = (event: JobEvent): void => {
        if (event.kind === 'phase') show(event.message);
        else if (event.kind === 'log') log.info(`${event.topic}:\n${event.text}`);
      };
      const given = await runJob('opinion', request, { cancel: cancel.signal, report }).catch(
        ignoreAfter(cancel.signal),
      );
      return cancel.signal.aborted && !given?.personas.length ? undefined : given;
    }),
  );
  if (!opinion || !review.offers.includes(offer)) return undefined;
  const isGiven = opinion.personas.length > 0;
  if (isGiven) offer.opinion = opinion;
  offer.sentTo ??= remoteHostOf(opinion.model);
  await review.refresh();
  const summary = summariseOpinion(opinion);
  if (opinion.findings.some(({ borneOutBy }) => borneOutBy)) return warning(summary);
  return isGiven ? info(summary) : warning(summary, checkSetupButton, showLog);
}
