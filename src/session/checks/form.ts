import type { CheckName, FieldName } from '../../workspace/config-names.js';
import { shortened } from '../../workspace/wording.js';
import type { Block } from '../journal/blocks.js';
import type { Entry } from '../journal/entry.js';
import { isNone, isPlaceholder, keyAndValue, placeholders, referenceHeading } from '../journal/fields.js';
import { fail, pass, skip, type CheckVerdict } from '../report.js';

/** The checks that read one field of the entry, and nothing else. `expected` are the fields that its journal uses. */
export const formChecks: [CheckName, FieldName, (entry: Entry, expected: ReadonlySet<FieldName>) => CheckVerdict][] = [
  ['goal', 'goal', checkGoal],
  ['outcome', 'outcome', checkOutcome],
  ['category', 'category', checkCategory],
  ['details', 'work', checkDetails],
  ['verification', 'verification', checkVerification],
  ['persisted_learning', 'learning', checkPersistedLearning],
  ['next_action', 'next', checkNextAction],
];

/** One item only repeats the goal. */
const minItems = 2;
/** "None" with a reason says something. Up to these many words it is bare: "none yet", "n/a this time". */
const bareNoneWords = { next: 2, verification: 3 };
/** One line of a terminal. */
const gistCharacters = 80;
const productive = /^[\W_]*(\w+[ -])?(?<!\b(not|non|un)[ -])(productive|completed?|success\w*|done)(?![a-z])/i;

function checkGoal(entry: Entry): CheckVerdict {
  const fault = faultIn(entry, 'goal', 'the goal of the session');
  if (fault) return fault;
  const isStated = writtenIn(entry, 'goal').some((block) => !isNone(block.text));
  return isStated
    ? pass(`Goal: ${gistOf(entry, 'goal')}`)
    : failAt(entry, 'goal', 'no goal is stated. Say why the work was done.');
}

function checkOutcome(entry: Entry, expected: ReadonlySet<string>): CheckVerdict {
  const fault = faultIn(entry, 'outcome', 'productive, partial, blocked or no-op');
  if (fault) return fault;
  const outcome = gistOf(entry, 'outcome');
  const missing = (['work', 'verification'] as const).filter((name) => expected.has(name) && !entry.fields[name]);
  if (!productive.test(outcome) || missing.length === 0) return pass(`Outcome: ${outcome}`);
  const headings = missing.map(referenceHeading).join(' and ');
  return failAt(entry, 'outcome', `a productive outcome needs ${headings}. Add that, or change the outcome.`);
}

function checkCategory(entry: Entry): CheckVerdict {
  return faultIn(entry, 'category', 'a word for the kind of work') ?? pass(`Category: ${gistOf(entry, 'category')}`);
}

function checkDetails(entry: Entry): CheckVerdict {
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

function checkVerification(entry: Entry): CheckVerdict {
  const wanted = 'how the result was checked';
  const title = entry.fields.verification?.title;
  const says = writtenIn(entry, 'verification').some(
    ({ kind, text }) =>
      kind !== 'heading' &&
      !/^\W*(todo|tbd)\b/i.test(text) &&
      !(isNone(text) && text.split(' ').length <= bareNoneWords.verification),
  );
  const fault =
    faultIn(entry, 'verification', wanted) ??
    (says ? undefined : failAt(entry, 'verification', `${title} holds only a placeholder. Write ${wanted}.`));
  if (!fault) return pass(`${title} is filled in`);
  return isIdle(entry) ? skip('A blocked or no-op entry needs no verification') : fault;
}

function checkPersistedLearning(entry: Entry): CheckVerdict {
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

function checkNextAction(entry: Entry): CheckVerdict {
  const wanted = 'what the next session should do, or why nothing is left';
  const fault = faultIn(entry, 'next', wanted);
  if (fault) return fault;
  const guides = writtenIn(entry, 'next').some(
    ({ text }) => !isNone(text) || text.split(/\s+/).length > bareNoneWords.next,
  );
  return guides
    ? pass(`Next: ${gistOf(entry, 'next')}`)
    : failAt(entry, 'next', `Next gives no guidance. Write ${wanted}.`);
}

/** What the author wrote under a field, placeholders aside. */
function writtenIn(entry: Entry, name: FieldName): Block[] {
  return entry.fields[name]?.content.filter((block) => !isPlaceholder(block.text)) ?? [];
}

/** The failure of a field that is absent, empty or still to be written. `wanted` says what belongs there. */
function faultIn(entry: Entry, name: FieldName, wanted: string): CheckVerdict | undefined {
  const field = entry.fields[name];
  if (!field) return failAt(entry, name, `the entry has no "${referenceHeading(name)}". Add it, with ${wanted}.`);
  const isWritten = writtenIn(entry, name).length > 0;
  const left = field.content.find((block) => (isWritten ? block.text === placeholders[name] : block.text));
  if (left)
    return fail(`${field.title} is still a placeholder. Write ${wanted}.`, { path: entry.path, line: left.line });
  return isWritten ? undefined : failAt(entry, name, `${field.title} is empty. Write ${wanted}.`);
}

function failAt(entry: Entry, name: FieldName, message: string): CheckVerdict {
  return fail(message, { path: entry.path, line: entry.fields[name]?.line ?? entry.line });
}

/** The start of what a field says. */
function gistOf(entry: Entry, name: FieldName): string {
  const text = writtenIn(entry, name)[0]?.text.replace(/\s+/g, ' ') ?? '';
  return shortened(text, gistCharacters);
}

/** A blocked or no-op session has no work to show. */
function isIdle(entry: Entry): boolean {
  return /^[\W_]*(blocked|no[\W_]?op|no[\W_]?action)(?![a-z])/i.test(gistOf(entry, 'outcome'));
}
