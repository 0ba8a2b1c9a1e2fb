import { readBindings } from '../../patch/bindings.js';
import { indentOf } from '../../patch/code-lines.js';
import { isExportList, isInside, readOutline, type Definition } from '../../patch/outline.js';
import { errorRows, withTree } from '../../patch/syntax.js';
import { sourceOf, type SourceFile } from '../codebase.js';
import { codeOf } from '../words.js';

/** A file's definitions with their text, and the names that its imports bind. */
interface Parsed {
  versions: Version[];
  imported: Set<string>;
}

interface Version {
  definition: Definition;
  source: string;
}

/** Here a second definition of a name takes the place of the first, and no compiler objects. */
const rebindingFamilies = ['python', 'javascript'];
/** An overload, or a property's getter or setter, shares its name by design. */
const sharesItsName = /^(@|(static|get|set) )/;
const setsMember = /^[\w$]+\./;
/** The spacing within a string is a part of it. */
const tokenOrString = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|[\w$]+|\S/g;

/**
 * Whether `text` keeps all of the file but the definitions that may change. A list may gain items and a statement lines.
 * A function may gain lines only if it is among those that the reply `gave` whole. Nothing may be defined over again.
 */
export async function keepsTheRest(
  file: SourceFile,
  text: string,
  mayChange: (definition: Definition) => boolean,
  gave: readonly Definition[] = [],
): Promise<boolean> {
  const open = file.definitions.filter(mayChange);
  const rest = textBeside(file, open);
  if (!file.language) return holdsInOrder(exactLines(text), exactLines(rest));
  if (!onlyAdds(rest, text)) return false;
  const now = await parsed(file, text);
  // The outline of what does not parse is a guess. The guard refuses a new syntax error, in words that help more.
  if (!now) return true;

  const [versions, olds] = [byKey(now.versions), byKey(versionsOf(file.definitions, file.text))];
  const isKept = (old: Definition): boolean => {
    const twins = versions.get(keyOf(old)) ?? [];
    const plain = now.versions.filter((one) => one.definition.symbol === old.symbol && !sharesItsName.test(one.source));
    const wereThere = file.definitions.filter(({ symbol }) => symbol === old.symbol);
    if (canBeHidden(file, old) && plain.length > wereThere.length) return false;
    // Its members answer for themselves.
    if (old.kind === 'class' || open.some((one) => isInside(one, old))) return true;
    const before = sourceOf(file, old);
    const mayGrow = old.kind !== 'function' || gave.some((one) => isInside(old, one));
    return (
      twins.some(({ source }) => source === before) || twins.some(({ source }) => keeps(file, old, source, mayGrow))
    );
  };
  const hidesImport = ({ definition, source }: Version): boolean =>
    !definition.parent && now.imported.has(definition.name) && !olds.has(keyOf(definition)) && !setsMember.test(source);
  const closed = file.definitions.filter((old) => !open.some((one) => isInside(old, one)));
  return (closed.every(isKept) && !now.versions.some(hidesImport)) || !(await parsed(file, file.text));
}

/** The names that a file imports, and that a new definition would therefore take from all their users. */
export async function importedNames(file: SourceFile): Promise<Set<string>> {
  return (await parsed(file, file.text))?.imported ?? new Set();
}

/** Whether every word and sign of `old` is in `code`, in order. */
export function onlyAdds(old: string, code: string): boolean {
  const token = /[\w$]+|\S/g;
  return holdsInOrder(code.match(token) ?? [], old.match(token) ?? []);
}

export function holdsInOrder(all: readonly string[], wanted: readonly string[]): boolean {
  let found = 0;
  for (const one of all) if (one === wanted[found]) found++;
  return found === wanted.length;
}

function keeps(file: SourceFile, old: Definition, source: string, mayGrow: boolean): boolean {
  const before = sourceOf(file, old);
  const isList = old.kind === 'import' || isExportList(old, before) || hasMembers(file, old);
  if (isList) return onlyAdds(codeOf(before, file.path), codeOf(source, file.path));
  const [olds, news] = [codeLinesOf(file, before), codeLinesOf(file, source)];
  return holdsInOrder(news, olds) && (mayGrow || news.length === olds.length);
}

/** As an object of functions has. */
function hasMembers({ definitions }: SourceFile, old: Definition): boolean {
  return old.kind === 'statement' && definitions.some(({ parent }) => parent === old);
}

function canBeHidden({ language }: SourceFile, { name, parent }: Definition): boolean {
  return name !== '' && parent?.kind !== 'function' && rebindingFamilies.includes(language?.family ?? '');
}

function versionsOf(definitions: readonly Definition[], text: string): Version[] {
  return definitions.map((definition) => ({ definition, source: text.slice(definition.start, definition.end) }));
}

function byKey(versions: readonly Version[]): Map<string, Version[]> {
  const groups = new Map<string, Version[]>();
  for (const version of versions) {
    const key = keyOf(version.definition);
    groups.set(key, [...(groups.get(key) ?? []), version]);
  }
  return groups;
}

function keyOf({ kind, symbol }: Definition): string {
  return `${kind} ${symbol}`;
}

function textBeside(file: SourceFile, definitions: readonly Definition[]): string {
  let [rest, from] = ['', 0];
  for (const { start, end } of definitions) {
    if (end <= from) continue;
    rest += `${file.text.slice(from, Math.max(from, start))}\n`;
    from = end;
  }
  return rest + file.text.slice(from);
}

function exactLines(text: string): string[] {
  return text.split('\n').flatMap((line) => line.trimEnd() || []);
}

/** Without comments, and without the spacing that means nothing. */
function codeLinesOf({ path, language }: SourceFile, source: string): string[] {
  return exactLines(codeOf(source, path)).map(
    (line) => (language?.family === 'python' ? indentOf(line) : '') + line.match(tokenOrString)?.join(' '),
  );
}

async function parsed({ language }: SourceFile, text: string): Promise<Parsed | undefined> {
  if (!language) return undefined;
  return withTree(language, text, (root) => {
    if (errorRows(root).length > 0) return undefined;
    const versions = versionsOf(readOutline(root), text);
    const bindings = readBindings(root, text, language).filter(({ name, isTopLevel }) => name && isTopLevel);
    return {
      versions,
      imported: new Set(rebindingFamilies.includes(language.family) ? bindings.map(({ name }) => name) : []),
    };
  });
}
