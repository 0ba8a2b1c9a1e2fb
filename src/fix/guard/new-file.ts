import { lstatSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { languageOf } from '../../patch/languages.js';
import { isDependency } from '../../runners/folder.js';
import { declaresPackages, isForeignModule } from '../../runners/own-modules.js';
import { git } from '../../workspace/git.js';
import { realPathOf, within } from '../../workspace/paths.js';
import type { Codebase, SourceFile, Texts } from '../codebase.js';
import type { Failure } from '../failure.js';
import type { Missing } from '../missing/missing.js';

/** What a tool reads or runs without being asked to: a hidden file, a tool's settings, a build script. */
const configuration = /(^|\/)(\.[^/]+|[\w.-]+\.config\.\w+|build\.rs|module-info\.java|requirements[^/]*)(\/|$)/;
const vendored = /(^|\/)(vendor|third[-_]party)\//;

/** An empty stand-in, if a candidate with `texts` may create this path: one that is free, and that git will see. */
export async function newFile(
  path: string,
  texts: Texts,
  codebase: Codebase,
  root: string,
): Promise<SourceFile | undefined> {
  const file = resolve(root, path);
  const isPlain = !/(^|\/)\.git(\/|$)|\0/i.test(path) && within(root, realPathOf(file)) === path;
  if (!isPlain || isTaken(file) || (await codebase.snapshot.resolve(path))) return undefined;
  const others = [...codebase.files, ...texts.keys()];
  if (others.some((other) => other.startsWith(`${path}/`) || path.startsWith(`${other}/`))) return undefined;
  const isIgnored = await git(root, ['check-ignore', '--no-index', '--', `./${path}`]);
  return isIgnored ? undefined : { path, text: '', lines: [''], language: languageOf(path), definitions: [] };
}

/** Why the search may not make a file up, as a clause about it: it is no source, or would stand in for another's code. */
export async function whyNotInvent(
  path: string,
  { codebase, failures, missing }: { codebase: Codebase; failures: readonly Failure[]; missing: readonly Missing[] },
): Promise<string | undefined> {
  if (configuration.test(path)) return 'is configuration';
  if (isDependency(path) || vendored.test(path)) return 'belongs to a dependency';
  const isAsked = missing.some(({ file }) => file.path === path);
  const name = path.endsWith('.py') ? topLevelName(path, codebase) : undefined;
  if (name) {
    const texts = new Map<string, string>();
    for (const file of codebase.files.filter(declaresPackages)) texts.set(file, (await codebase.text(file)) ?? '');
    const isOwn = missing.some(({ file }) => topLevelName(file.path, codebase) === name);
    const isUninstalled = !isOwn && failures.some(({ text }) => text.includes(`No module named '${name}'`));
    if (isUninstalled || isForeignModule(name, texts)) return `would stand in for the package "${name}"`;
  }
  const isInNewPackage = path.endsWith('.java') && !hasSourceIn(posix.dirname(path), codebase);
  return isInNewPackage && !isAsked ? "is in none of the project's packages" : undefined;
}

/** The name that a new Python file claims among all modules. None, where it lies within a package that is there. */
function topLevelName(path: string, codebase: Codebase): string | undefined {
  const folder = posix.dirname(path);
  if (folder !== '.' && posix.basename(folder) !== 'src' && !hasSourceIn(folder, codebase))
    return topLevelName(folder, codebase);
  return codebase.files.includes(posix.join(folder, '__init__.py')) ? undefined : posix.parse(path).name;
}

function hasSourceIn(folder: string, { files }: Codebase): boolean {
  return folder === '.' || files.some((file) => file.startsWith(`${folder}/`));
}

/** A link that leads nowhere holds its name too. */
function isTaken(file: string): boolean {
  try {
    return lstatSync(file, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return true;
  }
}
