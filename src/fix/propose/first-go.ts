import { timeSpentMs } from '../search/attempt.js';
import type { Standing } from './policy.js';

/** Enough to write the new code, and to be shown the old code that has to call it. */
const firstGo = { attempts: 10, ms: 60_000 };

/** A feature that the tests ask for is seldom one line from done, so edits of single lines wait for whole functions. */
export function awaitsNewCode({ cause, others }: Standing): boolean {
  const isFeature = cause.missing?.some(({ isSure }) => isSure) ?? false;
  return isFeature && others.length < firstGo.attempts && timeSpentMs(others) < firstGo.ms;
}
