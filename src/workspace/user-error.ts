import type { Advice, Remedy } from './remedy.js';

/** Scripts read these as `errorCode`, so none is ever renamed. */
export type ErrorCode = RequestCode | WorkspaceCode | PatchCode | TestsCode | SandboxCode | ModelCode | SessionCode;

type RequestCode = 'usage' | 'bad-setting' | 'no-folder' | 'busy' | 'cancelled' | 'unknown-file' | 'unknown-test';
type GitCode = 'git-missing' | 'git-failed' | 'git-refused' | 'not-a-repository';
type WorkspaceCode = GitCode | 'bad-config' | 'unreadable' | 'not-writable' | 'too-large';
type PatchCode = 'bad-patch' | 'patch-already-applied' | 'changed-since-tested' | 'unsafe-encoding';
type CommandCode =
  'no-test-command' | 'command-not-found' | 'missing-dependency' | 'needs-setup' | 'checker-failed' | 'python-unusable';
type TestsCode = CommandCode | 'no-tests' | 'missing-snapshot' | 'timed-out' | 'state-spoilt';
type CopyCode = 'workspace-too-large' | 'temp-unusable' | 'disk-full';
type SandboxCode = CopyCode | 'needs-permission' | 'workspace-only-path' | 'not-confined';
type ServerCode = 'bad-host' | 'ollama-down' | 'ollama-failed' | 'pull-failed';
type ModelCode = ServerCode | 'no-models' | 'model-missing' | 'model-unfit' | 'cloud-model';
type SessionCode = 'bad-front-matter' | 'bad-handoff' | 'bad-hook-config' | 'unknown-entry' | 'ambiguous-entry';

/** A fault that the user can mend. Its message names the cause and the next step, and is shown without a stack. */
export class UserError extends Error implements Advice {
  constructor(
    /** The doctor shows the two parts apart, where they are given apart. */
    readonly words: string | [cause: string, next: string],
    readonly code?: ErrorCode,
    readonly remedies?: Remedy[],
  ) {
    super([words].flat().join(' '));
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
