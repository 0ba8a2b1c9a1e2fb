import { count } from '../../workspace/wording.js';
import { isSameFailure, readFailures } from '../failure.js';
import { doubtsAbout } from '../prove/doubts.js';
import type { Patch } from '../prove/prove.js';
import type { Verdict } from '../prove/verdict.js';
import { bearingOn } from '../review/cause-notes.js';
import { readPatchedFile } from '../review/patched-file.js';
import { findRisks } from '../review/risks.js';
import type { Attempt, Evaluation } from './attempt.js';
import type { Context } from './context.js';
import { endsItsCause } from './other-cause.js';
import { isGain } from './partials.js';
import type { Turn } from './schedule.js';

/** With the output of the run that decided, which is shown and not kept. */
export type Tested = Evaluation & { output?: string };

/** A patch on its way through the tests, and where the search stood when it came. */
export interface Entry {
  patch: Patch;
  turn: Turn;
  context: Context;
  attempts: readonly Attempt[];
}

/** Keeps a patch that turns more targets green than any before it, and breaks nothing. */
export async function salvage({ patch, turn, context, attempts }: Entry, verdict: Verdict): Promise<Tested> {
  const { problem } = context;
  const isWorthKeeping = verdict.result === 'still-red' && isGain(verdict, turn.proposer.rank, context, attempts);
  if (!isWorthKeeping || (await isRisky(patch, context))) return fall(verdict, context);

  const isWhole = await endsItsCause(patch, verdict, context);
  // One slip is one edit, so there a patch that mends only some of its tests is a dodge, and no step on the way.
  if (!isWhole && context.cause.work.length > 0) return fall(verdict, context);

  const suite = await problem.judge.narrowedTo(verdict.green).screen(patch.changes);
  if (suite.result !== 'passed') return fall(suite.result === 'broke-tests' ? suite : verdict, context);
  // Every later candidate would be built on it.
  const doubt = (await doubtsAbout(problem, patch.changes, suite)).find(({ isDecisive }) => isDecisive);
  if (doubt) return unproven(doubt.message);
  return {
    ...(await fall(verdict, context)),
    result: 'partial',
    detail: `${count(verdict.green.length, 'target')} green. ${verdict.detail}`,
    isInert: false,
    partial: { ...patch, verdict, endsItsCause: isWhole },
  };
}

export async function fall({ result, detail, run, red }: Verdict, context: Context): Promise<Tested> {
  if (result === 'timed-out') return { result, detail, output: run.output };
  const failures = await readFailures(context.codebase, run, red.slice(0, 1), context.protection.isTest);
  const isAsBefore = failures.some((failure) => context.failures.some((old) => isSameFailure(old, failure)));
  return { result, detail, output: run.output, failures, isInert: result === 'still-red' && isAsBefore };
}

export function unproven(message: string): Evaluation {
  return { result: 'unproven', detail: message.replace(/\.$/, '') };
}

async function isRisky({ changes, origin }: Patch, { problem, cause }: Context): Promise<boolean> {
  if (origin.why) return false;
  const files = await Promise.all(changes.map(readPatchedFile));
  const { losses } = bearingOn(cause, files, problem.failures, undefined);
  return losses.length > 0 || (await findRisks(files, problem.failures)).length > 0;
}
