import { runFix } from '../fix/fix.js';
import type { Opinion } from '../fix/opinion/opinion.js';
import type { FixFront, FixRequest } from '../fix/request.js';
import type { FixResult, Outcome, Proposal } from '../fix/result.js';
import { retestChanges } from '../fix/retest.js';
import { resolveHost } from '../model/host.js';
import type { TestResult } from '../runners/test-run.js';
import type { Mask } from '../workspace/secrets.js';
import { milliseconds } from './arguments.js';
import { fixJson } from './fix-json.js';
import { interruptible, skippable } from './interrupt.js';
import { hasTerminal, Keyboard } from './keyboard.js';
import { formatOpinion, opinionOn } from './opinion.js';
import { grantedBy, type PermissionFlags } from './permissions.js';
import { Progress } from './progress.js';
import { formatSections } from './proposal-text.js';
import { withFlags } from './remedies.js';
import { review } from './review.js';
import { loadNameMask, maskProofs, maskTargets } from './test-names.js';
import { inert, jsonLine, painter } from './text.js';

export interface FixFlags extends PermissionFlags {
  testCommand?: string;
  test?: string[];
  file?: string[];
  hint?: string;
  host?: string;
  model?: string;
  proposers?: string[];
  maxCalls?: number;
  timeLimit?: number;
  testTimeout?: number;
  seed?: number;
  allowTestEdits?: boolean;
  allowRiskyCalls?: boolean;
  review?: boolean;
  verbose?: boolean;
  json?: boolean;
}

export function fixCommand(flags: FixFlags): Promise<number> {
  const request = requestOf(flags);
  return interruptible(async (cancel) => {
    const mask = await loadNameMask(flags.testCommand);
    const keyboard = hasTerminal() && !flags.json ? new Keyboard(cancel) : undefined;
    const watching = { cancel, keyboard, mask, verbose: flags.verbose, granted: grantedBy(flags) };
    try {
      const { result, command, targets } = await watch((front) => runFix(request, front), watching);
      const consult = async (proposal: Proposal, stop: AbortSignal): Promise<Opinion> => {
        const searched = { request, result, targets };
        return (await watch((front) => opinionOn(proposal, searched, front), { ...watching, cancel: stop })).result;
      };
      const [best] = result.proposals;
      if (keyboard && best) {
        const ending = await review(result, {
          keyboard,
          retest: async (changes) => (await watch((front) => retestChanges(request, changes, front), watching)).result,
          consult: (proposal) => skippable((skip) => consult(proposal, AbortSignal.any([cancel, skip]))),
          consultsUnasked: Boolean(flags.review),
        });
        return exitCodeOf(cancel.aborted && !ending.applied ? 'cancelled' : ending.outcome);
      }
      const opinion = flags.review && best ? await consult(best, cancel) : undefined;
      const shown = maskProofs(result, mask);
      process.stderr.write(`${result.outcome === 'error' ? 'closed-loop: ' : ''}${inert(withFlags(shown))}\n`);
      if (flags.json) process.stdout.write(jsonLine(fixJson(shown, command, opinion)));
      else printPatch(shown, opinion);
      return exitCodeOf(result.outcome);
    } finally {
      keyboard?.close();
    }
  });
}

function requestOf(flags: FixFlags): FixRequest {
  return {
    folder: process.cwd(),
    testCommand: flags.testCommand,
    tests: flags.test,
    files: flags.file,
    hint: flags.hint,
    host: flags.host && resolveHost(flags.host),
    model: flags.model,
    proposers: flags.proposers,
    maxCalls: flags.maxCalls,
    timeLimitMs: milliseconds(flags.timeLimit),
    testTimeoutMs: milliseconds(flags.testTimeout),
    seed: flags.seed,
    allowTestEdits: flags.allowTestEdits,
    allowRiskyCalls: flags.allowRiskyCalls,
  };
}

/** Gives `run` a front that draws its progress and, with a keyboard, lets the user answer and end the search. */
async function watch<Result>(
  run: (front: FixFront) => Promise<Result>,
  {
    cancel,
    granted,
    keyboard,
    mask,
    verbose,
  }: Pick<FixFront, 'cancel' | 'granted'> & { keyboard?: Keyboard; mask: Mask; verbose?: boolean },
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
      progress.report(maskTargets(event, mask));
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
    for (const note of result.notes) process.stderr.write(`Note: ${inert(note.message)}\n`);
    if (result.confinement) process.stderr.write(`${inert(result.confinement)}\n`);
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
