import type { Entry } from '../journal/entry.js';
import { isNone } from '../journal/fields.js';
import { pass, skip, type Verdict } from '../report.js';
import { failAt, faultIn, isIdle, writtenIn } from './field.js';

export function checkVerification(entry: Entry): Verdict {
  const wanted = 'how the result was checked';
  const title = entry.fields.verification?.title;
  const says = writtenIn(entry, 'verification').some(
    ({ kind, text }) =>
      kind !== 'heading' && !/^\W*(todo|tbd)\b/i.test(text) && !(isNone(text) && text.split(' ').length <= 3),
  );
  const fault =
    faultIn(entry, 'verification', wanted) ??
    (says ? undefined : failAt(entry, 'verification', `${title} holds only a placeholder. Write ${wanted}.`));
  if (!fault) return pass(`${title} is filled in`);
  return isIdle(entry) ? skip('A blocked or no-op entry needs no verification') : fault;
}
