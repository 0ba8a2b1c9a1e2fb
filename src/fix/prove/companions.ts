import { posix } from 'node:path';
import { languageOf } from '../../patch/languages.js';
import { definitionAt, isExportList, outline } from '../../patch/outline.js';
import { isPackageIndex } from '../../runners/test-files/modules.js';
import { lineAt } from '../../workspace/text.js';
import type { Codebase, Texts } from '../codebase.js';
import { identifiersOf } from '../words.js';

const exportsAlone = /^((module\.)?exports\.[\w$]+ = [\w$]+;?$|pub use )/;

/** The top-level names that a patch adds, and those of its new files. */
export async function namesCreated(codebase: Codebase, texts: Texts): Promise<Set<string>> {
  const names = new Set<string>();
  for (const [path, text] of texts) {
    if (text === null || !languageOf(path)) continue;
    const old = (await codebase.original(path))?.text;
    const known = identifiersOf(old ?? '');
    if (old === undefined) names.add(posix.parse(path).name);
    for (const { name, parent } of await outline(path, text)) if (name && !parent && !known.has(name)) names.add(name);
  }
  return names;
}

/** The rows that only export what was `created`. The tests may do without them, and the project's users cannot. */
export async function exportingRows(path: string, text: string, created: ReadonlySet<string>): Promise<Set<number>> {
  if (created.size === 0 || !languageOf(path)) return new Set();
  const definitions = await outline(path, text);
  const rows = text.split('\n').flatMap((line, row) => {
    const holder = line.split(/[^\w$-]+/).some((word) => created.has(word)) && definitionAt(definitions, row);
    if (!holder || holder.parent) return [];
    const source = text.slice(holder.start, holder.end);
    const handsOn = holder.kind === 'import' && isPackageIndex(path);
    return handsOn || isExportList(holder, source) || exportsAlone.test(source) ? row : [];
  });
  return new Set(rows);
}

/** The first rows of the definitions of `symbols`. */
export async function definingRows(path: string, text: string, symbols: readonly string[]): Promise<number[]> {
  if (symbols.length === 0 || !languageOf(path)) return [];
  const definitions = (await outline(path, text)).filter(({ symbol }) => symbols.includes(symbol));
  return definitions.map(({ coreStart }) => lineAt(text, coreStart) - 1);
}
