import type { Entry } from '../journal/entry.js';
import { isNone } from '../journal/fields.js';
import { pass, type Verdict } from '../report.js';
import { failAt, faultIn, gistOf, writtenIn } from './field.js';

export function checkNextAction(entry: Entry): Verdict {
  const wanted = 'what the next session should do, or why nothing is left';
  const fault = faultIn(entry, 'next', wanted);
  if (fault) return fault;
  // "None: the feature is complete" is guidance; a bare "none" is not.
  const guides = writtenIn(entry, 'next').some(({ text }) => !isNone(text) || text.split(/\s+/).length > 2);
  return guides
    ? pass(`Next: ${gistOf(entry, 'next')}`)
    : failAt(entry, 'next', `Next gives no guidance. Write ${wanted}.`);
}
