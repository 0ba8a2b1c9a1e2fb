import type { CheckName, FieldName } from '../../workspace/config-names.js';
import { shortened } from '../../workspace/wording.js';
import type { Evidence } from '../evidence.js';
import type { Block } from '../journal/blocks.js';
import type { Entry } from '../journal/entry.js';
import { isNone, isPlaceholder, keyAndValue, placeholders, referenceHeading } from '../journal/fields.js';
import { fail, pass, skip, type CheckVerdict } from '../report.js';

/** The checks that read one field of the entry, and nothing else. */
export const fieldOfCheck = new Map<CheckName, FieldName>([
  ['goal', 'goal'],
  ['outcome', 'outcome'],
  ['category', 'category'],
  ['details', 'work'],
  ['verification', 'verification'],
  ['persisted_learning', 'learning'],
  ['next_action', 'next'],
]);

/** One item only repeats the goal. */
const minItems = 2;
/** "None" with a reason says something. Up to these many words it is bare: "none yet", "n/a this time". */
const bareNoneWords = { next: 2, verification: 3 };
/** One line of a terminal. */
const gistCharacters = 80;
const productive = /^[\W_]*(\w+[ -])?(?<!\b(not|non|un)[ -])(productive|completed?|success\w*|done)(?![a-z])/i;
const idle = /^[\W_]*(blocked|no[\W_]?op|no[\W_]?action)(?![a-z])/i;

const wantedIn: Record<FieldName, string> = {
  goal: 'the goal of the session',
  outcome: 'productive, partial, blocked or no-op',
  category: 'a word for the kind of work',
  work: `at least ${minItems} items of work`,
  verification: 'how the result was checked',
  learning: 'something that outlives the session, such as a document, a test or a decision',
  next: 'what the next session should do, or why nothing is left',
};
/** A blocked or no-op session has no work to show. */
const sparedWhenIdle: Partial<Record<FieldName, string>> = { work: 'items of work', verification: 'verification' };

export async function checkField({ entry, at, demandOf }: Evidence, name: FieldName): Promise<CheckVerdict> {
  const field = entry.fields[name];
  const place = at(field ?? entry);
  const write = `Write ${wantedIn[name]}.`;
  const failAt = (problem: string, where = place): CheckVerdict => {
    const spared = idle.test(gistOf(entry, 'outcome')) && sparedWhenIdle[name];
    return { ...(spared ? skip(`A blocked or no-op entry needs no ${spared}`) : fail(problem, where)), at: place };
  };
  const isThere = { ...pass(`${field?.title} is there`), at: place };
  // Whoever starts an entry from our form has asked for its fields.
  const ours = field?.content.find((block) => block.text === placeholders[name]);
  if (ours) return failAt(`${field?.title} is still a placeholder. ${write}`, at(ours));
  if (field && writtenIn(entry, name).length > 0) {
    const [isEnough, passed, lack] = await readField(entry, name, demandOf);
    if (isEnough) return { ...pass(passed), at: place };
    return (await demandOf(name))?.isStrict ? failAt(lack) : isThere;
  }
  const demand = await demandOf(name);
  if (!demand) {
    const isBlank = name === 'work' && !/^[^#\n]*[\p{L}\d]/mu.test(entry.text);
    if (isBlank) return failAt('the entry is empty. Write what was done.');
    return { ...skip(`This journal does not always have "${referenceHeading(name)}"`), at: place };
  }
  const unlike = demand.isStrict ? '' : ', as the entries before it have';
  if (!field) return failAt(`the entry has no "${demand.title}"${unlike}. Add it, with ${wantedIn[name]}.`);
  const left = field.content.find((block) => block.text);
  // Text that is pasted into a template brings its own headings, at any level.
  const [own, below] = entry.blocks.filter((block) => block.line >= field.line);
  if (!demand.isStrict && !left && own && below && below.parents.length < own.parents.length) return isThere;
  return left
    ? failAt(`${field.title} is still a placeholder. ${write}`, at(left))
    : failAt(`${field.title} is empty. ${write}`);
}

type Reading = [isEnough: boolean, passed: string, lack: string];

/** For a field that the author has written in. */
async function readField(entry: Entry, name: FieldName, demandOf: Evidence['demandOf']): Promise<Reading> {
  const [title, gist, write] = [entry.fields[name]?.title, gistOf(entry, name), `Write ${wantedIn[name]}.`];
  const written = writtenIn(entry, name);
  const stated = written.filter((block) => !isNone(block.text));
  const saysSomething = (text: string, bareWords: number): boolean =>
    !isNone(text) || text.split(/\s+/).length > bareWords;
  switch (name) {
    case 'goal':
      return [stated.length > 0, `Goal: ${gist}`, 'no goal is stated. Say why the work was done.'];
    case 'outcome': {
      const missing: FieldName[] = [];
      for (const each of ['work', 'verification'] as const) {
        if (!entry.fields[each] && (await demandOf(each))?.isStrict) missing.push(each);
      }
      const lack = `a productive outcome needs ${missing.map(referenceHeading).join(' and ')}. Add that, or change the outcome.`;
      return [!productive.test(gist) || missing.length === 0, `Outcome: ${gist}`, lack];
    }
    case 'category':
      return [true, `Category: ${gist}`, ''];
    case 'work': {
      const count = countItems(stated.filter((block) => block.ticked !== false));
      const has = `${title} has ${count}`;
      return [count >= minItems, `${has} bullet(s) of detail`, `${has} item(s) of work. List at least ${minItems}.`];
    }
    case 'verification': {
      const prose = written.filter(({ kind, text }) => kind !== 'heading' && !/^\W*(todo|tbd)\b/i.test(text));
      const isFilled = prose.some(({ text }) => saysSomething(text, bareNoneWords.verification));
      return [isFilled, `${title} is filled in`, `${title} holds only a placeholder. ${write}`];
    }
    case 'learning': {
      const { length } = stated.filter(({ text }) => !/^(n\/a|none)\W*$/i.test(keyAndValue(text)?.[1] ?? ''));
      return [length > 0, `${title} has ${length} deliverable line(s)`, `${title} names no deliverable. ${write}`];
    }
    case 'next': {
      const guides = written.some(({ text }) => saysSomething(text, bareNoneWords.next));
      return [guides, `Next: ${gist}`, `Next gives no guidance. ${write}`];
    }
  }
}

function countItems(blocks: Block[]): number {
  const sections = blocks.filter((block) => block.kind === 'heading').length;
  const items = blocks.filter((block) => block.kind === 'item' || block.kind === 'row').length;
  const paragraphs = blocks.filter((block) => block.kind === 'text' && !block.text.endsWith(':')).length;
  return Math.max(sections, items || paragraphs);
}

/** What the author wrote under a field, placeholders aside. */
function writtenIn(entry: Entry, name: FieldName): Block[] {
  return entry.fields[name]?.content.filter((block) => !isPlaceholder(block.text)) ?? [];
}

/** The start of what a field says. */
function gistOf(entry: Entry, name: FieldName): string {
  return shortened(writtenIn(entry, name)[0]?.text.replace(/\s+/g, ' ') ?? '', gistCharacters);
}
