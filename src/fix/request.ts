import type { ModelRequest } from '../model/model.js';
import type { TestRequest } from '../runners/plan/request.js';
import type { TestResult } from '../runners/test-run.js';
import type { PermissionFront } from '../sandbox/permission.js';
import type { FixEvent } from './events.js';

/** Paths are absolute, or relative to `folder`. The suite guards a patch even where `testCommand` is narrower. */
export interface FixRequest extends TestRequest, ModelRequest {
  /** Each is a test's id or name, a test file, or `file:line` for the test around that line. */
  tests?: string[];
  files?: string[];
  /** One-based and inclusive. */
  selection?: { path: string; startLine: number; endLine: number };
  hint?: string;
  proposers?: string[];
  maxCalls?: number;
  timeLimitMs?: number;
  seed?: number;
  /** The user's change is meant, so the patch updates the tests and leaves the source alone. */
  intended?: boolean;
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
