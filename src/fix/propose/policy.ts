import type { Cause } from '../diagnose/cause.js';
import type { Attempt } from '../search/attempt.js';

/** All that the search knows of a proposer. Nothing outside its folder goes by its name. */
export interface Policy {
  /** As `--proposers`, the setting and the JSON have it. */
  name: string;
  /** Ends the line of progress "Attempt 3: …". */
  activity: string;
  /** Tells the review how one of its patches was made. */
  method: string;
  /** A handicap for its patches, in changed tokens: 0 where it is trusted as much as any, and higher is worse. */
  rank: number;
  /** After this long it is asked to end its turn. */
  turnMs: number;
  /** The least time that the targets get with one of its candidates. */
  patienceMs: number;
  /** With this, its last candidate that timed out runs once more, for this long, before the search gives up. */
  lastPatienceMs?: number;
  /** Absent where it needs no model. */
  calls?: {
    /** After this many it is asked to end its turn. */
    perTurn: number;
    /** The last calls of the budget, which other proposers must leave to it. */
    reserved: number;
  };
  /** Whether it lets another go first. It is asked before each of its turns, and overruled if all the others wait too. */
  waits?(standing: Standing): boolean;
}

/** The search so far, as one proposer sees them. */
export interface Standing {
  cause: Cause;
  own: readonly Attempt[];
  others: readonly Attempt[];
  /** The attempts of each other proposer that could use the model now. */
  rivals: readonly (readonly Attempt[])[];
}
