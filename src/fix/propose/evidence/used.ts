import { posix } from 'node:path';
import { isInside, type Definition } from '../../../patch/outline.js';
import { sourceOf, type Codebase, type SourceFile } from '../../codebase.js';
import { isGenerated } from '../../locate/generated.js';
import { importedFrom } from '../../locate/imported-files.js';
import type { Place } from '../../locate/suspect.js';
import type { Context } from '../../search/context.js';
import { codeOf, identifiersOf } from '../../words.js';

/** A name in code, with what stands before its dot. */
interface Mention {
  name: string;
  receiver?: string;
  isCall: boolean;
}

type Scope = Pick<Context, 'codebase' | 'suspects'>;

const mention = /(?:([\w$]+|[)\]])\s*(?:\??\.|::)\s*)?(#?[\p{L}_$][\p{L}\d_$]*)(?=(\s*\()?)/gu;
/** Strings that fill nothing in, the name that a function is given, and keys. */
const namesNothing =
  /(?<![\w"'])("(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*')|\b(def|fn|function|func( \([^)]*\))?) \w+|^\s*\w+:(?!:)/gm;
const self = /^(self|this|cls|Self)$/;
/** A package's index passes on what its modules define. */
const mostImportsAway = 2;
const nearFiles = new WeakMap<SourceFile, Promise<string[]>>();

/** The project's definitions that some code of a file uses, in the order of their first use. It goes by names and imports. */
export async function usedBy(scope: Scope, file: SourceFile, code: string, user?: Definition): Promise<Place[]> {
  const mentions = mentionsIn(code, file);
  const names = new Set(mentions.map(({ name }) => name));
  const bearers: Place[] = [];
  for (const near of [file, ...(await filesNaming(scope.codebase, file, names))]) {
    for (const definition of near.definitions) {
      const place = { file: near, definition };
      if (names.has(nameOf(place)) && definition.kind !== 'import') bearers.push(place);
    }
  }
  const imported = identifiersOf(importsOf(file).join('\n'));
  const meant = mentions.flatMap((one) => {
    const namesakes = bearers.filter((place) => nameOf(place) === one.name);
    return meaningOf(one, namesakes, { scope, file, user, imported }) ?? [];
  });
  return [...new Set(meant)].filter((place) => !(user && place.file === file && isInside(place.definition, user)));
}

export function importsOf(file: SourceFile): string[] {
  return file.definitions.filter(({ kind }) => kind === 'import').map((one) => sourceOf(file, one));
}

export function mentionsIn(code: string, { path }: SourceFile): Mention[] {
  const found = [...codeOf(code, path).replace(namesNothing, '""').matchAll(mention)];
  const distinct = new Map(found.map((match) => [`${match[1]}.${match[2]}`, match]));
  return [...distinct.values()].map(([, receiver, name = '', call]) => ({ name, receiver, isCall: Boolean(call) }));
}

/** A default export goes by its file's name. */
function nameOf({ file, definition: { name } }: Place): string {
  return /^(default|module\.exports)$/.test(name) ? posix.parse(file.path).name : name;
}

/** `namesakes` come nearest first. */
function meaningOf(
  { name, receiver, isCall }: Mention,
  namesakes: Place[],
  { scope, file, user, imported }: { scope: Scope; file: SourceFile; user?: Definition; imported: Set<string> },
): Place | undefined {
  const family = file.language?.family;
  const isAround = ({ file: home, definition: { parent } }: Place): boolean =>
    home === file && parent !== undefined && user !== undefined && isInside(user, parent);
  const free = namesakes.filter(({ definition }) => !isMember(definition) && !definition.parent);
  const members = namesakes.filter(({ definition }) => isMember(definition));
  const suspectAmong = (places: Place[]): Place | undefined =>
    scope.suspects.flatMap((one) => places.find(({ definition }) => definition === one.definition) ?? [])[0];

  if (receiver === undefined) {
    const sharesPackage = family === 'go' || family === 'java' || family === 'rust';
    const enclosed = namesakes.find((one) => isAround(one) && (family === 'java' || !isMember(one.definition)));
    return enclosed ?? free.find((one) => one.file === file || sharesPackage || imported.has(name));
  }
  if (self.test(receiver)) return members.find(isAround) ?? suspectAmong(members) ?? members[0];
  const owned = members.find(({ definition }) => definition.symbol.endsWith(`${receiver}.${name}`));
  if (owned) return owned;
  if (imported.has(receiver)) {
    // In Go a folder is imported, and never under the name of one of its files.
    const isIn = ({ file: { path } }: Place): boolean =>
      (family === 'go' ? posix.dirname(path) : path).split(/[/.]/).includes(receiver);
    return free.find(isIn) ?? (family === 'go' ? undefined : suspectAmong(free));
  }
  // The receiver's type is unknown, so the name must single the method out.
  const methods = members.filter(({ definition }) => definition.kind === 'function');
  const isDistinctive = methods.length === 1 && /_|[a-z][A-Z]/.test(name);
  return isDistinctive ? methods[0] : isCall && methods.length <= 2 ? suspectAmong(methods) : undefined;
}

/** A Go method stands outside its type. */
function isMember({ parent, kind, name, symbol }: Definition): boolean {
  return parent ? parent.kind !== 'function' : kind === 'function' && name !== symbol;
}

async function filesNaming(codebase: Codebase, file: SourceFile, names: Set<string>): Promise<SourceFile[]> {
  const near =
    nearFiles.get(file) ??
    importedFrom(codebase, [file.path]).then((distances) =>
      [...distances].flatMap(([path, distance]) => (distance > 0 && distance <= mostImportsAway ? path : [])),
    );
  nearFiles.set(file, near);
  near.catch(() => nearFiles.delete(file));
  const files: SourceFile[] = [];
  for (const path of await near) {
    const other = await codebase.file(path);
    const isNamed = other?.definitions.some((definition) => names.has(nameOf({ file: other, definition })));
    if (other && isNamed && !isGenerated(other)) files.push(other);
  }
  return files;
}
