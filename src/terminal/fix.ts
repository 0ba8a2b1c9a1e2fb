import { runFix } from '../fix/fix.js';
import type { Opinion } from '../fix/opinion/opinion.js';
import type { FixFront, FixRequest } from '../fix/request.js';
import type { FixResult, Outcome, Proposal } from '../fix/result.js';
import { retestChanges } from '../fix/retest.js';
import { resolveHost } from '../model/host.js';
import { findRoot } from '../workspace/git.js';
import { names } from '../workspace/remedy.js';
import { formatDiagnosis } from './diagnosis-text.js';
import { fixJson } from './fix-json.js';
import { withFront, type TerminalFront, type TestFlags } from './front.js';
import { skippable } from './interrupt.js';
import { formatOpinion, opinionOn, withUseOf } from './opinion.js';
import { formatSections } from './proposal-text.js';
import { withFlags } from './remedies.js';
import { review } from './review.js';
import { inert, jsonLine, painter, tell } from './text.js';
import { watch } from './watch.js';

/** The flags that have the name of a request's field, and the others. */
export type FixFlags = TestFlags &
  Pick<FixRequest, 'hint' | 'host' | 'model' | 'proposers' | 'maxCalls' | 'seed'> &
  Pick<FixRequest, 'intended' | 'allowTestEdits' | 'allowRiskyCalls'> & {
    test?: string[];
    file?: string[];
    /** In milliseconds. */
    timeLimit?: number;
    review?: boolean;
    verbose?: boolean;
  };

export function fixCommand(flags: FixFlags): Promise<number> {
  return withFront(flags, (terminal) => fix(requestOf(flags), flags, terminal));
}

async function fix(request: FixRequest, flags: FixFlags, terminal: TerminalFront): Promise<number> {
  const { cancel, keyboard } = terminal;
  // The repair reports a folder that is in no repository.
  const root = await findRoot(request.folder).catch(() => undefined);
  const watching = { ...terminal, root, verbose: flags.verbose };
  const { command, targets, ...searched } = await watch((front) => runFix(request, front), watching);
  let { result } = searched;
  const consult = async (proposal: Proposal, stop: AbortSignal, isAsked = false): Promise<Opinion> => {
    const ask = (front: FixFront): Promise<Opinion> =>
      opinionOn(proposal, { request, result, targets, isAsked }, front);
    const { result: opinion } = await watch(ask, { ...watching, cancel: stop });
    result = withUseOf(opinion, result);
    return opinion;
  };
  const updateTests = (): Promise<number> => fix({ ...request, intended: true }, flags, terminal);
  const [best] = result.proposals;
  if (keyboard && best) {
    const { outcome, choice } = await review(result, {
      keyboard,
      retest: async (changes) => (await watch((front) => retestChanges(request, changes, front), watching)).result,
      consult: (proposal, isAsked) => skippable((skip) => consult(proposal, AbortSignal.any([cancel, skip]), isAsked)),
      consultsUnasked: Boolean(flags.review),
      mayBeMeant: names(result, 'intended'),
    });
    if (choice === 'update-tests') return updateTests();
    return exitCodeOf(cancel.aborted && choice !== 'applied' ? 'cancelled' : outcome);
  }
  const opinion = flags.review && best ? await consult(best, cancel) : undefined;
  tell(`${result.outcome === 'error' ? 'closed-loop: ' : ''}${withFlags(result)}`);
  if (flags.json) process.stdout.write(jsonLine(fixJson(result, command, opinion)));
  else printPatch(result, opinion);
  const answer = names(result, 'intended') && (await keyboard?.ask('\nKeep your change, and update the tests? [y/N]'));
  return answer && /^y(es)?$/.test(answer) ? updateTests() : exitCodeOf(result.outcome);
}

export function requestOf({ test, file, host, timeLimit, testTimeout, ...named }: FixFlags): FixRequest {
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

/** Only the patch goes to stdout, byte for byte, unless a terminal would take some of those bytes as commands. */
function printPatch(result: FixResult, opinion?: Opinion): void {
  const [best] = result.proposals;
  if (!best) {
    for (const note of result.notes) tell(`Note: ${note.message}`);
    if (result.confinement) tell(result.confinement);
    // The attempts have scrolled it away, and it is the most that the user has to go on.
    if (result.diagnosis)
      process.stderr.write(`\n${formatDiagnosis(result.diagnosis, result.root, painter(process.stderr)).join('\n')}\n`);
    return;
  }
  process.stderr.write(formatSections(best, result, painter(process.stderr)));
  if (opinion) process.stderr.write(formatOpinion(opinion, painter(process.stderr)));
  process.stdout.write(process.stdout.isTTY ? inert(best.patch) : Buffer.from(best.patch, best.patchEncoding));
}

export function exitCodeOf(outcome: Outcome): number {
  if (outcome === 'error') return 2;
  return outcome === 'fixed' || outcome === 'already-green' ? 0 : 1;
}
