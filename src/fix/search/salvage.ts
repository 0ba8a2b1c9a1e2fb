import { UserError } from '../../workspace/user-error.js';
import { count } from '../../workspace/wording.js';
import { isSameFailure, readFailures } from '../failure.js';
import { whatItSupplies } from '../missing/step.js';
import { doubtsAbout } from '../prove/doubts.js';
import type { Patch } from '../prove/prove.js';
import { asTarget, type Verdict } from '../prove/verdict.js';
import { bearingOn } from '../review/cause-notes.js';
import { readPatchedFile } from '../review/patched-file.js';
import { findRisks } from '../review/risks.js';
import type { Attempt, Evaluation } from './attempt.js';
import type { Context } from './context.js';
import { loadStepOf, type LoadStep } from './load-step.js';
import { endsItsCause } from './other-cause.js';
import { isGain } from './partials.js';
import { proposalsOf } from './progress.js';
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

/** It `supplies` where it writes some of what was missing. */
type Step = LoadStep & { supplies?: boolean };

/** Keeps a patch that gets further than any before it, in green targets or in loading the tests, and breaks nothing. */
export async function salvage(entry: Entry, verdict: Verdict): Promise<Tested> {
  const { patch, turn, context, attempts } = entry;
  const { problem } = context;
  const { green, red, run } = verdict;
  if (verdict.result !== 'still-red') return fall(verdict, context);
  const step = await stepOf(entry, verdict);
  const isWorthKeeping = isGain(verdict, { rank: turn.proposer.rank, step }, context, attempts);
  if (!isWorthKeeping || (await isRisky(patch, context))) return fall(verdict, context);
  if (run.problem && step && green.length === 0) return needsSetup(entry, verdict, step);

  const isWhole = green.length > 0 && !step?.isToBlame && (await endsItsCause(patch, verdict, context));
  const isSure = isWhole || step?.isSure === true;
  // One slip is one edit, so there a patch that mends only some of its tests is a dodge, and no step on the way.
  if (!isSure && context.cause.work.length > 0) return fall(verdict, context);

  // New code that the tests asked for has to be built on in any case, and what is offered gets the whole proof.
  const objection = green.length > 0 && !step?.supplies ? await objectionTo(entry, verdict) : undefined;
  if (objection) return objection;
  const known = new Set(problem.judge.baseline.targets.map(({ id }) => id));
  const turned = green.length > 0 && `${count(green.length, 'target')} green.`;
  return {
    ...(await fall(verdict, context)),
    result: 'partial',
    detail: [step?.detail, turned, red.length > 0 || !step ? verdict.detail : ''].filter(Boolean).join(' '),
    isInert: false,
    newTargets: [...green, ...red].filter(({ id }) => step && !known.has(id)).map(asTarget),
    partial: { ...patch, verdict, endsItsCause: isWhole, isSure },
  };
}

async function stepOf({ patch, turn, context }: Entry, verdict: Verdict): Promise<Step | undefined> {
  const step = await loadStepOf(patch, verdict, turn.proposer, context);
  const supplied = await whatItSupplies(patch, verdict, context);
  if (!supplied) return step;
  const detail = step ? `${supplied} ${step.detail}` : supplied;
  return { detail, isToBlame: step?.isToBlame ?? false, isSure: true, supplies: true };
}

/** Every later candidate would be built on the patch, so its green targets have to be worth something. */
async function objectionTo({ patch, context }: Entry, verdict: Verdict): Promise<Tested | undefined> {
  const { problem } = context;
  const suite = await problem.judge.narrowedTo(verdict.green).screen(patch.changes);
  if (suite.result !== 'passed') return fall(suite.result === 'broke-tests' ? suite : verdict, context);
  const doubt = (await doubtsAbout(problem, patch.changes, suite)).find(({ isDecisive }) => isDecisive);
  return doubt && unproven(doubt.message);
}

/** What is left behind a sure step is the user's to install or configure, and to patch it would only hide that. */
function needsSetup({ patch, context, attempts }: Entry, verdict: Verdict, step: LoadStep): Promise<Tested> {
  const { problem } = verdict.run;
  if (!problem || !step.isSure || proposalsOf(attempts).length > 0) return fall(verdict, context);
  const message = `Attempt ${patch.origin.attempt} gets past that error, but the next one is not in the code.`;
  throw new UserError(`${message} ${problem.message}`, problem.kind, problem.remedies);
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
  // New code shares its words and limits with the tests that specify it. The review still points that out.
  const risks = (await findRisks(files, problem.failures)).filter(
    ({ kind }) => !cause.missing?.length || kind === 'deletes-behaviour',
  );
  return losses.length > 0 || risks.length > 0;
}
