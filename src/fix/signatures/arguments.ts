import type { Project } from '../diagnose/errors/names/project.js';
import type { Node } from '../diagnose/errors/names/tree.js';
import { atHand, sureDoubt } from './at-hand.js';
import type { CallSite } from './call-sites.js';
import type { Slot } from './changes.js';
import { joined, type Edit, type Piece } from './edits.js';
import { literalFor, type Literal } from './literals.js';
import { fieldsOf, type Mapping } from './mapping.js';
import type { Parameter } from './parameters.js';
import { fieldsPassed, literalOf, written, type Passing, type Value } from './passing.js';

/** What one call needs. With no edit it is right as it is. */
export interface Rewriting {
  edits: Edit[];
  imports: string[];
}

interface Argument extends Value {
  /** Set for a bundle that is written anew. */
  made?: { literal: Literal; entries: Piece[][] };
}

/** A default that means the same in the caller's file. */
const constant = /^(-?[\d._]+|(['"])[^'"]*\2|true|false|null|undefined|True|False|None|\[\]|\{\}|\(\))$/;

/** An argument that does something, and so cannot just be left out. */
const acts =
  /\bawait\b|\+\+|\b(pop|shift|next|read|take|recv|save|create|write|send|push|append|add|remove|delete)\w*\(/i;

/** The arguments of a call that was written for the old parameters. Nothing, where the change does not give them away. */
export function rewriteArguments(
  site: CallSite,
  passing: Passing,
  mapping: Mapping,
  project: Project,
): Rewriting | undefined {
  const { source, list } = site;
  const { old, now, origins, opened } = mapping;
  const passed = new Map(passing);
  for (const slot of old.filter((one) => opened.has(one))) {
    const [value] = passing.get(slot) ?? [];
    const fields = value ? fieldsPassed(slot, value, source.family) : new Map();
    if (!fields) return undefined;
    for (const [field, values] of fields) passed.set(field, values);
  }

  /** None for what may be left out, and nothing for what is needed and not at hand. */
  const valuesFor = (parameter: Parameter): Value[] | undefined => {
    const origin = origins.get(parameter);
    const given = origin && passed.get(origin);
    if (given || parameter.isOptional) return given ?? [];
    if (origin?.fallback && constant.test(origin.fallback)) return [written(origin.fallback)];
    if (origin && source.family === 'go') return zeroOf(parameter);
    if (origin && !origin.isOptional) return [];
    const found = atHand(source, list, parameter);
    return found && found.doubt <= sureDoubt ? [written(found.text)] : undefined;
  };
  const bundleFor = (slot: Slot): Argument[] | undefined => {
    const twin = origins.get(slot);
    const [before] = (twin && passing.get(twin)) ?? [];
    const fields = fieldsOf(slot).map((field) => ({ field, values: valuesFor(field) }));
    const set = fields.flatMap(({ field, values = [] }) => values.map((value) => ({ name: field.name, value })));
    const whole = wholeOf(set, slot, before, fieldsOf(twin).filter((field) => passed.has(field)).length);
    if (whole && (!before || fields.every(({ values }) => values))) return [whole];
    const literal = literalFor(slot, source, project);
    if (!literal || fields.some(({ values }) => !values)) return undefined;
    if (set.length === 0 && slot.isOptional) return [];
    if (source.family !== 'java') set.sort((a, b) => placeOf(a.value) - placeOf(b.value));
    const entries = set.map(({ name, value }) => literal.entry(name, value));
    const padding = entries.length > 0 ? literal.padding : '';
    const pieces = [literal.open, padding, ...joined(entries, ', '), padding, literal.close];
    return [{ pieces, text: '', label: before?.label, made: { literal, entries } }];
  };

  const given = new Map<Slot, Argument[]>();
  for (const slot of now) {
    const values = opened.has(slot) ? bundleFor(slot) : valuesFor(slot);
    if (!values) return undefined;
    given.set(slot, values);
  }
  const dropped = old.filter((slot) => passing.has(slot) && ![...origins.values()].includes(slot));
  const losesSome = dropped.some(
    (slot) => slot.isRest || (!opened.has(slot) && passing.get(slot)?.some(({ text }) => acts.test(text))),
  );
  const args = losesSome ? undefined : source.family === 'python' ? withKeywords(given) : byPlace(given);
  const edits = args && editsFor(site, args, old);
  return edits && { edits, imports: args.flatMap(({ made }) => made?.literal.statement ?? []) };
}

/** What Go gives a field that a literal leaves out. */
function zeroOf({ type = '' }: Parameter): Value[] | undefined {
  const zeros: [RegExp, string][] = [
    [/^string$/, '""'],
    [/^bool$/, 'false'],
    [/^(u?int\d*|float\d+|byte|rune|time\.Duration)$/, '0'],
    [/^(\*|\[\]|map\[|func\(|error$)/, 'nil'],
  ];
  const zero = zeros.find(([types]) => types.test(type));
  return zero && [written(zero[1])];
}

/** The bundle that the call has already: the one that it passed, or the variable that it took each field from. */
function wholeOf(
  set: { name: string; value: Value }[],
  slot: Slot,
  before: Value | undefined,
  fieldsBefore: number,
): Value | undefined {
  if (before?.node && literalOf(before.node, slot))
    return set.length === fieldsBefore && set.every(({ name, value }) => value.label === name) ? before : undefined;
  const owner = /^([\w$.]+)\.[\w$]+$/.exec(set[0]?.value.text ?? '')?.[1];
  if (!owner || !set.every(({ name, value }) => value.text === `${owner}.${name}`)) return undefined;
  // Where the fields are all that is wanted, the variable may be of another type that has them too.
  const lacksFields = set.length < fieldsOf(slot).filter(({ isOptional }) => !isOptional).length;
  return before ?? (lacksFields ? written(owner) : undefined);
}

function placeOf({ node }: Value): number {
  return node?.start ?? Number.MAX_SAFE_INTEGER;
}

function byPlace(given: Map<Slot, Argument[]>): Argument[] {
  const all = [...given.values()];
  const needed = all.slice(0, all.findLastIndex((values) => values.length > 0) + 1);
  return needed.flatMap((values) => (values.length > 0 ? values : [written('undefined')]));
}

/** Python's. What had a keyword keeps one, and so does all that follows it or a gap. */
function withKeywords(given: Map<Slot, Argument[]>): Argument[] | undefined {
  const [placed, labelled]: [Argument[], Argument[]] = [[], []];
  let hasGap = false;
  for (const [{ name, isRest, isKeywordOnly, isPositionalOnly }, values] of given) {
    const needsPlace = isPositionalOnly || (isRest && !isKeywordOnly);
    if (needsPlace && hasGap && values.length > 0) return undefined;
    hasGap ||= values.length === 0 || !!isKeywordOnly || (!needsPlace && values.some(({ label }) => label));
    for (const value of values) {
      const label = isRest ? value.label : name;
      if (hasGap) labelled.push({ ...value, pieces: label ? [`${label}=`, ...value.pieces] : value.pieces });
      else placed.push(value);
    }
  }
  const order = (value: Value): number => (value.text.startsWith('**') ? Infinity : placeOf(value));
  return [...placed, ...labelled.sort((a, b) => order(a) - order(b))];
}

/** In the layout that the call has. Nothing, if a comment between its arguments would be lost. */
function editsFor({ source, list, args }: CallSite, fresh: Argument[], old: Slot[]): Edit[] | undefined {
  const { text } = source;
  const textOf = (pieces: Piece[]): string =>
    pieces.map((piece) => (typeof piece === 'string' ? piece : text.slice(piece.start, piece.end))).join('');
  const isAsBefore = (node: Node, index: number): boolean =>
    textOf(fresh[index]?.pieces ?? []) ===
    (node.type === 'keyword_argument' ? node.text.replace(/\s*=\s*/, '=') : node.text);
  if (fresh.length === args.length) {
    if (args.every(isAsBefore)) return [];
    const ends = [list.start, ...args.map(({ end }) => end)];
    const pieces = args.flatMap((node, index) => [
      text.slice(ends[index], node.start),
      ...(fresh[index]?.pieces ?? []),
    ]);
    return [{ ...list, pieces: [...pieces, text.slice(ends.at(-1), list.end)] }];
  }

  const [receiver] = list.children.length > args.length && list.type !== 'token_tree' ? list.children : [];
  const [sole] = args.length === 1 && old.length === 1 ? args : [];
  const spread = sole && old[0] && literalOf(sole, old[0]);
  const layout = spread?.text.includes('\n')
    ? layoutOf(text, spread, spread.children)
    : layoutOf(text, list, receiver ? list.children : args);
  if (!layout) return undefined;
  const { lead, separator, tail } = layout;
  const made = fresh.length === 1 && !receiver && lead.includes('\n') ? fresh[0]?.made : undefined;
  const items = made?.entries ?? [...(receiver ? [[receiver]] : []), ...fresh.map(({ pieces }) => pieces)];
  const inner = items.length > 0 ? [lead, ...joined(items, separator), tail] : [];
  return [{ ...list, pieces: ['(', made?.literal.open ?? '', ...inner, made?.literal.close ?? '', ')'] }];
}

function layoutOf(text: string, list: Node, items: Node[]): Record<'lead' | 'separator' | 'tail', string> | undefined {
  const starts = [...items.map(({ start }) => start), list.end - 1];
  const gaps = [list.start + 1, ...items.map(({ end }) => end)].map((end, index) => text.slice(end, starts[index]));
  if (gaps.some((gap) => /[^\s,]/.test(gap))) return undefined;
  const [lead = '', tail = ''] = items.length > 0 ? [gaps[0], gaps.at(-1)] : [];
  return { lead, separator: (items.length > 1 && gaps[1]) || (lead.includes('\n') ? `,${lead}` : ', '), tail };
}
