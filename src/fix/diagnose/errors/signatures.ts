import { count, listSome } from '../../../workspace/wording.js';
import { followInSource } from '../../signatures/stale.js';
import type { ErrorReader } from './mend.js';

/** Follows the signatures that the work changed to all their calls outside the tests, whether or not a test reaches them. */
export const readSignatures: ErrorReader = async (leads) => {
  const { texts, followed, unsolved } = await followInSource(leads);
  const first = followed.find(({ isFlagged }) => isFlagged) ?? followed[0];
  if (!first) return [];
  const callees = [...new Set(followed.map(({ callee }) => `\`${callee}\``))];
  const changed = callees.length > 1 ? `signatures of ${listSome(callees)} have` : `signature of ${callees[0]} has`;
  const why = `The ${changed} changed, and ${count(followed.length + unsolved.length, 'call')} did not follow`;
  return [{ texts, why, at: { path: first.path, row: first.row }, cost: 0.9 }];
};
