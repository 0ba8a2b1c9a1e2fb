import { resolve } from 'node:path';
import { languageOf } from '../../patch/languages.js';
import { statOf } from '../../workspace/files.js';
import { git } from '../../workspace/git.js';
import { realPathOf, within } from '../../workspace/paths.js';
import type { Codebase, SourceFile, Texts } from '../codebase.js';

/** An empty stand-in, if a candidate with `texts` may create this path: one that is free, and that git will see. */
export async function newFile(
  path: string,
  texts: Texts,
  codebase: Codebase,
  root: string,
): Promise<SourceFile | undefined> {
  const file = resolve(root, path);
  const isPlain = !/(^|\/)\.git(\/|$)|\0/i.test(path) && within(root, realPathOf(file)) === path;
  if (!isPlain || statOf(file) || (await codebase.snapshot.resolve(path))) return undefined;
  const others = [...codebase.snapshot.files, ...codebase.kept.keys(), ...texts.keys()];
  if (others.some((other) => other.startsWith(`${path}/`) || path.startsWith(`${other}/`))) return undefined;
  const isIgnored = await git(root, ['check-ignore', '--no-index', '--', `./${path}`]);
  return isIgnored ? undefined : { path, text: '', lines: [''], language: languageOf(path), definitions: [] };
}
