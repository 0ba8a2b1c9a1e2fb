import { languageOf } from '../../patch/languages.js';
import { definitionAt, type Definition } from '../../patch/outline.js';
import type { PatchedFile } from '../review/patched-file.js';

export type Source = PatchedFile['after'];

/** A function or method that is compared. A change in a function within it counts as its own. */
export interface Watched {
  path: string;
  symbol: string;
}

/** What a patch changes, where all of that lies in functions whose versions can stand side by side in one file. */
export interface Reach {
  functions: Watched[];
  /** It also adds imports or definitions, which only its own files hold. */
  addsNames: boolean;
}

/** Nothing where the old functions would not act as they did among the patched file's other code. */
export function reachOf(files: readonly PatchedFile[]): Reach | undefined {
  const reach: Reach = { functions: [], addsNames: false };
  for (const { path, before, after, edit } of files) {
    const family = languageOf(path)?.family;
    if (family !== 'python' && family !== 'javascript') return undefined;
    const addedWords = new Set(edit.added.flatMap(({ tokens }) => tokens.map(({ text }) => text)));
    const lines = [
      ...edit.removed.map((line) => ({ line, side: before })),
      ...edit.added.map((line) => ({ line, side: after })),
    ];
    for (const { line, side } of lines) {
      const holder = holderAt(side, line.row);
      if (!holder || holder.isTest) return undefined;
      const { symbol, kind, name } = holder;
      if (kind === 'function' && functionIn(before, symbol) && functionIn(after, symbol)) {
        if (!reach.functions.some((one) => one.path === path && one.symbol === symbol))
          reach.functions.push({ path, symbol });
        continue;
      }
      const isNew = side === after && name !== '' && !before.definitions.some((one) => one.symbol === symbol);
      const widensImport = kind === 'import' && line.tokens.every(({ text }) => addedWords.has(text));
      if (!isNew && !widensImport) return undefined;
      reach.addsNames = true;
    }
  }
  return reach.functions.length > 0 ? reach : undefined;
}

/** Whether a patch changes nothing but some of these functions. */
export function staysWithin(files: readonly PatchedFile[], functions: readonly Watched[]): boolean {
  const reach = reachOf(files);
  const isAmong = ({ path, symbol }: Watched): boolean =>
    functions.some((one) => one.path === path && one.symbol === symbol);
  return reach !== undefined && !reach.addsNames && reach.functions.every(isAmong);
}

/** The last of that name, as overloads come before what implements them. */
export function functionIn({ definitions }: Source, symbol: string): Definition | undefined {
  return definitions.findLast((one) => one.kind === 'function' && one.symbol === symbol);
}

/** The outermost function around a row, or else whatever holds it. Nothing for a function that shares its name. */
function holderAt(source: Source, row: number): Definition | undefined {
  let holder = definitionAt(source.definitions, row);
  for (let outer = holder?.parent; outer; outer = outer.parent) if (outer.kind === 'function') holder = outer;
  return holder?.kind === 'function' && functionIn(source, holder.symbol) !== holder ? undefined : holder;
}
