import { fieldNames, type FieldName } from '../../workspace/config-names.js';
import type { Project } from '../project.js';
import type { Entry, EntrySource } from './entry.js';
import { isPlaceholder, labelOf, referenceHeading } from './fields.js';
import { readAsWritten } from './entries.js';

/** What is asked of a field. */
export interface Demand {
  /** As the journal spells it. */
  title: string;
  /** All that the reference form asks, and not only that something is written there. */
  isStrict: boolean;
}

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

/** Nothing, unless the user has asked for the field or the journal habitually has it under one title. */
export function demandOf({ config }: Project, entry: Entry, neighbours: Entry[], name: FieldName): Demand | undefined {
  const strict = { title: config.headings?.[name]?.[0] ?? referenceHeading(name), isStrict: true };
  if (config.form === 'reference' || config.headings?.[name]) return strict;
  if (entry.part?.revisedIn !== undefined) return undefined;
  const needed = neighbours.length - Math.floor(neighbours.length / entriesThatShowTheForm);
  const titles = neighbours.map((each) => titleIn(each, name));
  const usual = titles.findIndex((title) => title && titles.filter((each) => each === title).length >= needed);
  const title = neighbours[usual]?.fields[name]?.title.replace(/ *\(.*/, '');
  if (!title && neighbours.length > 0) return undefined;
  if (isReferenceForm(neighbours[0] ?? entry)) return strict;
  return title && neighbours.length >= entriesThatMakeAHabit ? { title, isStrict: false } : undefined;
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
