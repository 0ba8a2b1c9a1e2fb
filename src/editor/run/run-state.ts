import type { FixEvent } from '../../fix/events.js';
import type { ModelUse, SuspectPlace } from '../../fix/result.js';
import type { TestResult } from '../../runners/test-run.js';
import type { JobEvent } from '../../worker/messages.js';
import { count } from '../../workspace/wording.js';
import type { Button } from '../notification.js';
import { withCommands } from '../remedies.js';
import type { Start } from '../settings.js';

export type AttemptEvent = Extract<FixEvent, { kind: 'attempt' }>;

/** All that the Run view draws. */
export interface RunState {
  start: Start;
  startedAtMs: number;
  /** Set once the run has ended. */
  durationMs?: number;
  status: string;
  /** How the tests were confined, once the run has ended. */
  confinement?: string;
  /** The buttons of the closing notification, which they outlast. */
  nextSteps: Button[];
  command?: string;
  targets: TestResult[];
  suspects: SuspectPlace[];
  attempts: AttemptEvent[];
  notices: string[];
  /** Of the latest run of tests. */
  output?: string;
  use: ModelUse;
  waiting: boolean;
}

export function startState(start: Start): RunState {
  return {
    start,
    startedAtMs: Date.now(),
    status: 'Starting',
    nextSteps: [],
    targets: [],
    suspects: [],
    attempts: [],
    notices: [],
    use: { calls: 0, promptTokens: 0, outputTokens: 0 },
    waiting: false,
  };
}

export function record(state: RunState, event: JobEvent): void {
  if (event.kind === 'phase' || event.kind === 'progress') state.status = event.message;
  else if (event.kind === 'command') state.command = event.command;
  else if (event.kind === 'targets') state.targets = event.tests;
  else if (event.kind === 'suspects') state.suspects = event.suspects;
  else if (event.kind === 'attempt') state.attempts.push(event);
  else if (event.kind === 'notice') state.notices.push(withCommands(event));
  else if (event.kind === 'log' && event.topic === 'tests') state.output = event.text;
  else if (event.kind === 'model') Object.assign(state, { use: event.use, waiting: event.waiting });
}

export function statusOf(state: RunState): string {
  return state.waiting ? `${state.status} (waiting for the model)` : state.status;
}

/** One line while the run lasts, so that the rows below it stay still. */
export function runMessage(state: RunState): string {
  if (state.durationMs === undefined) return `Running: ${costOf(state)}`;
  return `${state.status} (${costOf(state)})`;
}

export function costOf(state: RunState): string {
  const seconds = Math.round((state.durationMs ?? Date.now() - state.startedAtMs) / 1000);
  const { calls, promptTokens, outputTokens } = state.use;
  return calls === 0 ? `${seconds} s` : `${seconds} s, ${count(promptTokens + outputTokens, 'token')}`;
}
