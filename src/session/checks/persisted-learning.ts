import type { Entry } from '../journal/entry.js';
import { isNone, keyAndValue } from '../journal/fields.js';
import { pass, type Verdict } from '../report.js';
import { failAt, faultIn, writtenIn } from './field.js';

export function checkPersistedLearning(entry: Entry): Verdict {
  const wanted = 'something that outlives the session, such as a document, a test or a decision';
  const fault = faultIn(entry, 'learning', wanted);
  if (fault) return fault;
  const title = entry.fields.learning?.title;
  const lines = writtenIn(entry, 'learning').filter(
    ({ text }) => !isNone(text) && !/^(n\/a|none)\W*$/i.test(keyAndValue(text)?.[1] ?? ''),
  );
  if (lines.length > 0) return pass(`${title} has ${lines.length} deliverable line(s)`);
  return failAt(entry, 'learning', `${title} names no deliverable. Write ${wanted}.`);
}
