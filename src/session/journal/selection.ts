import { UserError } from '../../workspace/user-error.js';
import { baseName } from '../records.js';
import type { EntrySource } from './entry.js';

/** One screen of a terminal. */
const maxListed = 20;
/** Letters of any script and digits, without the two long dashes that lie among them. */
const word = /[a-z\d\u00c0-\u2012\u2015-\uffff]+/g;

/** By its id, else by its file, date or heading, else by a part of those. */
export function selectEntry(entries: EntrySource[], wanted: string): EntrySource {
  const words = (text: string): string => ` ${text.toLowerCase().replace(/\.md$/, '').match(word)?.join(' ') ?? ''} `;
  const query = words(wanted);
  const nameOf = (entry: EntrySource): string => (entry.part ? `${entry.path}:${entry.line}` : entry.path);
  const ways: ((entry: EntrySource) => boolean)[] = [
    (entry) => words(entry.id) === query || words(nameOf(entry)) === query,
    (entry) => words(baseName(entry.path)) === query || words(entry.part?.heading ?? '') === query,
    (entry) =>
      words(`${entry.path} ${entry.part?.heading ?? ''}`).includes(query) ||
      words(`${entry.date} ${entry.id}`) === query,
  ];
  const fitting = ways.find((way) => query.trim() && entries.some(way));
  const matches = fitting ? entries.filter(fitting) : [];
  if (matches[0] && matches.length === 1) return matches[0];
  const noJournal = `There is no entry "${wanted}": no journal was found. Leave out --session-id.`;
  if (entries.length === 0) throw new UserError(noJournal, 'unknown-entry');
  const choices = matches.length > 0 ? matches : entries;
  const lines = choices.slice(0, maxListed).map((entry) => `  ${entry.id}  ${nameOf(entry)}`);
  if (choices.length > maxListed) lines.push(`  and ${choices.length - maxListed} older`);
  const problem = matches.length > 0 ? `"${wanted}" fits ${matches.length} entries` : `No entry has the id "${wanted}"`;
  throw new UserError(
    [`${problem}. Give one of these ids or paths:`, ...lines].join('\n'),
    matches.length > 0 ? 'ambiguous-entry' : 'unknown-entry',
  );
}
