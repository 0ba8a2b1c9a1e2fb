import * as vscode from 'vscode';
import { inert } from './plain-text.js';
import { runJob, type JobInput, type JobName, type JobOutput } from './run-job.js';
import { confirmPermission } from './run/questions.js';

interface Progress {
  cancel: AbortController;
  show(message: string, fraction?: number): void;
}

/** A notification with a Cancel button, for as long as `work` runs. */
export async function withProgress<T>(title: string, work: (progress: Progress) => Promise<T>): Promise<T> {
  const options = { location: vscode.ProgressLocation.Notification, title: inert(title), cancellable: true };
  return vscode.window.withProgress(options, (bar, token) => {
    const cancel = new AbortController();
    token.onCancellationRequested(() => cancel.abort());
    let shown = 0;
    return work({
      cancel,
      show(message, fraction) {
        // The bar only grows, and a pull's total grows with each layer that it finds.
        const increment = fraction === undefined ? undefined : Math.max(0, fraction - shown) * 100;
        shown = Math.max(shown, fraction ?? 0);
        bar.report({ message: inert(message), increment });
      },
    });
  });
}

/** Runs a job under such a notification. A job that rejects because it was cancelled has not failed, and gives nothing. */
export function runJobWithProgress<Name extends JobName>(
  title: string,
  job: Name,
  input: JobInput<Name>,
): Promise<JobOutput<Name> | undefined> {
  return withProgress(title, ({ cancel, show }) =>
    runJob(job, input, {
      cancel: cancel.signal,
      report: (event) => event.kind === 'progress' && show(event.message, event.fraction),
      confirm: (question) => confirmPermission(question, cancel),
    }).catch(ignoreAfter(cancel.signal)),
  );
}

/** For `catch`. */
export function ignoreAfter(cancel: AbortSignal): (error: unknown) => undefined {
  return (error) => {
    if (!cancel.aborted) throw error;
  };
}
