import { likelyCause } from '../sandbox/doubts/bypasses.js';
import { remedyFor } from '../sandbox/permission.js';
import type { Advice, Remedy } from '../workspace/remedy.js';
import { listSome } from '../workspace/wording.js';
import { defaults } from './defaults.js';
import { unwrittenOf } from './diagnose/cause.js';
import { describeMissing } from './missing/missing.js';
import type { Problem } from './problem.js';
import type { Attempt } from './search/attempt.js';
import { unloadedFiles } from './search/progress.js';
import type { Search } from './search/search.js';
import { raiseTimeLimit } from './time-limit.js';

const remediesByNeed: Record<NonNullable<Attempt['needs']>, Remedy> = {
  allowTestEdits: { goal: 'A reply edited a test: if the test is what is wrong', control: 'allow-test-edits' },
  allowRiskyCalls: {
    goal: 'A reply added a process, network or file-deleting call: to let it run',
    control: 'allow-risky-calls',
  },
};

/** As interpreters name it. A file that is loaded late fails within a test, like any other code. */
const syntaxError = /^\W*(Syntax|Indentation|Tab)Error\b/m;

/** The next step after a search that found nothing. The fronts have shown the diagnosis, so it only builds on that. */
export async function whatMightHelp(problem: Problem, search: Search): Promise<Advice> {
  const { repair, codebase } = problem;
  const { attempts, context } = search;
  const unreadable = sentences([...codebase.unreadable.values()]);
  const unloaded = unloadedFiles(attempts);
  const neverLoaded =
    unloaded[0] && `The tests never load ${listSome(unloaded)}. ${await likelyCause(repair, unloaded[0])}`;
  const unwritten = whatToWrite(search);
  if (context?.suspects.length === 0 && !unwritten && !failsToLoad(problem)) {
    const message = neverLoaded || unreadable;
    if (message) return { message };
    const remedy: Remedy = { goal: 'To point at the faulty code', control: 'suspect-file' };
    return { message: 'No source that may be patched was found.', remedies: [remedy] };
  }

  const stopped = attempts.findLast(({ targets }) => targets?.stopped)?.targets?.stopped;
  const needs = new Set(attempts.filter(({ number }) => number).flatMap(({ needs }) => needs ?? []));
  const wasStopped = repair.front.stopSearch?.aborted;
  const isOutOfTime = !wasStopped && (!context || context.budget.leftMs === 0);
  return {
    message: sentences([
      wasStopped && 'You stopped the search.',
      isOutOfTime && whatRanOut(problem),
      unreadable,
      neverLoaded,
      stopped && `${stopped.message}.`,
      unwritten
        ? `${unwritten} ${repair.record.model.calls > 0 ? 'Or say in a hint how it should work.' : 'Or let a model write it.'}`
        : failsToLoad(problem)
          ? 'The code does not load, so mend that error by hand first.'
          : waysOn(problem, search),
    ]),
    remedies: [
      ...(isOutOfTime ? [raiseTimeLimit] : []),
      ...(stopped?.kind === 'unconfined' ? [remedyFor({ kind: 'unconfined' }, 'To let a patch do that')] : []),
      ...[...needs].map((need) => remediesByNeed[need]),
    ],
  };
}

/** Where the tests came first. No patch is on offer, so all that was missing at the start still is. */
export function whatToWrite({ context }: Search): string | undefined {
  const missing = context && unwrittenOf(context.cause);
  return missing?.length ? `Write ${describeMissing(missing)}.` : undefined;
}

export function sentences(parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' ');
}

/** Not for a test that was written before its code, where the error is only that the code is missing. */
function failsToLoad({ judge, repair: { record } }: Problem): boolean {
  if (syntaxError.test(record.diagnosis?.error.text ?? '')) return true;
  const { targets, unloaded } = judge.baseline;
  // A load error beside tests that ran, and of no file, is a step of the command that failed.
  const isOfCode = unloaded.some(({ file }) => file) || judge.baseline.run.tests.length === 0;
  return targets.length === 0 && unloaded.length > 0 && isOfCode && record.diagnosis?.cause.kind !== 'new-test';
}

function whatRanOut({ repair: { limit } }: Problem): string | false {
  if (limit.givenMs === undefined) return `The search used up its ${defaults.timeLimitMs / 1000} s.`;
  // The attempt whose proof it ended has said so.
  return !limit.signal.aborted && `The ${limit.name} left no time to prove another patch.`;
}

function waysOn({ repair: { record, request } }: Problem, { context }: Search): string | undefined {
  const { calls } = record.model;
  const isPlaced = record.diagnosis?.cause.path !== undefined && record.diagnosis.cause.kind !== 'new-test';
  const isPointedAt = Boolean(request.files?.length) || request.selection !== undefined;
  const maxCalls = request.maxCalls ?? defaults.maxCalls;
  const ways = [
    !isPlaced && !isPointedAt && 'point at the faulty code',
    (maxCalls === 0 || context?.proposers.every((one) => !one.calls)) && 'let a model propose',
    calls > 0 && 'give a hint',
    calls > 0 && calls >= maxCalls && 'allow more model calls',
    calls > 0 && 'use a larger model',
  ].filter((way) => typeof way === 'string');
  const last = ways.pop();
  const others = last && `It may help to ${ways.length > 0 ? `${ways.join(', to ')}, or to ` : ''}${last}.`;
  const own = isPlaced && 'Look at that change first.';
  return sentences([own, others]);
}
