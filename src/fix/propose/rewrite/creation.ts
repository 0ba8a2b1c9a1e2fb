import { fenceNameOf, lineCommentOf } from '../../../patch/languages.js';
import type { Definition } from '../../../patch/outline.js';
import { lineAt } from '../../../workspace/text.js';
import { sourceOf, type SourceFile } from '../../codebase.js';
import { condense } from '../../condense.js';
import type { Place } from '../../locate/suspect.js';
import { declarationOf } from '../../missing/homes.js';
import { byFile, nounOf, symbolOf, type Missing } from '../../missing/missing.js';
import { siblingsOf } from '../../missing/siblings.js';
import { fenced } from '../../reply/code-blocks.js';
import type { Attempt } from '../../search/attempt.js';
import type { Context } from '../../search/context.js';
import { identifiersOf, similarity, stemsOf } from '../../words.js';
import { apartFromDocs } from '../excerpts.js';
import { describeAttempt, describeHint, describePlace, scales } from './prompt.js';
import { testsUsing } from './uses.js';

/** The room for each part, which a prompt's scale multiplies. */
const chars = { tests: 600, reference: 400, failure: 200 };
/** A slow model writes a few things in the time that it has. The rest are asked for once those are in place. */
const mostAsked = { slow: 4, quick: 12 };
/** Further ones have little to do with what is missing. */
const mostSignatures = 6;
const constructors = /^(__init__|constructor|new)$/;

/** What one prompt asks for. A new file is asked for whole. */
export function askedOf(missing: readonly Missing[], scale: number): Missing[] {
  const most = scale > scales.full ? mostAsked.quick : mostAsked.slow;
  const asked: Missing[] = [];
  for (const own of byFile(missing)) {
    if (asked.length < most) asked.push(...(own[0].isNewFile ? own : own.slice(0, most - asked.length)));
  }
  return asked;
}

/** The code that has to change to hold what is missing: a type that gains a field, or a function that gains a parameter. */
export function placesFor(missing: readonly Missing[]): Place[] {
  const places = missing.flatMap(({ kind, name, owner = '', file, isOverload }): Place[] => {
    const members = file.definitions.filter((one) => one.parent?.name === owner && one.kind === 'function');
    if (isOverload)
      return members
        .filter((one) => one.name === name)
        .slice(-2)
        .map((definition) => ({ file, definition }));
    const declared = declarationOf(file, owner);
    const isInterface = declared && /\binterface\b/.test(sourceOf(file, declared).split('\n')[0] ?? '');
    if (declared?.kind === 'statement' && (kind === 'field' || isInterface)) return [{ file, definition: declared }];
    const setsFields = members.find((one) => kind === 'field' && /^(__init__|constructor)$/.test(one.name));
    return setsFields ? [{ file, definition: setsFields }] : [];
  });
  return places.filter(
    (place, index) => places.findIndex(({ definition }) => definition === place.definition) === index,
  );
}

/** Asks for code that does not exist yet. Each thing has the heading that its answer should have. */
export async function creationPrompt(
  context: Context,
  missing: readonly Missing[],
  last: Attempt | undefined,
  scale: number,
): Promise<string> {
  const places = placesFor(missing);
  const groups = byFile(missing);
  const tests = await testsUsing(context, missing, chars.tests * scale);
  const room = (chars.reference * scale) / groups.length;
  const references = await Promise.all(groups.map((own) => describeSurroundings(context, own, places, room)));
  const isInPlace = ({ owner, file }: Missing): boolean =>
    places.some(
      (place) => place.file === file && place.definition.name === owner && place.definition.kind === 'statement',
    );
  const headings = groups.flatMap((own) =>
    own[0].isNewFile ? describeNewFile(own) : own.filter((one) => !isInPlace(one)).map(describeGap),
  );
  const nouns = missing.map(nounOf).join(' and ');
  const form =
    groups.length > 1 || places.length > 0
      ? 'For each piece of code that you write or change, give its file name, then all of it in a code block.'
      : 'Reply only with the new code and the imports that it needs, in one code block.';
  const sections = [
    tests.length > 0
      ? `These tests need code that does not exist yet:\n${tests.join('\n')}`
      : await describeCallers(context, missing, scale),
    ...references,
    ...places.map((place) => describePlace(place, scale)),
    ...headings,
    describeHint(context),
    `Write ${nouns}. It must work for any input, not only for the values in the tests. ${form} Do not write tests.`,
    last && (await describeAttempt(context, last, scale)),
  ];
  return sections.filter(Boolean).join('\n\n');
}

/** Where it is the search's own new code that misses something, that code says what is wanted. */
async function describeCallers(
  { codebase, failures }: Context,
  missing: readonly Missing[],
  scale: number,
): Promise<string> {
  const lines = new Set<string>();
  for (const { path, row } of missing.flatMap(({ uses }) => uses))
    lines.add((await codebase.file(path))?.lines[row]?.trim() ?? '');
  const code = [...lines].join('\n').slice(0, chars.tests * scale);
  const failure = condense(failures[0]?.text ?? '', chars.failure * scale);
  return `The tests fail, as they need code that does not exist yet:\n${code ? `${fenced(code)}\n` : ''}${fenced(failure)}`;
}

function describeNewFile(own: [Missing, ...Missing[]]): string[] {
  const [{ file }] = own;
  const nouns = own.filter(({ name, owner }) => name && !owner).map(nounOf);
  const whole = gap(file, '', nouns.length > 0 ? `A new file, for ${nouns.join(', ')}` : 'A new file');
  return [whole, ...own.filter(({ owner }) => owner).map(describeGap)];
}

function describeGap(missing: Missing): string {
  return gap(missing.file, ` (${symbolOf(missing)})`, `Missing: ${nounOf(missing)}`);
}

function gap({ path }: SourceFile, symbol: string, words: string): string {
  const comment = [lineCommentOf(path), words.replaceAll('`', '')].filter(Boolean).join(' ');
  return `${path}${symbol}:\n${fenced(comment, fenceNameOf(path))}`;
}

/** What the new code can build on, and a piece of the project's code to be written like. */
async function describeSurroundings(
  { codebase, protection }: Context,
  own: [Missing, ...Missing[]],
  places: readonly Place[],
  maxChars: number,
): Promise<string> {
  const [first] = own;
  const ownerPath = own.find((one) => one.ownerPath)?.ownerPath;
  const isForStyle = first.isNewFile && !ownerPath;
  const [sibling] = isForStyle ? await siblingsOf(first.file.path, codebase, protection.isTest) : [];
  const file = sibling ?? (await codebase.file(ownerPath ?? first.file.path));
  if (!file) return '';
  const lead = isForStyle
    ? `Another file of the project, ${file.path}, shows its style`
    : `For reference, from ${file.path}`;
  const code = file.language
    ? neighbours(file, own, places, isForStyle ? maxChars / 2 : maxChars)
    : file.text.slice(0, maxChars);
  return code && `${lead}:\n${fenced(code, fenceNameOf(file.path))}`;
}

/** The owner's state first, then the function that is most like what is missing, then the signatures of the next. */
function neighbours(file: SourceFile, own: readonly Missing[], places: readonly Place[], maxChars: number): string {
  const owners = new Set(own.flatMap(({ owner }) => owner ?? []));
  const isOfOwner = ({ symbol, parent }: Definition): boolean =>
    parent ? owners.has(parent.name) : owners.has(symbol.replace(/\..*/, ''));
  const showsMethods =
    own[0]?.kind === 'class' || !file.definitions.some(({ kind, parent }) => kind === 'function' && !parent);
  const isBeside = (one: Definition): boolean =>
    owners.size > 0 ? isOfOwner(one) : !one.parent || (showsMethods && one.parent.kind === 'class');
  const near = file.definitions.filter(
    (one) =>
      one.name &&
      !one.isTest &&
      one.kind !== 'class' &&
      isBeside(one) &&
      !places.some(({ definition }) => definition === one),
  );
  const isState = ({ kind, name }: Definition): boolean =>
    owners.size > 0 && (kind === 'statement' || constructors.test(name) || owners.has(name));
  const alike = ({ name }: Definition): number =>
    Math.max(...own.map((one) => similarity(one.name, name, (text) => [...stemsOf(text)])));
  const functions = near.filter((one) => one.kind === 'function' && !isState(one)).sort((a, b) => alike(b) - alike(a));

  const chosen = new Map<Definition, string>();
  let room = maxChars;
  const take = (definition: Definition, text: string, share: number): boolean => {
    if (chosen.has(definition) || text.length > Math.min(room, share * maxChars)) return false;
    chosen.set(definition, text);
    room -= text.length;
    return true;
  };
  const whole = (definition: Definition): string => apartFromDocs({ file, definition }).code;
  const signature = (definition: Definition): string =>
    `${/^\s*/.exec(whole(definition))?.[0] ?? ''}${file.text.slice(definition.coreStart, definition.bodyStart).trimEnd()} ...`;
  for (const one of near.filter(isState)) if (room > maxChars / 3) take(one, whole(one), 1 / 2);
  const example = functions.find((one) => take(one, whole(one), 1));
  for (const one of functions.filter((other) => alike(other) > 0 || owners.size > 0).slice(0, mostSignatures))
    take(one, signature(one), 1 / 3);
  const used = identifiersOf(example ? whole(example) : '');
  for (const one of near.filter(({ kind, name }) => kind === 'statement' && used.has(name)))
    take(one, whole(one), 1 / 3);

  for (const { parent } of [...chosen.keys()])
    if (parent?.kind === 'class') chosen.set(parent, file.lines[lineAt(file.text, parent.coreStart) - 1] ?? '');
  return [...chosen]
    .sort(([a], [b]) => a.start - b.start)
    .map(([, text]) => text)
    .join('\n');
}
