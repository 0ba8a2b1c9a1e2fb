import { fieldNames, type FieldName } from '../../workspace/config-names.js';
import type { Project } from '../project.js';
import type { Entry, EntrySource } from './entry.js';
import { isPlaceholder, labelOf, referenceHeading } from './fields.js';
import { readAsWritten } from './journal.js';

/** What a journal asks of a field: all that the reference form does, only that it is written in, or nothing. */
export type Demand = 'reference' | 'written' | 'none';

/** Few enough to parse at every check. One of so many may lack a field, and leave it a habit. */
const entriesThatShowTheForm = 10;
/** Fewer may be alike by chance. */
const entriesThatMakeAHabit = 3;

/** The entries before one that show the journal's habits. */
export async function readNeighbours(project: Project, older: EntrySource[]): Promise<Entry[]> {
  // A neighbour that cannot be read is no fault of this entry.
  const reading = older
    .slice(0, entriesThatShowTheForm)
    .map((source) => readAsWritten(project, source).catch(() => []));
  return (await Promise.all(reading)).flat();
}

export function demandOf({ config }: Project, entry: Entry, neighbours: Entry[], name: FieldName): Demand {
  if (config.form === 'reference' || config.headings?.[name]) return 'reference';
  if (entry.part?.revisedIn !== undefined) return 'none';
  const titles = neighbours.map((each) => titleIn(each, name));
  const mostAlike = Math.max(0, ...titles.map((title) => (title ? titles.filter((each) => each === title).length : 0)));
  if (neighbours.length - mostAlike > Math.floor(neighbours.length / entriesThatShowTheForm)) return 'none';
  if (isReferenceForm(neighbours[0] ?? entry)) return 'reference';
  return neighbours.length >= entriesThatMakeAHabit ? 'written' : 'none';
}

/** Empty unless the author has written under it. */
function titleIn({ fields }: Entry, name: FieldName): string {
  const field = fields[name];
  return field?.content.some((block) => !isPlaceholder(block.text)) ? labelOf(field.title) : '';
}

/** It has the reference form's own headings, or all but one. */
function isReferenceForm({ fields }: Entry): boolean {
  return (
    fieldNames.filter((name) => labelOf(fields[name]?.title ?? '') !== labelOf(referenceHeading(name))).length <= 1
  );
}
