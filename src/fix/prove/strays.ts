import { readBindings, without, type Binding } from '../../patch/bindings.js';
import { languageOf } from '../../patch/languages.js';
import { withTree } from '../../patch/syntax.js';
import { isPackageIndex } from '../../runners/test-files/modules.js';
import type { Codebase, Texts } from '../codebase.js';
import { namesCreated } from './companions.js';
import { withOldLayout } from './layout.js';
import { occurrences, type Rewrite } from './rewrite.js';
import { withOldNames } from './renames.js';

type Cleaning = (file: Rewrite, all: readonly Rewrite[]) => Promise<string>;

/** Takes back what can be seen to change nothing. The tests still decide: an import may be there for others to use. */
export async function dropStrays(
  codebase: Codebase,
  texts: Texts,
  passes: (texts: Texts) => Promise<boolean>,
): Promise<Texts> {
  const created = await namesCreated(codebase, texts);
  const cleanings: Cleaning[] = [withOldNames, withOldLayout, (file) => withoutUnusedImports(file, created)];
  for (const clean of cleanings) {
    const files = await rewritesIn(codebase, texts);
    const cleaned = new Map(texts);
    for (const file of files) cleaned.set(file.path, await clean(file, files));
    const differs = files.some(({ path, text }) => cleaned.get(path) !== text);
    if (differs && (await passes(cleaned))) texts = cleaned;
  }
  return texts;
}

async function rewritesIn(codebase: Codebase, texts: Texts): Promise<Rewrite[]> {
  const files: Rewrite[] = [];
  for (const [path, text] of texts) {
    const old = (await codebase.original(path))?.text;
    if (old !== undefined && text !== null) files.push({ path, old, text });
  }
  return files;
}

/** A package's index imports what the patch has `created` in order to hand it on. */
async function withoutUnusedImports({ path, old, text }: Rewrite, created: ReadonlySet<string>): Promise<string> {
  const language = languageOf(path);
  if (!language) return text;
  const bindingsIn = (source: string): Promise<Binding[]> =>
    withTree(language, source, (root) => readBindings(root, source, language));
  const known = new Set([...(await bindingsIn(old)).map(({ name }) => name), ...(isPackageIndex(path) ? created : [])]);
  for (;;) {
    const stray = (await bindingsIn(text)).find(
      ({ name, isFixed, statement: { start, end } }) =>
        name && !isFixed && !known.has(name) && occurrences(name, text.slice(0, start) + text.slice(end)) === 0,
    );
    if (!stray) return text;
    text = without(text, stray);
  }
}
