import { indentOf } from '../../../patch/code-lines.js';
import { fenceNameOf } from '../../../patch/languages.js';
import { isInside, type Definition } from '../../../patch/outline.js';
import { sourceOf, type SourceFile } from '../../codebase.js';
import type { Place } from '../../locate/suspect.js';
import { fenced } from '../../reply/code-blocks.js';
import type { Context } from '../../search/context.js';
import { identifiersOf } from '../../words.js';
import { holds } from './tables.js';
import { importsOf, mentionsIn, usedBy } from './used.js';

/** Something that the suspects use, whole or in short. */
export interface Reference extends Place {
  text: string;
}

/** What lesser suspects use is further still from the fault. */
const mostUsers = 3;
/** A file's name and a fence. */
const headingChars = 50;
/** One reference may take this share of the room. */
const largestShare = 0.6;
/** Of a table that is too long, so much shows its shape. */
const tableStartChars = 200;
/** A longer import is cut down to the names in use. */
const longestImport = 100;
const importWords = /^(import|from|as|const|let|var|require|use|type|package|crate|self|super|static)$/;

/** What the places use of the project and do not hold: that of the first place first, with the suspect before the rest. */
export async function unseenBy(context: Context, places: readonly Place[]): Promise<Place[]> {
  const used = new Map<Definition, Place>();
  const scoreOf = ({ definition }: Place): number =>
    context.suspects.find((one) => one.definition === definition)?.score ?? 0;
  for (const { file, definition } of places.slice(0, mostUsers)) {
    const own = await usedBy(context, file, sourceOf(file, definition), definition);
    for (const place of own.toSorted((a, b) => scoreOf(b) - scoreOf(a))) used.set(place.definition, place);
  }
  const overlaps = (one: Place, other: Place): boolean =>
    one.file === other.file &&
    (isInside(one.definition, other.definition) || isInside(other.definition, one.definition));
  return [...used.values()].filter((one) => !one.definition.isTest && !places.some((place) => overlaps(one, place)));
}

/** As many of them as fit, each whole where there is room for that. A long table keeps the entries that `failure` names. */
export function referencesTo(used: readonly Place[], failure: string, maxChars: number): Reference[] {
  let room = maxChars;
  return used.flatMap((place) => {
    const versions = [indented(place), ...entriesNamed(place, failure), inShort(place)];
    const text = versions.find(({ length }) => length <= Math.min(room, largestShare * maxChars));
    room -= text ? text.length + headingChars : 0;
    return text ? { ...place, text } : [];
  });
}

/** A block for each file, which starts with the imports that the places use. */
export function describeReferences(places: readonly Place[], references: readonly Reference[]): string[] {
  return [...new Set([...places, ...references].map(({ file }) => file))].flatMap((file) => {
    const own = references.filter((one) => one.file === file).sort((a, b) => a.definition.start - b.definition.start);
    const parts = [importsUsed(file, places).join('\n'), ...withClassLines(own)].filter(Boolean);
    return parts.length > 0
      ? `For reference, from ${file.path}:\n${fenced(parts.join('\n'), fenceNameOf(file.path))}`
      : [];
  });
}

/** A member's code within the lines that open and close its class. */
export function inItsClass({ file, definition: { parent } }: Place, code: string): string {
  if (parent?.kind !== 'class') return code;
  const indent = indentOf(file.lines[parent.startRow] ?? '');
  const head =
    indent +
    file.text
      .slice(parent.start, parent.bodyStart)
      .replace(/(?<=:)\s*#[^]*$/, '')
      .trimEnd();
  return file.language?.family === 'python' ? `${head}\n${code}` : `${head} {\n${code}\n${indent}}`;
}

/** A class as the signatures of its members, a table as its start, and a function as its signature. */
export function inShort(place: Place): string {
  const { file, definition } = place;
  const members = file.definitions.filter(({ parent, name }) => parent === definition && name);
  const [first] = members;
  if (definition.kind !== 'class' || !first) return signatureOf(place);
  const signatures = members.map((member) => signatureOf({ file, definition: member }));
  return inItsClass({ file, definition: first }, signatures.join('\n'));
}

function entriesNamed(place: Place, failure: string): string[] {
  const [first, ...rest] = indented(place).split('\n');
  const named = rest.filter((line) => {
    const key = /^\s*[[({]?(["'])(.{2,}?)\1/.exec(line)?.[2];
    return key !== undefined && holds(failure, key);
  });
  const gap = `${indentOf(named[0] ?? '')}...`;
  return place.definition.kind === 'statement' && named.length > 0 ? [[first, gap, ...named, gap].join('\n')] : [];
}

function signatureOf(place: Place): string {
  const { file, definition } = place;
  const indent = indentOf(file.lines[definition.startRow] ?? '');
  if (definition.kind === 'function' || definition.kind === 'class')
    return `${indent}${file.text.slice(definition.coreStart, definition.bodyStart).trimEnd()} ...`;
  const whole = indented(place);
  return whole.length <= tableStartChars ? whole : `${whole.slice(0, tableStartChars).replace(/\n.*$/, '')} ...`;
}

export function indented({ file, definition }: Place): string {
  return indentOf(file.lines[definition.startRow] ?? '') + sourceOf(file, definition);
}

/** Members of one class share its line. */
export function withClassLines(references: readonly Reference[]): string[] {
  const groups = new Map<Definition, Reference[]>();
  for (const one of references) {
    const { parent } = one.definition;
    const key = parent?.kind === 'class' ? parent : one.definition;
    groups.set(key, [...(groups.get(key) ?? []), one]);
  }
  return [...groups].flatMap(([outermost, [first, ...rest]]) => {
    if (!first) return [];
    const code = inItsClass(first, [first, ...rest].map(({ text }) => text).join('\n'));
    return [...linesAround({ file: first.file, definition: outermost }), code].join('\n');
  });
}

/** Without them, what is nested would read as a part of the reference above it. */
function linesAround({ file, definition: { parent } }: Place): string[] {
  if (parent?.kind !== 'function' && parent?.kind !== 'class') return [];
  const outer = { file, definition: parent };
  return [...linesAround(outer), signatureOf(outer)];
}

function importsUsed(file: SourceFile, places: readonly Place[]): string[] {
  const code = places.flatMap((place) => (place.file === file ? sourceOf(file, place.definition) : [])).join('\n');
  const used = new Set(mentionsIn(code, file).map(({ receiver, name }) => receiver ?? name));
  return importsOf(file).flatMap((text) => {
    if (![...identifiersOf(text)].some((name) => used.has(name) && !importWords.test(name))) return [];
    const isIdle = (line: string): boolean =>
      /^\s+[\w ]+,?$/.test(line) && ![...identifiersOf(line)].some((name) => used.has(name));
    const lines = text.split('\n');
    return text.length <= longestImport
      ? text
      : lines
          .map((line) => (isIdle(line) ? '...' : line.trim()))
          .join(' ')
          .replace(/(\.\.\. )+/g, '..., ');
  });
}
