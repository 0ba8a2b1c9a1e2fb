import type { TestResult } from '../runners/test-run.js';
import type { PermissionFront } from '../sandbox/permission.js';
import type { FixEvent } from './events.js';

/** Crosses to the worker by structured clone. Paths are absolute, or relative to `folder`. */
export interface FixRequest {
  folder: string;
  testCommand?: string;
  /** The command that the user's settings name as the project's suite. It guards a patch where `testCommand` is narrower. */
  suiteCommand?: string;
  /** The interpreter selected in the editor. */
  python?: string;
  /** Each is a test's id or name, a test file, or `file:line` for the test around that line. */
  tests?: string[];
  files?: string[];
  /** One-based and inclusive. */
  selection?: { path: string; startLine: number; endLine: number };
  hint?: string;
  /** The bytes that unsaved buffers would have on disk. */
  unsaved?: Map<string, Buffer>;
  host?: string;
  model?: string;
  proposers?: string[];
  maxCalls?: number;
  timeLimitMs?: number;
  testTimeoutMs?: number;
  seed?: number;
  allowTestEdits?: boolean;
  allowRiskyCalls?: boolean;
  /** The `patch` texts of proposals that the user has seen and wants another instead of. */
  seenPatches?: string[];
}

/** What a front gives a repair. */
export interface FixFront extends PermissionFront {
  report(event: FixEvent): void;
  cancel: AbortSignal;
  /** Ends the search, and offers what has passed so far. */
  stopSearch?: AbortSignal;
  /** With several red tests and none named: the ids to fix, or nothing to cancel. Without it, all are targets. */
  chooseTargets?(red: TestResult[]): Promise<string[] | undefined>;
}
