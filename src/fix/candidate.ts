import type { Texts } from './codebase.js';
import type { AttemptResult, Rival } from './result.js';

/** What a proposer yields: files to try in place of the context's, or why the model's reply gave none. */
export type Candidate = ({ texts: Texts } | UntestedAttempt) & {
  /** One of many mechanical variations: the user hears of it only if it reaches the tests. */
  isMinor?: boolean;
  /** The slip that it mends, where the error gave that away. It is then offered whole. */
  why?: string;
  /** Other guesses, the likeliest first. If it passes, the user may be told of one that does too. */
  rivals?: () => ({ texts: Texts } & Pick<Rival, 'isClose' | 'isTied'>)[];
  /** Whether its prompt held the failure of an earlier attempt. */
  usedFeedback?: boolean;
};

/** What came of a candidate that fell before any test ran. */
export interface UntestedAttempt {
  result: AttemptResult;
  detail: string;
  /** The option that would have let it run. */
  needs?: 'allowTestEdits' | 'allowRiskyCalls';
}
