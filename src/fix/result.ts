import type { EvidenceKind, TestCounts } from '../runners/test-run.js';
import type { FileChange } from '../workspace/file-change.js';
import type { Extent } from '../workspace/receipts.js';
import type { Advice } from '../workspace/remedy.js';
import type { ErrorCode } from '../workspace/user-error.js';

export type Outcome = 'fixed' | 'partial' | 'already-green' | 'not-fixed' | 'flaky' | 'cancelled' | 'error';

export interface FixResult extends Advice {
  outcome: Outcome;
  /** What happened and, without a fix, what was tried and what might help. */
  message: string;
  /** The `UserError` code behind an `error`, or behind a repair that went on without the model. */
  errorCode?: ErrorCode;
  /** The repository's root, once it is known. */
  root?: string;
  evidence: EvidenceKind;
  /** What broke. Absent where no test was seen to be red. */
  diagnosis?: Diagnosis;
  /** How the tests were confined, in a line. Absent if the repair ended before it had a sandbox. */
  confinement?: string;
  /** Verified patches, best first. Empty unless the outcome is `fixed` or `partial`. */
  proposals: Proposal[];
  suspects: SuspectPlace[];
  attempts: AttemptSummary[];
  /** Notes on the whole repair. Each proposal has its own too. */
  notes: Note[];
  model: ModelUse & { name?: string; host?: string; server?: string };
  durationMs: number;
}

/** Paths are root-relative, and lines count from 1 in the workspace's files. */
export interface Diagnosis {
  /** The error and its cause, in two or three sentences. */
  summary: string;
  /** The error's own words, and the innermost line of the project that it names. */
  error: { path?: string; line?: number; text: string };
  cause: {
    kind: 'uncommitted' | 'commit' | 'new-test' | 'unknown';
    path?: string;
    line?: number;
    /** A full hash. */
    commit?: string;
    /** The cause alone, in a sentence, for a mark on its line. */
    message: string;
    /** The change at that line, as the `-` and `+` lines of a diff. */
    change?: string;
  };
}

/** A patch that is proved, and on offer. */
export interface Proposal extends Origin {
  /** `before` is the snapshot's content, which is the unsaved buffer's where there was one. */
  changes: FileChange[];
  /** What `git apply` takes. */
  patch: string;
  patchEncoding: 'utf8' | 'latin1';
  proof: Proof;
  blastRadius: BlastRadius;
  /** Absent where the old and the patched code could not be compared. */
  behaviour?: Behaviour;
  notes: Note[];
  /** Only until it is offered. What they show is then a note. */
  rivals?: Rival[];
  /** Whether it may only fit the tests. */
  isRisky: boolean;
  /** By its risks and its size. Lower is better. */
  rank: number;
}

/** Another edit with which the tests pass. It is not proved, and not on offer. */
export interface Rival {
  changes: FileChange[];
  /** The first line that it writes, and the proposal does not. */
  line: string;
  /** Whether it is worth a note even where no call can tell the two apart. */
  isClose: boolean;
  /** Whether it was about as likely to be the mend. */
  isTied: boolean;
}

export interface Origin {
  /** `person` for a proposal that the user edited. */
  proposer: string;
  /** How it was made, in a few words. */
  method: string;
  /** The number of the attempt that it came from, or 0. */
  attempt: number;
  /** The slip that it mends, where the error gave that away. */
  why?: string;
}

/** What was run on exactly the bytes on offer. */
export interface Proof extends Cover {
  evidence: EvidenceKind;
  /** Ids of the tests that went from red to green, and of the type errors that are gone. */
  fixed: string[];
  /** How many of those are type errors, if any. */
  fixedTypeErrors?: number;
  /** The project's lint and type steps. */
  checks: { command: string; result: 'passed' | 'failed-before' | 'newly-failed' | 'did-not-run'; output: string }[];
  /** Of the content tested, for the receipt. */
  fingerprint: string;
}

/** How much of the project's tests a patch has met. */
export interface Cover {
  /** The project's suite and its counts, or the given command's where that suite did not run. */
  command: string;
  tests: TestCounts;
  /** Ids of the tests that are red with the patch, and that it was not seen to break. */
  stillRed: string[];
  /** Whether every one of `runs` was green. */
  green: boolean;
  /** The whole suite, or only the targets' package, their files, the quick tests in those, or what the command reached. */
  scope: 'suite' | 'package' | 'files' | 'nearest' | 'command';
  gap?: Gap;
  /** Each command that ran, the one that gave the targets first. */
  runs: ProofRun[];
}

/** What the proof lacks. With any kind but `cannot-run`, the patch is no fix. */
export interface Gap extends Advice {
  kind: 'timed-out' | 'refused' | 'cut-short' | 'unknown-before' | 'unchecked' | 'cannot-run';
}

export interface ProofRun {
  command: string;
  extent: Extent;
  evidence: EvidenceKind;
  tests: TestCounts;
  green: boolean;
}

export interface BlastRadius {
  linesAdded: number;
  linesRemoved: number;
  symbols: { path: string; symbol: string; isNew?: true }[];
  signatures: { path: string; symbol: string; before: string; after: string }[];
  callers: { path: string; line: number; symbol: string }[];
}

/** What the patch does to calls that no test makes. */
export interface Behaviour {
  compared: number;
  changed: number;
  /** The few that say most. */
  calls: ChangedCall[];
}

export interface ChangedCall {
  /** The function, and its lines in the patched file. */
  path: string;
  symbol: string;
  line: number;
  endLine: number;
  call: string;
  /** In words, as "returned `''`" and "raises TypeError". */
  before: string;
  after: string;
  ending: 'returned' | 'raised' | 'hung';
  /** All of that in a sentence. */
  message: string;
  /** The kind of the note that rests on it. */
  note?: string;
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
  | 'unproven'
  | 'no-code'
  | 'cut-short'
  | 'unchanged'
  | 'repeat'
  | 'syntax-error'
  | 'refused';

/** What the user sees of an attempt. */
export interface AttemptSummary {
  /** From 1. */
  number: number;
  proposer: string;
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
