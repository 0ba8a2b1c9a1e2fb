import type { Entry } from '../journal/entry.js';
import { isNone } from '../journal/fields.js';
import { pass, skip, type Verdict } from '../report.js';
import { failAt, faultIn, isIdle, writtenIn } from './field.js';

const minItems = 2;

export function checkDetails(entry: Entry): Verdict {
  const written = writtenIn(entry, 'work').filter((block) => !isNone(block.text) && block.ticked !== false);
  const sections = written.filter((block) => block.kind === 'heading').length;
  const items = written.filter((block) => block.kind === 'item' || block.kind === 'row').length;
  const paragraphs = written.filter((block) => block.kind === 'text' && !block.text.endsWith(':')).length;
  const count = Math.max(sections, items || paragraphs);
  if (count < minItems && isIdle(entry)) return skip('A blocked or no-op entry needs no items of work');
  const fault = faultIn(entry, 'work', `at least ${minItems} items of work`);
  if (fault) return fault;
  const title = entry.fields.work?.title;
  if (count >= minItems) return pass(`${title} has ${count} bullet(s) of detail`);
  return failAt(entry, 'work', `${title} has ${count} item(s) of work. List at least ${minItems}.`);
}
