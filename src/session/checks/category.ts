import type { Entry } from '../journal/entry.js';
import { pass, type Verdict } from '../report.js';
import { faultIn, gistOf } from './field.js';

export function checkCategory(entry: Entry): Verdict {
  return faultIn(entry, 'category', 'a word for the kind of work') ?? pass(`Category: ${gistOf(entry, 'category')}`);
}
