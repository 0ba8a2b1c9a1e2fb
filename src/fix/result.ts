import type { EvidenceKind, TestCounts } from '../runners/test-run.js';
import type { FileChange } from '../workspace/file-change.js';
import type { ProposerName } from './request.js';

export type Outcome = 'fixed' | 'partial' | 'already-green' | 'not-fixed' | 'flaky' | 'cancelled' | 'error';

export interface FixResult {
  outcome: Outcome;
  /** What happened and, without a fix, what was tried and what might help. */
  message: string;
  /** The `UserError` code behind an `error`, or behind a run that went on without the model. */
  errorCode?: string;
  /** The repository's root, once it is known. */
  root?: string;
  evidence: EvidenceKind;
  /** How the tests were confined, in a line. Absent if the run ended before it had a sandbox. */
  confinement?: string;
  /** Verified patches, best first. Empty unless the outcome is `fixed` or `partial`. */
  proposals: Proposal[];
  suspects: SuspectPlace[];
  attempts: Attempt[];
  /** Notes on the whole run. Each proposal has its own too. */
  notes: Note[];
  model: ModelUse & { name?: string; host?: string };
  durationMs: number;
}

export interface Proposal {
  /** `before` is the snapshot's content, which is the unsaved buffer's where there was one. */
  changes: FileChange[];
  /** What `git apply` takes. */
  patch: string;
  patchEncoding: 'utf8' | 'latin1';
  /** `person` is a proposal that the user edited. */
  proposer: ProposerName | 'person';
  /** The number of the attempt that it came from. */
  attempt: number;
  proof: Proof;
  blastRadius: BlastRadius;
  notes: Note[];
}

export type Origin = Pick<Proposal, 'proposer' | 'attempt'>;

/** What was run on exactly the bytes on offer. */
export interface Proof {
  command: string;
  evidence: EvidenceKind;
  /** Ids of the tests that went from red to green, and of those that are red with and without the patch. */
  fixed: string[];
  stillRed: string[];
  tests: TestCounts;
  /** `package`: the suite is slow, so only the targets' package ran. */
  scope: 'suite' | 'package';
  /** Whether the command as a whole was green. */
  green: boolean;
  /** The project's lint and type steps. */
  checks: { command: string; result: 'passed' | 'failed-before' | 'newly-failed' | 'did-not-run'; output: string }[];
  /** Of the content tested, for the receipt. */
  fingerprint: string;
}

export interface BlastRadius {
  linesAdded: number;
  linesRemoved: number;
  symbols: { path: string; symbol: string }[];
  signatures: { path: string; symbol: string; before: string; after: string }[];
  callers: { path: string; line: number; symbol: string }[];
}

export interface SuspectPlace {
  path: string;
  symbol: string;
  /** One-based. */
  line: number;
  /** Why it is suspected, in a few words. */
  reason: string;
}

export type AttemptResult =
  | 'passed'
  | 'partial'
  | 'still-red'
  | 'broke-tests'
  | 'timed-out'
  | 'flaky'
  | 'no-code'
  | 'cut-short'
  | 'unchanged'
  | 'repeat'
  | 'syntax-error'
  | 'refused';

export interface Attempt {
  /** From 1. */
  number: number;
  proposer: ProposerName;
  result: AttemptResult;
  /** Why it fell, in a line. */
  detail: string;
  /** Whether its prompt held the failure of an earlier attempt. */
  usedFeedback: boolean;
}

export interface Note {
  kind: string;
  message: string;
}

export interface ModelUse {
  calls: number;
  promptTokens: number;
  outputTokens: number;
}
