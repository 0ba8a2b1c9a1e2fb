import { fenceNameOf } from '../../../patch/languages.js';
import { definitionAt } from '../../../patch/outline.js';
import { rowNaming, testAround, type Failure, type TestSource } from '../../failure.js';
import { fenced } from '../../reply/code-blocks.js';
import type { Context } from '../../search/context.js';
import { excerptOf } from './excerpt.js';
import { overlaps, setUpOf, textOf, withItsCases } from './set-up.js';
import { tablesIn, type Table } from './tables.js';

/** What a test was given, as parts of a prompt. */
export interface FailingCase {
  /** The test's code, and the file that it is in. */
  test: TestSource;
  excerpt: string;
  /** Which of its cases fails. Empty for a test that has one. */
  which: string;
  /** Blocks of code. */
  setUp: string[];
}

/** A longer name or case is data. */
const longestCase = 300;
/** With less room than this, a helper would be its first line alone. */
const leastChars = 100;
const mostPieces = 12;
/** Of the test's own room: for all of its set-up, and for one piece of that. */
const setUpShare = 0.8;
const largestShare = 0.6;

/** `source` is where the failure was raised, which may be a helper. Set-up that is in `shown` is left out, and the rest joins it. */
export async function failingCase(
  context: Context,
  failure: Failure,
  source: TestSource,
  { maxChars, shown }: { maxChars: number; shown: TestSource[] },
): Promise<FailingCase> {
  const caller = await callerOf(context, failure, source);
  const test = await withItsCases(caller ?? source);
  const tables = await tablesIn(test.file, test, failure);
  const excerpt = excerptOf(test, tables, maxChars);

  const setUp: { source: TestSource; text: string }[] = [];
  let room = setUpShare * maxChars;
  const pieces: { one: TestSource; own: Table[] }[] = [];
  for (const one of [...(caller ? [source] : []), ...(await setUpOf(context, test))].slice(0, mostPieces))
    pieces.push({ one, own: await tablesIn(one.file, one, failure) });
  const holdsCase = ({ own }: { own: Table[] }): number => Number(own.some(({ failing }) => failing));
  for (const { one, own } of pieces.sort((a, b) => holdsCase(b) - holdsCase(a))) {
    if (room < leastChars || shown.some((other) => overlaps(one, other))) continue;
    const text = excerptOf(one, own, Math.min(room, largestShare * maxChars));
    tables.push(...own);
    setUp.push({ source: one, text });
    shown.push(one);
    room -= text.length;
  }
  const blocks = [...new Set(setUp.map((one) => one.source.file))].map((file) => {
    const own = setUp.filter((one) => one.source.file === file).sort((a, b) => a.source.startRow - b.source.startRow);
    return fenced(own.map(({ text }) => text).join('\n'), fenceNameOf(file.path));
  });
  return { test, excerpt, which: whichCase(failure, test, tables), setUp: blocks };
}

/** The test itself, where the failure was raised in its helper. */
async function callerOf(
  context: Context,
  { name, frames }: Failure,
  source: TestSource,
): Promise<TestSource | undefined> {
  const { codebase, protection, red } = context;
  for (const { path, row } of frames.toReversed()) {
    const file = await codebase.file(path);
    if (!file || !(protection.isTest(path) || definitionAt(file.definitions, row)?.isTest)) continue;
    const test = await testAround(file, row, true);
    if (test && !overlaps(test, source)) return test;
    break;
  }
  // A stack may end before it comes to the test, and a callback's holds only the callback.
  const file = name && (await codebase.file(red.find((one) => one.name === name)?.file ?? source.file.path));
  const row = file ? rowNaming(file, name) : undefined;
  const test = file && row !== undefined ? await testAround(file, row, false) : undefined;
  return test && !overlaps(test, source) && !textOf(source).includes(name.replace(/\[.*/s, '')) ? test : undefined;
}

function whichCase({ name }: Failure, test: TestSource, tables: Table[]): string {
  const entries = tables.flatMap(({ failing }) => failing?.text.replace(/\n\s*/g, ' ').slice(0, longestCase) ?? []);
  const isTitled = name === '' || textOf(test).includes(name);
  const title = isTitled ? '' : `The case is ${name.slice(0, longestCase)}`;
  const inputs = entries.length === 1 ? `The failure matches this entry: ${entries[0]}` : '';
  return [title, inputs].filter(Boolean).join('\n');
}
