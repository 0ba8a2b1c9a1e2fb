import type { Codebase, Texts } from '../codebase.js';
import type { Failure } from '../failure.js';
import type { Rejection } from '../guard/guard.js';
import type { Protection } from '../guard/protected-paths.js';
import type { Suspect } from '../locate/suspect.js';
import type { AttemptResult } from '../result.js';
import type { MeteredModel } from './metered-model.js';

/** What a proposer knows. Every draft is an edit to `codebase`, never to an earlier draft. */
export interface Brief {
  codebase: Codebase;
  protection: Protection;
  /** Best first. A suspect leaves the list when the tests turn out not to load its file. */
  suspects: Suspect[];
  failures: Failure[];
  hint: string;
}

export type Draft = ({ texts: Texts } | { rejection: Rejection }) & {
  /** One of many mechanical variations: it counts as an attempt only if it reaches the tests. */
  minor?: boolean;
  usedFeedback?: boolean;
};

/** What became of a draft. */
export interface Fate {
  result: AttemptResult;
  detail: string;
  /** With the guard's tidying. */
  texts?: Texts;
  /** What the tests said, if they ran and were red. */
  failures: Failure[];
  /** The tests fail just as they do without it. */
  isInert?: boolean;
}

export type Batch = AsyncGenerator<Draft, void, Fate>;

export interface Turn {
  /** A proposer of many small drafts asks this after each, and ends its batch. */
  isOver(): boolean;
}

/** Each call of the returned function gives the next batch of drafts. An empty batch means that there are no more. */
export type Proposer =
  | { needsModel: true; start(brief: Brief, model: MeteredModel): (turn: Turn) => Batch }
  | { needsModel: false; start(brief: Brief): (turn: Turn) => Batch };
