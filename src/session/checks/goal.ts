import type { Entry } from '../journal/entry.js';
import { isNone } from '../journal/fields.js';
import { pass, type Verdict } from '../report.js';
import { failAt, faultIn, gistOf, writtenIn } from './field.js';

export function checkGoal(entry: Entry): Verdict {
  const fault = faultIn(entry, 'goal', 'the goal of the session');
  if (fault) return fault;
  const isStated = writtenIn(entry, 'goal').some((block) => !isNone(block.text));
  return isStated
    ? pass(`Goal: ${gistOf(entry, 'goal')}`)
    : failAt(entry, 'goal', 'no goal is stated. Say why the work was done.');
}
