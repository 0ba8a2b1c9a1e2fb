import { posix } from 'node:path';
import { indentOf } from '../../../patch/code-lines.js';
import { fenceNameOf } from '../../../patch/languages.js';
import { hunksBetween } from '../../../patch/line-hunks.js';
import { isInside } from '../../../patch/outline.js';
import { condense } from '../../condense.js';
import { changeAround, rowsOf, type Work } from '../../diagnose/work.js';
import type { Failure, Rows, TestSource } from '../../failure.js';
import type { Place } from '../../locate/suspect.js';
import type { Frame } from '../../locate/trace.js';
import { fenced } from '../../reply/code-blocks.js';
import { failingCase } from '../evidence/failing-case.js';
import { describeReferences, indented, inItsClass, referencesTo, unseenBy } from '../evidence/references.js';
import { apartFromDocs, definitionsUsedBy, testExcerpt, withShortDocs } from '../excerpts.js';
import type { Attempt } from '../../search/attempt.js';
import type { Context } from '../../search/context.js';
import { offer, type Answers } from './requests.js';
import { testsUsing } from './uses.js';

/**
 * By how much a prompt multiplies `chars`. Below `full` it is terse, for a model that takes seconds to read each
 * hundred tokens: one failure, and the documentation apart from the code. Below `least` the failure says nothing.
 */
export const scales = { quick: 4, full: 2, slow: 1.5, least: 0.3 };
/** The room for each part that is not the code to fix. A failure without its test has the room of both, and more. */
const chars = { test: 300, failure: 300, loneFailure: 700, reference: 400, used: 250, documentation: 250, change: 400 };
/** A line or a hint that is longer is data, not words. */
const longest = { line: 200, hint: 2_000 };
/** More failures than this mostly say the same again. */
const mostFailures = 3;
const laterFailureShare = 0.4;

/** Without this, a strong model works around the lack of an import, or mends only what the test reaches. */
const latitude =
  'Mend the cause, in each place that has it. You may add imports and helpers in the block. Comments that you leave out are kept.';

export interface Prompt {
  text: string;
  /** The code that it shows whole for a reply to change: the suspects first. */
  places: Place[];
}

/** Stable text comes first and feedback last, as the server caches only a common prefix. */
export async function rewritePrompt(
  context: Context,
  places: readonly Place[],
  last: Attempt | undefined,
  scale: number,
  asked: Answers = { sections: [], places: [] },
): Promise<Prompt> {
  const isTerse = scale < scales.full;
  const errors = context.failures.filter(({ checker, frames: [at] }) => checker && at && isShown(places, at));
  const others = context.failures.filter(({ checker }) => !checker || errors.length === 0);
  const failures = distinct(others).slice(0, isTerse ? 1 : mostFailures);
  const isOfTypes = errors.length > 0;
  const what = places.every((place) => place.definition.kind === 'function') ? 'function' : 'piece of code';
  const isAhead = context.cause.kind === 'new-test' || Boolean(context.cause.missing?.length);
  // Code that a new test asks more of has done no wrong.
  const [fault, version] = isAhead
    ? ['does not yet do what the test asks', 'new']
    : [isOfTypes ? 'has a type error' : 'has a bug', 'corrected'];
  const task =
    places.length + asked.places.length === 1
      ? `The ${what} ${fault}. Reply only with the whole ${version} ${what}, in one code block, with no docstring or comments.`
      : `One or more of these ${fault}. For each ${what} that you change, give its file name, then all of it in a code block, with no docstring or comments.`;
  // New code that does not load fails before any test does.
  const isUntested = failures.every(({ test }) => !test);
  const tests = isUntested ? await testsUsing(context, context.cause.missing ?? [], chars.loneFailure * scale) : [];
  const isAsked = ({ file, definition }: Place): boolean =>
    asked.places.some((one) => one.file === file && isInside(definition, one.definition));
  const unseen = isTerse && !last ? [] : (await unseenBy(context, places)).filter((place) => !isAsked(place));
  const said = [...failures, ...(last?.failures ?? [])].map(
    ({ name, text }) => `${name}\n${condense(text, chars.failure * scale)}`,
  );
  const references = isTerse ? [] : referencesTo(unseen, said.join('\n'), chars.used * scale);
  const code = isTerse ? describeOwnReferences(places, scale) : describeReferences(places, references);
  // A slow model pays for each word, and a small one asks where it should answer. So it needs a reason to ask.
  const lacksCode = unseen.some((place) => !code.join('\n').includes(indented(place).trim()));
  const sections = [
    tests.length > 0 && `These tests have to pass:\n${tests.join('\n')}`,
    ...(isTerse ? failures.map((failure) => describeFailure(failure, scale)) : await inFull(context, failures, scale)),
    isOfTypes && describeTypeErrors(errors, scale),
    ...code,
    ...places.map((place) => describePlace(place, scale)),
    ...asked.sections,
    isOfTypes && describeMeantChange(context, places, scale),
    describeCause(context, places, scale),
    describeHint(context),
    `${task} ${context.protection.allowTestEdits ? 'If the test is wrong, correct the test instead.' : 'Do not change the test.'}`,
    !isTerse && `${latitude} ${offer}`,
    last && (await describeAttempt(context, last, scale)),
    isTerse && lacksCode && offer,
  ];
  const fromElsewhere = references.filter(
    (one) => one.text === indented(one) && !places.some(({ file }) => file === one.file),
  );
  const changeable = [...asked.places, ...fromElsewhere].filter(({ file }) => !context.protection.reasonFor(file.path));
  return { text: sections.filter(Boolean).join('\n\n'), places: [...places, ...changeable] };
}

export function describeHint({ pointers: { hint } }: Context): string {
  return hint && `Hint: ${hint.slice(0, longest.hint)}`;
}

function describeTypeErrors(errors: readonly Failure[], scale: number): string {
  const texts = errors.map(({ text }) => text.slice(0, chars.failure * scale));
  const rule = 'Make the types agree. A cast, `any` or a comment that ignores the error is no fix.';
  return `${errors[0]?.checker} reports:\n${fenced(texts.join('\n'))}\n${rule}`;
}

/** What the work changed elsewhere, and the code that is shown has to follow. */
function describeMeantChange({ cause }: Context, places: readonly Place[], scale: number): string {
  const rows = (cause.resigning?.signatures ?? cause.rows).filter((at) => !isShown(places, at));
  const shown = changesAt(rows, cause.work).slice(0, chars.change * scale);
  return (
    shown && `This was changed on purpose. Keep it, and bring the code above in line with it.\n${fenced(shown, 'diff')}`
  );
}

function describeFailure(failure: Failure, scale: number): string {
  const { name, text, test, checker } = failure;
  if (checker && !test) return describeTypeErrors([failure], scale);
  if (!test) {
    const subject = name ? `The test "${name.slice(0, longest.line)}"` : 'The test run';
    return `${subject} fails:\n${fenced(condense(text, chars.loneFailure * scale))}`;
  }
  return describeTest(failure, test, testExcerpt(test, chars.test * scale), scale);
}

/** With its inputs and its set-up. The first failure has most of the room, as the others mostly share its cause. */
async function inFull(context: Context, failures: Failure[], scale: number): Promise<string[]> {
  const shown: TestSource[] = [];
  const sections: string[] = [];
  for (const failure of failures) {
    if (!failure.test) {
      sections.push(describeFailure(failure, scale));
      continue;
    }
    const share = failure === failures[0] ? 1 : laterFailureShare;
    const room = { maxChars: chars.test * scale * share, shown };
    const { test, excerpt, which, setUp } = await failingCase(context, failure, failure.test, room);
    const lead = setUp.length > 0 ? ['Its set-up:', ...setUp] : [];
    sections.push([describeTest(failure, test, excerpt, scale, share), which, ...lead].filter(Boolean).join('\n'));
  }
  return sections;
}

function describeTest(
  { text }: Failure,
  { file, failing }: TestSource,
  excerpt: string,
  scale: number,
  share = 1,
): string {
  const goesOn = failing && !excerpt.endsWith(file.lines[failing.endRow] ?? '');
  const where = goesOn ? ` at ${statementAt(file.lines, failing, excerpt)}` : '';
  const quoted = new Set(excerpt.split('\n').map((line) => line.trim()));
  const unseen = withoutFramesIn(
    failing ? posix.basename(file.path) : undefined,
    scale < scales.full ? withoutRestating(text) : text,
  ).filter((line) => !quoted.has(line.trim()));
  const said = condense(unseen.join('\n'), chars.failure * scale * share, { isExact: scale >= scales.full });
  return `This test fails${where}:\n${fenced(excerpt, fenceNameOf(file.path))}\n${fenced(said)}`;
}

/** Its first line, or all of it where others in the excerpt start the same. */
function statementAt(lines: readonly string[], { startRow, endRow }: Rows, excerpt: string): string {
  const own = lines.slice(startRow, endRow + 1).map((line) => line.trim());
  const isAmbiguous = excerpt.split('\n').filter((line) => line.trim() === own[0]).length > 1;
  return (isAmbiguous ? own : own.slice(0, 1)).join(' ').slice(0, longest.line);
}

/** pytest and testify give the values, and then give them again in another form. */
function withoutRestating(text: string): string {
  return text.replace(/^E +\+ +where .*\n?|\n\s*Diff:\n[^]*/gm, '');
}

/** The excerpt shows where the test failed, so the stack's lines for that file say nothing, nor the code that pytest quotes under them. */
function withoutFramesIn(name: string | undefined, text: string): string[] {
  const isFrame = (line = ''): boolean =>
    name !== undefined && line.includes(name) && /^\s*at |:\d+:( in \w+)?$/.test(line);
  const quotes = (line: string, above = ''): boolean =>
    isFrame(above) && / in \w+$/.test(above) && line.startsWith(' ');
  return text.split('\n').filter((line, index, all) => !isFrame(line) && !quotes(line, all[index - 1]));
}

/** What the places use of their own files. */
function describeOwnReferences(places: readonly Place[], scale: number): string[] {
  const files = [...new Set(places.map((place) => place.file))];
  return files.flatMap((file) => {
    const used = definitionsUsedBy(file, places, (chars.reference * scale) / files.length);
    return used.length > 0
      ? [`For reference, from ${file.path}:\n${fenced(used.join('\n'), fenceNameOf(file.path))}`]
      : [];
  });
}

export function describePlace(place: Place, scale: number): string {
  const { file, definition } = place;
  const owner = definition.symbol === definition.name ? '' : ` (${definition.symbol})`;
  const isTerse = scale < scales.full;
  const { docs, code: own } = isTerse ? apartFromDocs(place) : withShortDocs(place);
  const code = isTerse ? own : inItsClass(place, own);
  const purpose =
    docs &&
    `The documentation of ${definition.symbol}:\n${leadingLines(docs, chars.documentation * Math.min(scale, scales.full))}\n\n`;
  return `${purpose}${file.path}${owner}:\n${fenced(code, fenceNameOf(file.path))}`;
}

/** The old text beside the new, for the most suspect changes in the code that is shown. */
function describeCause({ cause }: Context, places: readonly Place[], scale: number): string {
  const rows = [...(cause.at ? [cause.at] : []), ...cause.rows].filter((at) => isShown(places, at));
  const shown = changesAt(rows, cause.work).slice(0, chars.change * scale);
  const lead = cause.wasGreen ? 'The test passed before this change' : 'This was just changed';
  return shown && `${lead}. Most of the change is meant: keep that, and mend its mistake.\n${fenced(shown, 'diff')}`;
}

function isShown(places: readonly Place[], { path, row }: Frame): boolean {
  return places.some(
    ({ file, definition }) => file.path === path && definition.startRow <= row && row <= definition.endRow,
  );
}

function changesAt(rows: readonly Frame[], work: Work): string {
  const changes = rows.flatMap(({ path, row }) => {
    const changed = work.find((one) => one.path === path && one.old !== undefined);
    const hunk = changed?.hunks.find((one) => rowsOf(one).includes(row));
    return changed && hunk ? [changeAround(changed, rowsOf(hunk)[0] ?? row)] : [];
  });
  return [...new Set(changes)].join('\n...\n');
}

/** Up to the first example, as the test is one. */
function leadingLines(docs: string, maxChars: number): string {
  const prose = docs.replace(/\n(>>>|(for )?examples?\b|@example)[^]*/i, '');
  return prose.length <= maxChars ? prose : prose.slice(0, maxChars).replace(/\n.*$/, '');
}

export async function describeAttempt(
  { codebase }: Context,
  { result, detail, texts, failures = [] }: Attempt,
  scale: number,
): Promise<string> {
  const base = 'It was discarded: start again from the code above, and make a different change.';
  if (result === 'unchanged') return 'Your last reply repeated the code as it is. It must change to pass the test.';
  const lines: string[] = [];
  for (const [path, text] of texts ?? []) {
    const [before, after] = [(await codebase.file(path))?.lines ?? [], text?.split('\n') ?? []];
    for (const { start, end, newStart, newEnd } of hunksBetween(before, after)) {
      const [olds, news] = [before.slice(start, end), after.slice(newStart, newEnd)];
      // In Python the depth of a line is a part of what it says.
      const margin = Math.min(...[...olds, ...news].filter((line) => line.trim()).map((line) => indentOf(line).length));
      lines.push(...olds.map((line) => `- ${line.slice(margin)}`), ...news.map((line) => `+ ${line.slice(margin)}`));
    }
  }
  const change =
    lines.length > 0
      ? `Your last reply made this change:\n${fenced(lines.join('\n').slice(0, chars.change * scale))}\n`
      : 'About your last reply: ';
  const [failure] = failures;
  const evidence = failure
    ? `:\n${fenced(condense(failure.text, chars.failure * scale, { isExact: scale >= scales.full }))}\n`
    : '. ';
  return `${change}${detail.replace(/\.$/, '')}${evidence}${base}`;
}

/** The cases of one parametrised test say the same thing. */
function distinct(failures: Failure[]): Failure[] {
  const key = ({ test, text }: Failure): string => (test ? `${test.file.path}:${test.startRow}` : text);
  return failures.filter((failure, index) => failures.findIndex((other) => key(other) === key(failure)) === index);
}
