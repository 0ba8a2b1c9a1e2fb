import type { FixEvent } from '../fix/events.js';
import type { FixFront } from '../fix/request.js';
import type { Remedy } from '../workspace/remedy.js';
import type { ErrorCode } from '../workspace/user-error.js';

export type JobEvent = FixEvent | { kind: 'progress'; message: string; fraction?: number };

/** The same on both sides of the channel: a job calls it in the worker, and the editor supplies it in the host. */
export interface JobFront extends FixFront {
  report(event: JobEvent): void;
}

export type Question = 'chooseTargets' | 'confirm';

export type HostMessage =
  | { kind: 'start'; job: string; input: unknown; answers: Question[] }
  | { kind: 'answer'; id: number; value: unknown }
  | { kind: 'stop-search' }
  | { kind: 'cancel' };

export type WorkerMessage =
  | { kind: 'event'; event: JobEvent }
  | { kind: 'question'; id: number; question: Question; about: unknown }
  | { kind: 'done'; value: unknown }
  | { kind: 'refused'; message: string; code?: ErrorCode; remedies?: Remedy[] }
  | { kind: 'fault'; message: string; stack?: string };
