import type { FieldName } from '../../workspace/config.js';
import type { Block } from '../journal/blocks.js';
import type { Entry } from '../journal/entry.js';
import { isPlaceholder, placeholders, referenceHeading } from '../journal/fields.js';
import { fail, type Verdict } from '../report.js';

/** What the author wrote under a field, placeholders aside. */
export function writtenIn(entry: Entry, name: FieldName): Block[] {
  return entry.fields[name]?.content.filter((block) => !isPlaceholder(block.text)) ?? [];
}

/** The failure of a field that is absent, empty or still to be written. `wanted` says what belongs there. */
export function faultIn(entry: Entry, name: FieldName, wanted: string): Verdict | undefined {
  const field = entry.fields[name];
  if (!field) return failAt(entry, name, `the entry has no "${referenceHeading(name)}". Add it, with ${wanted}.`);
  const isWritten = writtenIn(entry, name).length > 0;
  const left = field.content.find((block) => (isWritten ? block.text === placeholders[name] : block.text));
  if (left)
    return fail(`${field.title} is still a placeholder. Write ${wanted}.`, { path: entry.path, line: left.line });
  return isWritten ? undefined : failAt(entry, name, `${field.title} is empty. Write ${wanted}.`);
}

export function failAt(entry: Entry, name: FieldName, message: string): Verdict {
  return fail(message, { path: entry.path, line: entry.fields[name]?.line ?? entry.line });
}

/** The start of what a field says. */
export function gistOf(entry: Entry, name: FieldName): string {
  const text = writtenIn(entry, name)[0]?.text.replace(/\s+/g, ' ') ?? '';
  return text.length > 80 ? `${[...text].slice(0, 79).join('')}…` : text;
}

/** A blocked or no-op session has no work to show. */
export function isIdle(entry: Entry): boolean {
  return /^[\W_]*(blocked|no[\W_]?op|no[\W_]?action)(?![a-z])/i.test(gistOf(entry, 'outcome'));
}
