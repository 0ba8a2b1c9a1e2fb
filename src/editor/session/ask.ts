import { runJob } from '../worker/run-job.js';
import type { SessionAnswers, SessionRequest } from './jobs.js';

/** Has a worker process do it, so that no parser is loaded into the extension host. */
export async function ask<Request extends SessionRequest>(request: Request): Promise<SessionAnswers[Request['task']]> {
  return (await runJob('session', request)) as SessionAnswers[Request['task']];
}
