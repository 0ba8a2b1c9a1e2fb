import { shortened } from '../../workspace/wording.js';
import type { CallOutcome, Observation } from './observations.js';

/** One call, without a patch and with it. */
export interface Call extends Omit<Observation, 'outcomes' | 'isSteady'> {
  before: CallOutcome;
  after: CallOutcome;
  /** What the function gave before the user's work, where the tests passed then. */
  committed?: CallOutcome;
  /** What other patches that pass give. */
  rivals: CallOutcome[];
}

/** A reason to think a patch wrong, and the call that shows it. */
export interface Sign {
  kind: 'breaks-a-call' | 'changes-type' | 'breaks-an-example' | 'new-behaviour' | 'only-the-test' | 'one-result';
  message: string;
  call: Call;
}

/** The calls of one function. */
interface Study {
  tested: Call[];
  /** The shortest first. */
  unseen: Call[];
  /** Whether the patch adds a comparison. One that moves a bound changes one input too, and rightly. */
  addsCase: boolean;
}

/** Fewer calls than this can agree by chance. */
const leastCalls = 8;
/** A result is no rarity where this share of the calls gives it. */
const commonShare = 1 / 4;
const longest = { call: 100, value: 60 };

/** The first sign that the calls of one function give, if any. */
export function signIn(calls: readonly Call[], addsCase: boolean): Sign | undefined {
  const tested = calls.filter(({ origin }) => origin === 'test');
  const unseen = calls.filter(({ origin }) => origin !== 'test').sort((a, b) => a.call.length - b.call.length);
  const study = { tested, unseen, addsCase };
  const readers = [brokenExample, brokenCall, newBehaviour, changedType, onlyTheTest, oneResult];
  return readers.map((read) => read(study)).find(Boolean);
}

export function isChanged({ before, after }: Call): boolean {
  return !isSame(before, after);
}

export function isSame(one: CallOutcome, other: CallOutcome): boolean {
  if (one.kind !== other.kind || one.type !== other.type || one.left !== other.left) return false;
  return one.text === other.text || (one.type === 'number' && plainNumbers(one.text) === plainNumbers(other.text));
}

export function tellChange({ call, before, after }: Call): string {
  const [leftBefore, leftAfter] = fromDifference(before.left ?? '', after.left ?? '');
  if (leftBefore && leftAfter && before.text === after.text)
    return `${tellCall(call)} left ${quoted(leftBefore)}, and now leaves ${quoted(leftAfter)}`;
  const [old, now] = fromDifference(before.text, after.text);
  return `${tellCall(call)} ${tellOutcome({ ...before, text: old }, 'past')}, and now ${tellOutcome({ ...after, text: now }, 'present')}`;
}

export function tellCall(call: string): string {
  return `\`${shortened(call, longest.call)}\``;
}

export function tellOutcome({ kind, type, text, left }: CallOutcome, tense: 'past' | 'present'): string {
  const say = (past: string, present: string): string => (tense === 'past' ? past : present);
  if (kind === 'hung') return say('ran on and on', 'runs on and on');
  if (kind === 'raised') return `${say('raised', 'raises')} ${shortened(type, longest.value)}`;
  const leaving = left ? `, leaving ${quoted(left)}` : '';
  return `${say('returned', 'returns')} ${quoted(text)}${leaving}`;
}

function brokenExample({ unseen }: Study): Sign | undefined {
  const call = unseen.find(({ expected, after }) => expected !== undefined && !gives(after, expected));
  if (!call) return undefined;
  const message = `Its documentation says that ${tellCall(call.call)} gives ${quoted(call.expected ?? '')}. With the patch it ${tellOutcome(call.after, 'present')}.`;
  return { kind: 'breaks-an-example', message, call };
}

function brokenCall({ tested, unseen }: Study): Sign | undefined {
  const isAskedFor = ({ kind, type }: CallOutcome): boolean =>
    tested.some(({ after }) => after.kind === kind && after.type === type);
  const call = unseen.find(
    (one) =>
      one.before.kind === 'returned' &&
      one.after.kind !== 'returned' &&
      !one.after.isMeant &&
      !isAskedFor(one.after) &&
      !isAsCommitted(one),
  );
  return call && { kind: 'breaks-a-call', message: `It may break a call that worked: ${tellChange(call)}.`, call };
}

/** Only where the committed code gives all that the tests ask for. Otherwise the work adds something, and so may its mend. */
function newBehaviour({ tested, unseen }: Study): Sign | undefined {
  if (!tested.every(isAsCommitted)) return undefined;
  const call = unseen.find((one) => one.committed && isSame(one.committed, one.before) && isChanged(one));
  if (!call) return undefined;
  const message = `It changes a result that your change had left alone: ${tellChange(call)}.`;
  return { kind: 'new-behaviour', message, call };
}

function changedType({ tested, unseen }: Study): Sign | undefined {
  const types = new Set(tested.map(({ after }) => after.type));
  const call = unseen.find(
    (one) =>
      [one.before, one.after].every(({ kind }) => kind === 'returned') &&
      types.has(one.before.type) &&
      !types.has(one.after.type) &&
      !isAsCommitted(one),
  );
  return call && { kind: 'changes-type', message: `A result changes its type: ${tellChange(call)}.`, call };
}

function onlyTheTest({ tested, unseen, addsCase }: Study): Sign | undefined {
  const mended = tested.filter(isChanged);
  const near = unseen.filter(({ seed }) => mended.some(({ call }) => call === seed));
  // For an empty input, or one that raised, a case of its own is the usual mend.
  const call = mended.find(({ before, call }) => before.kind === 'returned' && !/\((0|1|''|\[\]|\{\})\)$/.test(call));
  if (!call || !addsCase || near.length < leastCalls || unseen.some(isChanged) || near.every(isAsCommitted))
    return undefined;
  const message = `It changes the result of the test's ${tellCall(call.call)}, and of none of the ${near.length} calls near it. It may only fit the test.`;
  return { kind: 'only-the-test', message, call };
}

function oneResult({ tested, unseen }: Study): Sign | undefined {
  const all = [...unseen, ...tested];
  const call = all.find(isChanged);
  if (!call || all.length < leastCalls || call.after.kind !== 'returned' || all.every(isAsCommitted)) return undefined;
  const others = all.filter(({ before }) => before.kind === 'returned' && !isSame(before, call.after));
  const hasVaried = others.length >= commonShare * all.length && all.some(({ before }) => !isSame(before, call.before));
  if (!hasVaried || !all.every(({ after }) => isSame(after, call.after))) return undefined;
  const message = `With it, all ${all.length} calls that were tried give the same result: ${tellChange(call)}.`;
  return { kind: 'one-result', message, call };
}

function isAsCommitted({ committed, after }: Call): boolean {
  return committed !== undefined && isSame(committed, after);
}

function gives({ kind, text }: CallOutcome, expected: string): boolean {
  return kind === 'returned' && plainNumbers(text) === plainNumbers(expected);
}

/** Python takes 2.0 for 2. */
function plainNumbers(text: string): string {
  return text.replace(/(?<=\d)\.0\b/g, '');
}

/** Two long values lose their common start, so that what differs is not cut off. */
function fromDifference(one: string, other: string): [string, string] {
  const at = one.split('').findIndex((character, index) => character !== other[index]);
  const from = (at < 0 ? one.length : at) - longest.value / 2;
  const fits = Math.max(one.length, other.length) <= longest.value;
  return fits || from <= 0 || one === other ? [one, other] : [`…${one.slice(from)}`, `…${other.slice(from)}`];
}

function quoted(value: string): string {
  return `\`${shortened(value, longest.value)}\``;
}
