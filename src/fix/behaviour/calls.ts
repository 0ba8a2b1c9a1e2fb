import { shortened } from '../../workspace/wording.js';
import type { CallOutcome, Observation } from './observations.js';

/** One call, without a patch and with it. */
export interface Call extends Omit<Observation, 'outcomes' | 'isSteady'> {
  before: CallOutcome;
  after: CallOutcome;
  /** What the function gave before the user's work, where the tests passed then. */
  committed?: CallOutcome;
  /** What all other patches that pass give, and those of them that are on offer. */
  rivals: CallOutcome[];
  offers: CallOutcome[];
}

/** A reason to think a patch wrong, and the call that shows it. */
export interface Sign {
  kind:
    | 'breaks-a-call'
    | 'changes-type'
    | 'breaks-an-example'
    | 'new-behaviour'
    | 'only-the-test'
    | 'one-result'
    | 'dead-code'
    | 'ambiguous';
  message: string;
  call: Call;
}

/** The calls of one function. */
export interface Study {
  /** The made-up ones first. */
  all: Call[];
  tested: Call[];
  /** The shortest first. */
  unseen: Call[];
  /** Whether the patch adds a comparison. One that moves a bound changes one input too, and rightly. */
  addsCase: boolean;
}

/** Fewer calls than this can agree by chance. */
export const leastCalls = 8;
const longest = { call: 100, value: 60 };
const stringOrFraction = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(\d+\.\d+)/g;
/** As many as the probes keep of a lone number. */
const meantDigits = 12;

export function isChanged({ before, after }: Call): boolean {
  return !isSame(before, after);
}

export function isSame(one: CallOutcome, other: CallOutcome): boolean {
  if (one.kind !== other.kind || one.type !== other.type || one.left !== other.left) return false;
  return plainNumbers(one.text) === plainNumbers(other.text);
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

export function isAsCommitted({ committed, after }: Call): boolean {
  return committed !== undefined && isSame(committed, after);
}

export function gives({ kind, text }: CallOutcome, expected: string): boolean {
  return kind === 'returned' && plainNumbers(text) === plainNumbers(expected);
}

/** Python takes 2.0 for 2, and a float's last digits are noise. Strings stay as they are. */
function plainNumbers(text: string): string {
  return text.replace(stringOrFraction, (all, fraction?: string) =>
    fraction ? `${Number(Number(fraction).toPrecision(meantDigits))}` : all,
  );
}

/** Two long values lose their common start, so that what differs is not cut off. */
function fromDifference(one: string, other: string): [string, string] {
  const at = one.split('').findIndex((character, index) => character !== other[index]);
  const from = (at < 0 ? one.length : at) - longest.value / 2;
  const fits = Math.max(one.length, other.length) <= longest.value;
  return fits || from <= 0 || one === other ? [one, other] : [`…${one.slice(from)}`, `…${other.slice(from)}`];
}

export function quoted(value: string): string {
  return `\`${shortened(value, longest.value)}\``;
}
