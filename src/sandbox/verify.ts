import { createHash } from 'node:crypto';
import { measureExtent } from '../runners/plan/extent.js';
import { planTests } from '../runners/plan/plan.js';
import { planRequestOf, type TestRequest } from '../runners/plan/request.js';
import { onlyChecksTypes } from '../runners/plan/type-steps.js';
import type { TestPlan } from '../runners/test-plan.js';
import {
  countOf,
  countTests,
  type EvidenceKind,
  isGreen,
  isRed,
  type TestCounts,
  type TestResult,
  type TestRun,
  testsPass,
} from '../runners/test-run.js';
import { within } from '../workspace/paths.js';
import { recordReceipt } from '../workspace/receipts.js';
import type { Advice } from '../workspace/remedy.js';
import { type ErrorCode, messageOf, UserError } from '../workspace/user-error.js';
import { listSome } from '../workspace/wording.js';
import { doubtVerifiedRun } from './doubts/doubts.js';
import type { Doubt } from './doubts/trial.js';
import { inMegabytes, limits } from './limits.js';
import { type AppliedPatch, applyPatch } from './patch-file.js';
import { remedyFor } from './permission.js';
import type { Prepared } from './prepare.js';
import { type RunLimits, Sandbox, type SandboxOptions } from './sandbox.js';
import { VerifyWatch } from './verify-watch.js';

/** Longer than a suite that people run as they work, so that only a hang meets it. */
export const defaultTestTimeoutMs = 600_000;

export interface VerifyRequest extends TestRequest {
  /** A unified diff, as it was saved. */
  patch?: Buffer;
  /** No person started it, so the code is an agent's, and must not run unconfined. */
  isUnattended?: boolean;
}

interface VerifyFront extends Pick<SandboxOptions, 'granted' | 'confirm' | 'onNotice'> {
  cancel: AbortSignal;
  onProgress?(message: string): void;
}

export interface VerifyResult extends Advice {
  /** `unproven`: the tests pass, and one of `doubts` shows that this means nothing. */
  outcome: 'green' | 'unproven' | 'red' | 'timed-out' | 'error';
  errorCode?: ErrorCode;
  command?: string;
  evidence: EvidenceKind;
  tests: TestCounts;
  /** The red tests, and then the type errors. */
  failed: TestResult[];
  /** The files that the patch changed, if there was one. */
  patchedFiles?: string[];
  /** The lint, type or build step that failed. */
  failedStep?: string;
  /** The steps of the test script that need the network. */
  notRun?: string[];
  doubts?: Doubt[];
  output: string;
  /** How the tests were confined, in a line. Absent if none ran. */
  confinement?: string;
}

/** Runs the tests in a sandbox, with the patch if there is one, and records a receipt. Never throws. */
export async function verify(request: VerifyRequest, front: VerifyFront): Promise<VerifyResult> {
  try {
    return await verifyOrThrow(request, front);
  } catch (error) {
    const unrun = { outcome: 'error', evidence: 'exit-code', tests: countTests([]), output: '' } as const;
    if (front.cancel.aborted)
      return { ...unrun, failed: [], message: 'Cancelled. Nothing was recorded.', errorCode: 'cancelled' };
    const known = error instanceof UserError ? error : undefined;
    return { ...unrun, failed: [], message: messageOf(error), errorCode: known?.code, remedies: known?.remedies };
  }
}

async function verifyOrThrow(request: VerifyRequest, front: VerifyFront): Promise<VerifyResult> {
  const { patch, unsaved, testTimeoutMs = defaultTestTimeoutMs } = request;
  if (patch && patch.length > limits.patchBytes) throw patchTooLarge();
  const planRequest = await planRequestOf(request);
  const { root, folder, config } = planRequest;
  const plan = await planTests({ ...planRequest, everyStep: true });
  const { extent } = await measureExtent(plan, planRequest);

  front.onProgress?.('Copying the workspace');
  const { cancel: signal, granted, confirm, onNotice } = front;
  const runLimits = { timeoutMs: testTimeoutMs, signal };
  const sandbox = await Sandbox.create({ root, config, plan, unsaved, signal, granted, confirm, onNotice });
  try {
    if (request.isUnattended && !sandbox.holdsEveryStep)
      throw new UserError(
        `This system cannot confine "${sandbox.mask(plan.command)}", so a hook does not run it.`,
        'not-confined',
      );
    let applied: AppliedPatch | undefined;
    let isAnnounced = false;
    const edit = async (prepared: Prepared): Promise<void> => {
      applied = patch && (await applyPatch(prepared, patch, within(root, folder) ?? ''));
      if (!isAnnounced) front.onProgress?.(`Running ${sandbox.mask(plan.command)}`);
      isAnnounced = true;
    };
    const watch = new VerifyWatch((message) => onNotice?.(sandbox.mask(message)));
    const run = await sandbox.run({ ...runLimits, edit, watch });
    if (applied && isGreen(run)) front.onProgress?.('Checking what the pass proves');
    const result = await judge({ sandbox, plan, run, applied, limits: runLimits, stuck: watch.explain(run) });
    const { outcome, tests, patchedFiles } = result;
    // Such a run vouches for no content, and speaks against none.
    if (outcome === 'error' || outcome === 'unproven') return result;

    const content = await sandbox.fingerprint(applied?.changes);
    // A patch that changes more than content gets a fingerprint that no workspace has.
    const fingerprint =
      patch && !applied?.isPlainContent ? createHash('sha256').update(content).update(patch).digest('hex') : content;
    const receipt = { command: plan.command, outcome, tests, fingerprint, patchedFiles, extent };
    await recordReceipt(root, { source: 'verify', ...receipt }).catch((error: unknown) => onNotice?.(messageOf(error)));
    return result;
  } finally {
    await sandbox.dispose();
  }
}

/** The run of the tests, and the means to make further ones. */
interface Tested {
  sandbox: Sandbox;
  plan: TestPlan;
  run: TestRun;
  applied?: AppliedPatch;
  limits: RunLimits;
  /** Says where a run that timed out was. */
  stuck?: string;
}

async function judge(tested: Tested): Promise<VerifyResult> {
  const { sandbox, plan, run, applied, limits, stuck } = tested;
  const typeErrors = run.types?.errors ?? [];
  const { mask } = sandbox;
  const isBroken = await isSetupToBlame(tested);
  const doubts = await doubtsOf(tested);
  limits.signal?.throwIfAborted();
  const facts = {
    command: mask(plan.command),
    evidence: run.evidence,
    tests: countTests(run.tests),
    failed: [...run.tests.filter(isRed), ...typeErrors].map((test) => ({
      ...test,
      id: mask(test.id),
      name: mask(test.name),
    })),
    patchedFiles: applied?.changes.map((change) => change.path),
    failedStep: run.failedStep ?? plan.steps.find(({ checker }) => checker && checker === typeErrors[0]?.checker)?.text,
    notRun: plan.chores,
    doubts,
    output: run.output,
    confinement: sandbox.confinement.line,
    remedies: run.problem?.remedies,
  };
  if (run.stopped?.kind === 'unconfined') {
    const remedies = [remedyFor({ kind: 'unconfined' }, 'To run it all the same')];
    return { outcome: 'error', message: `${run.stopped.message}.`, errorCode: 'needs-permission', ...facts, remedies };
  }
  if (run.problem && isBroken) {
    return { outcome: 'error', message: run.problem.message, errorCode: run.problem.kind, ...facts };
  }

  const outcome = outcomeOf(run, doubts);
  const sentences = [
    ...describeTypes(tested),
    ...(onlyChecksTypes(plan) && run.types && !run.problem ? [] : [describeRun(tested, outcome)]),
    ...(stuck ? [stuck] : []),
    ...doubts.map((doubt) => doubt.message),
  ];
  if (plan.chores.length > 0) sentences.push(`Not run, for want of the network: ${listSome(plan.chores)}.`);
  if (outcome === 'timed-out' && !run.stopped) {
    facts.remedies = [{ goal: 'If they are that slow', control: 'test-timeout' }];
  }
  return { outcome, message: sentences.map((sentence) => mask(sentence)).join(' '), ...facts };
}

/** The checkers have read the files that no test loads, and that is enough for a patch that ends their errors. */
async function doubtsOf({ sandbox, plan, run, applied, limits }: Tested): Promise<Doubt[]> {
  if (onlyChecksTypes(plan) || run.types?.errors.length) return [];
  const doubts = await doubtVerifiedRun({ sandbox, plan, limits, after: run }, applied?.changes);
  const others = doubts.filter(({ kind }) => kind !== 'not-loaded');
  const isInDoubt = run.types && isGreen(run) && others.length < doubts.length;
  return isInDoubt && (await sandbox.run(limits)).types?.errors.length ? others : doubts;
}

function outcomeOf(run: TestRun, doubts: readonly Doubt[]): VerifyResult['outcome'] {
  if (isGreen(run)) return doubts.some(({ isDecisive }) => isDecisive) ? 'unproven' : 'green';
  return run.ending === 'timed-out' ? 'timed-out' : 'red';
}

export function patchTooLarge(): UserError {
  return new UserError(`The patch is over ${inMegabytes(limits.patchBytes)}. Split it.`, 'bad-patch');
}

/** A patch that imports a missing module or removes the tests is red. The project's setup is not at fault. */
async function isSetupToBlame({ sandbox, run, applied, limits }: Tested): Promise<boolean> {
  const kind = run.problem?.kind;
  // The project's own command is red for want of a snapshot too.
  if (!kind || kind === 'missing-snapshot') return false;
  if (!applied || kind === 'workspace-only-path' || kind === 'needs-permission') return true;
  return (await sandbox.run(limits)).problem?.kind === kind;
}

function describeTypes({ run: { types }, plan, applied }: Tested): string[] {
  const subject = applied ? ' with the patch' : '';
  const [first] = types?.errors ?? [];
  if (types && first)
    return [`${first.checker} finds ${countOf(types.errors)}${subject}, the first at ${first.file}:${first.line}.`];
  return types && !types.fault && onlyChecksTypes(plan) ? [`The types check${subject}.`] : [];
}

function describeRun({ run, applied, limits }: Tested, outcome: VerifyResult['outcome']): string {
  const subject = applied ? ' with the patch' : '';
  if (run.stopped) return `${run.stopped.message}.`;
  if (outcome === 'timed-out') return `The tests${subject} were stopped after ${limits.timeoutMs / 1000} s.`;
  const caveat = outcome === 'unproven' ? ', but that is no proof' : '';
  const verdict = `The tests ${testsPass(run) ? 'pass' : 'fail'}${subject}${caveat}`;
  const exit = run.exitCode === null ? 'the command was killed' : `the command exited with ${run.exitCode}`;
  if (run.problem) return `${verdict}. ${run.problem.message}`;
  const step = `The step "${run.failedStep}" fails${subject}: ${exit}`;
  if (run.failedStep && run.tests.length === 0) return `${step}.`;
  if (run.evidence === 'exit-code') return `${verdict}: ${exit}. Its exit code is the only evidence, which is weaker.`;

  const { passed, failed, skipped } = countTests(run.tests);
  const counts = `${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`;
  if (testsPass(run) || failed > 0) return `${verdict}: ${counts}.`;
  if (run.failedStep) return `${step} (${counts}).`;
  const [loadError] = run.loadErrors;
  if (loadError?.file) return `${verdict}: ${loadError.file} did not load (${counts}).`;
  return `${verdict}: ${loadError?.message.trim().split('\n')[0]?.replace(/\.$/, '') ?? exit} (${counts}).`;
}
