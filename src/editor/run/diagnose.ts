import { unsavedBuffers } from '../buffers.js';
import { fixAgainButton } from '../next-steps.js';
import { showLog, warning, type Notification } from '../notification.js';
import { withCommands } from '../remedies.js';
import { runJob } from '../run-job.js';
import { requestFor, type Start } from '../settings.js';
import type { Workbench } from '../workbench.js';
import { notificationWithoutFix } from './fix.js';

/** Says what broke. It asks neither a model nor which tests are meant. */
export async function diagnose({ runs }: Workbench, start: Start): Promise<Notification | undefined> {
  runs.requireIdle();
  await runs.view.reveal();
  const request = { ...(await requestFor(start.folder)), ...start, unsaved: await unsavedBuffers() };
  const { result } = await runs.run(start, async (front) => {
    const ended = await runJob('diagnose', request, { ...front, chooseTargets: undefined });
    const message = withCommands(ended);
    // The rows say the rest.
    const status = ended.outcome === 'not-fixed' ? 'The tests are red.' : message;
    return { result: { ...ended, message }, status, confinement: ended.confinement };
  });
  const isRed = result.outcome === 'not-fixed';
  return runs.withNextSteps(isRed ? warning(result.message, fixAgainButton, showLog) : notificationWithoutFix(result));
}
