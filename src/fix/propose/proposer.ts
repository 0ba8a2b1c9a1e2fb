import type { Candidate } from '../candidate.js';
import type { Attempt } from '../search/attempt.js';
import type { Context } from '../search/context.js';
import type { MeteredModel } from './metered-model.js';
import type { Policy } from './policy.js';

/** One turn's candidates. Each `yield` gives back the attempt that was made of its candidate. */
export type Candidates = AsyncGenerator<Candidate, void, Attempt>;

/** A proposer of many candidates asks `isOver` after each. A turn without any says that there are no more. */
export type TakeTurn = (isOver: () => boolean) => Candidates;

/** `start` is called before its first turn, and again whenever the code or the suspects have changed. */
export type Proposer = Policy &
  (
    | { calls: NonNullable<Policy['calls']>; start(context: Context, model: MeteredModel): TakeTurn }
    | { calls?: undefined; start(context: Context): TakeTurn }
  );
