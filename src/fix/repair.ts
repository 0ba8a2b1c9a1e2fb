import { existsSync } from 'node:fs';
import path from 'node:path';
import { Identities } from '../runners/execute/identities.js';
import { planTests } from '../runners/plan/plan.js';
import { planRequestOf, type PlanRequest } from '../runners/plan/request.js';
import type { TestPlan } from '../runners/test-plan.js';
import type { TestRun } from '../runners/test-run.js';
import { type RunOptions, Sandbox } from '../sandbox/sandbox.js';
import { defaultTestTimeoutMs } from '../sandbox/verify.js';
import { findRoot } from '../workspace/git.js';
import { realPathOf } from '../workspace/paths.js';
import type { Mask } from '../workspace/mask.js';
import { loadMask } from '../workspace/secrets.js';
import { messageOf, UserError } from '../workspace/user-error.js';
import type { Phase } from './events.js';
import { maskFront, maskResult } from './masking.js';
import { TypeChecks, type TestOptions } from './prove/type-checks.js';
import type { FixFront, FixRequest } from './request.js';
import type { FixResult, Note } from './result.js';
import { raiseTimeLimit, TimeLimit } from './time-limit.js';

/** One fix or retest, from the request to the result: its sandbox and surroundings. */
export interface Repair {
  request: FixRequest;
  front: FixFront;
  root: string;
  plan: TestPlan;
  /** What `plan` was made from. */
  planRequest: PlanRequest;
  sandbox: Sandbox;
  testTimeoutMs: number;
  limit: TimeLimit;
  /** A cancel, or the end of `limit`. Every process of the repair ends with it. */
  signal: AbortSignal;
  /** What the repair has to show so far, whichever way it ends. */
  record: Pick<FixResult, 'evidence' | 'diagnosis' | 'suspects' | 'attempts' | 'notes' | 'model' | 'confinement'>;
  phase(phase: Phase, message: string): void;
  /** Runs tests in the sandbox and logs their output. A test has one id in every run. It throws once `signal` aborts. */
  test(options: TestOptions): Promise<TestRun>;
}

export type Ending = Pick<FixResult, 'outcome' | 'message' | 'remedies' | 'errorCode'> &
  Partial<Pick<FixResult, 'proposals'>>;

/** Gives `body` a sandbox, and removes it after every ending. A fault or a cancel becomes a result too. */
export async function withRepair(
  request: FixRequest,
  front: FixFront,
  body: (repair: Repair) => Promise<Ending>,
): Promise<FixResult> {
  const started = Date.now();
  const model = { calls: 0, promptTokens: 0, outputTokens: 0 };
  const record: Repair['record'] = { evidence: 'per-test', suspects: [], attempts: [], notes: [], model };
  const limit = new TimeLimit(request.timeLimitMs);
  let repair: Repair | undefined;
  let root: string | undefined;
  let mask: Mask = (text) => text;
  let ending: Ending;
  try {
    root = await findRoot(request.folder);
    mask = await loadMask(root, process.env, request.testCommand);
    repair = await openRepair({ request, front: offTheClock(maskFront(front, mask), limit), root, record, limit });
    try {
      ending = await body(repair);
      front.cancel.throwIfAborted();
    } finally {
      record.confinement = repair.sandbox.confinement.line;
      await repair.sandbox.dispose();
    }
  } catch (error) {
    ending = limit.signal.aborted && !front.cancel.aborted ? outOfTime(limit, repair) : endingOf(error, front);
  }
  limit.dispose();
  return maskResult({ proposals: [], ...record, ...ending, root, durationMs: Date.now() - started }, mask);
}

export function addNote({ record: { notes } }: Repair, note: Note): void {
  if (!notes.some(({ message }) => message === note.message)) notes.push(note);
}

/** A path of the request, as the snapshot names it. It starts with `..` where it lies outside. */
export function fromRoot({ root, request }: Pick<Repair, 'root' | 'request'>, given: string): string {
  return path
    .relative(root, realPathOf(path.resolve(request.folder, given)))
    .split(path.sep)
    .join('/');
}

async function openRepair(given: Pick<Repair, 'request' | 'front' | 'root' | 'record' | 'limit'>): Promise<Repair> {
  const { request, front, root, limit } = given;
  const signal = AbortSignal.any([front.cancel, limit.signal]);
  const phase: Repair['phase'] = (name, message) => front.report({ kind: 'phase', phase: name, message });
  phase('snapshot', 'Copying the workspace');
  const planRequest = { ...(await planRequestOf(request)), near: pointedFiles(root, request) };
  const plan = await planTests(planRequest);
  front.report({ kind: 'command', command: plan.command });

  const sandbox = await limit.makingSandbox(() =>
    Sandbox.create({
      root,
      config: planRequest.config,
      plan,
      unsaved: request.unsaved,
      signal,
      granted: front.granted,
      confirm: front.confirm?.bind(front),
      onNotice: (message, remedies) => front.report({ kind: 'notice', message, remedies }),
    }),
  );
  const testTimeoutMs = request.testTimeoutMs ?? defaultTestTimeoutMs;
  const start: Repair['test'] = async (options) => {
    signal.throwIfAborted();
    const result = await sandbox.run({
      ...options,
      signal: options.signal ? AbortSignal.any([signal, options.signal]) : signal,
      timeoutMs: Math.min(options.timeoutMs ?? Infinity, testTimeoutMs),
    });
    signal.throwIfAborted();
    front.report({ kind: 'log', topic: 'tests', text: result.output });
    return result;
  };
  const memories = new Map<string, { identities: Identities<Partial<RunOptions>>; types: TypeChecks }>();
  const test: Repair['test'] = (options) => {
    const { cwd, command } = options.plan ?? plan;
    const key = JSON.stringify([cwd, command]);
    const own = memories.get(key) ?? {
      identities: new Identities(start, request.intended),
      types: new TypeChecks(options.plan ?? plan, start, sandbox.confinement.wall !== undefined),
    };
    memories.set(key, own);
    return own.types.run(options, (ofTests) => own.identities.run(ofTests));
  };
  return { ...given, plan, planRequest, sandbox, testTimeoutMs, signal, phase, test };
}

function offTheClock(front: FixFront, limit: TimeLimit): FixFront {
  const { confirm, chooseTargets } = front;
  return {
    ...front,
    confirm: confirm && ((question) => limit.waitingFor(confirm(question))),
    chooseTargets: chooseTargets && ((red) => limit.waitingFor(chooseTargets(red))),
  };
}

/** The files that the request names, which say what package is meant. */
function pointedFiles(root: string, request: FixRequest): string[] {
  const { tests = [], files = [], selection, folder } = request;
  return [...tests.map((name) => name.replace(/::.*|:\d+$| > .*/s, '')), ...files, selection?.path ?? '']
    .filter((name) => /\.\w+$/.test(name) && existsSync(path.resolve(folder, name)))
    .map((name) => fromRoot({ root, request }, name));
}

/** For a limit that falls before the search. A search, and the proof of a patch, tell of it themselves. */
function outOfTime({ name }: TimeLimit, repair: Repair | undefined): Ending {
  const running = repair && `while "${repair.plan.command}" was still running without a patch`;
  const when = repair?.record.diagnosis ? 'before a patch was tried' : (running ?? 'while the workspace was copied');
  return { outcome: 'not-fixed', message: `The ${name} ran out ${when}.`, remedies: [raiseTimeLimit] };
}

function endingOf(error: unknown, front: FixFront): Ending {
  if (front.cancel.aborted)
    return { outcome: 'cancelled', message: 'Cancelled. Nothing in the workspace was changed.' };
  if (error instanceof UserError)
    return { outcome: 'error', message: error.message, remedies: error.remedies, errorCode: error.code };
  front.report({ kind: 'log', topic: 'fault', text: error instanceof Error ? (error.stack ?? '') : String(error) });
  return {
    outcome: 'error',
    message: `Closed Loop failed: ${messageOf(error)}. The workspace is unchanged; the log has the details.`,
  };
}
