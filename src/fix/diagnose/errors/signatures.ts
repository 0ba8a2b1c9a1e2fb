import { count, listSome } from '../../../workspace/wording.js';
import { followSignatures } from '../../signatures/follow.js';
import type { ErrorReader } from './mend.js';

/** Follows the signatures that the work changed to all their calls outside the tests, whether or not a test reaches them. */
export const readSignatures: ErrorReader = async ({ codebase, work, failures, protection }) => {
  const flagged = failures.flatMap(({ frames }) => frames);
  const { texts, followed } = await followSignatures(codebase, work, {
    flagged,
    mayEdit: ({ path, isInlineTest }) => !protection.reasonFor(path) && !protection.isTest(path) && !isInlineTest,
  });
  const isFlagged = ({ path, row }: (typeof flagged)[number]): boolean =>
    flagged.some((frame) => frame.path === path && frame.row === row);
  const first = followed.find(isFlagged) ?? followed[0];
  if (!first) return [];
  const callees = listSome([...new Set(followed.map(({ callee }) => `\`${callee}\``))]);
  const why = `The signature of ${callees} changed, and ${count(followed.length, 'call')} did not follow`;
  return [{ texts, why, at: { path: first.path, row: first.row }, cost: 0.9 }];
};
