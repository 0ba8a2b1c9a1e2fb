import type { Codebase, Texts } from '../../codebase.js';
import type { Failure } from '../../failure.js';
import type { Protection } from '../../guard/protected-paths.js';
import type { Frame } from '../../locate/trace.js';
import type { Repair } from '../../repair.js';
import type { Work } from '../work.js';

/** What an error is read against. The failures are those of `codebase`, which may hold an earlier mend. */
export interface ErrorLeads {
  codebase: Codebase;
  failures: readonly Failure[];
  work: Work;
  /** The work is a commit. */
  isPast?: boolean;
  protection: Protection;
  /** For a reader that asks the project's own tools, which run only in its sandbox. */
  repair: Repair;
  signal: AbortSignal;
}

/** An edit that an error gives away. It is whole: it is never minimised, so it may hold sites that no test reaches. */
export interface Mend {
  texts: Texts;
  /** The slip, as a sentence without its full stop: "`math` is used but not imported". */
  why: string;
  /** Where the slip shows, in `codebase`. */
  at: Frame;
  /** About 1 where the error leaves no doubt, 2 for the likeliest of a few, and 3 or more for a guess. */
  cost: number;
}

/** It gives nothing, and at once, for an error that is not its kind. */
export type ErrorReader = (leads: ErrorLeads) => Promise<Mend[]>;
