import type { Entry } from '../journal/entry.js';
import { referenceHeading } from '../journal/fields.js';
import { pass, type Verdict } from '../report.js';
import { failAt, faultIn, gistOf } from './field.js';

/** `expected` are the fields that this journal uses. */
export function checkOutcome(entry: Entry, expected: ReadonlySet<string>): Verdict {
  const fault = faultIn(entry, 'outcome', 'productive, partial, blocked or no-op');
  if (fault) return fault;
  const outcome = gistOf(entry, 'outcome');
  const isProductive = /^[\W_]*(\w+[ -])?(?<!\b(not|non|un)[ -])(productive|completed?|success\w*|done)(?![a-z])/i.test(
    outcome,
  );
  const missing = (['work', 'verification'] as const).filter((name) => expected.has(name) && !entry.fields[name]);
  if (!isProductive || missing.length === 0) return pass(`Outcome: ${outcome}`);
  const headings = missing.map(referenceHeading).join(' and ');
  return failAt(entry, 'outcome', `a productive outcome needs ${headings}. Add that, or change the outcome.`);
}
