import type { Remedy } from '../../workspace/remedy.js';
import { sentences } from '../advice.js';
import type { Cause } from '../diagnose/cause.js';
import { workText } from '../diagnose/describe.js';
import type { Problem } from '../problem.js';
import type { Ending } from '../repair.js';
import type { Note, Proposal } from '../result.js';
import { bearingOn } from '../review/cause-notes.js';
import { readPatchedFile } from '../review/patched-file.js';

/** Where the user's change turned an old test red, only they know which is right. So the ending names both ways. */
export async function withOtherWay(ending: Ending, problem: Problem, cause: Cause | undefined): Promise<Ending> {
  const isOpen = ['fixed', 'partial', 'not-fixed'].includes(ending.outcome) || ending.errorCode !== undefined;
  if (!cause || !isOpen || !mayBeMeant(problem, cause)) return ending;
  const remedy: Remedy = { goal: `To keep ${workText(cause)} and update the tests instead`, control: 'intended' };
  const proposals = ending.proposals && (await Promise.all(ending.proposals.map((one) => noted(one, problem, cause))));
  return {
    ...ending,
    ...(proposals && { proposals }),
    message: sentences([ending.message, proposals && 'This patch treats the change as a slip.']),
    remedies: [...(ending.remedies ?? []), remedy],
  };
}

/** Nobody means a crash or a hang of their own code. */
function mayBeMeant({ failures, protection, work, judge }: Problem, cause: Cause): boolean {
  const isInTest = ({ frames: [innermost], test }: Problem['failures'][number]): boolean =>
    !innermost ||
    protection.isTest(innermost.path) ||
    (test?.file.path === innermost.path && test.failing?.startRow === innermost.row);
  // The diagnosis runs no older version once the error has given a mend away.
  const areOld = cause.wasGreen || (cause.mend?.isGreen === true && !work.some(({ path }) => protection.isTest(path)));
  const hangs = judge.baseline.targets.some(({ isUnfinished }) => isUnfinished);
  return areOld && !hangs && !cause.isMerge && cause.work.length > 0 && failures.some(isInTest);
}

async function noted(proposal: Proposal, { failures }: Problem, cause: Cause): Promise<Proposal> {
  const files = await Promise.all(proposal.changes.map(readPatchedFile));
  const { remarks, losses, evasions } = bearingOn(cause, files, failures, undefined);
  const bent: Note = {
    kind: 'old-results',
    message: `It makes the code give the results that it gave before ${workText(cause)}. If you meant those to change, it is wrong.`,
  };
  const isSaid = [remarks, losses, evasions].some((notes) => notes.length > 0);
  const added = proposal.why ? [...remarks, ...losses] : isSaid ? [] : [bent];
  return { ...proposal, notes: [...proposal.notes, ...added] };
}
