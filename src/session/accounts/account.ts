import type { Claims } from '../claims/read.js';
import type { Commit, Resolved } from '../history.js';
import type { Block } from '../journal/blocks.js';
import type { Project } from '../project.js';
import type { ClaimPlace } from '../report.js';

/** What someone says of their work, and the history that it is held against: an entry, a commit's message or any text. */
export interface Account {
  project: Project;
  /** What a finding calls it. */
  noun: 'entry' | 'message' | 'text';
  /** Root-relative, where it is a file of the working tree. */
  file?: string;
  blocks: Block[];
  claims: Claims;
  at(claim: { line: number }): ClaimPlace;
  /** The commit at which it is judged. Without it, the workspace counts. */
  judgedAt?: string;
  /** The files there. */
  present(): Promise<string[]>;
  resolved(): Promise<Resolved>;
  work(): Promise<Work>;
}

export interface Work {
  /** The commits that bear a claim out, newest first. A first commit's files are not listed. */
  commits: Commit[];
  /** Commits that are known to lead to HEAD, which spares asking git. */
  reachable: Commit[];
  /** Where the work lies, in words: "in this commit", "since main". */
  span: string;
  /** In seconds. A later commit on another branch may be a part of the work. */
  startedAt: number;
  /** Whether a commit of any part of the history is its own, may be, or is not. */
  owns(commit: Commit): Promise<'yes' | 'maybe' | 'no'>;
  /** Why a part of the work may be out of sight. */
  gap?: string;
  /** Why the history may have lost the commit of that name, the whole file, or a change to it. */
  erased(kind: 'commit' | 'file' | 'change', name: string): Promise<string | undefined>;
  /** The commit that it was written at, where other work has followed. */
  overtakenAt(): Promise<string | undefined>;
  /** The commits that may have skipped or deleted a test in its course, and those of them that it surely answers for. */
  answersFor(): Promise<{ maybe: Commit[]; surely(): Promise<Commit[]> }>;
}

/** How far back an account reaches that has nothing to start from. One that is written after a weekend covers the Friday. */
export const reachSeconds = 3 * 24 * 60 * 60;
