import type { TestResult } from '../runners/test-run.js';
import type { FileChange } from '../workspace/file-change.js';
import type { Remedy } from '../workspace/remedy.js';
import type { AttemptSummary, Diagnosis, ModelUse, SuspectPlace } from './result.js';

export type Phase = 'snapshot' | 'baseline' | 'diagnose' | 'locate' | 'propose' | 'verify' | 'minimise' | 'confirm' | 'opinion';

/** All that a run tells its front. Events cross from the worker by structured clone. */
export type FixEvent =
  /** `message` is a ready line of progress, such as "Attempt 3: running the target tests". */
  | { kind: 'phase'; phase: Phase; message: string }
  | { kind: 'command'; command: string }
  | { kind: 'targets'; tests: TestResult[] }
  /** First with the error alone, and again as the cause is found. The last one is the result's. */
  | { kind: 'diagnosis'; diagnosis: Diagnosis }
  | { kind: 'suspects'; suspects: SuspectPlace[] }
  | { kind: 'attempt'; attempt: AttemptSummary; changes: FileChange[]; output: string }
  /** Running totals. `waiting` is true from a request until its first token. */
  | { kind: 'model'; use: ModelUse; waiting: boolean }
  /** Something that the user should see even without the log. */
  | { kind: 'notice'; message: string; remedies?: Remedy[] }
  | { kind: 'log'; topic: 'prompt' | 'reply' | 'tests' | 'fault'; text: string };
