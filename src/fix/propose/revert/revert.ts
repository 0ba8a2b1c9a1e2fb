import type { Cause } from '../../diagnose/cause.js';
import { restoresSecret, takenBack, type Part } from '../../diagnose/parts.js';
import type { Candidates, Proposer } from '../proposer.js';

/** A part that spans more rows of the work is no slip. A line that went missing lies between two. */
const mostSlipRows = 2;

/** Takes back the smallest part of the work that helps, and keeps the rest. The diagnosis has cut the work into parts. */
export const revert: Proposer = {
  name: 'revert',
  activity: 'taking back a part of the change',
  method: 'part of the change was taken back, with no model',
  rank: 0,
  turnMs: 5_000,
  patienceMs: 2_000,
  // What keeps all of the work goes before what loses more of it than a slip.
  waits: ({ others, cause }) => others.length === 0 && (cause.mend !== undefined || slipsOf(cause).length === 0),
  start({ cause, codebase }) {
    const slips = slipsOf(cause);
    const lastResort = cause.part && !slips.includes(cause.part) ? [cause.part] : [];
    // The parts are cut from the snapshot, so none fits a file that a kept patch has changed.
    const fits = (part: Part): boolean =>
      part.every(({ changed }) => !codebase.kept.has(changed.path)) && !restoresSecret(part);
    const queues = [slips, lastResort].map((parts) => parts.filter(fits));
    return async function* (isOver): Candidates {
      const queue = queues.find(({ length }) => length > 0) ?? [];
      for (let part = queue.shift(); part; part = queue.shift()) {
        yield { texts: takenBack(part), isMinor: true };
        if (isOver()) return;
      }
    };
  },
};

function slipsOf({ part, untried, isInCallee }: Cause): Part[] {
  const isSlip =
    part &&
    part.flatMap(({ rows }) => rows).length <= mostSlipRows &&
    part.every(({ splice }) => splice.text.trim().split('\n').length <= mostSlipRows);
  return isSlip && !isInCallee ? [part, ...untried] : [...untried];
}
