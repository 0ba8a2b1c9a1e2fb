import type { FixFront } from '../fix/request.js';
import type { TestResult } from '../runners/test-run.js';
import type { TerminalFront } from './front.js';
import { Progress, type Shown } from './progress.js';

/** Gives `run` a front that draws its progress and, with a keyboard, lets the user answer and end the search. */
export async function watch<Result>(
  run: (front: FixFront) => Promise<Result>,
  { cancel, granted, keyboard, ...shown }: TerminalFront & Shown,
): Promise<{ result: Result; command?: string; targets: TestResult[] }> {
  const progress = new Progress(process.stderr, shown);
  const stopSearch = new AbortController();
  let command: string | undefined;
  let targets: TestResult[] = [];
  const front: FixFront = {
    cancel,
    stopSearch: stopSearch.signal,
    report(event) {
      if (event.kind === 'command') command = event.command;
      if (event.kind === 'targets') targets = event.tests;
      if (keyboard && event.kind === 'attempt' && ['passed', 'partial'].includes(event.attempt.result)) {
        progress.offer = stopSearch.signal.aborted ? '' : 'press Enter to review';
        keyboard.onEnter = () => {
          progress.offer = '';
          stopSearch.abort();
        };
        keyboard.listen();
      }
      progress.report(event);
    },
    granted,
    confirm:
      keyboard &&
      ((question) => {
        progress.stop();
        return keyboard.confirm(question).finally(() => progress.start());
      }),
  };
  progress.start();
  try {
    const result = await run(front);
    return { result, command, targets };
  } finally {
    progress.stop();
  }
}
