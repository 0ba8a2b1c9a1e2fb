import { posix } from 'node:path';
import { definitionAt } from '../../patch/outline.js';
import { upwards } from '../../runners/folder.js';
import { sourceOf, type SourceFile } from '../codebase.js';
import { childModule, folderOfModule, parentModule } from './crates.js';
import { homeOfType, likeliestHome, topDefinitions } from './homes.js';
import { kindOf, memberKindOf, type Inquiry, type Need, type NeedReader } from './inquiry.js';

const unresolved =
  /^error.*?: (?:failed to resolve: )?(?:cannot find|could not find|unresolved import|use of un|file not found)(.*)/gm;

/** Follows each path that the tests write from the crate's root, up to the part that rustc says it cannot find. */
export const readRustNeeds: NeedReader = async (inquiry) => {
  const unfound = new Set(
    [...inquiry.said.matchAll(unresolved)].flatMap(
      ([, rest = '']) => rest.replace(/ in .*/, '').match(/\w+(?=`)/g) ?? [],
    ),
  );
  const needs: Need[] = [];
  for (const asker of inquiry.askers) {
    for (const path of await pathsIn(inquiry, asker, unfound)) {
      const need = path.some((part) => unfound.has(part)) ? await follow(inquiry, asker, path, unfound) : undefined;
      if (need) needs.push(need);
    }
    for (const [, name = ''] of asker.text.matchAll(/^(?:pub\S* )?mod (\w+);/gm)) {
      const path = posix.join(folderOfModule(asker.path), `${name}.rs`);
      if (inquiry.said.includes(`file not found for module \`${name}\``))
        needs.push({ kind: 'file', name: '', path, asker });
    }
  }
  for (const { kind, name, owner = '', frames } of inquiry.complaints) {
    const asker = inquiry.askers.find(({ path }) => path === frames[0]?.path);
    const type = owner.replace(/.*::/, '');
    const home = asker && kind === 'member' && /^[A-Z]/.test(type) && (await homeOfType(inquiry, type, asker));
    if (home) needs.push({ kind: memberKindOf(asker, name), name, owner: type, path: home.path, asker });
  }
  return needs;
};

/** Each as its parts, with what the file imports spelt out. */
async function pathsIn({ project, complaints }: Inquiry, asker: SourceFile, unfound: Set<string>): Promise<string[][]> {
  const { names = [] } = (await project.source(asker.path)) ?? {};
  const imports = new Map(
    names.flatMap(({ binds, from, item, text }) =>
      binds && from && item ? [[text, from.split('::').concat(item)] as const] : [],
    ),
  );
  const written = (asker.text.match(/\b\w+(::\w+)+\b(?!::[{*])/g) ?? []).map((path) => path.split('::'));
  const spelt = written.map(([head = '', ...rest]) => [...(imports.get(head) ?? [head]), ...rest]);
  const glob = [...asker.text.matchAll(/\buse ((?!std\b)[\w:]+)::\*/g)].at(-1)?.[1]?.split('::') ?? ['self'];
  const bare = complaints
    .filter(({ kind, name, frames }) => kind === 'unbound' && unfound.has(name) && frames[0]?.path === asker.path)
    .filter(({ name }) => !new RegExp(`\\b(?=[a-z])${name}::`).test(asker.text))
    .map(({ name, frames: [at] }) => {
      const isInTest = project.isTest(asker.path) || definitionAt(asker.definitions, at?.row ?? 0)?.isTest;
      return [...(isInTest ? glob : ['self']), name];
    });
  const paths = [...imports.values(), ...spelt, ...bare];
  // A module that is imported is known by what is used of it.
  return paths.filter((path) => !paths.some((other) => other.join('::').startsWith(`${path.join('::')}::`)));
}

async function follow(
  inquiry: Inquiry,
  asker: SourceFile,
  [head = '', ...parts]: string[],
  unfound: Set<string>,
): Promise<Need | undefined> {
  const { codebase, project } = inquiry;
  const exists = (path: string): boolean => project.texts.has(path);
  let module = await startOf(inquiry, asker, head);
  let isNew = false;
  for (const [index, name] of parts.entries()) {
    if (!module) return undefined;
    const isModule = index < parts.length - 1 && /^[a-z_]/.test(name);
    const child = childModule(module, name, exists);
    isNew ||= !child && unfound.has(name);
    if (isModule && (child || isNew)) module = child ?? posix.join(folderOfModule(module), `${name}.rs`);
    else if (!isNew) return undefined;
    else {
      const file = await codebase.file(module);
      const leaves = file ? reExported(file, exists) : [];
      const path = (await likeliestHome(inquiry, leaves, name, asker)) ?? module;
      const via = module === asker.path ? undefined : module;
      return { kind: kindOf(asker, name), name, path, via, mayMove: via !== undefined && exists(module), asker };
    }
  }
  return undefined;
}

async function startOf({ codebase, project }: Inquiry, asker: SourceFile, head: string): Promise<string | undefined> {
  const exists = (path: string): boolean => project.texts.has(path);
  const holdsTests = asker.definitions.some(({ kind, isTest }) => kind === 'class' && isTest);
  if (head === 'self' || (head === 'super' && holdsTests)) return asker.path;
  if (head === 'super') return parentModule(asker.path, exists);
  const manifests = codebase.files.filter((path) => posix.basename(path) === 'Cargo.toml');
  const own = upwards(posix.dirname(asker.path)).find((folder) => manifests.includes(posix.join(folder, 'Cargo.toml')));
  for (const manifest of manifests) {
    const folder = posix.dirname(manifest);
    const names = (await codebase.text(manifest))?.match(/(?<=^\[(package|lib)\][^[]*?^name\s*=\s*")[\w-]+/gm) ?? [];
    if (head === 'crate' ? folder !== own : names.at(-1)?.replaceAll('-', '_') !== head) continue;
    return ['src/lib.rs', 'src/main.rs'].map((one) => posix.join(folder, one)).find(exists);
  }
  return undefined;
}

/** The modules whose items a file hands on, if it has no functions or types of its own. */
function reExported(file: SourceFile, exists: (path: string) => boolean): string[] {
  const definesItems = topDefinitions(file).some((one) =>
    /^pub (\w+ )?(fn|struct|enum|trait) /m.test(sourceOf(file, one)),
  );
  const modules = definesItems ? [] : file.text.matchAll(/^pub use (?:crate::|self::)?(\w+)::/gm);
  return [...new Set([...modules].flatMap(([, name = '']) => childModule(file.path, name, exists) ?? []))];
}
