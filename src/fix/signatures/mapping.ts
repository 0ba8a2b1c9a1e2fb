import { gapBetween } from '../diagnose/errors/names/nearness.js';
import type { Slot } from './changes.js';
import type { Parameter } from './parameters.js';

/** How the new parameters of a function stand to the old ones. */
export interface Mapping {
  old: Slot[];
  now: Slot[];
  /** The old parameter or field that each new one goes on from. One that is absent was added. */
  origins: Map<Parameter, Parameter>;
  /** The bundles, of either side, whose fields come and go one by one. */
  opened: Set<Slot>;
}

type Likeness = (now: Parameter, old: Parameter) => boolean;

export function mappingOf({ old, now }: Record<'old' | 'now', Slot[]>): Mapping {
  const origins = new Map<Parameter, Parameter>();
  pair(now, old, origins, isSameName);
  pair(now, old, origins, (one: Slot, other: Slot) => fieldsOf(one).some((field) => hasName(fieldsOf(other), field)));

  const opened = new Set<Slot>();
  const [gone, added] = [unpaired(old, origins), unpaired(now, origins)];
  for (const slot of now) {
    const twin: Slot | undefined = origins.get(slot);
    const [before, after] = [fieldsOf(twin), fieldsOf(slot)];
    const differs = before.length !== after.length || !before.every((field) => hasName(after, field));
    if (twin?.bundle && slot.bundle && differs) opened.add(slot).add(twin);
  }
  for (const slot of added) if (fieldsOf(slot).some((field) => hasName(gone, field))) opened.add(slot);
  for (const slot of gone) if (fieldsOf(slot).some((field) => hasName(added, field))) opened.add(slot);

  const leavesOf = (slots: Slot[]): Parameter[] => slots.flatMap((one) => (opened.has(one) ? fieldsOf(one) : one));
  const [before, after] = [leavesOf(old), leavesOf(now)];
  const likenesses: Likeness[] = [
    isSameName,
    (one, other) => !!one.isRest && !!other.isRest && one.isKeywordOnly === other.isKeywordOnly,
    (one, other) => mayBeRenamed(one, other) && gapBetween(one.name, other.name) < Infinity,
    (one, other) => mayBeRenamed(one, other) && after.indexOf(one) === before.indexOf(other),
    (one, other) => one.type !== undefined && one.type === other.type,
    (one, other) => mayBeRenamed(one, other) && before.length === after.length,
  ];
  for (const isLike of likenesses) pair(after, before, origins, isLike);
  return { old, now, origins, opened };
}

export function fieldsOf(slot: Slot | undefined): Parameter[] {
  return slot?.bundle?.fields ?? [];
}

/** Go spells a field with a capital, and an unused parameter may have an underscore. */
export function isSameName({ name }: Pick<Parameter, 'name'>, other: Pick<Parameter, 'name'>): boolean {
  const plain = (text: string): string => text.replaceAll('_', '').toLowerCase();
  return plain(name) !== '' && plain(name) === plain(other.name);
}

/** Pairs those that are left and alike, where neither has a second choice. */
function pair(now: Parameter[], old: Parameter[], origins: Map<Parameter, Parameter>, isLike: Likeness): void {
  const [free, freeOld] = [unpaired(now, origins), unpaired(old, origins)];
  for (const one of free) {
    const alike = freeOld.filter((other) => isLike(one, other));
    const exact = alike.find(({ name }) => name && name === one.name);
    const [origin, second] = exact ? [exact] : alike;
    if (origin && !second && (exact || free.filter((other) => isLike(other, origin)).length === 1))
      origins.set(one, origin);
  }
}

function unpaired<One extends Parameter>(parameters: One[], origins: Map<Parameter, Parameter>): One[] {
  const paired = new Set([...origins].flat());
  return parameters.filter((one) => !paired.has(one));
}

function hasName(parameters: Parameter[], wanted: Parameter): boolean {
  return parameters.some((one) => isSameName(one, wanted));
}

/** With types that have nothing in common, one parameter went and another came. */
function mayBeRenamed(now: Parameter, old: Parameter): boolean {
  const wordsOf = ({ type }: Parameter): string[] => type?.match(/\w+/g) ?? [];
  const sharesType = !now.type || !old.type || wordsOf(now).some((word) => wordsOf(old).includes(word));
  return sharesType && !now.isRest === !old.isRest;
}
