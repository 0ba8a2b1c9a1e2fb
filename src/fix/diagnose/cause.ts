import type { Texts } from '../codebase.js';
import type { Frame } from '../locate/trace.js';
import type { Missing } from '../missing/missing.js';
import type { Diagnosis } from '../result.js';
import type { Remainder, Resigning } from '../signatures/resigning.js';
import type { Mend } from './errors/mend.js';
import type { Part, Piece } from './parts.js';
import type { SuspectRow } from './suspicion.js';
import type { Work } from './work.js';

/** Why the targets are red, as far as runs and the error show. Rows are those of the snapshot. */
export interface Cause {
  kind: Diagnosis['cause']['kind'];
  commit?: Commit;
  /** The uncommitted work is a merge, and so partly another's. */
  isMerge?: boolean;
  /** The changed source that holds the cause, with any later work that the targets run. Empty unless the kind is `uncommitted` or `commit`. */
  work: Work;
  /** Whether a target was seen to pass without that work. It is not where the targets came with it. */
  wasGreen: boolean;
  /** Of the work, the most suspect first. */
  rows: readonly SuspectRow[];
  /** The best single guess. */
  at?: Frame;
  /** Whether `at` lies in a new function, which `part` only calls. */
  isInCallee?: boolean;
  /** What the error gives away. */
  mend?: TriedMend;
  resigning?: Resigning;
  /** What the targets need, and nobody has written yet. */
  missing?: readonly Missing[];
  /** The smallest part without which a target was seen to pass. */
  part?: Part;
  /** Whether the small edits of the work have been listed. They are not where the error gave the slip away. */
  wasGuessed?: boolean;
  /** The guesses with which all the targets pass, and those that are yet to be tried. The likeliest come first. */
  passed: readonly Guess[];
  untried: readonly Guess[];
}

/** A small edit that may mend the slip, with a template's `cost`. */
export interface Guess {
  /** Made when asked for, as there are hundreds. */
  texts(): Texts;
  at: Frame;
  cost: number;
  /** Added to that once it has passed, for a kind of edit that often passes by chance. */
  luck: number;
  /** Set where it takes back a piece of the work. */
  piece?: Piece;
  /** Set where it is a mend. */
  why?: string;
}

export interface Commit {
  hash: string;
  subject: string;
  /** Its first parent, and the files that differ from that. */
  parent: string;
  paths: string[];
}

/** A mend that was tried. Short of green, it at least ended the error that it was read from. */
export interface TriedMend extends Mend {
  isGreen: boolean;
  /** Short of green, how the targets fared. */
  left?: Remainder;
  /** A line of another mend, as likely, that turns the targets green too. */
  rival?: string;
}

/** What is missing, unless a slip in the work may explain that as well. */
export function unwrittenOf({ missing = [], work, passed }: Cause): readonly Missing[] {
  return passed.length === 0 && (work.length === 0 || missing.some(({ isSure }) => isSure)) ? missing : [];
}

export const unknownCause: Cause = { kind: 'unknown', work: [], wasGreen: false, rows: [], passed: [], untried: [] };
