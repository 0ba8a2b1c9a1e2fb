import type { Candidate } from '../../candidate.js';
import type { Cause } from '../../diagnose/cause.js';
import { narrow } from '../../diagnose/narrow.js';
import { restoresSecret, takenBack, type Part } from '../../diagnose/parts.js';
import { Trials } from '../../diagnose/trials.js';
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
  waits: ({ others, cause }) =>
    cause.resigning !== undefined ||
    (others.length === 0 && (cause.mend !== undefined || !cause.passed[0]?.piece || !!cause.isInCallee)),
  start({ cause, codebase, problem, budget }) {
    // The parts are cut from the snapshot, so none fits a file that a kept patch has changed.
    const fits = (part: Part): boolean =>
      part.every(({ changed }) => !codebase.kept.has(changed.path)) && !restoresSecret(part);
    const slips = slipsOf(cause).filter(fits);
    let hasLastResort = !slips.includes(cause.part ?? []);
    return async function* (isOver): Candidates {
      if (slips.length === 0 && hasLastResort) {
        hasLastResort = false;
        // The diagnosis does not narrow the work once it has found a smaller edit.
        const part = cause.part ?? (await narrow(cause, new Trials(problem, budget.signal)));
        if (part && fits(part)) yield { texts: takenBack(part), isMinor: true };
      }
      for (let part = slips.shift(); part; part = slips.shift()) {
        const others = cause.passed.filter(({ piece }) => !piece);
        const rivals: Candidate['rivals'] = () =>
          others.map(({ texts }) => ({ texts: texts(), isClose: true, isTied: false }));
        yield { texts: takenBack(part), isMinor: true, rivals };
        if (isOver()) return;
      }
    };
  },
};

function slipsOf({ part, passed, untried, isInCallee }: Cause): Part[] {
  const isSlip =
    part &&
    part.flatMap(({ rows }) => rows).length <= mostSlipRows &&
    part.every(({ splice }) => splice.text.trim().split('\n').length <= mostSlipRows);
  const pieces = [...passed, ...untried].flatMap(({ piece }) => (piece && piece !== part?.[0] ? [[piece]] : []));
  return isSlip && !isInCallee ? [part, ...pieces] : pieces;
}
