import { runFix } from '../fix/fix.js';
import type { Opinion } from '../fix/opinion/opinion.js';
import type { FixFront, FixRequest } from '../fix/request.js';
import type { FixResult, Outcome, Proposal } from '../fix/result.js';
import { retestChanges } from '../fix/retest.js';
import { resolveHost } from '../model/host.js';
import type { TestResult } from '../runners/test-run.js';
import { fixJson } from './fix-json.js';
import { withFront, type TerminalFront, type TestFlags } from './front.js';
import { skippable } from './interrupt.js';
import { formatOpinion, opinionOn, withUseOf } from './opinion.js';
import { Progress } from './progress.js';
import { formatSections } from './proposal-text.js';
import { withFlags } from './remedies.js';
import { review } from './review.js';
import { inert, jsonLine, painter, tell } from './text.js';

/** The flags that have the name of a request's field, and the others. */
type FixFlags = TestFlags &
  Pick<FixRequest, 'hint' | 'host' | 'model' | 'proposers' | 'maxCalls' | 'seed'> &
  Pick<FixRequest, 'allowTestEdits' | 'allowRiskyCalls'> & {
    test?: string[];
    file?: string[];
    /** In milliseconds. */
    timeLimit?: number;
    review?: boolean;
    verbose?: boolean;
  };

export function fixCommand(flags: FixFlags): Promise<number> {
  const request = requestOf(flags);
  return withFront(flags, async (terminal) => {
    const { cancel, keyboard } = terminal;
    const watching = { ...terminal, verbose: flags.verbose };
    const { command, targets, ...searched } = await watch((front) => runFix(request, front), watching);
    let { result } = searched;
    const consult = async (proposal: Proposal, stop: AbortSignal): Promise<Opinion> => {
      const ask = (front: FixFront): Promise<Opinion> => opinionOn(proposal, { request, result, targets }, front);
      const { result: opinion } = await watch(ask, { ...watching, cancel: stop });
      result = withUseOf(opinion, result);
      return opinion;
    };
    const [best] = result.proposals;
    if (keyboard && best) {
      const { outcome, applied } = await review(result, {
        keyboard,
        retest: async (changes) => (await watch((front) => retestChanges(request, changes, front), watching)).result,
        consult: (proposal) => skippable((skip) => consult(proposal, AbortSignal.any([cancel, skip]))),
        consultsUnasked: Boolean(flags.review),
      });
      return exitCodeOf(cancel.aborted && !applied ? 'cancelled' : outcome);
    }
    const opinion = flags.review && best ? await consult(best, cancel) : undefined;
    tell(`${result.outcome === 'error' ? 'closed-loop: ' : ''}${withFlags(result)}`);
    if (flags.json) process.stdout.write(jsonLine(fixJson(result, command, opinion)));
    else printPatch(result, opinion);
    return exitCodeOf(result.outcome);
  });
}

function requestOf({ test, file, host, timeLimit, testTimeout, ...named }: FixFlags): FixRequest {
  return {
    ...named,
    folder: process.cwd(),
    tests: test,
    files: file,
    host: host && resolveHost(host),
    timeLimitMs: timeLimit,
    testTimeoutMs: testTimeout,
  };
}

/** Gives `run` a front that draws its progress and, with a keyboard, lets the user answer and end the search. */
async function watch<Result>(
  run: (front: FixFront) => Promise<Result>,
  { cancel, granted, keyboard, verbose }: TerminalFront & { verbose?: boolean },
): Promise<{ result: Result; command?: string; targets: TestResult[] }> {
  const progress = new Progress(process.stderr, verbose);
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

/** Only the patch goes to stdout, byte for byte, unless a terminal would take some of those bytes as commands. */
function printPatch(result: FixResult, opinion?: Opinion): void {
  const [best] = result.proposals;
  if (!best) {
    for (const note of result.notes) tell(`Note: ${note.message}`);
    if (result.confinement) tell(result.confinement);
    return;
  }
  process.stderr.write(formatSections(best, result, painter(process.stderr)));
  if (opinion) process.stderr.write(formatOpinion(opinion, painter(process.stderr)));
  process.stdout.write(process.stdout.isTTY ? inert(best.patch) : Buffer.from(best.patch, best.patchEncoding));
}

function exitCodeOf(outcome: Outcome): number {
  if (outcome === 'error') return 2;
  return outcome === 'fixed' || outcome === 'already-green' ? 0 : 1;
}
