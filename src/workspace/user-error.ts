import type { Advice, Remedy } from './remedy.js';

/** Scripts read these as `errorCode`, so none is ever renamed. */
export type ErrorCode =
  // The request
  | 'usage'
  | 'bad-setting'
  | 'no-folder'
  | 'busy'
  | 'cancelled'
  | 'unknown-file'
  | 'unknown-test'
  // The workspace
  | 'git-missing'
  | 'git-failed'
  | 'git-refused'
  | 'not-a-repository'
  | 'bad-config'
  | 'unreadable'
  | 'not-writable'
  | 'too-large'
  // Patches
  | 'bad-patch'
  | 'patch-already-applied'
  | 'changed-since-tested'
  | 'unsafe-encoding'
  // The tests
  | 'no-test-command'
  | 'no-tests'
  | 'command-not-found'
  | 'missing-dependency'
  | 'missing-snapshot'
  | 'timed-out'
  | 'state-spoilt'
  // The sandbox
  | 'needs-permission'
  | 'workspace-only-path'
  | 'workspace-too-large'
  | 'not-confined'
  | 'python-unusable'
  | 'temp-unusable'
  | 'disk-full'
  // The model
  | 'bad-host'
  | 'ollama-down'
  | 'ollama-failed'
  | 'no-models'
  | 'model-missing'
  | 'model-unfit'
  | 'cloud-model'
  | 'pull-failed'
  // The session check
  | 'bad-front-matter'
  | 'bad-handoff'
  | 'bad-hook-config'
  | 'unknown-entry'
  | 'ambiguous-entry';

/** A fault that the user can mend. Its message names the cause and the next step, and is shown without a stack. */
export class UserError extends Error implements Advice {
  constructor(
    message: string,
    readonly code?: ErrorCode,
    readonly remedies?: Remedy[],
  ) {
    super(message);
  }
}

/** A fault in one of the user's files, to which a front can go. `path` is root-relative. */
export class FileFault extends UserError {
  constructor(
    readonly at: { path: string; line?: number },
    readonly problem: string,
    code: ErrorCode,
  ) {
    super(`${at.path}${at.line === undefined ? '' : `:${at.line}:`} ${problem}`, code);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT`-style code of a system error. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
