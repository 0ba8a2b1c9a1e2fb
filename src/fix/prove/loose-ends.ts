import { outline } from '../../patch/outline.js';
import { identifiersOf } from '../words.js';

interface Names {
  code: string;
  bound: Set<string>;
  used: Set<string>;
}

/**
 * Whether dropping part of the `full` patch left what tests allow if they never reach it: a line that has lost its
 * helper, half of a rename, or a variable that nothing reads.
 */
export async function leavesLooseEnd(path: string, old: string, full: string, smaller: string): Promise<boolean> {
  const declared = async (text: string): Promise<Set<string>> => {
    const names = (await outline(path, text)).map(({ kind, name, start, end }) =>
      kind === 'import' ? text.slice(start, end) : name,
    );
    const locals = text.match(/\b\w+(?= :?= )/g) ?? [];
    return identifiersOf([...names, ...locals].join(' '));
  };
  const [known, kept, used] = [identifiersOf(old), await declared(smaller), identifiersOf(smaller)];
  const inFull = identifiersOf(full);
  const isUnread = (name: string): boolean => smaller.match(new RegExp(`\\b${name}\\b`, 'g'))?.length === 1;
  const assigned = smaller.match(/(?<=^[ \t]+(?:const |let |var )?)\w+(?= :?= )/gm) ?? [];
  return (
    [...(await declared(full))].some((name) => !known.has(name) && !kept.has(name) && used.has(name)) ||
    assigned.some((name) => !inFull.has(name) && isUnread(name)) ||
    (await splitsRename(path, old, full, smaller))
  );
}

/** A function uses a variable that only its old or only its new version has, and no longer binds it. */
async function splitsRename(path: string, old: string, full: string, smaller: string): Promise<boolean> {
  const [olds, fulls] = [await namesByFunction(path, old), await namesByFunction(path, full)];
  return [...(await namesByFunction(path, smaller))].some(([symbol, now]) => {
    const [before, after] = [olds.get(symbol), fulls.get(symbol)];
    if (!before || !after) return false;
    const onlyIn = (one: Names, other: Names): string[] => [...one.bound].filter((name) => !other.used.has(name));
    return [...onlyIn(before, after), ...onlyIn(after, before)].some(
      (name) => now.used.has(name) && !now.bound.has(name),
    );
  });
}

/** By symbol: the variables that each function binds, and all the names in it. */
export async function namesByFunction(path: string, text: string): Promise<Map<string, Names>> {
  const functions = (await outline(path, text)).filter(({ kind }) => kind === 'function');
  return new Map(
    functions.map(({ symbol, coreStart, bodyStart, end }) => {
      const body = text.slice(bodyStart, end);
      const bindings = body.match(/^[\w\t ,()[\]{}:]+ :?= |\bfor\b.*? (?:in|of|:?=) |\b(?:as|let|var) \w+/gm) ?? [];
      const bound = identifiersOf([text.slice(coreStart, bodyStart), ...bindings].join(' '));
      const code = text.slice(coreStart, end);
      return [symbol, { code, bound, used: identifiersOf(code) }];
    }),
  );
}
