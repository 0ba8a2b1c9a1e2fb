import { posix } from 'node:path';
import { isPackageIndex } from '../../runners/test-files/modules.js';
import { escapeRegExp } from '../../workspace/text.js';
import type { Codebase } from '../codebase.js';
import { isCommonJs, specifierOf } from '../diagnose/errors/names/import-statement.js';
import { exporting, handingOn } from '../diagnose/errors/names/missing-export.js';
import { Project } from '../diagnose/errors/names/project.js';
import { lookUp, named, type Source } from '../diagnose/errors/names/source.js';
import { handedOnBy } from '../missing/barrels.js';
import { topDefinitions } from '../missing/homes.js';
import type { Missing } from '../missing/missing.js';
import { siblingsOf } from '../missing/siblings.js';
import type { Context } from '../search/context.js';
import { identifiersOf } from '../words.js';
import { Draft } from './draft.js';
import { declareModules, exportFromCrate } from './rust-exports.js';

/** An index has the habit of handing on what it does for this share of the files, or of a file's names. */
const habitualShare = 3 / 4;

/**
 * A reply's files, with all that it takes to reach what they define: exports, a package's index, a crate's modules.
 * A model forgets these, and they follow from how the project does the rest.
 */
export async function withExports(
  texts: ReadonlyMap<string, string>,
  missing: readonly Missing[],
  context: Context,
): Promise<Map<string, string>> {
  const draft = new Draft(context, texts);
  for (const path of texts.keys()) {
    if (!draft.isNew(path)) continue;
    if (path.endsWith('.rs')) await declareModules(draft, path, missing);
    if (path.endsWith('.py')) await markPackages(draft, path);
  }
  for (const one of missing) {
    const home = await draft.homeOf(one);
    const family = one.file.language?.family;
    if (!home || !family) continue;
    if (family === 'rust') await exportFromCrate(draft, one, home);
    else if (!one.via || one.owner) continue;
    else if (family === 'java')
      await draft.edit(home, (text) =>
        text.replace(
          new RegExp(`^(?=((final|abstract) )*(class|interface|enum|record) ${one.name}\\b)`, 'm'),
          'public ',
        ),
      );
    else
      await exportFromModule(
        draft,
        await Project.open(family, draft.codebase, [], context.protection.isTest),
        one,
        home,
      );
  }
  return draft.texts;
}

/** A new folder within a package is a package too, and so is a new one at the top. */
async function markPackages(draft: Draft, path: string): Promise<void> {
  const { files } = draft.base;
  const folder = posix.dirname(path);
  if (folder === '.' || posix.basename(folder) === 'src' || files.some((file) => file.startsWith(`${folder}/`))) return;
  const index = posix.join(folder, '__init__.py');
  if (!draft.texts.has(index)) draft.texts.set(index, '');
  await markPackages(draft, folder);
}

async function exportFromModule(draft: Draft, project: Project, missing: Missing, home: string): Promise<void> {
  const { name, via = home } = missing;
  const sourceOf = async (path: string): Promise<Source | undefined> => project.parse(path, await draft.text(path));
  const exportFrom = async (path: string): Promise<void> => {
    const source = await sourceOf(path);
    const definition = source && lookUp(source, name, source.root);
    if (definition) await draft.edit(path, () => exporting(project, definition));
  };
  const isPrivate = project.family === 'python' && name.startsWith('_');
  if (project.family === 'javascript') await inModuleSystem(draft, project, missing, home);
  if (!isPrivate && !missing.isDefault) await exportFrom(home);

  const index = await indexFor(draft, project, missing, home);
  for (const path of new Set([...(index && !isPrivate ? [index] : []), via])) {
    const from = index && !isPrivate && handedOnBy(project, path).includes(index) ? index : home;
    const [relay, source] = [await sourceOf(path), await sourceOf(from)];
    const definition = source && (lookUp(source, name, source.root) ?? named(source, name)[0]);
    if (!relay || path === home) continue;
    if (
      definition &&
      !named(relay, name).some((one) => one.from) &&
      !(await takesInWhole(draft, project, path, home, name))
    ) {
      const wildcard = draft.isNew(from) && wildcardLike(project, relay, home);
      await draft.edit(path, async () => wildcard || handingOn(project, relay, definition));
    }
    if (project.family === 'python' || isCommonJs(project, relay)) await exportFrom(path);
  }
}

/** A model writes `export` or `module.exports` as it pleases. */
async function inModuleSystem(draft: Draft, project: Project, missing: Missing, home: string): Promise<void> {
  const { name, isDefault, uses } = missing;
  const siblings = await siblingsOf(home, draft.base, project.isTest);
  const models = [await draft.base.file(home), ...siblings, await draft.base.file(uses[0]?.path ?? '')];
  const model = models.find((file) => /^(import|export)\b|\brequire\(|\bexports\b/m.test(file?.text ?? ''));
  const source = model && (await project.parse(home, model.text));
  if (!source) return;
  const end = /['")];$/m.test(source.text) ? ';' : '';
  const append = (text: string, line: string): string => `${text.trimEnd()}\n\n${line}${end}\n`;
  await draft.edit(home, (text) => {
    if (!isCommonJs(project, source)) {
      const code = draft.isNew(home) ? text.replace(/\n+module\.exports = [\w\s{},$]+?;?$/m, '') : text;
      if (isDefault) return /^export default\b/m.test(code) ? code : append(code, `export default ${name}`);
      const declaration = `^(?=(async |abstract )?(function\\*?|class|const|let|enum|type|interface) ${escapeRegExp(name)}\\b)`;
      return /^export \{[^}]*\};?$/m.test(code) ? code : code.replace(new RegExp(declaration, 'm'), 'export ');
    }
    const code = text.replace(
      /^export (default )?(?=(async )?function|class|const)|^export (default \w+|\{.*\});?\n/gm,
      '',
    );
    if (!draft.isNew(home) || /\bexports\b/.test(code)) return code;
    if (isDefault) return append(code, `module.exports = ${name}`);
    const oneByOne = /^(module\.)?exports\.(?=\w)/m.exec(source.text)?.[0];
    return append(code, oneByOne ? `${oneByOne}${name} = ${name}` : `module.exports = { ${name} }`);
  });
}

/** The nearest index that hands on nearly all that is like the new name: the file's other names, or the folder's other files. */
async function indexFor(
  draft: Draft,
  project: Project,
  { isDefault }: Missing,
  home: string,
): Promise<string | undefined> {
  const folder = posix.dirname(home);
  const beside = [...project.texts.keys()].filter(
    (path) => posix.dirname(path) === folder && path !== home && !project.isTest(path),
  );
  const index = beside.find(isPackageIndex);
  if (!index || isDefault || isPackageIndex(home)) return undefined;
  const handedOn = handedOnBy(project, index);
  const isHabit = (all: string[], isListed: (one: string) => boolean): boolean =>
    all.length > 0 && all.filter(isListed).length >= habitualShare * all.length;
  if (draft.isNew(home)) {
    const modules = beside.filter((path) => path !== index && !posix.basename(path).startsWith('_'));
    return isHabit(modules, (path) => handedOn.includes(path)) ? index : undefined;
  }
  const listed = identifiersOf(project.texts.get(index) ?? '');
  const names = await publicNames(draft.base, home);
  return handedOn.includes(home) && isHabit(names, (name) => listed.has(name)) ? index : undefined;
}

async function publicNames(codebase: Codebase, path: string): Promise<string[]> {
  const file = await codebase.file(path);
  const isPublic = (name: string, start: number): boolean =>
    path.endsWith('.py')
      ? !name.startsWith('_')
      : !/^export\b/m.test(file?.text ?? '') || !!file?.text.startsWith('export', start);
  return topDefinitions(file).flatMap(({ kind, name, start }) =>
    kind !== 'statement' && isPublic(name, start) ? name : [],
  );
}

/** Whether a chain of wildcards leads from the relay to the name's file, or to an index that has the name by now. */
async function takesInWhole(
  draft: Draft,
  project: Project,
  relay: string,
  home: string,
  name: string,
): Promise<boolean> {
  const reached = new Set([relay]);
  for (const path of reached) for (const next of project.wildcardFiles(path)) reached.add(next);
  reached.delete(relay);
  const texts = await Promise.all([...reached].map((path) => draft.text(path)));
  const stem = posix.parse(home).name;
  const isEdited = (path: string): boolean => draft.texts.has(path) && isPackageIndex(path);
  return (
    reached.has(home) ||
    [...reached].some((path, at) => isEdited(path) && [name, stem].some((word) => texts[at]?.includes(word)))
  );
}

/** The relay with one more line like its last that takes a module in whole, if that is how it hands them on. */
function wildcardLike(project: Project, relay: Source, home: string): string | undefined {
  const wildcards = [...relay.text.matchAll(/^(from |export \* from ['"])([^\s'"]+)( import \*.*|['"];?)$/gm)];
  const last = wildcards.at(-1);
  if (!last || 2 * wildcards.length < handedOnBy(project, relay.path).length) return undefined;
  const end = last.index + last[0].length;
  return `${relay.text.slice(0, end)}\n${last[1]}${specifierOf(project, relay, home)}${last[3]}${relay.text.slice(end)}`;
}
