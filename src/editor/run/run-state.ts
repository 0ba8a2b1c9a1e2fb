import type { FixEvent } from '../../fix/events.js';
import type { Diagnosis, ModelUse, SuspectPlace } from '../../fix/result.js';
import type { TestResult } from '../../runners/test-run.js';
import type { JobEvent } from '../../worker/messages.js';
import { count } from '../../workspace/wording.js';
import type { Button } from '../notification.js';
import { withCommands } from '../remedies.js';
import type { Start } from '../settings.js';

export type AttemptEvent = Extract<FixEvent, { kind: 'attempt' }>;

/** All that the Run view draws. */
export class RunState {
  status = 'Starting';
  /** How the tests were confined, once the run has ended. */
  confinement?: string;
  /** The buttons of the closing notification, which they outlast. */
  nextSteps: Button[] = [];
  command?: string;
  diagnosis?: Diagnosis;
  targets: TestResult[] = [];
  suspects: SuspectPlace[] = [];
  readonly attempts: AttemptEvent[] = [];
  readonly notices: string[] = [];
  /** Of the latest run of tests. */
  output?: string;
  private model?: { use: ModelUse; waiting: boolean };
  private readonly startedAtMs = Date.now();

  constructor(readonly start: Start) {}

  get activity(): string {
    return this.model?.waiting ? `${this.status} (waiting for the model)` : this.status;
  }

  /** Up to now. */
  get cost(): string {
    const time = `${Math.round((Date.now() - this.startedAtMs) / 1000)} s`;
    const use = this.model?.use;
    return use?.calls ? `${time}, ${count(use.promptTokens + use.outputTokens, 'token')}` : time;
  }

  record(event: JobEvent): void {
    if (event.kind === 'phase' || event.kind === 'progress') this.status = event.message;
    else if (event.kind === 'command') this.command = event.command;
    else if (event.kind === 'targets') this.targets = event.tests;
    else if (event.kind === 'diagnosis') this.diagnosis = event.diagnosis;
    else if (event.kind === 'suspects') this.suspects = event.suspects;
    else if (event.kind === 'attempt') this.attempts.push(event);
    else if (event.kind === 'notice') this.notices.push(withCommands(event));
    else if (event.kind === 'log' && event.topic === 'tests') this.output = event.text;
    else if (event.kind === 'model') this.model = event;
  }
}
